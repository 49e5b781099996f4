#include "bind/change/lineage.h"

// Common tables that each join the one before to itself double the number at every step.
enum { MOST_LINEAGES = 256 };

size_t row_keeping_inputs(const Rel *rel) {
    switch (rel->kind) {
    case REL_PROJECT:
    case REL_FILTER:
    case REL_SORT:
    case REL_WINDOW:
    case REL_EXPAND: return 1;
    case REL_JOIN: return rel->join == JOIN_LEFT_SEMI || rel->join == JOIN_LEFT_ANTI ? 1 : 2;
    default: return 0;
    }
}

static void descend(Arena *arena, const Rel *rel, Lineage *path, Lineages *out) {
    size_t depth = path->count;
    APPEND(arena, path, (LineageStep){rel, 0});
    if (rel->kind == REL_TABLE) {
        Lineage *found = PUSH(arena, out);
        EACH (step, *path) APPEND(arena, found, *step);
    }
    for (size_t i = 0; i < row_keeping_inputs(rel) && out->count < MOST_LINEAGES; i++) {
        path->items[depth].input = i;
        descend(arena, rel->inputs.items[i], path, out);
    }
    path->count = depth;
}

static int input_with(const Rel *rel, int id) {
    for (size_t i = 0; i < row_keeping_inputs(rel); i++) {
        if (fields_find(rel->inputs.items[i]->fields, id) >= 0) return (int)i;
    }
    return -1;
}

Lineages find_lineages(Arena *arena, const Rel *top, int id, const Rel **source) {
    Lineage path = {0};
    for (int input; (input = input_with(top, id)) >= 0; top = top->inputs.items[input])
        APPEND(arena, &path, (LineageStep){top, (size_t)input});
    Lineages all = {0};
    descend(arena, *source = top, &path, &all);
    return all;
}

const Table *lineage_table(Lineage lineage) { return lineage.items[lineage.count - 1].rel->table; }

int lineage_place(Lineage lineage, int id) {
    int place = -1;
    EACH (step, lineage) {
        place = fields_find(step->rel->fields, id);
        if (place < 0) return -1;
        if (step->rel->kind != REL_PROJECT) continue;
        const Expr *value = step->rel->exprs.items[place];
        if (value->kind != EXPR_COLUMN) return -1;
        id = value->column;
    }
    return place;
}

// The scan under the ids that it had, and then the columns again and the row's id under new ones.
static Rel *number_rows(RelMaker *m, const Rel *scan, Fields *added) {
    Rel *numbered = rel_numbered_scan(m, scan->table, scan->pos);
    Fields columns = {numbered->fields.items, scan->fields.count, 0};
    Exprs values = fields_exprs(m->arena, fields_concat(m->arena, columns, numbered->fields));
    *added = fields_renew(m, numbered->fields);
    return rel_project(m, numbered, values, fields_concat(m->arena, scan->fields, *added));
}

Rel *pass_fields(RelMaker *m, LineageStep step, Rel *input, Fields added) {
    Rel copy = *step.rel;
    copy.inputs = (Rels){0};
    for (size_t i = 0; i < step.rel->inputs.count; i++)
        APPEND(m->arena, &copy.inputs, i == step.input ? input : step.rel->inputs.items[i]);
    assert(copy.inputs.count);
    if (copy.kind == REL_JOIN) {
        Rel *const *sides = copy.inputs.items;
        copy.fields = rel_join(m, copy.join, sides[0], sides[1], copy.keys, NULL)->fields;
        EACH (field, added) *field = copy.fields.items[fields_find(copy.fields, field->id)];
    } else if (copy.kind == REL_PROJECT) {
        copy.exprs = exprs_from(m->arena, copy.exprs.items, copy.exprs.count);
        EACH (field, added) APPEND(m->arena, &copy.exprs, field_expr(m->arena, *field));
        copy.fields = fields_concat(m->arena, copy.fields, added);
    } else {
        size_t passed = step.rel->inputs.items[0]->fields.count;
        Fields own = {copy.fields.items + passed, copy.fields.count - passed, 0};
        copy.fields = fields_concat(m->arena, input->fields, own);
    }
    return rel_new(m, copy, NULL, NULL);
}

Exprs expose_lineage(RelMaker *m, Lineage lineage, Rel **top) {
    Fields added = {0};
    *top = number_rows(m, lineage.items[lineage.count - 1].rel, &added);
    for (size_t i = lineage.count - 1; i--;) *top = pass_fields(m, lineage.items[i], *top, added);
    return fields_exprs(m->arena, added);
}
