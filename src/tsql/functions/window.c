// T-SQL's rules for the functions of expr/window.h.
#include "expr/window.h"

#include "tsql/builtin.h"

static bool build_window(Typer *t, Invocation call, const Expr **out) {
    static const WindowRules rules = {tsql_operand, tsql_convert, tsql_key, tsql_is_numeric,
                                      .needs_order = true};
    const WindowFunction *function = window_function_named(str_from(call.builtin->function.name));
    return type_window_function(t, &rules, function, call.node, call.args, out);
}

#define WINDOW(title, parameters) \
    { {.name = (title)}, parameters, .build = build_window }

const Builtin tsql_windows[] = {
    WINDOW("ROW_NUMBER", ""),
    WINDOW("RANK", ""),
    WINDOW("DENSE_RANK", ""),
    WINDOW("PERCENT_RANK", ""),
    WINDOW("CUME_DIST", ""),
    WINDOW("NTILE", "l"),
    WINDOW("LAG", "v|lv"),
    WINDOW("LEAD", "v|lv"),
    WINDOW("FIRST_VALUE", "v"),
    WINDOW("LAST_VALUE", "v"),
    WINDOW("PERCENTILE_DISC", "f"),
    WINDOW("PERCENTILE_CONT", "f"),
    WINDOW("APPROX_PERCENTILE_DISC", "f"),
    WINDOW("APPROX_PERCENTILE_CONT", "f"),
    {.parameters = NULL},
};
