// U-SQL's aggregates: DuckDB accumulates, and kernels give the result its type and its errors.
#include "expr/window.h"
#include "usql/kernels.h"
#include "usql/rows.h"

static const Function sum_values = MERGING_AGGREGATE("SUM", "CAST(sum($D $1)$O AS $T)", AGAIN);

// One use of an aggregate.
typedef struct {
    const Site *at;
    const Function *function;
    const Expr *input;
    bool distinct;
} Use;

static const Expr *accumulate(const Use *use, const Function *function, Type type,
                              const Expr *input) {
    Arena *arena = use->at->arena;
    return expr_new(arena, (Expr){.kind = EXPR_CALL,
                                  .type = type_nullable(type, true),
                                  .pos = use->at->pos,
                                  .args = input ? EXPRS(arena, input) : (Exprs){0},
                                  .function = function,
                                  .distinct = use->distinct});
}

static bool build_count(const Use *use, const Expr **out) {
    *out = accumulate(use, use->input ? &count_values : &count_rows, TYPE(INT64), use->input);
    return true;
}

static bool build_pick(const Use *use, const Expr **out) {
    *out = accumulate(use, use->function, use->input->type, use->input);
    return true;
}

static bool build_extreme(const Use *use, const Expr **out) {
    const Function *function = use->function->variant ? &greatest_value : &least_value;
    *out = accumulate(use, function, use->input->type, use->input);
    return true;
}

static bool build_sum(const Use *use, const Expr **out) {
    const Site *at = use->at;
    Type type = use->input->type;
    if (type_is_real(type)) {
        *out = accumulate(use, &sum_values, TYPE(DOUBLE), convert(at, use->input, TYPE(DOUBLE)));
        return true;
    }
    const Expr *wide = accumulate(use, &sum_values, DECIMAL(38, type.scale), use->input);
    if (type_is_integer(type)) type = type.kind == TYPE_UINT64 ? TYPE(DOUBLE) : TYPE(INT64);
    *out = lifted_call(at, &checked_cast, type, EXPRS(at->arena, wide));
    return true;
}

static bool build_average(const Use *use, const Expr **out) {
    const Expr *sum, *count;
    return build_sum(use, &sum) && build_count(use, &count) &&
           type_binary(use->at, OP_DIVIDE, sum, count, out);
}

// DuckDB refuses an infinity or NaN here. So it gets zeros for those, which then spoil the
// result through the sum of x * 0.
static bool build_spread(const Use *use, const Expr **out) {
    static const Function not_finite = {"IsFinite", .sql = "NOT isfinite($1)"};
    const Site *at = use->at;
    const Expr *x = convert(at, use->input, TYPE(DOUBLE));
    if (!type_is_real(use->input->type)) {
        *out = accumulate(use, use->function, TYPE(DOUBLE), x);
        return true;
    }
    const Expr *zero = site_constant(at, value_real(TYPE(DOUBLE), 0)), *spoiler;
    const Expr *refused = lifted_call(at, &not_finite, TYPE(BOOL), EXPRS(at->arena, x));
    const Expr *finite = expr_case(at->arena, x->type, EXPRS(at->arena, refused, zero, x), at->pos);
    TRY(type_binary(at, OP_MULTIPLY, x, zero, &spoiler));
    return type_binary(at, OP_ADD, accumulate(use, use->function, TYPE(DOUBLE), finite),
                       accumulate(use, &sum_values, TYPE(DOUBLE), spoiler), out);
}

typedef enum { TAKES_ROWS_TOO, TAKES_ANY, TAKES_ORDERED, TAKES_NUMBER } Takes;

typedef struct {
    Function function;
    Takes takes;
    bool (*build)(const Use *use, const Expr **out);  // Null for the two that gather.
} Aggregate;

static const Aggregate aggregates[] = {
    {{.name = "COUNT"}, TAKES_ROWS_TOO, build_count},
    {{.name = "SUM"}, TAKES_NUMBER, build_sum},
    {{.name = "AVG"}, TAKES_NUMBER, build_average},
    {{"MIN", .variant = 0}, TAKES_ORDERED, build_extreme},
    {{"MAX", .variant = 1}, TAKES_ORDERED, build_extreme},
    {MERGING_AGGREGATE("ANY_VALUE", "any_value($1)", AGAIN), TAKES_ANY, build_pick},
    {AGGREGATE("VAR", "var_samp($D $1)"), TAKES_NUMBER, build_spread},
    {AGGREGATE("VARP", "var_pop($D $1)"), TAKES_NUMBER, build_spread},
    {AGGREGATE("STDEV", "stddev_samp($D $1)"), TAKES_NUMBER, build_spread},
    {AGGREGATE("STDEVP", "stddev_pop($D $1)"), TAKES_NUMBER, build_spread},
    {.function.name = "ARRAY_AGG"},
    {.function.name = "MAP_AGG"},
};

static bool find_aggregate(const Site *at, Str name, const Aggregate **out) {
    Nearest nearest = {.wanted = name};
    for (*out = aggregates; *out < aggregates + COUNT_OF(aggregates); ++*out) {
        if (str_is(name, (*out)->function.name)) return true;
        nearest_offer(&nearest, str_from((*out)->function.name));
    }
    window_function_offer(&nearest);
    diag_set(at->diag, E_UNKNOWN_FUNCTION, at->pos, "there is no function named '%.*s'",
             STR_ARG(name));
    diag_hint(at->diag,
              "Apart from aggregates, functions are C#'s: s.ToUpper(), Math.Abs(x), a ?? b.");
    diag_suggest(at->diag, &nearest);
    return false;
}

static bool takes(const Aggregate *aggregate, Type type) {
    if (aggregate->takes == TAKES_NUMBER) return type_is_number(type);
    if (type_is_complex(type)) return aggregate->takes != TAKES_ORDERED;
    return type_is_storable(type) &&
           (aggregate->takes != TAKES_ORDERED || type.kind != TYPE_BINARY);
}

bool type_aggregate(const Site *at, const Node *call, const Expr **out) {
    const Aggregate *aggregate;
    TRY(find_aggregate(at, call->operands.items[0]->name.text, &aggregate));
    const char *name = aggregate->function.name;
    if (!aggregate->build) return type_gathering(at, call, !strcmp(name, "MAP_AGG"), out);
    if (call->operands.count != 2)
        return REFUSE(at, E_ARGUMENT_COUNT, "%s takes one argument", name);
    const Node *argument = call->operands.items[1];
    Use use = {at, &aggregate->function, NULL, call->distinct};
    if (argument->kind != NODE_STAR || aggregate->takes != TAKES_ROWS_TOO || call->distinct) {
        TRY(type_node(at, argument, &use.input) && check_repeatable(at, use.input));
        if (!takes(aggregate, use.input->type)) {
            return REFUSE(at, E_TYPE_MISMATCH, "%s does not take %s", name,
                          csharp_name(at->arena, use.input->type));
        }
    }
    return aggregate->build(&use, out);
}
