// The files' first rows give the names. Then the reader gives every field as a string, for the
// types.
#include "text/infer/infer.h"

#include <math.h>

#include "text/advice/dates.h"
#include "text/advice/layout.h"
#include "text/advice/numbers.h"
#include "text/advice/options.h"
#include "text/infer/evidence.h"
#include "text/infer/peek.h"
#include "text/read/bad_row.h"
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
        if (in->names.count > MOST_FIELDS)
            return FAIL(diag, E_LIMIT, NOWHERE,
                        "the files' headers cannot have more than %d names in all", MOST_FIELDS);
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
            return fail_misquoted_header(in->runtime, &in->input, file,
                                         one.dialect.skip_rows + (int64_t)i + 1, diag);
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
    layout_explains(in->runtime, &in->input, in->input.files.items, 1, diag);
    return false;
}

static bool is_header(const Inference *in, const Batch *batch, size_t row) {
    for (size_t i = 0; i < in->names.count; i++) {
        const Vector *column = &batch->columns[i];
        TRY(!vector_is_null(column, row) &&
            str_equal(vector_text(column, row), in->names.items[i]));
    }
    return true;
}

// Files that were joined end to end have one. A single name may well be a value too.
static bool check_header_is_once(const Inference *in, const Batch *batch, Diag *diag) {
    if (!in->input.dialect.header || in->names.count < 2) return true;
    for (size_t row = 0; row < batch->rows; row++) {
        if (!is_header(in, batch, row)) continue;
        diag_set(diag, E_BAD_ROW, NOWHERE,
                 "cannot infer columns: the header of %.*s comes again among the rows",
                 STR_ARG(in->named_by));
        diag_hint(diag, "Remove its copies, or declare the columns as text and filter them out.");
        return false;
    }
    return true;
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
        TRY(in->source->read(in->source, lane, &batch, &split, diag) &&
            check_header_is_once(in, &batch, diag));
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

static void warn_of_oddities(const Inference *in, const Column *column, const Examples *odd) {
    const TextDialect *dialect = &in->input.dialect;
    Str text = example_text(odd);
    Diag note;
    diag_set(&note, E_BAD_ROW, NOWHERE, "it is text because of %llu value%s such as %s",
             (unsigned long long)odd->count, odd->count == 1 ? "" : "s", diag_show(text).text);
    if (is_null_word(text)) {
        hint_add(&note, "Only an empty field is null.");
    } else if (trim_blanks(text).len < text.len) {
        hint_add(&note, "Blanks are ignored only if the column's type is declared.");
    } else if (is_local_date(text)) {
        advise_date(dialect, column, text, &note);
    } else {
        advise_number(dialect, column, text, &note);
    }
    warn_of_column(in->runtime, in->input.files, column->name, &note);
}

// Rows of the wrong shape say nothing of types. They are rejected when a query reads them.
static bool find_types(Inference *in, Arena *arena, Survey *out, Diag *diag) {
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
    in->input.survey = &out->oddments;
    TRY(text_source_open(in->arena, in->runtime, &in->input, &in->source, diag));
    size_t lanes = MIN(in->source->most_lanes, (size_t)in->runtime->threads);
    in->evidence = NEW_ARRAY(in->arena, Evidence, lanes * width);
    TRY(runtime_parallel(in->runtime, lanes, weigh_lane, in, diag));
    TRY(in->source->finish(in->source, diag));
    for (size_t i = 0; i < width; i++) {
        Evidence all = {0};
        for (size_t lane = 0; lane < lanes; lane++)
            evidence_merge(&all, in->evidence[lane * width + i]);
        Column column = {str_copy(arena, in->names.items[i]),
                         .type = type_nullable(evidence_type(all), true)};
        APPEND(arena, &out->columns, column);
        if (evidence_oddities(&all)) warn_of_oddities(in, &column, evidence_oddities(&all));
    }
    unsigned long long rejected = out->bad_rows = in->source->rows_rejected;
    if (rejected && !in->by_name && !out->oddments.totalled)
        runtime_warn(in->runtime, "%llu %s misquoted or without %zu field%s, and will be rejected",
                     rejected, rejected == 1 ? "row is" : "rows are", width, width == 1 ? "" : "s");
    return true;
}

bool text_infer_columns(Arena *arena, Runtime *runtime, const TextInput *input, bool by_name,
                        Survey *out, Diag *diag) {
    assert(input->files.count && input->dialect.rules);
    Inference in = {
        arena_open(arena),
        runtime,
        {input->store, input->files, .dialect = input->dialect, .purpose = input->purpose},
        .by_name = by_name};
    *out = (Survey){0};
    bool ok = find_names(&in, diag) && find_types(&in, arena, out, diag);
    arena_close(in.arena);
    return ok;
}
