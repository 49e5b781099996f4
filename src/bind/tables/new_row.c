// Makes a table's new rows from the values that T-SQL's INSERT, MERGE or COPY gives.
#include "bind/change/view_insert.h"
#include "bind/tables/internal.h"

bool complete_row(Binder *b, const Table *table, const Expr **values, Pos pos) {
    EACH (column, table->columns) {
        const Expr **value = &values[column - table->columns.items];
        if (column->identity.step) {
            *value = *value ? identity_given(b, table, column, *value)
                            : identity_next(b, table, column, pos);
        } else if (!*value) {
            TRY(bind_column_default(b, column, pos, value));
        }
    }
    return true;
}

// `count` values are given for the columns at `places`.
static bool check_identity(Binder *b, const Table *table, Names listed, Ints places, size_t count,
                           Pos pos) {
    int place = identity_place(table->columns);
    if (place < 0) return true;
    const Session *session = b->environment->session;
    bool is_allowed = session && session->identity_insert == table->stamp.id;
    Str column = table->columns.items[place].name, name = table->name.table;
    if (!listed.count && count == table->columns.count) {
        diag_set(b->diag, E_IDENTITY_UNLISTED, pos,
                 "the IDENTITY column '%.*s' of %.*s cannot take a value without a list of columns",
                 STR_ARG(column), STR_ARG(name));
    } else if (is_allowed == ints_contain(places, place)) {
        return true;
    } else if (is_allowed) {
        return FAIL(b->diag, E_IDENTITY_MISSING, pos,
                    "the IDENTITY column '%.*s' of %.*s needs a value while IDENTITY_INSERT is ON",
                    STR_ARG(column), STR_ARG(name));
    } else {
        diag_set(b->diag, E_IDENTITY_GIVEN, listed.items[ints_find(places, place)].pos,
                 "cannot insert into the IDENTITY column '%.*s' of %.*s", STR_ARG(column),
                 STR_ARG(name));
    }
    diag_hint(b->diag, "Leave it out, or list it after SET IDENTITY_INSERT ... ON.");
    return false;
}

static bool check_width(Binder *b, size_t count, Ints places, Pos pos) {
    return count == places.count ||
           FAIL(b->diag, E_INSERT_WIDTH, pos, "the insert gives %zu values for %zu columns", count,
                places.count);
}

// The columns that `count` values are for. With no list and no values, there are none.
static bool bind_places(Binder *b, const Table *table, Names listed, size_t count, Pos pos,
                        Ints *out) {
    *out = (Ints){0};
    for (int i = 0; count && !listed.count && i < (int)table->columns.count; i++) {
        if (!table->columns.items[i].identity.step) APPEND(b->arena, out, i);
    }
    EACH (name, listed) TRY(bind_key_column(b, table->columns, *name, out));
    return check_identity(b, table, listed, *out, count, pos) && check_width(b, count, *out, pos);
}

// A null `given` is DEFAULT.
static bool store_given(Binder *b, const Expr *given, const Column *column, Pos pos,
                        const Expr **out) {
    if (!given) return bind_column_default(b, column, pos, out);
    return store_as_tsql(b, given, column, given->pos.script ? given->pos : pos, out);
}

bool bind_new_row(Binder *b, const Table *table, Names listed, Exprs given, Pos pos, Exprs *out) {
    Ints places;
    TRY(bind_places(b, table, listed, given.count, pos, &places));
    size_t width = table->columns.count;
    *out = (Exprs){NEW_ARRAY(b->arena, const Expr *, width), width, width};
    for (size_t i = 0; i < places.count; i++) {
        assert(given.items);
        int place = places.items[i];
        TRY(store_given(b, given.items[i], &table->columns.items[place], pos, &out->items[place]));
    }
    return complete_row(b, table, out->items, pos);
}

// The rows of VALUES. Each cell is converted for its own column, as the word DEFAULT has no type.
typedef struct {
    const Table *table;
    Ints places;
    const Expr **defaults;  // For each place, once it is needed.
    Rel *one_row;           // To which subqueries join.
    Rel plain;              // The rows that have no subquery.
    Rels parts;
} RowList;

static bool bind_cell(Binder *b, RowList *list, size_t index, const Node *node, Rel **rel,
                      const Expr **out) {
    const Column *column = &list->table->columns.items[list->places.items[index]];
    if (node->kind != NODE_DEFAULT) {
        return bind_row_value(b, &(Scope){0}, node, rel, out) &&
               refuse_aggregate(b, *out, "VALUES") &&
               store_as_tsql(b, *out, column, node->pos, out);
    }
    if (!list->defaults[index])
        TRY(bind_column_default(b, column, node->pos, &list->defaults[index]));
    *out = list->defaults[index];
    return true;
}

static bool bind_listed_row(Binder *b, RowList *list, Nodes row) {
    TRY(check_width(b, row.count, list->places, row.items[0]->pos));
    Rel *rel = list->one_row;
    Exprs cells = {NEW_ARRAY(b->arena, const Expr *, row.count), row.count, row.count};
    for (size_t i = 0; i < row.count; i++)
        TRY(bind_cell(b, list, i, row.items[i], &rel, &cells.items[i]));
    if (rel == list->one_row) {
        APPEND(b->arena, &list->plain.rows, cells);
        return true;
    }
    APPEND(b->arena, &list->parts, rel_project(b->maker, rel, cells, (Fields){0}));
    return bind_from(b, (FromItems){0}, &(Scope){0}, &list->one_row);
}

static bool bind_row_list(Binder *b, const Query *query, const Table *table, Ints places,
                          Rel **out) {
    RowList list = {table, places, NEW_ARRAY(b->arena, const Expr *, places.count),
                    .plain = {.kind = REL_VALUES, .pos = query->pos}};
    TRY(bind_common_tables(b, query->with) &&
        bind_from(b, (FromItems){0}, &(Scope){0}, &list.one_row));
    EACH (row, query->rows) TRY(bind_listed_row(b, &list, *row));
    EACH (place, places) {
        const Column *column = &table->columns.items[*place];
        APPEND(b->arena, &list.plain.fields, rel_field(b->maker, column->name, column->type));
    }
    if (list.plain.rows.count)
        APPEND(b->arena, &list.parts, rel_new(b->maker, list.plain, NULL, NULL));
    *out = list.parts.count == 1 ? list.parts.items[0] : rel_set(b->maker, REL_UNION, list.parts);
    return true;
}

static bool bind_values_source(Binder *b, const Statement *s, const Table *table, Rel **rows,
                               const Expr ***values) {
    Ints places;
    TRY(bind_places(b, table, s->column_names, s->query->rows.items[0].count, s->pos, &places) &&
        bind_row_list(b, s->query, table, places, rows));
    *values = NEW_ARRAY(b->arena, const Expr *, table->columns.count);
    for (size_t i = 0; i < places.count; i++)
        (*values)[places.items[i]] = field_expr(b->arena, (*rows)->fields.items[i]);
    return complete_row(b, table, *values, s->pos);
}

bool bind_tsql_insert(Binder *b, const Statement *s) {
    TableTarget target = {0};
    TRY(redirect_view_insert(b, &s) && bind_subject(b, s, &target.table) &&
        check_not_loaded(b, target.table, s->pos));
    Rel *rows;
    Exprs row;
    if (s->query && s->query->kind == QUERY_VALUES) {
        TRY(bind_values_source(b, s, target.table, &rows, &row.items));
    } else {
        TRY(s->query ? bind_query(b, s->query, &rows)
                     : bind_from(b, (FromItems){0}, &(Scope){0}, &rows));
        Exprs given = s->query ? fields_exprs(b->arena, rows->fields) : (Exprs){0};
        TRY(bind_new_row(b, target.table, s->column_names, given, s->pos, &row));
    }
    return add_insert(b, target, project_as(b, rows, row.items, target.table->columns), s->pos);
}
