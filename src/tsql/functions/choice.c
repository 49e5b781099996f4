// Functions that pick one of their arguments, and evaluate only what they must.
#include "expr/narrow.h"
#include "tsql/builtin.h"

static const Expr *first_not_null(Typer *t, Type type, Invocation call) {
    type.nullable = true;
    EACH (arg, call.args) type.nullable &= (*arg)->type.nullable;
    return expr_coalesce(t->arena, type, call.args, call.pos);
}

static bool build_coalesce(Typer *t, Invocation call, const Expr **out) {
    Type type;
    TRY(tsql_unite_values(t, call.args, call.pos, &type));
    *out = first_not_null(t, type, call);
    return true;
}

static bool build_isnull(Typer *t, Invocation call, const Expr **out) {
    Type type = call.args.items[0]->type;
    if (type.kind == TYPE_NULL) return build_coalesce(t, call, out);
    TRY(tsql_convert(t, call.args.items[1], type, call.pos, &call.args.items[1]));
    *out = first_not_null(t, type, call);
    return true;
}

static const Expr *bare_null(Typer *t, Pos pos) {
    return expr_constant(t->arena, value_null(TYPE(NULL)), pos);
}

static bool build_nullif(Typer *t, Invocation call, const Expr **out) {
    const Expr *value = call.args.items[0], *equal;
    return tsql_compare(t, OP_EQUAL, value, call.args.items[1], call.pos, &equal) &&
           tsql_case(t, EXPRS(t->arena, equal, bare_null(t, call.pos), value), call.pos, out);
}

static bool build_iif(Typer *t, Invocation call, const Expr **out) {
    return tsql_case(t, call.args, call.pos, out);
}

static bool build_choose(Typer *t, Invocation call, const Expr **out) {
    Exprs branches = {0};
    for (size_t i = 1; i < call.args.count; i++) {
        const Expr *index = tsql_int(t, (int)i, call.pos);
        APPEND(t->arena, &branches,
               expr_compare(t->arena, OP_EQUAL, false, call.args.items[0], index));
        APPEND(t->arena, &branches, call.args.items[i]);
    }
    APPEND(t->arena, &branches, bare_null(t, call.pos));
    return tsql_case(t, branches, call.pos, out);
}

// False, with no diagnostic, for values that are not integers of 64 bits.
static bool narrow_extremes(Call *call) {
    TRY(!type_has_cells(call->result.type) && !type_is_real(call->result.type));
    int64_t flip = -(call->function->variant < 0), best[BATCH_ROWS], room[BATCH_ROWS];
    uint64_t valid[BATCH_ROWS / 64] = {0};
    size_t rows = call->rows, words = (rows + 63) / 64;
    for (size_t row = 0; row < rows; row++) best[row] = INT64_MIN;
    for (const Vector *arg = call->args; arg < call->args + call->arg_count; arg++) {
        const int64_t *values = narrow_load(arg, rows, room);
        TRY(values);
        for (size_t row = 0; row < rows; row++) {
            int64_t next = vector_is_null(arg, row) ? INT64_MIN : values[row] ^ flip;
            best[row] = MAX(best[row], next);
        }
        for (size_t i = 0; i < words; i++) valid[i] |= arg->valid ? arg->valid[i] : UINT64_MAX;
    }
    for (size_t row = 0; row < rows; row++) best[row] ^= flip;
    narrow_store(&call->result, rows, best);
    memcpy(call->result.valid, valid, words * sizeof *valid);
    return true;
}

// The variant is the sign of a better value's order. Nulls are passed over.
static bool extreme_kernel(Call *call) {
    if (narrow_extremes(call)) return true;
    EACH_ROW (row, call) {
        Value best = vector_get(&call->args[0], row);
        for (size_t i = 1; i < call->arg_count; i++) {
            Value next = vector_get(&call->args[i], row);
            if (next.null) continue;
            int order = best.null ? call->function->variant : collation_compare(&next, &best);
            if (order && (order > 0) == (call->function->variant > 0)) best = next;
        }
        tsql_set_value(call, row, &best);
    }
    return true;
}

static bool build_extreme(Typer *t, Invocation call, const Expr **out) {
    Type type;
    TRY(tsql_share_collation(t, call.args, true, call.pos) &&
        tsql_unite_values(t, call.args, call.pos, &type));
    *out = tsql_call(t, &call.builtin->function, type, call.args, call.pos);
    return true;
}

#define EXTREME(title, sign) \
    { title, .kernel = extreme_kernel, .variant = (sign), .sees_null = true, .safe = true }

const Builtin tsql_choices[] = {
    {{.name = "COALESCE"}, "vv+", .build = build_coalesce},
    {{.name = "ISNULL"}, "vv", .build = build_isnull},
    {{.name = "NULLIF"}, "vv", .build = build_nullif},
    {{.name = "IIF"}, "cvv", .build = build_iif},
    {{.name = "CHOOSE"}, "iv+", .build = build_choose},
    {EXTREME("GREATEST", 1), "v+", .build = build_extreme},
    {EXTREME("LEAST", -1), "v+", .build = build_extreme},
    {.parameters = NULL},
};
