// U-SQL's rules for OVER, and for the functions of expr/window.h.
#include "expr/window.h"
#include "usql/rows.h"

// PERCENTILE_CONT takes a decimal, which C# does not convert to a double unasked.
static bool convert_argument(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out) {
    if (e->type.kind != TYPE_DECIMAL || to.kind != TYPE_DOUBLE)
        return usql_language.assign(t, e, to, pos, out);
    return convert_explicitly(&(Site){.typer = t, .arena = t->arena, .diag = t->diag, .pos = pos},
                              e, to, out);
}

static bool type_window(const Site *at, const WindowFunction *function, const Node *call,
                        const Expr **out) {
    WindowRules rules = {usql_language.value, convert_argument, usql_language.key, type_is_number,
                         .ranks_nullable = true};
    Exprs args;
    return type_operands(at, call, 1, &args) &&
           type_window_function(at->typer, &rules, function, call, args, out);
}

bool type_bare_call(const Site *outer, const Node *call, const Expr **out) {
    Site at = site_at(outer, call->pos);
    const WindowFunction *function = window_function_named(call->operands.items[0]->name.text);
    TRY(function ? type_window(&at, function, call, out) : type_aggregate(&at, call, out));
    if (!call->over && !call->within_group.count) return true;
    Node framed = *call;
    // Unlike SQL's, the usual frame ends at the row itself, and not at the last of its ties.
    if (call->over && call->over->frame == FRAME_UNSAID && call->over->order_by.count) {
        framed.over = CLONE(at.arena, (Over){call->over->partition_by, call->over->order_by,
                                             FRAME_ROWS, FRAME_START, 0});
    }
    return at.typer->relational(at.typer, &framed, out);
}
