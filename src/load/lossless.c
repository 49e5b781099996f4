// Refuses a value that its column would store as another. The first run gives a target its types,
// often by inference, so nobody has chosen them for the values of later runs.
#include "load/key.h"
#include "text/rules.h"

// The arguments are a value, and what would be stored for it.
static bool refuse_row(Call *call, size_t row) {
    diag_set(call->diag, E_INVALID, NOWHERE, "%.*s would become %.*s",
             STR_ARG(value_shown(call->arena, vector_get(&call->args[0], row))),
             STR_ARG(value_shown(call->arena, vector_get(&call->args[1], row))));
    diag_hint(call->diag,
              "Give the column a type that holds it, with ALTER TABLE ... ALTER COLUMN, or CAST it "
              "in the query.");
    return false;
}

static void pass_stored(Call *call) {
    memcpy(call->result.data, call->args[1].data, call->rows * type_width(call->result.type));
}

// The third argument is whether the stored value converts back to the first.
static bool check_round_trip(Call *call) {
    EACH_ROW (row, call) TRY(ARG(call, 2, bool)[row] || refuse_row(call, row));
    pass_stored(call);
    return true;
}

static bool check_leading_zero(Call *call) {
    EACH_ROW (row, call) TRY(!has_leading_zero(call_text(call, 0, row)) || refuse_row(call, row));
    pass_stored(call);
    return true;
}

static bool is_amount(Type type) { return type_is_number(type) && !tsql_is_temporal(type); }

static bool drops_digits(Type from, Type to) {
    if (to.kind == TYPE_DATE) return from.kind == TYPE_TIMESTAMP;
    if (!is_amount(to) || type_is_real(to)) return false;
    return type_is_real(from) || (from.kind == TYPE_DECIMAL && from.scale > to.scale);
}

bool refuse_loss(Load *l, const Expr *given, Pos pos, const Expr **stored) {
    static const Function round_trip = {.name = "load", .kernel = check_round_trip};
    static const Function leading_zero = {.name = "load", .kernel = check_leading_zero};
    Type type = (*stored)->type;
    if (type.kind == TYPE_DATE && tsql_is_offset(given->type))
        TRY(bind_assign(l->binder, given, NULLABLE(TIMESTAMP), pos, &given));
    if (drops_digits(given->type, type)) {
        const Expr *back;
        TRY(bind_assign(l->binder, *stored, type_nullable(given->type, true), pos, &back));
        const Expr *is_same = expr_compare(l->arena, OP_EQUAL, false, back, given);
        *stored =
            expr_call(l->arena, &round_trip, type, EXPRS(l->arena, given, *stored, is_same), pos);
    } else if (l->infers_columns && tsql_is_text(given->type) && is_amount(type)) {
        // Inference takes such digits for a code. In declared text they may be mere padding.
        *stored = expr_call(l->arena, &leading_zero, type, EXPRS(l->arena, given, *stored), pos);
    }
    return true;
}
