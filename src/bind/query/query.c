// Binds a query of any kind, and the simple ones: names and VALUES.
#include "bind/change/tracking.h"
#include "bind/external/external.h"
#include "bind/extract/extract.h"
#include "bind/query/internal.h"

// Passes over the relational tree recurse, here and in DuckDB.
enum { MOST_STEPS = 2000 };

static bool bind_rows(Binder *b, const Query *query, size_t width, Rel *values) {
    *values = (Rel){.kind = REL_VALUES, .pos = query->pos};
    EACH (row, query->rows) {
        if (row->count != width) {
            return FAIL_AS(10709, b->diag, E_INVALID, row->items[0]->pos,
                           "this row has %zu values for %zu columns", row->count, width);
        }
        Exprs *cells = PUSH(b->arena, &values->rows);
        EACH (node, *row) {
            const Expr **cell = PUSH(b->arena, cells);
            TRY(bind_deferred_value(b, b->scope, *node, cell) &&
                refuse_aggregate(b, *cell, "VALUES"));
        }
    }
    return true;
}

// A row with subqueries is a query of its own.
static Rel *rows_of(Binder *b, Rel values) {
    Rels parts = {0};
    size_t plain = 0;
    EACH (row, values.rows) {
        Rel *part = NULL;
        EACH (cell, *row) {
            if ((*cell)->has_subquery && !part) part = rel_one_row(b->maker);
        }
        if (!part) {
            values.rows.items[plain++] = *row;
            continue;
        }
        attach_subqueries(b, *row, &part);
        APPEND(b->arena, &parts,
               rel_project(b->maker, part, *row, fields_renew(b->maker, values.fields)));
    }
    values.rows.count = plain;
    if (plain) APPEND(b->arena, &parts, rel_new(b->maker, values, NULL, NULL));
    return parts.count == 1 ? parts.items[0] : rel_set(b->maker, REL_UNION, parts);
}

static bool finish_values(Binder *b, const Query *query, Rel values, Columns targets, Rel **out) {
    for (size_t row = 0; row < values.rows.count; row++) {
        for (size_t i = 0; i < targets.count; i++) {
            const Expr **cell = &values.rows.items[row].items[i];
            if (targets.items[i].type.kind == TYPE_NULL) continue;
            TRY(bind_assign(b, *cell, targets.items[i].type, query->rows.items[row].items[i]->pos,
                            cell));
        }
    }
    EACH (target, targets)
        APPEND(b->arena, &values.fields, rel_field(b->maker, target->name, target->type));
    *out = rows_of(b, values);
    return true;
}

bool bind_values_as(Binder *b, const Query *query, Columns targets, Rel **out) {
    Rel values;
    return bind_rows(b, query, targets.count, &values) &&
           finish_values(b, query, values, targets, out);
}

static bool bind_values(Binder *b, const Query *query, Rel **out) {
    Rel values;
    Columns columns = {0};
    TRY(bind_rows(b, query, query->rows.items[0].count, &values));
    assert(values.rows.count);
    for (size_t i = 0; i < values.rows.items[0].count; i++) {
        Type type = values.rows.items[0].items[i]->type;
        for (size_t row = 1; row < values.rows.count; row++) {
            Pos pos = query->rows.items[row].items[i]->pos;
            TRY(b->language->unite(&b->typer, type, values.rows.items[row].items[i]->type, pos,
                                   &type));
        }
        APPEND(b->arena, &columns, (Column){.name = STR(""), .type = type});
    }
    return finish_values(b, query, values, columns, out);
}

// Hidden fields keep their names.
bool bind_aliases(Binder *b, Names aliases, Pos pos, Rel **rel) {
    *rel = rel_rename(b->maker, *rel);
    size_t shown = 0;
    EACH (field, (*rel)->fields) shown += !field->hidden;
    if (aliases.count && aliases.count != shown) {
        return FAIL_AS(aliases.count < shown ? 8158 : 8159, b->diag, E_INVALID,
                       aliases.items[0].pos, "there are %zu names for %zu columns", aliases.count,
                       shown);
    }
    size_t place = 0;
    EACH (field, (*rel)->fields) {
        if (field->hidden) continue;
        if (aliases.count) field->name = aliases.items[place].text;
        place++;
        if (field->name.len) continue;
        diag_set(b->diag, E_INVALID, pos, "column %zu has no name", place);
        diag_hint(b->diag, "Name the columns after the alias, as in AS T(a, b).");
        return diag_number(b->diag, 8155);
    }
    return check_distinct_names(b, (*rel)->fields, pos) || diag_number(b->diag, 8156);
}

bool check_steps(Binder *b, const Rel *rel, Pos pos) {
    return rel->depth <= MOST_STEPS ||
           FAIL(b->diag, E_LIMIT, pos, "this query is built on a chain of more than %d steps",
                MOST_STEPS);
}

bool check_result(Binder *b, const Rel *rel, Pos pos) {
    EACH (field, rel->fields) {
        if (field->type.kind == TYPE_NULL || type_is_storable(field->type) ||
            type_is_complex(field->type))
            continue;
        Str type = b->language->type_name(b->arena, field->type);
        diag_set(b->diag, E_TYPE_MISMATCH, pos,
                 "the column '%.*s' would be of type %.*s, which a rowset cannot hold",
                 STR_ARG(field->name), STR_ARG(type));
        diag_hint(b->diag, "Take a number from it, or call ToString().");
        return false;
    }
    return check_steps(b, rel, pos);
}

bool bind_query(Binder *b, const Query *query, Rel **out) {
    static bool (*const binders[QUERY_KINDS])(Binder *, const Query *, Rel **) = {
        [QUERY_NAMED] = bind_named,
        [QUERY_SELECT] = bind_select,
        [QUERY_SET] = bind_set,
        [QUERY_VALUES] = bind_values,
        [QUERY_EXTRACT] = bind_extract,
        [QUERY_OPENROWSET] = bind_openrowset,
        [QUERY_CHANGES] = bind_change_table,
        [QUERY_CALL] = bind_table_call,
        [QUERY_SAMPLE] = bind_sample,
    };
    if (!binders[query->kind]) return fail_unsupported(b->diag, query->pos, "this kind of rowset");
    size_t outer_variables = b->variables.count;
    TRY(bind_common_tables(b, query->with));
    TRY(diag_at(b->diag, query->pos, binders[query->kind](b, query, out)));
    b->variables.count = outer_variables;
    return check_result(b, *out, query->pos);
}
