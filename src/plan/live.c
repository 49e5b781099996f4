// Finds the fields of each node that something above it uses.
#include "plan/passes.h"

static void keep_live(void *context, const Expr *e) {
    const Rel *input = context;
    if (!e->has_column) return;
    int place = e->kind == EXPR_COLUMN ? fields_find(input->fields, e->column) : -1;
    if (place >= 0) input->notes->live[place] = true;
    EACH (arg, e->args) keep_live(context, *arg);
}

void mark_live_columns(Rel *rel, const Expr *e) { keep_live(rel, e); }

void pass_live(const Rel *rel) {
    EACH (each, rel->inputs) {
        Rel *input = *each;
        if (!rel->exprs.count) rel_visit_exprs(rel, keep_live, input);
        for (size_t i = 0; i < rel->fields.count; i++) {
            if (!is_computed(rel, i)) continue;
            if (rel->exprs.count) {
                keep_live(input, rel->exprs.items[i]);
                continue;
            }
            int place = rel_input_place(rel, input, i);
            if (place >= 0) input->notes->live[place] = true;
        }
    }
}
