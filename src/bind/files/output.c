// Binds OUTPUT.
#include "bind/files/output.h"

#include "bind/files/code.h"
#include "bind/files/files.h"
#include "bind/files/output_path.h"

// The original numbered a file for each vertex, and tarn writes one.
#define ONLY_NUMBER "0000000"

typedef struct {
    FileOutputter outputter;
    TextDialect dialect;
} TextOutputter;

static bool open_text(const FileOutputter *outputter, Arena *arena, Runtime *runtime,
                      const FileTarget *target, Sink **out, Diag *diag) {
    TextTarget text = {target->store, target->path, target->gzip, target->columns,
                       .dialect = ((const TextOutputter *)outputter)->dialect};
    return text_writer_open(arena, runtime, &text, out, diag);
}

static Columns first_columns(Binder *b, const Rel *rows, size_t count) {
    return fields_columns(b->arena, (Fields){rows->fields.items, count, 0});
}

// The files have the first `count` fields of the rows.
static bool bind_outputter(Binder *b, const Node *code, size_t count, Rel **rows,
                           const FileOutputter **out) {
    const Name *method = built_in_method(code, PATH_OUTPUT);
    Columns columns = first_columns(b, *rows, count);
    if (!method) {
        return bind_library_outputter(b, code, columns, out) &&
               (*out || refuse_user_code(b, code, "outputter"));
    }
    if (calls_parquet(code, method)) return bind_parquet_outputter(b, code, count, rows, out);
    TRY(refuse_complex_columns(b, columns, *method));
    TextOutputter *text = CLONE(b->arena, (TextOutputter){.outputter.open = open_text});
    *out = &text->outputter;
    return bind_text_dialect(b, code, PATH_OUTPUT, &text->dialect);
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

bool stage_file_target(Transaction *transaction, Str written, Arena *arena, FileTarget *target,
                       Diag *diag) {
    Str path;
    TRY(store_resolve(target->store, written, PATH_OUTPUT, arena, &path, diag));
    target->gzip = str_ends_with_fold(path, STR(".gz"));
    return catalog_stage_output(transaction, path, &target->path, diag);
}

bool bind_output(Binder *b, const Statement *s) {
    Store *store = b->environment->store;
    FileOutput *output =
        CLONE(b->arena, (FileOutput){.target = {.store = store, .sorted = s->ordering.keys.count},
                                     .transaction = b->transaction});
    Write write = {.kind = WRITE_TEXT, .pos = s->pos, .output = output};
    PathTemplate path;
    TRY(bind_query(b, s->query, &write.rows) && bind_path_template(b, s->value, &path));
    path = with_number(b->arena, path);
    bool is_set = path.holes.count;
    TRY(is_set ? diag_at(b->diag, s->value->pos, deal_to_files(b, &path, s->ordering, &write.rows))
               : bind_ordering(b, &s->ordering, &write.rows));
    size_t count = write.rows->fields.count - is_set;
    TRY(bind_outputter(b, s->outputter, count, &write.rows, &output->outputter));
    output->target.columns = first_columns(b, write.rows, count);
    Str written = template_fill(b->arena, &path, STR("*"));
    TRY(diag_at(b->diag, s->value->pos,
                store_resolve(store, written, PATH_OUTPUT, b->arena, &write.name, b->diag) &&
                    (is_set || stage_file_target(b->transaction, written, b->arena, &output->target,
                                                 b->diag))));
    APPEND(b->arena, &b->job->writes, write);
    return true;
}
