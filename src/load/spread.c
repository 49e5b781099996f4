// A reducer on vertices: what it must know of its load, what it finds out, and the job that then
// applies its changes.
#include "expr/aggregate.h"
#include "load/key.h"
#include "table/spool.h"

static void wire_load_column(Wire *w, LoadColumn *c) {
    WIRE_STRUCT(LoadColumn, WIRE_STR(w, c->name), WIRE_AS(w, c->type, wire_type),
                WIRE_NUMBER(w, c->scd), WIRE_NUMBER(w, c->generation), WIRE_NUMBER(w, c->is_key),
                WIRE_NUMBER(w, c->is_sequence), WIRE_NUMBER(w, c->is_lookup),
                WIRE_NUMBER(w, c->slot), WIRE_NUMBER(w, c->previous_slot),
                WIRE_NUMBER(w, c->current_slot));
}

static void wire_design(Wire *w, Design *d) {
    WIRE_STRUCT(Design, WIRE_LIST(w, d->columns, wire_load_column), WIRE_AS(w, d->key, wire_strs),
                WIRE_AS(w, d->sequence, wire_strs), WIRE_STR(w, d->watermark),
                WIRE_STR(w, d->surrogate), WIRE_NUMBER(w, d->scd), WIRE_NUMBER(w, d->is_calendar),
                WIRE_NUMBER(w, d->parks), WIRE_NUMBER(w, d->generation), WIRE_OMIT(d->runs),
                WIRE_OMIT(d->last_us), WIRE_NUMBER(w, d->next_number), WIRE_OMIT(d->surveyed),
                WIRE_OMIT(d->reached));
}

static void wire_definition(Wire *w, LoadDef *def) {
    WIRE_NUMBER(w, def->source);
    WIRE_NUMBER(w, def->on_delete);
}

static void wire_shape(Wire *w, Shape *s) {
    Columns columns = s->table ? s->table->columns : (Columns){0};
    wire_columns(w, &columns);
    Arena *arena = wire_arena(w);
    WIRE_STRUCT(
        Shape, WIRE_BY(s->name, wire_str(w, &s->name.table)),
        WIRE_LOCAL(w, s->table, columns.count ? CLONE(arena, (Table){.columns = columns}) : NULL),
        WIRE_AS(w, s->slots, wire_ints), WIRE_AS(w, s->patched, wire_ints),
        WIRE_LOCAL(w, s->differing, NEW_ARRAY(arena, bool, columns.count)));
}

static void wire_lookup(Wire *w, Lookup *lookup) {
    WIRE_STRUCT(Lookup, WIRE_OMIT(lookup->def), WIRE_OMIT(lookup->dimension),
                WIRE_OMIT(lookup->design), WIRE_AS(w, lookup->using, wire_ints),
                WIRE_NUMBER(w, lookup->slot), WIRE_NUMBER(w, lookup->found_slot));
}

void wire_load(Wire *w, Load *l) {
    WIRE_NUMBER(w, l->task);
    WIRE_POINTER(w, l->def, wire_definition);
    wire_design(w, &l->design);
    WIRE_NUMBER(w, l->is_plain);
    WIRE_NUMBER(w, l->time_us);
    for (Part part = TARGET; part < PARTS; part++) wire_shape(w, &l->parts[part]);
    WIRE_LIST(w, l->slot_types, wire_type);
    wire_values(w, &l->nulls);
    wire_ints(w, &l->key);
    wire_ints(w, &l->sequence);
    WIRE_LIST(w, l->lookups, wire_lookup);
    for (size_t i = 0; i < COUNT_OF(l->lacks_fixed_row); i++) wire_bool(w, &l->lacks_fixed_row[i]);
    WIRE_NUMBER(w, l->lacks_numbers);
}

static void wire_any(Wire *w, bool *any) {
    bool one = !wire_reads(w) && *any;
    wire_bool(w, &one);
    *any |= one;
}

void add_up_load(Wire *w, Load *l, int64_t first_number) {
    int64_t numbers = l->design.next_number - first_number;
    wire_total(w, &numbers);
    l->design.next_number = first_number + numbers;
    for (int i = 0; i < OUTCOMES; i++) wire_total(w, &l->counts.of[i]);
    wire_total(w, &l->live_keys);
    wire_any(w, &l->has_batch);
    wire_any(w, &l->learned);
    for (const Shape *shape = l->parts; shape < l->parts + PARTS; shape++) {
        for (size_t i = 0; shape->table && i < shape->table->columns.count; i++)
            wire_any(w, &shape->differing[i]);
    }
}

// Every vertex has numbered its new rows from the same start, in the order of its own keys. So a
// key and such a number name one row, and sorting those gives the numbers of one machine.
typedef struct {
    Rel *rel;
    Exprs name;  // The key's columns as they are ordered, and then the number.
} Numbered;

static const Expr *value_at(Load *l, Part part, const Rel *changes, int slot) {
    int place = ints_find(l->parts[part].slots, slot);
    return place < 0 ? NULL
                     : field_expr(l->arena, changes->fields.items[CHANGE_NEW_VALUES + place]);
}

static bool name_rows(Load *l, Part part, const Table *spool, Numbered *out) {
    Binder *b = l->binder;
    *out = (Numbered){.rel = rel_scan(b->maker, spool, l->pos)};
    EACH (slot, l->key)
        APPEND(l->arena, &out->name,
               b->language->key(&b->typer, value_at(l, part, out->rel, *slot), true));
    return bind_assign(b, value_at(l, part, out->rel, SLOT_NUMBER), NULLABLE(INT64), l->pos,
                       PUSH(l->arena, &out->name));
}

static bool has_numbers(const Load *l, Part part) {
    return part <= HISTORY && l->parts[part].table &&
           ints_contain(l->parts[part].slots, SLOT_NUMBER);
}

// The names of the new rows, and then their numbers.
static bool number_in_order(Load *l, const Table *spools[PARTS], int64_t first_number, Rel **out) {
    static const Function plus = {"+", .sql = "($1 + $2)"};
    RelMaker *m = l->binder->maker;
    Rels inputs = {0};
    for (Part part = TARGET; part < PARTS; part++) {
        Numbered rows;
        if (!has_numbers(l, part)) continue;
        TRY(name_rows(l, part, spools[part], &rows));
        const Expr *is_new =
            expr_compare(l->arena, OP_GREATER_EQUAL, false, rows.name.items[l->key.count],
                         expr_count(l->arena, first_number));
        APPEND(l->arena, &inputs,
               rel_project(m, rel_filter(m, rows.rel, is_new), rows.name, (Fields){0}));
    }
    Rel *names = rel_set(m, REL_UNION, inputs);
    if (inputs.count > 1)
        names = rel_group(m, names, fields_exprs(l->arena, names->fields), names->fields.count);
    Exprs values = fields_exprs(l->arena, names->fields);
    SortKeys order = {0};
    EACH (value, values) APPEND(l->arena, &order, (SortKey){.value = *value});
    const Expr *place = rel_window(m, &names, window_of_all(l->arena, &number_rows, order));
    APPEND(l->arena, &values,
           expr_call(l->arena, &plus, TYPE(INT64),
                     EXPRS(l->arena, place, expr_count(l->arena, first_number - 1)), l->pos));
    *out = rel_project(m, names, values, (Fields){0});
    return true;
}

static bool renumber(Load *l, Part part, const Table *spool, Rel *numbers, Rel **rows,
                     Exprs *values) {
    Binder *b = l->binder;
    Numbered own;
    TRY(name_rows(l, part, spool, &own));
    numbers = rel_rename(b->maker, numbers);
    Exprs found = fields_exprs(l->arena, numbers->fields);
    JoinKeys keys = {0};
    for (size_t i = 0; i < own.name.count; i++)
        APPEND(l->arena, &keys, (JoinKey){.sides = {own.name.items[i], found.items[i]}});
    *values = fields_exprs(l->arena, own.rel->fields);
    *rows = rel_join(b->maker, JOIN_LEFT, own.rel, numbers, keys, NULL);
    const Expr *number = expr_coalesce(
        l->arena, NULLABLE(INT64),
        EXPRS(l->arena, expr_retype(l->arena, found.items[own.name.count], NULLABLE(INT64)),
              own.name.items[l->key.count]),
        l->pos);
    int place = ints_find(l->parts[part].slots, SLOT_NUMBER);
    Column column = l->parts[part].table->columns.items[place];
    column.type.nullable = true;
    return b->language->store(&b->typer, number, &column, l->pos,
                              &values->items[CHANGE_NEW_VALUES + place]);
}

static bool change_part(Load *l, Part part, const Table *spool, Rel *numbers) {
    const Shape *shape = &l->parts[part];
    Rel *rows = rel_scan(l->binder->maker, spool, l->pos);
    Exprs values = fields_exprs(l->arena, rows->fields);
    TRY(!numbers || !has_numbers(l, part) || renumber(l, part, spool, numbers, &rows, &values));
    RowChanges changes = {
        rows, values.items[CHANGE_OLD_ROW], values.items[CHANGE_HAS_NEW_ROW],
        .values = {values.items + CHANGE_NEW_VALUES, shape->table->columns.count, 0}};
    TRY(add_changes(l->binder, shape->table, changes, l->pos));
    last_write(l)->change.patched_columns = shape->patched;
    last_write(l)->change.differing = shape->differing;
    return true;
}

bool apply_spools(Load *l, const Reducer *reducer, int64_t first_number) {
    const Table *spools[PARTS] = {0};
    const TableTarget *spool = reducer->spools.items;
    for (Part part = TARGET; part < PARTS; part++) {
        if (l->parts[part].table) spools[part] = spool_table(l->arena, spool++);
    }
    Rel *numbers = NULL;
    TRY(check_deletes(l, l->diag));
    TRY(l->design.next_number == first_number ||
        number_in_order(l, spools, first_number, &numbers));
    for (Part part = TARGET; part < PARTS; part++)
        TRY(!spools[part] || !spools[part]->files.count ||
            change_part(l, part, spools[part], numbers));
    return load_flush(l, NULL);
}
