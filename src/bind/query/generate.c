// Binds the rowsets that come out of one value: built-in table functions, EXPLODE and appliers.
#include "bind/extract/samples.h"
#include "bind/extract/using.h"
#include "bind/query/internal.h"
#include "bind/usql/code.h"

static Generator generator_open(Binder *b) {
    return (Generator){
        .list = field_expr(b->arena, rel_field(b->maker, STR(""), string_list_type())),
        .piece = field_expr(b->arena, rel_field(b->maker, STR(""), TYPE(INT64))),
        .place = field_expr(b->arena, rel_field(b->maker, STR(""), TYPE(INT64)))};
}

static Field field_of(const Expr *column) {
    return (Field){column->column, STR(""), .type = column->type};
}

// A row for each piece of the list.
static Rel *generate_pieces(Binder *b, const Generator *g) {
    Exprs source = EXPRS(b->arena, g->source);
    Rel *rows = rel_one_row(b->maker);
    attach_subqueries(b, source, &rows);
    Field list = rel_field(b->maker, STR(""), g->list->type),
          kept[] = {field_of(g->list), field_of(g->piece)};
    rows = rel_project(b->maker, rows, source,
                       fields_concat(b->arena, (Fields){&list, 1, 1}, (Fields){0}));
    const Expr *whole = field_expr(b->arena, list);
    const Expr *number = rel_expand(b->maker, &rows, generator_piece_count(b->arena, g, whole));
    return rel_project(b->maker, rows,
                       EXPRS(b->arena, generator_piece(b->arena, g, whole, number), number),
                       fields_concat(b->arena, (Fields){kept, 2, 2}, (Fields){0}));
}

// With `keeps_empty`, an empty list gives one row.
static bool generate_rows(Binder *b, const Generator *g, bool keeps_empty, Pos pos, Rel **out) {
    static const Function at_least_one = {"rows", .sql = "greatest($1, 1)"};
    TRY(refuse_aggregate(b, g->source, "FROM"));
    Rel *rows = generate_pieces(b, g);
    Field place = field_of(g->place);
    Rel expand = {.kind = REL_EXPAND,
                  .pos = pos,
                  .fields = fields_concat(b->arena, rows->fields, (Fields){&place, 1, 1}),
                  .copies = generator_count(b->arena, g)};
    if (keeps_empty)
        expand.copies =
            expr_call(b->arena, &at_least_one, TYPE(INT64), EXPRS(b->arena, expand.copies), pos);
    Fields fields = fields_for(b->maker, g->values);
    for (size_t i = 0; i < g->names.count; i++) fields.items[i].name = g->names.items[i];
    *out = rel_project(b->maker, rel_new(b->maker, expand, rows, NULL), g->values, fields);
    return true;
}

bool bind_generator(Binder *b, const Query *query, Rel **out) {
    Generator g = generator_open(b);
    *out = NULL;
    if (b->language->generator) TRY(b->language->generator(&b->typer, query, &g));
    return !g.source || generate_rows(b, &g, false, query->pos, out);
}

static bool bind_sequence(Binder *b, const Query *query, Generator *g) {
    const Node *node = query->arguments.items[0];
    if (query->kind == QUERY_APPLIER)
        return bind_sample_applier(b, query, g) &&
               (g->source || refuse_user_code(b, node, "applier"));
    TRY(bind_deferred_value(b, b->scope, node, &g->source));
    if (type_is_sequence(g->source->type)) return true;
    Str type = b->language->type_name(b->arena, g->source->type);
    diag_set(b->diag, E_TYPE_MISMATCH, node->pos,
             "EXPLODE takes an array, a map or a sequence, not %.*s", STR_ARG(type));
    if (g->source->type.kind == TYPE_STRING) diag_hint(b->diag, "Split the string first.");
    return false;
}

// Past the list's end they are null, and so keep their nullable types if a row can be there.
static void add_parts(Binder *b, Generator *g, bool keeps_empty) {
    Type type = sequence_element(g->list->type);
    const Expr *element = packed_element(b->arena, g->list, g->place);
    bool is_record = type_is_record(type);
    for (size_t i = 0; i < (is_record ? shape_parts(type).count : 1); i++) {
        Type part = is_record ? shape_part(type, i) : type;
        part.nullable |= keeps_empty || type.nullable;
        APPEND(
            b->arena, &g->values,
            expr_retype(b->arena, is_record ? packed_field(b->arena, element, i) : element, part));
        APPEND(b->arena, &g->names, is_record ? shape_parts(type).items[i].name : STR(""));
    }
}

bool bind_exploded(Binder *b, const Query *query, bool keeps_empty, Rel **out) {
    Generator g = generator_open(b);
    ColumnDefs declared;
    TRY(bind_sequence(b, query, &g) && bind_column_types(b, query->columns, &declared));
    g.list = expr_retype(b->arena, g.list, type_nullable(g.source->type, true));
    add_parts(b, &g, keeps_empty);
    for (size_t i = 0; i < MIN(declared.count, g.values.count); i++) {
        Type type = declared.items[i].type;
        const Expr **value = &g.values.items[i];
        type.nullable |= (*value)->type.nullable;
        if (type.kind != TYPE_NULL)
            TRY(bind_assign(b, *value, type, declared.items[i].name.pos, value));
    }
    return generate_rows(b, &g, keeps_empty, query->pos, out) && check_result(b, *out, query->pos);
}
