// The functions that exist only with OVER. They are typed as aggregates; `bind` adds the window.
#include "tsql/functions/aggregate.h"

static bool check_over(Typer *t, Invocation call, bool is_ordered, bool takes_frame) {
    const Over *over = call.node->over;
    const char *name = call.builtin->function.name;
    if (!over) return FAIL_AS(10753, t->diag, E_BAD_WINDOW, call.pos, "%s needs OVER", name);
    if (call.distinct) return FAIL(t->diag, E_SYNTAX, call.pos, "%s cannot take DISTINCT", name);
    if (is_ordered && !over->order_by.count) {
        diag_set(t->diag, E_BAD_WINDOW, call.pos, "%s needs an ORDER BY in its OVER", name);
        diag_hint(t->diag, "If any order will do, write ORDER BY (SELECT NULL).");
        return diag_number(t->diag, 4112);
    }
    if (!is_ordered && over->order_by.count)
        return FAIL_AS(10758, t->diag, E_BAD_WINDOW, call.pos,
                       "%s takes its order from WITHIN GROUP, not from OVER", name);
    if (is_ordered && call.node->within_group.count)
        return FAIL_AS(10757, t->diag, E_BAD_WINDOW, call.pos, "%s cannot take WITHIN GROUP", name);
    return takes_frame || over->frame == FRAME_UNSAID ||
           FAIL_AS(10752, t->diag, E_BAD_WINDOW, call.pos, "%s cannot take ROWS or RANGE", name);
}

static bool build_rank(Typer *t, Invocation call, const Expr **out) {
    TRY(check_over(t, call, true, false));
    *out = tsql_aggregate(t, &call.builtin->function, call.builtin->type, call);
    return true;
}

// The variant is the least that the argument may be.
static bool at_least_kernel(Call *call) {
    int least = call->function->variant;
    EACH_ROW (row, call) {
        bool is_null = vector_is_null(&call->args[0], row);
        RESULT(call, int64_t)[row] = ARG(call, 0, int64_t)[row];
        if (!is_null && RESULT(call, int64_t)[row] >= least) continue;
        return FAIL_AS(least ? 4116 : 8730, call->diag, E_BAD_ARGUMENT, NOWHERE,
                       "%s must be %d or more", call->function->name, least);
    }
    return true;
}

static bool build_tiles(Typer *t, Invocation call, const Expr **out) {
    static const Function tiles = {
        .name = "NTILE's count", .kernel = at_least_kernel, .variant = 1, .sees_null = true};
    call.args = EXPRS(t->arena, tsql_call(t, &tiles, TYPE(INT64), call.args, call.pos));
    return build_rank(t, call, out);
}

// `functions` has the forms that respect and that ignore nulls.
static const Expr *value_from(Typer *t, const Function functions[2], Invocation call) {
    return tsql_aggregate(t, &functions[call.node->ignores_nulls],
                          type_nullable(call.args.items[0]->type, true), call);
}

static bool build_neighbour(Typer *t, Invocation call, const Expr **out) {
    static const Function distance = {.name = "the offset of LAG or LEAD",
                                      .kernel = at_least_kernel};
    static const Function functions[][2] = {
        {AGGREGATE("LAG", "lag($*)"), AGGREGATE("LAG", "lag($* IGNORE NULLS)")},
        {AGGREGATE("LEAD", "lead($*)"), AGGREGATE("LEAD", "lead($* IGNORE NULLS)")},
    };
    TRY(check_over(t, call, true, false));
    const Expr **args = call.args.items;
    if (call.args.count > 1)
        args[1] = tsql_call(t, &distance, TYPE(INT64), EXPRS(t->arena, args[1]), call.pos);
    if (call.args.count > 2) TRY(tsql_convert(t, args[2], args[0]->type, call.pos, &args[2]));
    *out = value_from(t, functions[call.builtin->function.variant], call);
    return true;
}

static bool build_end(Typer *t, Invocation call, const Expr **out) {
    static const Function functions[][2] = {
        {AGGREGATE("FIRST_VALUE", "first_value($1)"),
         AGGREGATE("FIRST_VALUE", "first_value($1 IGNORE NULLS)")},
        {AGGREGATE("LAST_VALUE", "last_value($1)"),
         AGGREGATE("LAST_VALUE", "last_value($1 IGNORE NULLS)")},
    };
    TRY(check_over(t, call, true, true));
    *out = value_from(t, functions[call.builtin->function.variant], call);
    return true;
}

static bool read_fraction(Typer *t, Invocation call, double *out) {
    const Expr *fraction = call.args.items[0];
    const char *name = call.builtin->function.name;
    Value value = fraction->value;
    if (!expr_is_foldable(fraction))
        return FAIL_AS(8726, t->diag, E_BAD_ARGUMENT, call.pos, "%s needs a constant", name);
    if (fraction->kind != EXPR_CONSTANT)
        TRY(t->evaluator->evaluate(t->evaluator, t->arena, call.args, &value, t->diag));
    *out = value.real;
    return (!value.null && *out >= 0 && *out <= 1) ||
           FAIL_AS(8727, t->diag, E_BAD_ARGUMENT, call.pos, "%s needs a number from 0 to 1", name);
}

// The variant tells whether it interpolates. DuckDB counts a negative fraction from the end.
static bool build_percentile(Typer *t, Invocation call, const Expr **out) {
    static const Function continuous = AGGREGATE("PERCENTILE_CONT", "quantile_cont($1, $2)"),
                          discrete = AGGREGATE("PERCENTILE_DISC", "quantile_disc($1, $2)"),
                          by_key = AGGREGATE(
                              "PERCENTILE_DISC",
                              "(quantile_disc(CASE WHEN $4 THEN {k: $3, v: $1} END, $2)$O).v");
    const Function *named = &call.builtin->function;
    OrderItems order = call.node->within_group;
    double fraction;
    const Expr *value;
    if (order.count != 1)
        return FAIL_AS(order.count ? 10751 : 10754, t->diag, E_BAD_WINDOW, call.pos,
                       "%s needs WITHIN GROUP (ORDER BY ...) with one key", named->name);
    TRY(read_fraction(t, call, &fraction) && tsql_operand(t, order.items[0].key, &value));
    if (order.items[0].descending) fraction = fraction > 0 ? -fraction : 1;
    if (named->variant) {
        if (!tsql_is_numeric(value->type))
            return tsql_wrong_operand(t, named->name, value->type, call.pos);
        TRY(tsql_convert(t, value, TYPE(DOUBLE), call.pos, &value));
    }
    const Expr *key = tsql_key(t, value, true);
    call.args = EXPRS(t->arena, value,
                      expr_constant(t->arena, value_real(TYPE(DOUBLE), fraction), call.pos));
    if (key != value) {
        APPEND(t->arena, &call.args, key);
        APPEND(t->arena, &call.args, expr_not(t->arena, expr_is_null(t->arena, value)));
    }
    Expr percentile = *tsql_aggregate(t,
                                      named->variant ? &continuous
                                      : key == value ? &discrete
                                                     : &by_key,
                                      type_nullable(value->type, true), call);
    if (!call.node->over) percentile.framing = NEW(t->arena, Framing);
    *out = expr_new(t->arena, percentile);
    return true;
}

static bool build_window_percentile(Typer *t, Invocation call, const Expr **out) {
    return check_over(t, call, false, false) && build_percentile(t, call, out);
}

const Builtin tsql_windows[] = {
    {AGGREGATE("ROW_NUMBER", "row_number()"), "", .type.kind = TYPE_INT64, .build = build_rank},
    {AGGREGATE("RANK", "rank()"), "", .type.kind = TYPE_INT64, .build = build_rank},
    {AGGREGATE("DENSE_RANK", "dense_rank()"), "", .type.kind = TYPE_INT64, .build = build_rank},
    {AGGREGATE("PERCENT_RANK", "percent_rank()"), "", .type.kind = TYPE_DOUBLE,
     .build = build_rank},
    {AGGREGATE("CUME_DIST", "cume_dist()"), "", .type.kind = TYPE_DOUBLE, .build = build_rank},
    {AGGREGATE("NTILE", "ntile($1)"), "l", .type.kind = TYPE_INT64, .build = build_tiles},
    {{"LAG", .variant = 0}, "v|lv", .build = build_neighbour},
    {{"LEAD", .variant = 1}, "v|lv", .build = build_neighbour},
    {{"FIRST_VALUE", .variant = 0}, "v", .build = build_end},
    {{"LAST_VALUE", .variant = 1}, "v", .build = build_end},
    {{"PERCENTILE_DISC", .variant = 0}, "f", .build = build_window_percentile},
    {{"PERCENTILE_CONT", .variant = 1}, "f", .build = build_window_percentile},
    // These two are plain aggregates, and exact here.
    {{"APPROX_PERCENTILE_DISC", .variant = 0}, "f", .build = build_percentile},
    {{"APPROX_PERCENTILE_CONT", .variant = 1}, "f", .build = build_percentile},
    {.parameters = NULL},
};
