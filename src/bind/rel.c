#include "bind/rel.h"

#include "expr/aggregate.h"

Field rel_field(RelMaker *m, Str name, Type type) {
    return (Field){.id = ++m->last_id, .name = name, .type = type};
}

void rel_visit_exprs(const Rel *rel, void (*visit)(void *context, const Expr *e), void *context) {
    EACH (row, rel->rows)
        EACH (e, *row) visit(context, *e);
    EACH (e, rel->exprs) visit(context, *e);
    if (rel->condition) visit(context, rel->condition);
    if (rel->copies) visit(context, rel->copies);
    EACH (key, rel->keys) {
        visit(context, key->sides[0]);
        visit(context, key->sides[1]);
    }
    EACH (key, rel->order) visit(context, key->value);
    EACH (window, rel->windows) {
        visit(context, window->call);
        EACH (e, window->partition) visit(context, *e);
        EACH (key, window->order) visit(context, key->value);
    }
}

typedef struct {
    Arena *arena;
    Rel *rel;
} Derivation;

static void note_outer(Derivation *d, Field field) {
    if (fields_find(d->rel->outer, field.id) < 0) APPEND(d->arena, &d->rel->outer, field);
}

static void derive_from(void *context, const Expr *e) {
    Derivation *d = context;
    d->rel->can_fail |= e->can_fail;
    if (!e->has_column) return;
    EACH (arg, e->args) derive_from(d, *arg);
    if (e->kind != EXPR_COLUMN) return;
    EACH (input, d->rel->inputs) {
        if (fields_find((*input)->fields, e->column) >= 0) return;
    }
    note_outer(d, (Field){.id = e->column, .type = e->type});
}

static void derive(Arena *arena, Rel *rel) {
    Derivation d = {arena, rel};
    rel->outer = (Fields){0};
    rel->can_fail = rel->has_computed_partition = false;
    EACH (window, rel->windows)
        EACH (key, window->partition) rel->has_computed_partition |= (*key)->kind != EXPR_COLUMN;
    if (rel->kind == REL_PREVIOUS) note_outer(&d, (Field){.id = rel->loop});
    EACH (input, rel->inputs) {
        rel->depth = MAX(rel->depth, (*input)->depth + 1);
        rel->can_fail |= (*input)->can_fail;
        rel->has_computed_partition |= (*input)->has_computed_partition;
        EACH (field, (*input)->outer) {
            if (field->id != rel->loop) note_outer(&d, *field);
        }
    }
    rel_visit_exprs(rel, derive_from, &d);
}

Rel *rel_new(RelMaker *m, Rel shape, Rel *left, Rel *right) {
    if (left) APPEND(m->arena, &shape.inputs, left);
    if (right) APPEND(m->arena, &shape.inputs, right);
    derive(m->arena, &shape);
    if (!shape.pos.script && shape.inputs.count) shape.pos = shape.inputs.items[0]->pos;
    return CLONE(m->arena, shape);
}

bool rel_is_renaming(const Rel *rel) {
    if (rel->kind != REL_PROJECT) return false;
    EACH (e, rel->exprs) TRY((*e)->kind == EXPR_COLUMN);
    return true;
}

Rel *rel_scan(RelMaker *m, const Table *table, Pos pos) {
    Rel scan = {.kind = REL_TABLE, .pos = pos, .table = table};
    EACH (column, table->columns)
        APPEND(m->arena, &scan.fields, rel_field(m, column->name, column->type));
    return rel_new(m, scan, NULL, NULL);
}

Rel *rel_numbered_scan(RelMaker *m, const Table *table, Pos pos) {
    Rel *scan = rel_scan(m, table, pos);
    scan->numbers_rows = true;
    APPEND(m->arena, &scan->fields, rel_field(m, STR(""), TYPE(INT64)));
    return scan;
}

Rel *rel_project(RelMaker *m, Rel *input, Exprs exprs, Fields fields) {
    if (!fields.count) fields = fields_for(m, exprs);
    if (rel_is_renaming(input)) {
        Exprs direct = {0};
        EACH (e, exprs)
            APPEND(m->arena, &direct, expr_substitute(m->arena, *e, input->fields, input->exprs));
        exprs = direct;
        input = input->inputs.items[0];
    }
    return rel_new(m, (Rel){.kind = REL_PROJECT, .fields = fields, .exprs = exprs}, input, NULL);
}

Rel *rel_rename(RelMaker *m, Rel *input) {
    return rel_project(m, input, fields_exprs(m->arena, input->fields),
                       fields_renew(m, input->fields));
}

Rel *rel_pick(RelMaker *m, Rel *input, Fields fields) {
    return rel_project(m, input, fields_exprs(m->arena, fields), fields);
}

Rel *rel_append(RelMaker *m, Rel *input, Exprs values, Fields added) {
    Exprs exprs = fields_exprs(m->arena, input->fields);
    EACH (value, values) APPEND(m->arena, &exprs, *value);
    return rel_project(m, input, exprs, fields_concat(m->arena, input->fields, added));
}

const Expr *rel_extend(RelMaker *m, Rel **input, const Expr *value) {
    Field added = rel_field(m, STR(""), value->type);
    *input = rel_append(m, *input, (Exprs){&value, 1, 1}, (Fields){&added, 1, 1});
    return field_expr(m->arena, added);
}

Rel *rel_one_row(RelMaker *m) {
    Rel values = {.kind = REL_VALUES};
    PUSH(m->arena, &values.rows);
    return rel_new(m, values, NULL, NULL);
}

bool rel_is_one_row(const Rel *rel) { return rel->kind == REL_VALUES && !rel->fields.count; }

Rel *rel_limit(RelMaker *m, Rel *input, int64_t fetch) {
    return rel_new(m, (Rel){.kind = REL_SORT, .fields = input->fields, .fetch = fetch}, input,
                   NULL);
}

SortKeys framed_order(Arena *arena, const Expr *e) {
    SortKeys keys = {0};
    if (!e->framing) return keys;
    const Expr **key = e->args.items + e->args.count - e->framing->order.count;
    EACH (direction, e->framing->order)
        APPEND(arena, &keys, (SortKey){*key++, direction->descending, direction->nulls_first});
    return keys;
}

Window window_of_all(Arena *arena, const Function *function, SortKeys order) {
    return (Window){.call = expr_call(arena, function, TYPE(INT64), (Exprs){0}, NOWHERE),
                    .order = order,
                    .from = FRAME_START,
                    .to = FRAME_END};
}

// Puts `shape` over the input, with the input's fields and one more.
static const Expr *add_field(RelMaker *m, Rel shape, Field added, Rel **input) {
    shape.fields = fields_concat(m->arena, (*input)->fields, (Fields){&added, 1, 1});
    *input = rel_new(m, shape, *input, NULL);
    return field_expr(m->arena, added);
}

const Expr *rel_expand_as(RelMaker *m, Rel **input, const Expr *copies, Field place) {
    return add_field(m, (Rel){.kind = REL_EXPAND, .copies = copies}, place, input);
}

const Expr *rel_expand(RelMaker *m, Rel **input, const Expr *copies) {
    return rel_expand_as(m, input, copies, rel_field(m, STR(""), TYPE(INT64)));
}

const Expr *rel_window(RelMaker *m, Rel **input, Window window) {
    Rel shape = {.kind = REL_WINDOW};
    APPEND(m->arena, &shape.windows, window);
    return add_field(m, shape, rel_field(m, STR(""), window.call->type), input);
}

Rel *rel_group(RelMaker *m, Rel *input, Exprs exprs, size_t key_count) {
    Rel group = {
        .kind = REL_GROUP, .fields = fields_for(m, exprs), .exprs = exprs, .key_count = key_count};
    return rel_new(m, group, input, NULL);
}

Rel *rel_filter(RelMaker *m, Rel *input, const Expr *condition) {
    return rel_new(m, (Rel){.kind = REL_FILTER, .fields = input->fields, .condition = condition},
                   input, NULL);
}

static void add_fields(Arena *arena, Fields *to, Fields from, bool may_be_missing) {
    EACH (field, from) {
        APPEND(arena, to, *field);
        to->items[to->count - 1].type.nullable |= may_be_missing;
    }
}

Rel *rel_join(RelMaker *m, JoinKind kind, Rel *left, Rel *right, JoinKeys keys,
              const Expr *condition) {
    Rel join = {.kind = REL_JOIN, .join = kind, .keys = keys, .condition = condition};
    add_fields(m->arena, &join.fields, left->fields, kind == JOIN_FULL);
    if (kind != JOIN_LEFT_SEMI && kind != JOIN_LEFT_ANTI) {
        add_fields(m->arena, &join.fields, right->fields, kind != JOIN_INNER);
    }
    return rel_new(m, join, left, right);
}

Rel *rel_set(RelMaker *m, RelKind kind, Rels inputs) {
    Rel set = {.kind = kind, .inputs = inputs};
    EACH (field, inputs.items[0]->fields)
        APPEND(m->arena, &set.fields, rel_field(m, field->name, field->type));
    EACH (input, inputs) {
        for (size_t i = 0; i < set.fields.count; i++) {
            set.fields.items[i].type.nullable |= (*input)->fields.items[i].type.nullable;
        }
    }
    return rel_new(m, set, NULL, NULL);
}

int rel_input_place(const Rel *rel, const Rel *input, size_t place) {
    if (rel->kind != REL_JOIN) return place < input->fields.count ? (int)place : -1;
    return fields_find(input->fields, rel->fields.items[place].id);
}

int fields_find(Fields fields, int id) {
    // Ids are mostly consecutive, which keeps wide tables linear.
    size_t guess = fields.count ? (size_t)(id - fields.items[0].id) : 0;
    if (guess < fields.count && fields.items[guess].id == id) return (int)guess;
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i].id == id) return (int)i;
    }
    return -1;
}

Fields fields_concat(Arena *arena, Fields first, Fields second) {
    Fields both = {0};
    add_fields(arena, &both, first, false);
    add_fields(arena, &both, second, false);
    return both;
}

Fields fields_for(RelMaker *m, Exprs exprs) {
    Fields fields = {0};
    EACH (e, exprs) APPEND(m->arena, &fields, rel_field(m, STR(""), (*e)->type));
    return fields;
}

const Expr *field_for(RelMaker *m, const Expr *e, Exprs *exprs, Fields *fields) {
    int place = exprs_find(*exprs, e);
    if (place >= 0) return field_expr(m->arena, fields->items[place]);
    APPEND(m->arena, exprs, e);
    APPEND(m->arena, fields, rel_field(m, STR(""), e->type));
    return field_expr(m->arena, fields->items[fields->count - 1]);
}

bool aggregate_merges(const Expr *e) { return e->function->merges && !e->distinct && !e->framing; }

// A sum's type is as wide in the first step as in the second, and its limits are checked above
// both. So it overflows only where it would in one step.
const Expr *aggregate_in_two(RelMaker *m, Rel *first, const Expr *e) {
    static const Function add_counts =
        MERGING_AGGREGATE("COUNT", "CAST(coalesce(sum($1), 0) AS $T)", AGAIN);
    Merging merges = e->function->merges;
    Exprs args = EXPRS(m->arena, field_for(m, e, &first->exprs, &first->fields));
    if (merges == MERGES_LEAST || merges == MERGES_GREATEST) {
        const Function *best = merges == MERGES_LEAST ? &least_value : &greatest_value;
        const Expr *key = expr_pick_value(m->arena, best, e->args.items[1]);
        APPEND(m->arena, &args, field_for(m, key, &first->exprs, &first->fields));
    }
    return expr_call(m->arena, merges == MERGES_COUNTS ? &add_counts : e->function, e->type, args,
                     e->pos);
}

Fields fields_renew(RelMaker *m, Fields fields) {
    fields = fields_concat(m->arena, fields, (Fields){0});
    EACH (field, fields) field->id = ++m->last_id;
    return fields;
}

const Expr *field_expr(Arena *arena, Field field) {
    if (field.type.kind == TYPE_NULL) return expr_null(arena, field.type);
    return expr_column(arena, field.id, field.type, NOWHERE);
}

Exprs fields_exprs(Arena *arena, Fields fields) {
    Exprs exprs = {0};
    EACH (field, fields) APPEND(arena, &exprs, field_expr(arena, *field));
    return exprs;
}

Columns fields_columns(Arena *arena, Fields fields) {
    Columns columns = {0};
    EACH (field, fields) {
        APPEND(arena, &columns,
               (Column){.name = field->name,
                        .type = field->type.kind == TYPE_NULL ? NULLABLE(INT32) : field->type});
    }
    return columns;
}

bool expr_is_over(const Expr *e, Fields fields) {
    if (e->kind == EXPR_COLUMN) return fields_find(fields, e->column) >= 0;
    EACH (arg, e->args) TRY(!(*arg)->has_column || expr_is_over(*arg, fields));
    return true;
}

bool expr_reads(const Expr *e, Fields fields) {
    if (e->kind == EXPR_COLUMN) return fields_find(fields, e->column) >= 0;
    EACH (arg, e->args) {
        if ((*arg)->has_column && expr_reads(*arg, fields)) return true;
    }
    return false;
}

typedef struct {
    Arena *arena;
    Fields fields;
    Exprs values;
} Substitution;

static const Expr *substitute_column(void *context, const Expr *e) {
    const Substitution *s = context;
    if (!e->has_column) return e;
    int place = e->kind == EXPR_COLUMN ? fields_find(s->fields, e->column) : -1;
    if (place < 0) return NULL;
    const Expr *value = s->values.items[place];
    return expr_retype(s->arena, value,
                       type_nullable(e->type, e->type.nullable || value->type.nullable));
}

const Expr *expr_substitute(Arena *arena, const Expr *e, Fields fields, Exprs values) {
    return expr_rewrite(arena, e, substitute_column, &(Substitution){arena, fields, values});
}
