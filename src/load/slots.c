// The one layout of a load's rows, and plans over it.
#include "expr/aggregate.h"
#include "load/internal.h"

int slot_add(Load *l, Type type) {
    APPEND(l->arena, &l->slot_types, type_nullable(type, true));
    APPEND(l->arena, &l->nulls, value_null(type));
    return (int)l->slot_types.count - 1;
}

void slots_assign(Load *l) {
    static const TypeKind fixed[FIXED_SLOTS] = {
        [SLOT_ORIGIN] = TYPE_INT32,    [SLOT_ROW_ID] = TYPE_INT64,
        [SLOT_KIND] = TYPE_INT32,      [SLOT_FATE] = TYPE_INT32,
        [SLOT_FROM] = TYPE_TIMESTAMP,  [SLOT_TO] = TYPE_TIMESTAMP,
        [SLOT_NUMBER] = TYPE_INT64,    [SLOT_GENERATION] = TYPE_INT32,
        [SLOT_IS_CURRENT] = TYPE_BOOL, [SLOT_IS_INFERRED] = TYPE_BOOL,
        [SLOT_FILE] = TYPE_STRING};
    for (int i = 0; i < FIXED_SLOTS; i++) slot_add(l, (Type){.kind = fixed[i]});
    EACH (column, l->design.columns) {
        column->slot = slot_add(l, column->type);
        if (column->scd == 6) column->current_slot = slot_add(l, column->type);
        if (column->scd == 3 || column->scd == 6) column->previous_slot = slot_add(l, column->type);
    }
    EACH (name, l->design.key) APPEND(l->arena, &l->key, design_column(&l->design, *name)->slot);
    EACH (name, l->design.sequence)
        APPEND(l->arena, &l->sequence, design_column(&l->design, *name)->slot);
}

Ints source_slots(Load *l) {
    Ints slots = {0};
    EACH (column, l->design.columns) {
        if (!column->is_lookup) APPEND(l->arena, &slots, column->slot);
    }
    return slots;
}

Stream stream_new(Load *l, Rel *rel) {
    return (Stream){rel, NEW_ARRAY(l->arena, const Expr *, l->slot_types.count)};
}

const Expr *stream_slot(Load *l, Stream s, int slot) {
    return s.slots[slot] ? s.slots[slot]
                         : expr_constant(l->arena, value_null(l->slot_types.items[slot]), l->pos);
}

// As explanations and reports show it. A $ marks what the load keeps for itself.
static Str slot_name(Load *l, int slot) {
    static const char *const fixed[FIXED_SLOTS] = {[SLOT_ORIGIN] = "$origin",
                                                   [SLOT_ROW_ID] = "$row_id",
                                                   [SLOT_KIND] = "$kind",
                                                   [SLOT_FATE] = "$fate",
                                                   [SLOT_FROM] = "$valid_from",
                                                   [SLOT_TO] = "$valid_to",
                                                   [SLOT_NUMBER] = "$number",
                                                   [SLOT_GENERATION] = "$generation",
                                                   [SLOT_IS_CURRENT] = "$is_current",
                                                   [SLOT_IS_INFERRED] = "$is_inferred",
                                                   [SLOT_FILE] = "$file"};
    if (slot < FIXED_SLOTS) return str_from(fixed[slot]);
    EACH (column, l->design.columns) {
        if (column->slot == slot) return column->name;
    }
    return str_format(l->arena, "$value%d", slot);
}

Rel *stream_pick(Load *l, Stream s, Ints slots) {
    Exprs exprs = {0};
    Fields fields = {0};
    EACH (slot, slots) {
        Type type = l->slot_types.items[*slot];
        APPEND(l->arena, &exprs, expr_retype(l->arena, stream_slot(l, s, *slot), type));
        APPEND(l->arena, &fields, rel_field(l->binder->maker, slot_name(l, *slot), type));
    }
    return rel_project(l->binder->maker, s.rel, exprs, fields);
}

Stream stream_over(Load *l, Rel *rows, Ints slots) {
    Stream s = stream_new(l, rows);
    for (size_t i = 0; i < slots.count; i++)
        s.slots[slots.items[i]] = field_expr(l->arena, rows->fields.items[i]);
    return s;
}

bool stream_store(Load *l, Part part, Stream s, Exprs *out) {
    Binder *b = l->binder;
    const Shape *shape = &l->parts[part];
    for (size_t i = 0; i < shape->slots.count; i++)
        TRY(b->language->store(&b->typer, stream_slot(l, s, shape->slots.items[i]),
                               &shape->table->columns.items[i], l->pos, PUSH(l->arena, out)));
    return true;
}

bool stream_insert(Load *l, Part part, Stream s) {
    const Table *table = l->parts[part].table;
    Exprs values = {0};
    TRY(stream_store(l, part, s, &values) &&
        add_insert(l->binder, (TableTarget){.table = table},
                   project_as(l->binder, s.rel, values.items, table->columns), l->pos));
    last_write(l)->uncounted = part != TARGET;
    return true;
}

const Expr *number_expr(Load *l, int n) {
    return expr_constant(l->arena, value_integer(TYPE(INT32), n), l->pos);
}

const Expr *slot_equals(Load *l, Stream s, int slot, int n) {
    const Expr *constant =
        expr_constant(l->arena, value_integer(l->slot_types.items[slot], n), l->pos);
    return expr_compare(l->arena, OP_EQUAL, true, stream_slot(l, s, slot),
                        expr_retype(l->arena, constant, type_nullable(constant->type, false)));
}

bool stream_of_part(Load *l, Part part, Stream *out) {
    const Shape *shape = &l->parts[part];
    *out = (Stream){0};
    if (!shape->table || !shape->table->files.count) return true;
    *out = stream_new(l, rel_numbered_scan(l->binder->maker, shape->table, l->pos));
    Fields fields = out->rel->fields;
    for (size_t i = 0; i < shape->slots.count; i++) {
        int slot = shape->slots.items[i];
        if (slot != NO_SLOT)
            TRY(bind_assign(l->binder, field_expr(l->arena, fields.items[i]),
                            l->slot_types.items[slot], l->pos, &out->slots[slot]));
    }
    out->slots[SLOT_ORIGIN] = number_expr(l, part);
    out->slots[SLOT_ROW_ID] = field_expr(l->arena, fields.items[fields.count - 1]);
    return true;
}

Stream stream_project(Load *l, Stream s) {
    Ints slots = {0};
    for (int slot = 0; slot < (int)l->slot_types.count; slot++) {
        if (s.slots[slot] && s.slots[slot]->kind != EXPR_CONSTANT) APPEND(l->arena, &slots, slot);
    }
    Stream made = stream_over(l, stream_pick(l, s, slots), slots);
    for (size_t slot = 0; slot < l->slot_types.count; slot++)
        made.slots[slot] = made.slots[slot] ? made.slots[slot] : s.slots[slot];
    return made;
}

Stream stream_copy(Load *l, Stream s, Ints slots) {
    return stream_over(l, stream_pick(l, s, slots), slots);
}

Stream stream_filter(Load *l, Stream s, const Expr *condition) {
    if (s.rel) s.rel = rel_filter(l->binder->maker, s.rel, condition);
    return s;
}

Stream stream_union(Load *l, const Stream *streams, size_t count) {
    LIST(Stream) given = {0};
    for (size_t i = 0; i < count; i++) {
        if (streams[i].rel) APPEND(l->arena, &given, streams[i]);
    }
    if (given.count < 2) return given.count ? given.items[0] : (Stream){0};
    Ints slots = {0};
    for (int slot = 0; slot < (int)l->slot_types.count; slot++) {
        bool is_used = false;
        EACH (s, given) is_used |= s->slots[slot] != NULL;
        if (is_used) APPEND(l->arena, &slots, slot);
    }
    Rels inputs = {0};
    EACH (s, given) APPEND(l->arena, &inputs, stream_pick(l, *s, slots));
    return stream_over(l, rel_set(l->binder->maker, REL_UNION, inputs), slots);
}

bool streams_match(Load *l, Stream a, Stream b, Ints slots, const Expr **out) {
    Binder *binder = l->binder;
    Exprs tests = {0};
    EACH (slot, slots)
        TRY(binder->language->compare(&binder->typer, OP_EQUAL, a.slots[*slot], b.slots[*slot],
                                      l->pos, PUSH(l->arena, &tests)));
    *out = expr_logic(l->arena, EXPR_AND, tests);
    return true;
}

bool stream_semi_join(Load *l, Stream *s, Stream other, Ints slots) {
    if (!s->rel) return true;
    Stream keys = stream_copy(l, other, slots);
    const Expr *on;
    TRY(streams_match(l, *s, keys, slots, &on));
    s->rel = join_on(l->binder, JOIN_LEFT_SEMI, s->rel, keys.rel, on);
    return true;
}

Stream stream_pair_off(Load *l, Stream s, Stream others, Ints slots, Pairing kept) {
    RelMaker *m = l->binder->maker;
    Exprs values = {0}, tests = {0};
    EACH (slot, slots) APPEND(l->arena, &values, stream_slot(l, others, *slot));
    APPEND(l->arena, &values, expr_call(l->arena, &count_rows, TYPE(INT64), (Exprs){0}, l->pos));
    Rel *counted = rel_group(m, others.rel, values, slots.count);
    values = fields_exprs(l->arena, counted->fields);
    SortKeys order = {0};
    const Expr *origin = rel_extend(m, &s.rel, s.slots[SLOT_ORIGIN]);
    APPEND(l->arena, &order, (SortKey){origin, .descending = true});
    Window numbering = window_of_all(l->arena, &number_rows, order);
    for (size_t i = 0; i < slots.count; i++) {
        const Expr *own = s.slots[slots.items[i]];
        APPEND(l->arena, &tests, expr_compare(l->arena, OP_EQUAL, true, own, values.items[i]));
        APPEND(l->arena, &numbering.partition, own);
    }
    s.rel = join_on(l->binder, kept == PAIRED ? JOIN_INNER : JOIN_LEFT, s.rel, counted,
                    expr_logic(l->arena, EXPR_AND, tests));
    const Expr *number = rel_window(m, &s.rel, numbering), *count = values.items[slots.count];
    if (kept == PAIRED)
        return stream_filter(l, s, expr_compare(l->arena, OP_LESS_EQUAL, false, number, count));
    count = expr_retype(l->arena, count, NULLABLE(INT64));
    return stream_filter(l, s,
                         expr_logic(l->arena, EXPR_OR,
                                    EXPRS(l->arena, expr_is_null(l->arena, count),
                                          expr_compare(l->arena, OP_LESS, false, count, number))));
}
