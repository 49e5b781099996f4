// Aggregates. DuckDB computes them in its wide types, and a kernel then applies T-SQL's limits.
#include "expr/aggregate.h"

#include "convert/unicode.h"
#include "tsql/builtin.h"

static const Function sum_values = MERGING_AGGREGATE("SUM", "CAST(sum($D $1)$O AS $T)", AGAIN);

// The call of `function` on the invocation's arguments, with its DISTINCT and its position.
static const Expr *aggregate_call(Typer *t, const Function *function, Type type, Invocation call) {
    return expr_new(t->arena, (Expr){.kind = EXPR_CALL,
                                     .function = function,
                                     .type = type,
                                     .args = call.args,
                                     .distinct = call.distinct,
                                     .pos = call.pos});
}

static const Expr *count_of(Typer *t, Invocation call) {
    if (call.distinct) call.args = EXPRS(t->arena, tsql_key(t, call.args.items[0], false));
    return aggregate_call(t, call.args.count ? &count_values : &count_rows, TYPE(INT64), call);
}

static bool build_count(Typer *t, Invocation call, const Expr **out) {
    if (call.distinct && !call.args.count) {
        return FAIL(t->diag, E_SYNTAX, call.pos, "DISTINCT needs a value, not *");
    }
    return tsql_convert(t, count_of(t, call), call.builtin->type, call.pos, out);
}

static bool check_number(Typer *t, Invocation call) {
    Type type = call.args.items[0]->type;
    return (tsql_is_numeric(type) && type.kind != TYPE_BOOL) ||
           tsql_wrong_operand(t, call.builtin->function.name, type, call.pos);
}

static bool build_sum(Typer *t, Invocation call, const Expr **out) {
    TRY(check_number(t, call));
    Type type = call.args.items[0]->type;
    Type wide = type_is_real(type) ? TYPE(DOUBLE) : DECIMAL(MOST_PRECISION, type.scale);
    if (!tsql_is_money(type) && type.kind == TYPE_DECIMAL) wide.flavor = type.flavor;
    const Expr *sum = aggregate_call(t, &sum_values, type_nullable(wide, true), call);
    if (type_is_integer(type)) {
        return tsql_convert(t, sum, type.kind == TYPE_INT64 ? type : TYPE(INT32), call.pos, out);
    }
    if (tsql_is_money(type)) return tsql_convert(t, sum, MONEY, call.pos, out);
    // No table has enough rows to take a narrow decimal past 38 digits.
    bool always_fits = type.kind == TYPE_DECIMAL && type.precision <= MOST_PRECISION / 2;
    *out = always_fits ? sum : tsql_check_range(t, sum);
    return true;
}

static bool build_average(Typer *t, Invocation call, const Expr **out) {
    enum { LEAST_SCALE = 6 };
    const Expr *sum, *count = count_of(t, call);
    TRY(build_sum(t, call, &sum));
    Type type = sum->type;
    if (type.kind == TYPE_DECIMAL && !tsql_is_money(type))
        type.scale = MAX(type.scale, LEAST_SCALE);
    if (type_is_real(type)) TRY(tsql_convert(t, count, type, call.pos, &count));
    *out = tsql_quotient(t, sum, count, type, call.pos);
    return true;
}

static bool build_extreme(Typer *t, Invocation call, const Expr **out) {
    static const Function by_key[] = {MERGING_AGGREGATE("MIN", "arg_min($1, $2)", LEAST),
                                      MERGING_AGGREGATE("MAX", "arg_max($1, $2)", GREATEST)};
    int is_greatest = call.builtin->function.variant;
    const Function *function = is_greatest ? &greatest_value : &least_value;
    const Expr *value = call.args.items[0], *key = tsql_key(t, value, true);
    if (value->type.kind <= TYPE_BOOL)
        return tsql_wrong_operand(t, function->name, value->type, call.pos);
    if (key != value) {
        function = &by_key[is_greatest];
        call.args = EXPRS(t->arena, value, key);
    }
    call.distinct = false;
    *out = aggregate_call(t, function, type_nullable(value->type, true), call);
    return true;
}

static bool build_spread(Typer *t, Invocation call, const Expr **out) {
    const Expr **value = call.args.items;
    TRY(check_number(t, call) && tsql_convert(t, *value, TYPE(DOUBLE), call.pos, value));
    *out = aggregate_call(t, &call.builtin->function, NULLABLE(DOUBLE), call);
    return true;
}

static bool build_approximate_count(Typer *t, Invocation call, const Expr **out) {
    call.distinct = true;
    return build_count(t, call, out);
}

static bool build_checksum(Typer *t, Invocation call, const Expr **out) {
    *out = aggregate_call(t, &call.builtin->function, NULLABLE(INT32), call);
    return true;
}

static bool build_grouping(Typer *t, Invocation call, const Expr **out) {
    enum { MOST_BITS = 31 };
    if (call.args.count > MOST_BITS)
        return FAIL(t->diag, E_ARGUMENT_COUNT, call.pos, "GROUPING_ID takes at most %d arguments",
                    MOST_BITS);
    *out = aggregate_call(t, &grouping_bits, call.builtin->type, call);
    return true;
}

static bool joined_length_kernel(Call *call) {
    Type type = call->result.type;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        call_set_text(call, row, text);
        if (text.len <= (size_t)type.length || utf16_length(text) <= (size_t)type.length) continue;
        diag_set(call->diag, E_AGGREGATE_LENGTH, NOWHERE,
                 "the result of STRING_AGG is longer than %d bytes", MOST_BYTES);
        diag_hint(call->diag, "CAST its value to varchar(max) or nvarchar(max).");
        return false;
    }
    return true;
}

// Adds the keys of WITHIN GROUP to the call's arguments.
static bool add_order(Typer *t, Invocation *call, Framing *framing) {
    EACH (item, call->node->within_group) {
        const Expr *key;
        TRY(tsql_operand(t, item->key, &key));
        if (expr_is_foldable(key)) continue;
        APPEND(t->arena, &call->args, tsql_key(t, key, true));
        APPEND(t->arena, &framing->order, (Direction){item->descending, !item->descending});
    }
    return true;
}

static bool build_joined(Typer *t, Invocation call, const Expr **out) {
    static const Function length = {.name = "STRING_AGG", .kernel = joined_length_kernel};
    const Expr **args = call.args.items;
    if (call.distinct) return FAIL(t->diag, E_SYNTAX, call.pos, "STRING_AGG cannot take DISTINCT");
    Value separator = args[1]->value;
    if (!expr_is_foldable(args[1]))
        return FAIL_AS(8733, t->diag, E_BAD_ARGUMENT, call.pos,
                       "the separator of STRING_AGG must be a literal or a variable");
    if (args[1]->kind != EXPR_CONSTANT)
        TRY(t->evaluator->evaluate(t->evaluator, t->arena, (Exprs){args + 1, 1, 1}, &separator,
                                   t->diag));
    args[1] = expr_constant(
        t->arena, value_text(TYPE(STRING), separator.null ? STR("") : separator.text), call.pos);
    bool is_text = tsql_is_text(args[0]->type),
         unicode = !is_text || tsql_is_unicode(args[0]->type);
    TRY(tsql_to_text(t, args[0], args));
    Type type = type_nullable(tsql_string_type(unicode, 0), true);
    type.collation = args[0]->type.collation;
    Framing *framing = NEW(t->arena, Framing);
    TRY(add_order(t, &call, framing));
    Expr joined = *aggregate_call(t, &call.builtin->function, type, call);
    joined.framing = framing;
    *out = expr_new(t->arena, joined);
    if (is_text && !args[0]->type.length) return true;
    type.length = tsql_most_length(type);
    *out = tsql_call(t, &length, type, EXPRS(t->arena, *out), call.pos);
    return true;
}

const Builtin tsql_aggregates[] = {
    {AGGREGATE("COUNT", NULL), "*", .type = {.kind = TYPE_INT32}, .build = build_count},
    {AGGREGATE("COUNT_BIG", NULL), "*", .type = {.kind = TYPE_INT64}, .build = build_count},
    {AGGREGATE("SUM", NULL), "v", .build = build_sum},
    {AGGREGATE("AVG", NULL), "v", .build = build_average},
    {{"MIN", .aggregate = true, .variant = 0}, "v", .build = build_extreme},
    {{"MAX", .aggregate = true, .variant = 1}, "v", .build = build_extreme},
    {AGGREGATE("STDEV", "stddev_samp($D $1)"), "v", .build = build_spread},
    {AGGREGATE("STDEVP", "stddev_pop($D $1)"), "v", .build = build_spread},
    {AGGREGATE("VAR", "var_samp($D $1)"), "v", .build = build_spread},
    {AGGREGATE("VARP", "var_pop($D $1)"), "v", .build = build_spread},
    {AGGREGATE("APPROX_COUNT_DISTINCT", NULL), "v", .type = {.kind = TYPE_INT64},
     .build = build_approximate_count},
    {MERGING_AGGREGATE("CHECKSUM_AGG", "bit_xor($D $1)", AGAIN), "i", .build = build_checksum},
    {AGGREGATE("STRING_AGG", "string_agg($1, $2$W)"), "vs", .build = build_joined},
    {{.name = "GROUPING"}, "v", .type = {.kind = TYPE_UINT8}, .build = build_grouping},
    {{.name = "GROUPING_ID"}, "v+", .type = {.kind = TYPE_INT32}, .build = build_grouping},
    {.parameters = NULL},
};
