#include "expr/wire.h"

void wire_function_members(Wire *w, Function *f) {
    WIRE_STRUCT(Function, WIRE_AS(w, f->name, wire_c_text), WIRE_AS(w, f->sql, wire_c_text),
                WIRE_STATIC(w, f->kernel), WIRE_NUMBER(w, f->variant), WIRE_NUMBER(w, f->required),
                WIRE_NUMBER(w, f->sees_null), WIRE_NUMBER(w, f->safe), WIRE_NUMBER(w, f->varies),
                WIRE_NUMBER(w, f->quick), WIRE_NUMBER(w, f->aggregate), WIRE_NUMBER(w, f->merges),
                WIRE_NUMBER(w, f->widens), WIRE_NUMBER(w, f->monotone), WIRE_STATIC(w, f->of_any),
                WIRE_NUMBER(w, f->match_key), WIRE_NUMBER(w, f->order_key), WIRE_STATIC(w, f->same),
                WIRE_STATIC(w, f->portable));
}

static void wire_plain_function(Wire *w, void *function) { wire_function_members(w, function); }
const Portable plain_function = {sizeof(Function), wire_plain_function};

static void wire_function(Wire *w, const Function **function) {
    const Function *f = *function;
    wire_portable(w, function, f ? f->portable : NULL, f && f->name ? f->name : "a function");
}

static void wire_direction(Wire *w, Direction *d) {
    WIRE_STRUCT(Direction, WIRE_NUMBER(w, d->descending), WIRE_NUMBER(w, d->nulls_first));
}

static void wire_framing(Wire *w, Framing *f) {
    WIRE_STRUCT(Framing, WIRE_NUMBER(w, f->partition_count), WIRE_LIST(w, f->order, wire_direction),
                WIRE_NUMBER(w, f->by_range), WIRE_NUMBER(w, f->from), WIRE_NUMBER(w, f->to));
}

static void wire_expr_members(Wire *w, Expr *e) {
    WIRE_STRUCT(Expr, WIRE_NUMBER(w, e->kind), WIRE_AS(w, e->type, wire_type),
                WIRE_AS(w, e->pos, wire_pos), WIRE_AS(w, e->args, wire_exprs),
                WIRE_BY(e->value, if (e->kind == EXPR_CONSTANT) wire_value(w, &e->value)),
                WIRE_NUMBER(w, e->column), WIRE_AS(w, e->function, wire_function),
                WIRE_NUMBER(w, e->op), WIRE_NUMBER(w, e->two_valued), WIRE_NUMBER(w, e->distinct),
                WIRE_POINTER(w, e->framing, wire_framing),
                WIRE_BY(e->subquery, if (e->subquery) wire_refuse(w, "a subquery")),
                WIRE_NUMBER(w, e->can_fail), WIRE_NUMBER(w, e->has_column),
                WIRE_NUMBER(w, e->has_aggregate), WIRE_NUMBER(w, e->has_window),
                WIRE_NUMBER(w, e->has_subquery), WIRE_NUMBER(w, e->varies),
                WIRE_NUMBER(w, e->size));
}

void wire_expr(Wire *w, const Expr **e) { WIRE_POINTER(w, *e, wire_expr_members); }
void wire_exprs(Wire *w, Exprs *exprs) { WIRE_LIST(w, *exprs, wire_expr); }
