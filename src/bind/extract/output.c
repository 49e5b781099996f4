// Binds OUTPUT.
#include "bind/extract/extract.h"
#include "bind/extract/output_path.h"
#include "bind/extract/samples.h"
#include "bind/extract/using.h"
#include "bind/files/stager.h"
#include "bind/tables/tables.h"

// The original numbered a file for each vertex, and tarn writes one.
#define ONLY_NUMBER "0000000"

static Columns first_columns(Binder *b, const Rel *rows, size_t count) {
    return fields_columns(b->arena, (Fields){rows->fields.items, count, 0});
}

// The files have the first `count` fields of the rows.
static bool bind_outputter(Binder *b, const Node *code, size_t count, Write *write) {
    const Name *method = built_in_method(code, PATH_OUTPUT);
    Columns columns = first_columns(b, write->rows, count);
    if (!method) {
        write->text.dialect.code_page = CODE_PAGE_UTF8;
        return bind_sample_outputter(b, code, columns, &write->text.markup) &&
               (write->text.markup || refuse_user_code(b, code, "outputter"));
    }
    if (calls_parquet(code, method)) {
        write->kind = WRITE_PARQUET;
        return bind_parquet_outputter(b, code, count, &write->rows, &write->parquet);
    }
    return refuse_complex_columns(b, columns, *method) &&
           bind_text_dialect(b, code, PATH_OUTPUT, &write->text.dialect);
}

static PathTemplate with_number(Arena *arena, PathTemplate path) {
    PathTemplate named = {0};
    APPEND(arena, &named.fixed, path.fixed.items[0]);
    for (size_t i = 0; i < path.holes.count; i++) {
        Str *last = &named.fixed.items[named.fixed.count - 1], next = path.fixed.items[i + 1];
        if (path.holes.items[i].column.len) {
            APPEND(arena, &named.holes, path.holes.items[i]);
            APPEND(arena, &named.fixed, next);
        } else {
            *last = str_format(arena, "%.*s" ONLY_NUMBER "%.*s", STR_ARG(*last), STR_ARG(next));
        }
    }
    return named;
}

// Puts each row's path in place of the columns that make it, and sorts by that first.
static bool deal_to_files(Binder *b, const PathTemplate *path, Ordering ordering, Rel **rows) {
    if (ordering.fetch || ordering.offset) TRY(bind_ordering(b, &ordering, rows));
    Fields fields = (*rows)->fields, kept = {0};
    Exprs values = {0};
    Ints used = {0};
    EACH (hole, path->holes) {
        int place;
        TRY(bind_column_name(b, fields_columns(b->arena, fields), (Name){.text = hole->column},
                             &place) &&
            template_check_column(*hole, fields.items[place].type, b->diag));
        APPEND(b->arena, &used, place);
        APPEND(b->arena, &values, field_expr(b->arena, fields.items[place]));
    }
    // No script can spell this name.
    Field name = rel_field(b->maker, STR("\0path"), NULLABLE(STRING));
    *rows = rel_append(b->maker, *rows, EXPRS(b->arena, output_path(b->arena, path, values)),
                       (Fields){&name, 1, 1});
    Ordering by_path = {0};
    Node *first = CLONE(b->arena, (Node){.kind = NODE_NAME, .name.text = name.name});
    APPEND(b->arena, &by_path.keys, (OrderItem){.key = first});
    EACH (key, ordering.keys) APPEND(b->arena, &by_path.keys, *key);
    TRY(bind_ordering(b, &by_path, rows));
    for (int i = 0; i < (int)(*rows)->fields.count; i++) {
        if (!ints_contain(used, i)) APPEND(b->arena, &kept, (*rows)->fields.items[i]);
    }
    *rows = rel_pick(b->maker, *rows, kept);
    return kept.count > 1 || FAIL(b->diag, E_BAD_PATH, NOWHERE,
                                  "the path takes every column, and leaves the files none");
}

bool bind_output(Binder *b, const Statement *s) {
    Store *store = b->environment->store;
    FileStager *stager = transaction_stager(b->arena, b->transaction);
    Write write = {WRITE_TEXT, s->pos, .text.store = store,
                   .parquet = {.store = store, .sorted = s->ordering.keys.count}};
    PathTemplate path;
    TRY(bind_query(b, s->query, &write.rows) && bind_path_template(b, s->value, &path));
    path = with_number(b->arena, path);
    bool is_set = path.holes.count;
    TRY(is_set ? diag_at(b->diag, s->value->pos, deal_to_files(b, &path, s->ordering, &write.rows))
               : bind_ordering(b, &s->ordering, &write.rows));
    size_t count = write.rows->fields.count - is_set;
    TRY(bind_outputter(b, s->outputter, count, &write));
    write.text.columns = write.parquet.columns = first_columns(b, write.rows, count);
    write.file_set = is_set ? stager : NULL;
    Str written = template_fill(b->arena, &path, STR("*"));
    TRY(diag_at(b->diag, s->value->pos,
                store_resolve(store, written, PATH_OUTPUT, b->arena, &write.name, b->diag) &&
                    (is_set || stage_file(stager, written, b->arena, &write, b->diag))));
    APPEND(b->arena, &b->job->writes, write);
    return true;
}
