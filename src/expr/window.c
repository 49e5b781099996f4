#include "expr/window.h"

#include "expr/apply.h"

typedef struct {
    Typer *typer;
    const WindowRules *rules;
    const WindowFunction *named;
    const Node *node;
    Exprs args;
} Use;

struct WindowFunction {
    Function function;
    size_t least_arguments, most_arguments;
    bool (*build)(Use use, const Expr **out);
    TypeKind kind;      // Of the result, unless that is one of the values.
    bool is_aggregate;  // It needs no OVER.
    Function ignoring_nulls;
};

#define REFUSE_AS(number, use, code, ...) \
    FAIL_AS(number, (use).typer->diag, code, (use).node->pos, __VA_ARGS__)

static bool check_over(Use use, bool is_ordered, bool takes_frame) {
    const Over *over = use.node->over;
    const char *name = use.named->function.name;
    Diag *diag = use.typer->diag;
    if (!over) return REFUSE_AS(10753, use, E_BAD_WINDOW, "%s needs OVER", name);
    if (use.node->distinct)
        return FAIL(diag, E_SYNTAX, use.node->pos, "%s cannot take DISTINCT", name);
    if (is_ordered && !over->order_by.count && use.rules->needs_order) {
        diag_set(diag, E_BAD_WINDOW, use.node->pos, "%s needs an ORDER BY in its OVER", name);
        diag_hint(diag, "If any order will do, write ORDER BY (SELECT NULL).");
        return diag_number(diag, 4112);
    }
    if (!is_ordered && over->order_by.count)
        return REFUSE_AS(10758, use, E_BAD_WINDOW,
                         "%s takes its order from WITHIN GROUP, not from OVER", name);
    if (is_ordered && use.node->within_group.count)
        return REFUSE_AS(10757, use, E_BAD_WINDOW, "%s cannot take WITHIN GROUP", name);
    return takes_frame || over->frame == FRAME_UNSAID ||
           REFUSE_AS(10752, use, E_BAD_WINDOW, "%s cannot take ROWS or RANGE", name);
}

static const Expr *call_of(Use use, const Function *function, Type type) {
    return expr_call(use.typer->arena, function, type, use.args, use.node->pos);
}

static bool convert_argument(Use use, size_t index, Type to) {
    const Expr **arg = &use.args.items[index];
    to.nullable = (*arg)->type.nullable;
    return use.rules->convert(use.typer, *arg, to, use.node->pos, arg);
}

static bool build_rank(Use use, const Expr **out) {
    Type type = {.kind = use.named->kind, .nullable = use.rules->ranks_nullable};
    *out = call_of(use, &use.named->function, type);
    return check_over(use, true, false);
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

static bool take_count(Use use, size_t index, const Function *check) {
    TRY(convert_argument(use, index, TYPE(INT64)));
    const Expr **count = &use.args.items[index];
    Type type = type_nullable(TYPE(INT64), (*count)->type.nullable && !check->sees_null);
    *count =
        expr_apply(use.typer->arena, check, type, EXPRS(use.typer->arena, *count), use.node->pos);
    return true;
}

static bool build_tiles(Use use, const Expr **out) {
    static const Function tiles = {
        .name = "NTILE's count", .kernel = at_least_kernel, .variant = 1, .sees_null = true};
    return take_count(use, 0, &tiles) && build_rank(use, out);
}

static const Expr *value_of_row(Use use) {
    return call_of(use, use.node->ignores_nulls ? &use.named->ignoring_nulls : &use.named->function,
                   type_nullable(use.args.items[0]->type, true));
}

static bool build_neighbour(Use use, const Expr **out) {
    static const Function distance = {.name = "the offset of LAG or LEAD",
                                      .kernel = at_least_kernel};
    TRY(check_over(use, true, false));
    if (use.args.count > 1) TRY(take_count(use, 1, &distance));
    if (use.args.count > 2) TRY(convert_argument(use, 2, use.args.items[0]->type));
    *out = value_of_row(use);
    return true;
}

static bool build_end(Use use, const Expr **out) {
    *out = value_of_row(use);
    return check_over(use, true, true);
}

static bool read_fraction(Use use, double *out) {
    Typer *t = use.typer;
    const char *name = use.named->function.name;
    TRY(convert_argument(use, 0, TYPE(DOUBLE)));
    Value value = use.args.items[0]->value;
    if (!expr_is_foldable(use.args.items[0]))
        return REFUSE_AS(8726, use, E_BAD_ARGUMENT, "%s needs a constant", name);
    if (use.args.items[0]->kind != EXPR_CONSTANT)
        TRY(t->evaluator->evaluate(t->evaluator, t->arena, use.args, &value, t->diag));
    *out = value.real;
    return (!value.null && *out >= 0 && *out <= 1) ||
           REFUSE_AS(8727, use, E_BAD_ARGUMENT, "%s needs a number from 0 to 1", name);
}

static bool read_ranked(Use use, const Expr **out) {
    const char *name = use.named->function.name;
    OrderItems order = use.node->within_group;
    if (order.count != 1)
        return REFUSE_AS(order.count ? 10751 : 10754, use, E_BAD_WINDOW,
                         "%s needs WITHIN GROUP (ORDER BY ...) with one key", name);
    TRY(use.rules->value(use.typer, order.items[0].key, out));
    Type type = (*out)->type;
    bool interpolates = use.named->kind == TYPE_DOUBLE;
    if (interpolates ? !use.rules->is_number(type) : type.kind == TYPE_PACKED)
        return REFUSE_AS(8117, use, E_TYPE_MISMATCH, "%s cannot take a value of this type", name);
    return !interpolates ||
           use.rules->convert(use.typer, *out, NULLABLE(DOUBLE), use.node->pos, out);
}

// DuckDB counts a negative fraction from the end.
static bool build_percentile(Use use, const Expr **out) {
    static const Function by_key = AGGREGATE(
        "PERCENTILE_DISC", "(quantile_disc(CASE WHEN $4 THEN {k: $3, v: $1} END, $2)$O).v");
    Arena *arena = use.typer->arena;
    double fraction;
    const Expr *value;
    TRY((use.named->is_aggregate || check_over(use, false, false)) && read_ranked(use, &value) &&
        read_fraction(use, &fraction));
    if (use.node->within_group.items[0].descending) fraction = fraction > 0 ? -fraction : 1;
    const Expr *key = use.rules->key(use.typer, value, true);
    use.args = EXPRS(arena, value,
                     expr_constant(arena, value_real(TYPE(DOUBLE), fraction), use.node->pos));
    if (key != value) {
        APPEND(arena, &use.args, key);
        APPEND(arena, &use.args, expr_not(arena, expr_is_null(arena, value)));
    }
    Expr percentile = *call_of(use, key == value ? &use.named->function : &by_key,
                               type_nullable(value->type, true));
    if (!use.node->over) percentile.framing = NEW(arena, Framing);
    *out = expr_new(arena, percentile);
    return true;
}

#define PICKS(name, call, most, builder)                                \
    {                                                                   \
        AGGREGATE(name, call "($*)"), 1, most, builder,                 \
            .ignoring_nulls = AGGREGATE(name, call "($* IGNORE NULLS)") \
    }
#define CONTINUOUS "quantile_cont($1, $2)"
#define DISCRETE "quantile_disc($1, $2)"

static const WindowFunction functions[] = {
    {AGGREGATE("ROW_NUMBER", "row_number()"), 0, 0, build_rank, .kind = TYPE_INT64},
    {AGGREGATE("RANK", "rank()"), 0, 0, build_rank, .kind = TYPE_INT64},
    {AGGREGATE("DENSE_RANK", "dense_rank()"), 0, 0, build_rank, .kind = TYPE_INT64},
    {AGGREGATE("PERCENT_RANK", "percent_rank()"), 0, 0, build_rank, .kind = TYPE_DOUBLE},
    {AGGREGATE("CUME_DIST", "cume_dist()"), 0, 0, build_rank, .kind = TYPE_DOUBLE},
    {AGGREGATE("NTILE", "ntile($1)"), 1, 1, build_tiles, .kind = TYPE_INT64},
    PICKS("LAG", "lag", 3, build_neighbour),
    PICKS("LEAD", "lead", 3, build_neighbour),
    PICKS("FIRST_VALUE", "first_value", 1, build_end),
    PICKS("LAST_VALUE", "last_value", 1, build_end),
    {AGGREGATE("PERCENTILE_DISC", DISCRETE), 1, 1, .build = build_percentile},
    {AGGREGATE("PERCENTILE_CONT", CONTINUOUS), 1, 1, build_percentile, .kind = TYPE_DOUBLE},
    // These two are exact here.
    {AGGREGATE("APPROX_PERCENTILE_DISC", DISCRETE), 1, 1, build_percentile, .is_aggregate = true},
    {AGGREGATE("APPROX_PERCENTILE_CONT", CONTINUOUS), 1, 1, build_percentile, TYPE_DOUBLE,
     .is_aggregate = true},
};

const WindowFunction *window_function_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (str_is(name, functions[i].function.name)) return &functions[i];
    }
    return NULL;
}

void window_function_offer(Nearest *nearest) {
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        nearest_offer(nearest, str_from(functions[i].function.name));
}

bool type_window_function(Typer *t, const WindowRules *rules, const WindowFunction *function,
                          const Node *call, Exprs args, const Expr **out) {
    if (args.count < function->least_arguments || args.count > function->most_arguments)
        return FAIL(t->diag, E_ARGUMENT_COUNT, call->pos, "%s cannot take %zu arguments",
                    function->function.name, args.count);
    return function->build((Use){t, rules, function, call, args}, out);
}
