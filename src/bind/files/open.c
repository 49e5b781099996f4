#include "bind/files/open.h"

#include "base/wire.h"
#include "bind/files/file_set.h"
#include "bind/files/library.h"
#include "bind/files/screen.h"
#include "store/path.h"
#include "text/read/reader.h"

typedef struct {
    OutFile *file;
    uint64_t size;
} Appender;

// Two files whose lines go together: the rejected rows, and the reasons. They are no part of the
// transaction, as they are needed most when it fails.
typedef struct {
    Arena *arena;
    Runtime *runtime;
    const FileSet *set;
    Appender rows, reasons;
    Builder line;
} RejectFiles;

static bool open_reject_files(RejectFiles *r, Diag *diag) {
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
    if (!r->reasons.file) TRY(open_reject_files(r, diag));
    Str end = r->set->input.dialect.row_delimiter;
    builder_add(&r->line, reject->row);
    builder_add(&r->line, end.len ? end : STR("\n"));
    TRY(append_line(&r->rows, &r->line, diag));
    builder_format(&r->line, "%.*s\t%lld\t%.*s\t%.*s\n", STR_ARG(reject->path),
                   (long long)reject->line, STR_ARG(reject->column), STR_ARG(reject->reason));
    return append_line(&r->reasons, &r->line, diag);
}

static void close_reject_files(void *context) {
    RejectFiles *r = context;
    Diag diag;
    if (r->reasons.size) {
        if (out_file_finish(r->rows.file, &diag) && out_file_finish(r->reasons.file, &diag)) {
            runtime_warn(r->runtime, "rejected rows are kept in %.*s",
                         STR_ARG(r->set->rejects_folder));
        } else {
            runtime_warn(r->runtime, "rejected rows were not kept: %s", diag.message);
        }
    }
    arena_close(r->arena);
}

static bool open_reader(Arena *arena, Runtime *runtime, const Rel *scan, Source **out, Diag *diag) {
    const FileSet *set = scan->files.set;
    if (scan->files.list->failure) {
        *diag = *scan->files.list->failure;
        return false;
    }
    if (scan->files.format == FORMAT_PARQUET && !scan->files.list->judge) return true;
    TextInput *input = NEW(arena, TextInput);
    *input = set->input;
    input->files = scan->files.list->files;
    input->columns = fields_columns(arena, scan->fields);
    if (set->extractor)
        return set->extractor->open(set->extractor, arena, runtime, input, out, diag);
    if (set->rejects_folder.len) {
        Arena *own = arena_open(NULL);  // The reader's threads use it.
        input->rejects.keep = keep_reject;
        input->rejects.context = CLONE(own, (RejectFiles){own, runtime, set, .line.arena = own});
        arena_defer(arena, close_reject_files, input->rejects.context);
    }
    if (scan->files.list->judge) {
        *out = judge_open(arena, scan->files.list, input);
        return true;
    }
    return text_source_open(arena, runtime, input, out, diag);
}

// Stands before a source, and keeps its failure for its findings.
typedef struct {
    Source source;
    Source *inner;
    bool is_share;
    atomic_bool failed;
    Diag failure;
} Witness;

static bool keep_failure(Witness *witness, const Diag *diag) {
    TRY(witness->is_share && diag->code != E_CANCELLED);
    if (!atomic_exchange(&witness->failed, true)) witness->failure = *diag;
    return true;
}

static void *open_lane(Source *source, Ints wanted) {
    Source *inner = ((Witness *)source)->inner;
    return inner->open_lane(inner, wanted);
}

static bool read_until_failure(Source *source, void *lane, Batch *batch, int64_t *split,
                               Diag *diag) {
    Witness *witness = (Witness *)source;
    if (!witness->failed) {
        if (witness->inner->read(witness->inner, lane, batch, split, diag)) return true;
        TRY(keep_failure(witness, diag));
    }
    batch->rows = 0;
    return true;
}

static bool finish(Source *source, Diag *diag) {
    Source *inner = ((Witness *)source)->inner;
    TRY(inner->finish(inner, diag) || keep_failure((Witness *)source, diag));
    source->rows_read = inner->rows_read;
    source->rows_rejected = inner->rows_rejected;
    source->files_read = inner->files_read;
    return true;
}

static bool findings(Source *source, Wire *w, Ints places, Diag *diag) {
    Witness *witness = (Witness *)source;
    const Diag *failure = witness->failed ? &witness->failure : NULL;
    TRY(witness->inner->findings(witness->inner, w, places, diag));
    WIRE_POINTER(w, failure, wire_diag);
    if (!failure || witness->is_share) return true;
    *diag = *failure;
    return false;
}

bool open_file_gatherer(Arena *arena, Runtime *runtime, const Rel *scan, Source **out, Diag *diag) {
    Source *inner = *out = NULL;
    TRY(open_reader(arena, runtime, scan, &inner, diag));
    if (!inner) return true;
    Witness *witness = NEW(arena, Witness);
    witness->source = (Source){inner->columns,      inner->estimated_rows, inner->most_lanes,
                               open_lane,           read_until_failure,    finish,
                               .findings = findings};
    witness->inner = inner;
    witness->is_share = scan->files.set->input.is_share;
    *out = &witness->source;
    return true;
}

bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out, Diag *diag) {
    return (scan->files.set->input.is_share ? open_file_gatherer : open_reader)(arena, runtime,
                                                                                scan, out, diag);
}
