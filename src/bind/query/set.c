// Binds UNION, INTERSECT and EXCEPT.
#include "bind/query/internal.h"
#include "usql/usql.h"

enum { LARGEST_REPEATED = 100 };  // Of an expression that is written out at each use.

static int place_of(Binder *b, Fields fields, Str name) {
    for (size_t i = 0; i < fields.count; i++) {
        if (names_match(b, fields.items[i].name, name)) return (int)i;
    }
    return -1;
}

static bool is_listed(Binder *b, const SetTerm *term, Str name) {
    EACH (listed, term->on) {
        if (names_match(b, listed->text, name)) return true;
    }
    return false;
}

// The columns of a match by name, each with its type on the first side that has it.
static bool columns_by_name(Binder *b, const SetTerm *term, Fields sides[2], Fields *out) {
    bool has_list = term->on.count || term->on_star;
    for (int side = 0; side < 2; side++) {
        int place;
        EACH (listed, term->on)
            TRY(bind_column_name(b, fields_columns(b->arena, sides[side]), *listed, &place));
        EACH (field, sides[side]) {
            bool shared = place_of(b, sides[!side], field->name) >= 0;
            if (!shared && !has_list && term->kind != SET_OUTER_UNION) {
                diag_set(b->diag, E_UNKNOWN_COLUMN, term->pos,
                         "only one side has a column named '%.*s'", STR_ARG(field->name));
                diag_hint(b->diag,
                          "BY NAME ON (*) keeps the shared columns, and OUTER UNION keeps all.");
                return false;
            }
            if (shared && has_list && !term->on_star && !is_listed(b, term, field->name)) {
                diag_set(b->diag, E_INVALID, term->pos,
                         "both sides have '%.*s', but ON does not list it", STR_ARG(field->name));
                diag_hint(b->diag, "List it, or end the list with *.");
                return false;
            }
            if (shared ? side == 0 : term->kind == SET_OUTER_UNION) APPEND(b->arena, out, *field);
        }
    }
    return out->count ||
           FAIL(b->diag, E_INVALID, term->pos, "the two sides have no column in common");
}

// Puts both sides' columns in the same places.
static bool align_by_name(Binder *b, const SetTerm *term, Rels sides) {
    Fields columns = {0};
    TRY(columns_by_name(b, term, (Fields[]){sides.items[0]->fields, sides.items[1]->fields},
                        &columns));
    EACH (side, sides) {
        Fields fields = {0};
        Exprs values = {0};
        EACH (column, columns) {
            int place = place_of(b, (*side)->fields, column->name);
            const Expr *value =
                place >= 0 ? field_expr(b->arena, (*side)->fields.items[place])
                           : expr_constant(b->arena, usql_default_value(column->type), term->pos);
            APPEND(b->arena, &values, value);
            APPEND(b->arena, &fields, rel_field(b->maker, column->name, value->type));
        }
        *side = rel_project(b->maker, *side, values, fields);
    }
    return true;
}

bool check_same_width(Binder *b, size_t left, size_t right, Pos pos) {
    return left == right ||
           FAIL_AS(205, b->diag, E_INVALID, pos,
                   "the left side has %zu columns and the right side %zu", left, right);
}

// `terms[i]` is where input i + 1 joins in.
static bool unite_columns(Binder *b, const SetTerm *terms, Rels inputs, Columns *out) {
    EACH (field, inputs.items[0]->fields)
        APPEND(b->arena, out, (Column){.name = field->name, .type = field->type});
    for (size_t n = 1; n < inputs.count; n++) {
        Fields fields = inputs.items[n]->fields;
        Pos pos = terms[n - 1].pos;
        TRY(check_same_width(b, out->count, fields.count, pos));
        for (size_t i = 0; i < fields.count; i++) {
            Type *type = &out->items[i].type;
            TRY(b->language->unite(&b->typer, *type, fields.items[i].type, pos, type));
        }
    }
    return true;
}

bool convert_rows(Binder *b, Columns columns, Pos pos, Rel **rel) {
    Exprs values = fields_exprs(b->arena, (*rel)->fields);
    Fields fields = {0};
    for (size_t i = 0; i < columns.count; i++) {
        Type type = columns.items[i].type;
        if (type.kind != TYPE_NULL)
            TRY(bind_assign(b, values.items[i], type, pos, &values.items[i]));
        APPEND(b->arena, &fields, rel_field(b->maker, columns.items[i].name, type));
    }
    *rel = rel_project(b->maker, *rel, values, fields);
    return true;
}

// The left rows that have, or lack, an equal on the right.
static Rel *filter_by(Binder *b, JoinKind kind, Rel *left, Rel *right) {
    Exprs equal = {0};
    for (size_t i = 0; i < left->fields.count; i++) {
        const Expr *a =
            b->language->key(&b->typer, field_expr(b->arena, left->fields.items[i]), false);
        const Expr *c =
            b->language->key(&b->typer, field_expr(b->arena, right->fields.items[i]), false);
        APPEND(b->arena, &equal, expr_compare(b->arena, OP_EQUAL, true, a, c));
    }
    return join_on(b, kind, left, right, expr_logic(b->arena, EXPR_AND, equal));
}

// The one row of `rel`, if it is computed from nothing.
static bool is_constant_row(Binder *b, const Rel *rel, Exprs *out) {
    *out = (Exprs){0};
    if (rel_is_one_row(rel)) return true;
    Exprs below;
    TRY(rel->kind == REL_PROJECT && is_constant_row(b, rel->inputs.items[0], &below));
    EACH (value, below) TRY((*value)->size <= LARGEST_REPEATED);
    EACH (value, rel->exprs) {
        APPEND(b->arena, out,
               expr_substitute(b->arena, *value, rel->inputs.items[0]->fields, below));
        const Expr *e = out->items[out->count - 1];
        TRY(expr_is_foldable(e) && !e->can_fail);
    }
    return true;
}

// Synapse has no VALUES of several rows, so scripts write long unions of single ones.
static Rel *unite_rows(Binder *b, Rels inputs) {
    Rel *all = rel_set(b->maker, REL_UNION, inputs);
    Rel values = {.kind = REL_VALUES, .fields = all->fields};
    EACH (input, inputs) {
        if (!is_constant_row(b, *input, PUSH(b->arena, &values.rows))) return all;
    }
    return rel_new(b->maker, values, NULL, NULL);
}

static bool combine(Binder *b, const SetTerm *terms, Rels inputs, Rel **out) {
    if (terms->by_name || terms->kind == SET_OUTER_UNION) TRY(align_by_name(b, terms, inputs));
    Columns columns = {0};
    TRY(unite_columns(b, terms, inputs, &columns));
    EACH (input, inputs) TRY(convert_rows(b, columns, terms->pos, input));
    bool intersects = terms->kind == SET_INTERSECT;
    bool unites = terms->kind == SET_UNION || terms->kind == SET_OUTER_UNION;
    EACH (field, inputs.items[0]->fields)
        TRY(unites || check_key(b, field_expr(b->arena, *field), terms->pos));
    if (unites) {
        *out = unite_rows(b, inputs);
    } else if (terms->all) {
        *out = rel_set(b->maker, intersects ? REL_INTERSECT : REL_EXCEPT, inputs);
    } else {
        *out = filter_by(b, intersects ? JOIN_LEFT_SEMI : JOIN_LEFT_ANTI, inputs.items[0],
                         inputs.items[1]);
    }
    return terms->all || terms->kind == SET_OUTER_UNION || bind_distinct(b, out);
}

// A run of like unions is one node, however long it is.
static bool continues(const SetTerm *first, const SetTerm *next) {
    return first->kind == SET_UNION && next->kind == SET_UNION && first->all == next->all &&
           !first->by_name && !next->by_name;
}

static bool is_column(const Node *node) {
    return node->kind == NODE_NAME || node->kind == NODE_MEMBER;
}

// A column's qualifier counts only if both have one.
static bool written_alike(Binder *b, const Node *x, const Node *y) {
    if (!names_match(b, x->name.text, y->name.text)) return false;
    if (x->kind != y->kind) return is_column(x) && is_column(y);
    if (x->op != y->op || x->operands.count != y->operands.count || x->query || x->over ||
        x->negated != y->negated || x->distinct != y->distinct || !type_same(x->type, y->type))
        return false;
    if (x->kind == NODE_LITERAL)
        return type_same(x->value.type, y->value.type) && !value_compare(&x->value, &y->value);
    for (size_t i = 0; i < x->operands.count; i++)
        TRY(written_alike(b, x->operands.items[i], y->operands.items[i]));
    return true;
}

// A key may repeat an item of the first SELECT, whose tables it cannot see.
static Node *key_by_position(Binder *b, const Select *first, Fields fields, Node *key) {
    if (key->kind == NODE_LITERAL ||
        (key->kind == NODE_NAME && place_of(b, fields, key->name.text) >= 0))
        return key;
    Node found = {.kind = NODE_LITERAL, .pos = key->pos};
    EACH (item, first->items) {
        if (item->value->kind == NODE_STAR) {
            if (key->kind != NODE_MEMBER) break;
            return CLONE(b->arena, (Node){.kind = NODE_NAME, .pos = key->pos, .name = key->name});
        }
        if (!written_alike(b, item->value, key)) continue;
        found.value = value_integer(TYPE(INT32), item - first->items.items + 1);
        return CLONE(b->arena, found);
    }
    return key;
}

static bool bind_set_ordering(Binder *b, const Query *query, Rel **rel) {
    Ordering ordering = query->ordering;
    if (b->language->orders_by_position) {
        const Query *first = query;
        while (first->terms.count) first = first->terms.items[0].query;
        ordering.keys = (OrderItems){0};
        EACH (item, query->ordering.keys) {
            APPEND(b->arena, &ordering.keys, *item);
            ordering.keys.items[ordering.keys.count - 1].key =
                key_by_position(b, &first->select, (*rel)->fields, item->key);
        }
    }
    return bind_ordering(b, &ordering, rel);
}

bool bind_set(Binder *b, const Query *query, Rel **out) {
    const SetTerm *term = query->terms.items, *end = term + query->terms.count;
    TRY(bind_query(b, term++->query, out));
    while (term < end) {
        const SetTerm *first = term;
        Rels inputs = {0};
        APPEND(b->arena, &inputs, *out);
        do {
            TRY(bind_query(b, term++->query, PUSH(b->arena, &inputs)));
        } while (term < end && continues(first, term));
        TRY(combine(b, first, inputs, out));
    }
    return bind_set_ordering(b, query, out);
}
