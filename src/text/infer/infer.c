// The files' first rows give the names. Then the reader gives every field as a string, for the
// types.
#include "text/infer/infer.h"

#include <math.h>

#include "text/infer/evidence.h"
#include "text/infer/peek.h"
#include "text/read/header.h"
#include "text/read/reader.h"

enum { ROWS_FOR_WIDTH = 100, LINES_FOR_HEADER = 8 };

typedef struct {
    Arena *arena;
    Runtime *runtime;
    TextInput input;
    bool by_name;
    Strs names;
    Str named_by;  // The first file that had a row.
    Source *source;
    Evidence *evidence;  // For each lane, that of each column.
} Inference;

static bool add_header(Inference *in, Str path, Strs names, Diag *diag) {
    bool is_first = !in->names.count;
    for (size_t i = 0; i < names.count; i++) {
        int place = is_first ? -1 : header_find(in->names, names.items[i], i);
        if (place < 0 && (is_first || in->by_name))
            APPEND(in->arena, &in->names, str_copy(in->arena, names.items[i]));
        if (is_first || in->by_name) continue;
        if (names.count == in->names.count && (place < 0 || place == (int)i)) continue;
        diag_set(diag, E_BAD_ROW, NOWHERE, "the headers of %.*s and %.*s differ in %s",
                 STR_ARG(in->named_by), STR_ARG(path),
                 names.count == in->names.count ? "their order" : "their number of fields");
        diag_hint(
            diag,
            "Fields are read by position. OPENROWSET with HEADER_ROW = TRUE matches them by name.");
        return false;
    }
    return true;
}

static bool add_names(Inference *in, const TextFile *file, Arena *scratch, Diag *diag) {
    TextInput one = in->input;
    bool has_header = one.dialect.header;
    one.files = (TextFiles){(TextFile *)file, 1, 1};
    one.dialect.skip_rows -= has_header;
    PeekedRows rows;
    TRY(peek_rows(scratch, in->runtime, &one, has_header ? LINES_FOR_HEADER : ROWS_FOR_WIDTH, &rows,
                  diag));
    if (!in->names.count) in->named_by = file->path;
    for (size_t i = 1, width = has_header ? 0 : usual_width(rows); i <= width; i++)
        APPEND(in->arena, &in->names, str_format(in->arena, "C%zu", i));
    for (size_t i = 0; has_header && i < rows.count; i++) {
        const PeekedRow *row = &rows.items[i];
        if (row->misquoted)
            return FAIL(diag, E_BAD_ROW, NOWHERE, "%.*s: a quote in the header does not close",
                        STR_ARG(file->path));
        if (!row->fields.count) continue;
        header_names(scratch, row->fields);
        return add_header(in, file->path, row->fields, diag);
    }
    return true;
}

static bool find_names(Inference *in, Diag *diag) {
    Arena *scratch = arena_open(in->arena);
    EACH (file, in->input.files) {
        if (in->names.count && !in->input.dialect.header) break;
        arena_reset(scratch);
        TRY(add_names(in, file, scratch, diag) && runtime_check(in->runtime, diag));
    }
    arena_close(scratch);
    if (in->names.count) return true;
    diag_set(diag, E_BAD_ROW, NOWHERE, "cannot infer columns: %.*s%s has no row",
             STR_ARG(in->named_by), in->input.files.count > 1 ? ", like the other files," : "");
    diag_hint(diag, "Declare the columns.");
    return false;
}

static bool weigh_rows(Inference *in, Arena *arena, Evidence *evidence, Diag *diag) {
    size_t width = in->names.count;
    Batch batch = {NEW_ARRAY(arena, Vector, width), width, 0};
    Ints wanted = {0};
    for (size_t i = 0; i < width; i++) {
        batch.columns[i] = vector_new(arena, NULLABLE(STRING), BATCH_ROWS);
        APPEND(arena, &wanted, (int)i);
    }
    void *lane = in->source->open_lane(in->source, wanted);
    Arena *scratch = arena_open(arena);
    do {
        int64_t split;
        TRY(in->source->read(in->source, lane, &batch, &split, diag));
        for (size_t i = 0; i < width; i++) {
            Vector *column = &batch.columns[i];
            for (size_t row = 0; row < batch.rows; row++) {
                if (!vector_is_null(column, row))
                    evidence_add(&evidence[i], vector_text(column, row), in->input.dialect.rules,
                                 scratch);
            }
            memset(column->valid, 0xFF, BATCH_ROWS / 8);
        }
        arena_reset(scratch);
    } while (batch.rows);
    return true;
}

static bool weigh_lane(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    Inference *in = context;
    Arena *arena = arena_open(NULL);
    bool ok = weigh_rows(in, arena, in->evidence + index * in->names.count, diag);
    arena_close(arena);
    return ok;
}

// Rows of the wrong shape say nothing of types. They are rejected when a query reads them.
static bool find_types(Inference *in, Arena *arena, Columns *out, Diag *diag) {
    size_t width = in->names.count;
    ColumnOrigin *origins = NEW_ARRAY(in->arena, ColumnOrigin, width);
    for (size_t i = 0; i < width; i++) {
        APPEND(in->arena, &in->input.columns,
               (Column){in->names.items[i], .type = NULLABLE(STRING)});
        origins[i] = (ColumnOrigin){in->by_name ? FROM_HEADER : FROM_FIELD, .index = (int)i};
    }
    in->input.origins = origins;
    in->input.width = in->by_name ? HEADER_WIDTH : 0;
    in->input.rejects.most = INFINITY;
    TRY(text_source_open(in->arena, in->runtime, &in->input, &in->source, diag));
    size_t lanes = MIN(in->source->most_lanes, (size_t)in->runtime->threads);
    in->evidence = NEW_ARRAY(in->arena, Evidence, lanes * width);
    TRY(runtime_parallel(in->runtime, lanes, weigh_lane, in, diag));
    *out = (Columns){0};
    for (size_t i = 0; i < width; i++) {
        Evidence all = {0};
        for (size_t lane = 0; lane < lanes; lane++)
            evidence_merge(&all, in->evidence[lane * width + i]);
        APPEND(arena, out,
               (Column){str_copy(arena, in->names.items[i]),
                        .type = type_nullable(evidence_type(all), true)});
    }
    if (in->by_name) return true;
    TRY(in->source->finish(in->source, diag));
    unsigned long long rejected = in->source->rows_rejected;
    if (rejected)
        runtime_warn(in->runtime, "%llu %s misquoted or without %zu field%s, and will be rejected",
                     rejected, rejected == 1 ? "row is" : "rows are", width, width == 1 ? "" : "s");
    return true;
}

static bool infer(Inference in, Arena *arena, Columns *out, Diag *diag) {
    assert(in.input.files.count && in.input.dialect.rules);
    in.arena = arena_open(arena);
    bool ok = find_names(&in, diag) && find_types(&in, arena, out, diag);
    arena_close(in.arena);
    return ok;
}

bool text_infer_columns(Arena *arena, Runtime *runtime, Store *store, TextFiles files,
                        const TextDialect *dialect, Columns *out, Diag *diag) {
    return infer((Inference){.runtime = runtime, .input = {store, files, *dialect}}, arena, out,
                 diag);
}

bool text_infer_named_columns(Arena *arena, Runtime *runtime, Store *store, TextFiles files,
                              const TextDialect *dialect, Columns *out, Diag *diag) {
    Inference in = {.runtime = runtime, .input = {store, files, *dialect}, .by_name = true};
    return infer(in, arena, out, diag);
}
