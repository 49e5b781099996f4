// Aggregates. DuckDB computes them in its wide types, and a kernel then applies T-SQL's limits.
#include "tsql/builtin.h"

#define AGGREGATE(title, template) \
    { .name = title, .sql = template, .aggregate = true }

static const Function count_rows = AGGREGATE("COUNT", "count(*)");
static const Function count_values = AGGREGATE("COUNT", "count($D $1)");
static const Function sum_values = AGGREGATE("SUM", "CAST(sum($D $1) AS $T)");

static const Expr *aggregate(Typer *t, const Function *function, Type type, Invocation call) {
    return expr_new(t->arena, (Expr){.kind = EXPR_CALL,
                                     .function = function,
                                     .type = type,
                                     .args = call.args,
                                     .distinct = call.distinct,
                                     .pos = call.pos});
}

static const Expr *count_of(Typer *t, Invocation call) {
    if (call.distinct) call.args = EXPRS(t->arena, tsql_key(t, call.args.items[0], false));
    return aggregate(t, call.args.count ? &count_values : &count_rows, TYPE(INT64), call);
}

static bool build_count(Typer *t, Invocation call, const Expr **out) {
    if (call.distinct && !call.args.count) {
        return FAIL(t->diag, E_SYNTAX, call.pos, "DISTINCT needs a value, not *");
    }
    return tsql_convert(t, count_of(t, call), call.builtin->type, call.pos, out);
}

static bool check_number(Typer *t, Invocation call) {
    Type type = call.args.items[0]->type;
    return type_is_number(type) ||
           tsql_wrong_operand(t, call.builtin->function.name, type, call.pos);
}

static bool build_sum(Typer *t, Invocation call, const Expr **out) {
    TRY(check_number(t, call));
    Type type = call.args.items[0]->type;
    Type wide = type_is_real(type) ? TYPE(DOUBLE) : DECIMAL(MOST_PRECISION, type.scale);
    const Expr *sum = aggregate(t, &sum_values, type_nullable(wide, true), call);
    if (type_is_integer(type)) {
        return tsql_convert(t, sum, type.kind == TYPE_INT64 ? type : TYPE(INT32), call.pos, out);
    }
    *out = tsql_check_range(t, sum);
    return true;
}

static bool build_average(Typer *t, Invocation call, const Expr **out) {
    enum { LEAST_SCALE = 6 };
    const Expr *sum, *count = count_of(t, call);
    TRY(build_sum(t, call, &sum));
    Type type = sum->type;
    if (type.kind == TYPE_DECIMAL) type.scale = MAX(type.scale, LEAST_SCALE);
    if (type_is_real(type)) TRY(tsql_convert(t, count, type, call.pos, &count));
    *out = tsql_quotient(t, sum, count, type, call.pos);
    return true;
}

static bool build_extreme(Typer *t, Invocation call, const Expr **out) {
    static const Function by_key[] = {AGGREGATE("MIN", "arg_min($1, $2)"),
                                      AGGREGATE("MAX", "arg_max($1, $2)")};
    const Function *function = &call.builtin->function;
    const Expr *value = call.args.items[0], *key = tsql_key(t, value, true);
    if (value->type.kind <= TYPE_BOOL)
        return tsql_wrong_operand(t, function->name, value->type, call.pos);
    if (key != value) {
        function = &by_key[function->variant];
        call.args = EXPRS(t->arena, value, key);
    }
    call.distinct = false;
    *out = aggregate(t, function, type_nullable(value->type, true), call);
    return true;
}

static bool build_spread(Typer *t, Invocation call, const Expr **out) {
    const Expr **value = call.args.items;
    TRY(check_number(t, call) && tsql_convert(t, *value, TYPE(DOUBLE), call.pos, value));
    *out = aggregate(t, &call.builtin->function, NULLABLE(DOUBLE), call);
    return true;
}

const Builtin tsql_aggregates[] = {
    {AGGREGATE("COUNT", NULL), "*", .type = {.kind = TYPE_INT32}, .build = build_count},
    {AGGREGATE("COUNT_BIG", NULL), "*", .type = {.kind = TYPE_INT64}, .build = build_count},
    {AGGREGATE("SUM", NULL), "v", .build = build_sum},
    {AGGREGATE("AVG", NULL), "v", .build = build_average},
    {{"MIN", "min($1)", .aggregate = true, .variant = 0}, "v", .build = build_extreme},
    {{"MAX", "max($1)", .aggregate = true, .variant = 1}, "v", .build = build_extreme},
    {AGGREGATE("STDEV", "stddev_samp($D $1)"), "v", .build = build_spread},
    {AGGREGATE("STDEVP", "stddev_pop($D $1)"), "v", .build = build_spread},
    {AGGREGATE("VAR", "var_samp($D $1)"), "v", .build = build_spread},
    {AGGREGATE("VARP", "var_pop($D $1)"), "v", .build = build_spread},
    {.parameters = NULL},
};
