// Binds EXTRACT and OUTPUT.
#include "bind/files/file_set.h"
#include "bind/files/files.h"

static bool bind_path(Binder *b, const Node *node, PathUse use, Str *out) {
    Value written;
    TRY(bind_constant(b, node, NULLABLE(STRING), &written));
    if (written.null) return FAIL(b->diag, E_BAD_PATH, node->pos, "the path is null");
    if (memchr(written.text.ptr, '{', written.text.len)) {
        diag_set(b->diag, E_UNSUPPORTED, node->pos, "file sets, as in %s, are not supported yet",
                 diag_show(written.text).text);
        diag_hint(b->diag, "Name each file. A brace in a file's name is written %%7B.");
        return false;
    }
    return diag_at(b->diag, node->pos,
                   store_resolve(b->environment->store, written.text, use, b->arena, out, b->diag));
}

bool bind_extract(Binder *b, const Query *query, Rel **out) {
    const Extract *extract = &query->extract;
    FileSet *set = CLONE(b->arena, (FileSet){.input.store = b->environment->store});
    ListedFiles *list = NEW(b->arena, ListedFiles);
    Rel rel = {.kind = REL_EXTRACT, .pos = query->pos, .files = {FORMAT_TEXT, set, list}};
    EACH (column, extract->columns)
        APPEND(b->arena, &rel.fields, rel_field(b->maker, column->name.text, column->type));
    TRY(check_distinct_names(b, rel.fields, query->pos));
    TRY(bind_text_dialect(b, extract->extractor, PATH_INPUT, &set->input.dialect));
    EACH (node, extract->paths) {
        TextFile *file = PUSH(b->arena, &list->files);
        TRY(bind_path(b, *node, PATH_INPUT, &file->path));
        bool opened =
            store_open_file(b->environment->store, file->path, b->arena, &file->pinned, b->diag);
        TRY(diag_at(b->diag, (*node)->pos, opened));
        file->size = in_file_size(file->pinned);
    }
    *out = rel_new(b->maker, rel, NULL, NULL);
    return true;
}

bool bind_output(Binder *b, const Statement *s) {
    Write write = {.kind = WRITE_TEXT, .pos = s->pos, .text.store = b->environment->store};
    TRY(bind_query(b, s->query, &write.rows) && bind_ordering(b, &s->ordering, &write.rows));
    TRY(bind_text_dialect(b, s->outputter, PATH_OUTPUT, &write.text.dialect));
    TRY(bind_path(b, s->value, PATH_OUTPUT, &write.name));
    TRY(diag_at(b->diag, s->value->pos,
                catalog_stage_output(b->transaction, write.name, &write.text.path, b->diag)));
    write.text.gzip = str_ends_with_fold(write.name, STR(".gz"));
    write.text.columns = fields_columns(b->arena, write.rows->fields);
    APPEND(b->arena, &b->job->writes, write);
    return true;
}
