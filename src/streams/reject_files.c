#include "streams/reject_files.h"

#include "store/path.h"

typedef struct {
    OutFile *file;
    uint64_t size;
} Appender;

typedef struct {
    Arena *arena;
    Runtime *runtime;
    const FileSet *set;
    Appender rows, reasons;
    Builder line;
} RejectFiles;

static bool create_files(RejectFiles *r, Diag *diag) {
    Store *store = r->set->input.store;
    Str stem = path_join(r->arena, r->set->rejects_folder, random_uuid(r->arena));
    return store_new_file(store, str_format(r->arena, "%.*s.Row.txt", STR_ARG(stem)), r->arena,
                          &r->rows.file, diag) &&
           store_new_file(store, str_format(r->arena, "%.*s.Error.txt", STR_ARG(stem)), r->arena,
                          &r->reasons.file, diag);
}

static bool append_line(Appender *to, Builder *line, Diag *diag) {
    TRY(out_file_write(to->file, to->size, builder_str(line), diag));
    to->size += line->len;
    line->len = 0;
    return true;
}

static bool keep_reject(void *context, const Reject *reject, Diag *diag) {
    RejectFiles *r = context;
    if (!r->reasons.file) TRY(create_files(r, diag));
    Str end = r->set->input.dialect.row_delimiter;
    builder_add(&r->line, reject->row);
    builder_add(&r->line, end.len ? end : STR("\n"));
    TRY(append_line(&r->rows, &r->line, diag));
    builder_format(&r->line, "%.*s\t%lld\t%.*s\t%.*s\n", STR_ARG(reject->path),
                   (long long)reject->line, STR_ARG(reject->column), STR_ARG(reject->reason));
    return append_line(&r->reasons, &r->line, diag);
}

// A job that cannot keep its rejects must not commit without them.
static bool finish_reject_files(void *context, Diag *diag) {
    RejectFiles *r = context;
    if (!r->reasons.size) return true;
    r->reasons.size = 0;
    TRY(out_file_finish(r->rows.file, diag) && out_file_finish(r->reasons.file, diag));
    runtime_warn(r->runtime, "rejected rows are kept in %.*s", STR_ARG(r->set->rejects_folder));
    return true;
}

// Only a read that has failed leaves them unfinished.
static void close_reject_files(void *context) {
    RejectFiles *r = context;
    Diag diag;
    if (!finish_reject_files(r, &diag))
        runtime_warn(r->runtime, "rejected rows were not kept: %s", diag.message);
    arena_close(r->arena);
}

void reject_files_open(Arena *arena, Runtime *runtime, const FileSet *set, TextInput *input) {
    Arena *own = arena_open(NULL);  // The reader's threads use it.
    input->rejects.keep = keep_reject;
    input->rejects.finish = finish_reject_files;
    input->rejects.context = CLONE(own, (RejectFiles){own, runtime, set, .line.arena = own});
    arena_defer(arena, close_reject_files, input->rejects.context);
}
