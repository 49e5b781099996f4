// Binds WITH. A common table whose UNION ALL reads its own name is a recursion.
#include "bind/query/internal.h"

enum { USUAL_MOST_ROUNDS = 100 };

static bool query_reads(const Binder *b, const Query *query, Str name);

static bool items_read(const Binder *b, FromItems items, Str name) {
    EACH (item, items) {
        if (item->source ? query_reads(b, item->source, name) : items_read(b, item->nested, name))
            return true;
    }
    return false;
}

static bool query_reads(const Binder *b, const Query *query, Str name) {
    EACH (common, query->with) TRY(!names_match(b, common->name.text, name));
    if (query->kind == QUERY_NAMED)
        return query->name.count == 1 && names_match(b, query->name.items[0].text, name);
    EACH (term, query->terms) {
        if (query_reads(b, term->query, name)) return true;
    }
    return items_read(b, query->select.from, name);
}

static bool next_round_kernel(Call *call) {
    EACH_ROW (row, call) {
        int64_t round = ARG(call, 0, int64_t)[row] + 1, most = ARG(call, 1, int64_t)[row];
        RESULT(call, int64_t)[row] = round;
        if (!most || round <= most) continue;
        diag_set(call->diag, E_RECURSION_LIMIT, NOWHERE,
                 "the recursion has not ended after %lld rounds", (long long)most);
        diag_hint(call->diag, "Look for a cycle, or allow more with OPTION (MAXRECURSION n).");
        return false;
    }
    return true;
}

// A recursion's rows have a last, hidden field: the round that gave them.
typedef struct {
    Binder *binder;
    const CommonTable *table;
    Columns columns;
    Rel *previous;
} Recursion;

// All the rows of a round have one number, so it need not be carried through the user's query.
static Rel *with_next_round(const Recursion *r, Rel *rows) {
    static const Function next_round = {.name = "recursion", .kernel = next_round_kernel};
    Binder *b = r->binder;
    const Node *most = b->statement ? b->statement->max_recursion : NULL;
    const Expr *round = field_expr(b->arena, r->previous->fields.items[r->columns.count]);
    Rel *last = rel_group(b->maker, r->previous,
                          EXPRS(b->arena, expr_pick_value(b->arena, &greatest_value, round)), 0);
    Exprs args =
        EXPRS(b->arena, field_expr(b->arena, last->fields.items[0]),
              expr_count(b->arena, most ? (int64_t)most->value.integer : USUAL_MOST_ROUNDS));
    Exprs values = fields_exprs(b->arena, rows->fields);
    APPEND(b->arena, &values,
           expr_call(b->arena, &next_round, NULLABLE(INT64), args, r->table->name.pos));
    return rel_project(b->maker, join_on(b, JOIN_INNER, rows, last, NULL), values, (Fields){0});
}

// The anchor decides the types, and a later round must not be cut to fit them.
static bool bind_step(const Recursion *r, const SetTerm *term, Rel **out) {
    Binder *b = r->binder;
    if (term->kind != SET_UNION || !term->all)
        return FAIL(b->diag, E_BAD_RECURSION, term->pos,
                    "the part of '%.*s' that reads it must follow UNION ALL",
                    STR_ARG(r->table->name.text));
    TRY(bind_query(b, term->query, out));
    Fields fields = (*out)->fields;
    TRY(check_same_width(b, r->columns.count, fields.count, term->pos));
    for (size_t i = 0; i < fields.count; i++) {
        Column column = r->columns.items[i];
        Type both;
        TRY(b->language->unite(&b->typer, column.type, fields.items[i].type, term->pos, &both));
        if (type_same(both, column.type)) continue;
        Str first = b->language->type_name(b->arena, column.type),
            later = b->language->type_name(b->arena, fields.items[i].type);
        diag_set(b->diag, E_BAD_RECURSION, term->pos,
                 "the column '%.*s' is %.*s in the anchor, but %.*s in the recursive part",
                 STR_ARG(column.name), STR_ARG(first), STR_ARG(later));
        diag_hint(b->diag, "CAST both to one type.");
        return diag_number(b->diag, 240);
    }
    return convert_rows(b, r->columns, term->pos, out);
}

static bool bind_anchor(Binder *b, const CommonTable *table, Rel **out) {
    Query anchor = *table->query;
    anchor.terms = (__typeof__(anchor.terms)){0};
    EACH (term, table->query->terms) {
        if (!query_reads(b, term->query, table->name.text)) APPEND(b->arena, &anchor.terms, *term);
    }
    if (anchor.ordering.fetch || anchor.ordering.offset)
        return FAIL(b->diag, E_BAD_RECURSION, anchor.pos,
                    "a recursion cannot take OFFSET or FETCH");
    if (!anchor.terms.count || anchor.terms.items[0].query != table->query->terms.items[0].query)
        return FAIL_AS(246, b->diag, E_BAD_RECURSION, table->name.pos,
                       "'%.*s' must start with a query that does not read it",
                       STR_ARG(table->name.text));
    return bind_query(b, &anchor, out) &&
           bind_aliases(b, table->column_aliases, table->name.pos, out);
}

static Rel *without_round(Binder *b, Rel *rows) {
    return rel_pick(b->maker, rows,
                    fields_concat(b->arena, (Fields){rows->fields.items, rows->fields.count - 1, 0},
                                  (Fields){0}));
}

static bool bind_recursion(Binder *b, const CommonTable *table, Rel **out) {
    Rel *anchor;
    TRY(bind_anchor(b, table, &anchor));
    Recursion r = {b, table, .columns = fields_columns(b->arena, anchor->fields)};
    EACH (column, r.columns) column->type.nullable = true;
    TRY(convert_rows(b, r.columns, table->name.pos, &anchor));
    rel_extend(b->maker, &anchor, expr_retype(b->arena, expr_count(b->arena, 0), NULLABLE(INT64)));
    Rel shape = {.kind = REL_PREVIOUS,
                 .pos = table->name.pos,
                 .fields = fields_renew(b->maker, anchor->fields),
                 .loop = ++b->maker->last_id};
    r.previous = rel_new(b->maker, shape, NULL, NULL);
    APPEND_NAMED(b->arena, &b->variables,
                 (Variable){.name = table->name.text, .rows = without_round(b, r.previous)});
    Rels steps = {0};
    EACH (term, table->query->terms) {
        if (query_reads(b, term->query, table->name.text))
            TRY(bind_step(&r, term, PUSH(b->arena, &steps)));
    }
    b->variables.count--;
    shape.kind = REL_RECURSION;
    shape.fields = fields_renew(b->maker, anchor->fields);
    Rel *step = with_next_round(&r, rel_set(b->maker, REL_UNION, steps));
    *out = without_round(b, rel_new(b->maker, shape, anchor, step));
    return true;
}

static bool bind_common_table(Binder *b, const CommonTable *table, Rel **out) {
    if (table->query->kind == QUERY_SET && query_reads(b, table->query, table->name.text))
        return bind_recursion(b, table, out);
    TRY(bind_query(b, table->query, out));
    *out = without_order(b, *out);
    return bind_aliases(b, table->column_aliases, table->name.pos, out);
}

bool bind_common_tables(Binder *b, CommonTables with) {
    EACH (table, with) {
        for (const CommonTable *earlier = with.items; earlier < table; earlier++) {
            if (!names_match(b, earlier->name.text, table->name.text)) continue;
            return FAIL_AS(239, b->diag, E_NAME_TAKEN, table->name.pos,
                           "WITH has two tables named '%.*s'", STR_ARG(table->name.text));
        }
        Rel *rows;
        TRY(bind_common_table(b, table, &rows));
        APPEND_NAMED(b->arena, &b->variables, (Variable){.name = table->name.text, .rows = rows});
    }
    return true;
}
