// Binds the call of a table function: one of the language's own, or else a user's.
#include "bind/modules/modules.h"
#include "bind/query/internal.h"
#include "expr/generator.h"

// `*out` is null if the language has no such function.
static bool bind_generator(Binder *b, const Query *query, Rel **out) {
    Field list = rel_field(b->maker, STR(""), LIST_TYPE),
          place = rel_field(b->maker, STR(""), TYPE(INT64));
    Generator g = {.list = field_expr(b->arena, list), .place = field_expr(b->arena, place)};
    *out = NULL;
    if (b->language->generator) TRY(b->language->generator(&b->typer, query, &g));
    if (!g.source) return true;
    TRY(refuse_aggregate(b, g.source, "FROM"));
    Exprs source = EXPRS(b->arena, g.source);
    Rel *rows = rel_one_row(b->maker);
    attach_subqueries(b, source, &rows);
    rows = rel_project(b->maker, rows, source,
                       fields_concat(b->arena, (Fields){&list, 1, 1}, (Fields){0}));
    Rel expand = {.kind = REL_EXPAND,
                  .pos = query->pos,
                  .fields = fields_concat(b->arena, rows->fields, (Fields){&place, 1, 1}),
                  .copies = generator_count(b->arena, &g)};
    Fields fields = fields_for(b->maker, g.values);
    for (size_t i = 0; i < fields.count; i++) fields.items[i].name = g.names.items[i];
    *out = rel_project(b->maker, rel_new(b->maker, expand, rows, NULL), g.values, fields);
    return true;
}

bool bind_table_call(Binder *b, const Query *query, Rel **out) {
    TRY(bind_generator(b, query, out));
    if (*out) return true;
    if (query->columns.count)
        return FAIL(b->diag, E_SYNTAX, query->pos, "this function cannot take WITH and columns");
    return bind_table_function(b, query, out);
}
