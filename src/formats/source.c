#include "formats/source.h"

#include <pthread.h>

#include "text/read/reader.h"

enum { LEAST_SHARED_BYTES = 512 << 10, FILES_PER_THREAD = 4, GUESSED_ROW_BYTES = 200 };
enum { LONGEST_EMPTY_BYTES = 16 };  // Of a file that plainly has no rows, such as [].

// A file that is being read. Its arena has no parent, as any thread may close it.
typedef struct {
    Arena *arena;
    const TextFile *file;
    void *reader;
} Reading;

typedef struct Lane Lane;
struct Lane {
    Arena *arena;
    Ints wanted;
    ExtractedRows rows;
    Vector *unwanted;  // Where values that are only checked go.
    void *portion;
    Reading own;           // The file that it reads alone, if any.
    const TextFile *file;  // That of its split; null between splits.
    int64_t split;
    Lane *older;
};

typedef struct {
    Source source;
    Runtime *runtime;
    TextInput input;
    FileQueue *queue;
    const Extraction *extraction;
    Columns contents;
    Ints content_places;  // Of `contents`, among all columns.
    uint64_t least_shared_bytes;
    atomic_uint_least64_t rows;
    uint64_t *rounded, *finders;  // For each of `contents`, over all lanes at the end.

    pthread_mutex_t lock;  // Guards the rest.
    size_t next_file;
    int64_t next_split;
    Reading shared;
    Lane *lanes;
} FormatSource;

void rows_set(ExtractedRows *rows, size_t column, size_t row, Value value) {
    if (!value.null && type_has_cells(value.type) && value.text.len > CELL_INLINE_BYTES)
        value.text = str_copy(rows->values, value.text);
    vector_set(&rows->vectors[column], row, &value);
}

void wire_extraction_members(Wire *w, Extraction *e) {
    WIRE_STRUCT(Extraction, WIRE_STATIC(w, e->open), WIRE_STATIC(w, e->fill),
                WIRE_STATIC(w, e->new_portion), WIRE_STATIC(w, e->take),
                WIRE_STATIC(w, e->if_not_found), WIRE_STATIC(w, e->portable));
}

static void stop_reading(Reading *reading) {
    if (reading->arena) arena_close(reading->arena);
    *reading = (Reading){0};
}

static bool start_reading(FormatSource *s, const TextFile *file, Reading *out, Diag *diag) {
    *out = (Reading){arena_open(NULL), .file = file};
    OpenFile open = {out->arena, .runtime = s->runtime};
    TRY(input_open_file(&s->input, s->queue, file, out->arena, &open.file, diag));
    return s->extraction->open(s->extraction, open, &out->reader, diag);
}

static void *open_lane(Source *source, Ints wanted) {
    FormatSource *s = (FormatSource *)source;
    Arena *arena = arena_open(NULL);
    size_t count = s->contents.count;
    Lane *lane = CLONE(arena, (Lane){arena, .unwanted = NEW_ARRAY(arena, Vector, count)});
    EACH (column, wanted) APPEND(arena, &lane->wanted, *column);
    lane->rows = (ExtractedRows){s->contents,
                                 NEW_ARRAY(arena, Vector, count),
                                 0,
                                 NEW_ARRAY(arena, uint64_t, count),
                                 NEW_ARRAY(arena, bool, count),
                                 arena_open(arena)};
    for (size_t i = 0; i < count; i++) {
        Type type = s->contents.items[i].type;
        if (type.kind != TYPE_STRING && !ints_contain(wanted, s->content_places.items[i]))
            lane->unwanted[i] = vector_new(arena, type_nullable(type, true), BATCH_ROWS);
    }
    if (s->extraction->take)
        lane->portion = s->extraction->new_portion(s->extraction, arena, s->runtime);
    pthread_mutex_lock(&s->lock);
    lane->older = s->lanes;
    s->lanes = lane;
    pthread_mutex_unlock(&s->lock);
    return lane;
}

// Under the lock. Gives the lane a portion of the shared file or a whole file, unless none is left.
static bool find_work(FormatSource *s, Lane *lane, Diag *diag) {
    for (bool taken = false; !taken;) {
        if (s->shared.arena) {
            lane->file = s->shared.file;
            TRY(s->extraction->take(s->shared.reader, lane->portion, &taken, diag));
            if (!taken) stop_reading(&s->shared);
            continue;
        }
        lane->file =
            s->next_file < s->input.files.count ? &s->input.files.items[s->next_file++] : NULL;
        if (!lane->file || lane->file->size < s->least_shared_bytes) break;
        TRY(start_reading(s, lane->file, &s->shared, diag));
    }
    lane->split = s->next_split++;
    return true;
}

static bool start_split(FormatSource *s, Lane *lane, Diag *diag) {
    pthread_mutex_lock(&s->lock);
    bool ok = find_work(s, lane, diag);
    if (!ok) {
        stop_reading(&s->shared);
        s->next_file = s->input.files.count;
    }
    pthread_mutex_unlock(&s->lock);
    return ok && (!lane->file || lane->file->size >= s->least_shared_bytes ||
                  start_reading(s, lane->file, &lane->own, diag));
}

// Gives no rows at the split's end.
static bool fill_from_split(FormatSource *s, Lane *lane, Diag *diag) {
    arena_reset(lane->rows.values);
    lane->rows.count = 0;
    for (bool taken = true; taken;) {
        TRY(runtime_check(s->runtime, diag) &&
            s->extraction->fill(lane->own.reader, lane->portion, &lane->rows, diag));
        if (lane->rows.count || !lane->portion || !lane->own.reader) break;
        TRY(s->extraction->take(lane->own.reader, lane->portion, &taken, diag));
    }
    return true;
}

static bool fill_rows(FormatSource *s, Lane *lane, Diag *diag) {
    for (;;) {
        if (!lane->file) TRY(start_split(s, lane, diag));
        if (!lane->file) return true;
        TRY(fill_from_split(s, lane, diag));
        if (lane->rows.count) return true;
        stop_reading(&lane->own);
        lane->file = NULL;
    }
}

// Reads a shared file again, alone, to find its first error and that error's line.
static bool fail_in_order(FormatSource *s, Lane *lane, Diag *diag) {
    if (lane->own.arena || diag->code == E_CANCELLED) return false;
    lane->portion = s->extraction->new_portion(s->extraction, lane->arena, s->runtime);
    TRY(start_reading(s, lane->file, &lane->own, diag));
    do {
        TRY(fill_from_split(s, lane, diag));
    } while (lane->rows.count);
    return false;
}

static bool read_batch(Source *source, void *state, Batch *batch, int64_t *split, Diag *diag) {
    FormatSource *s = (FormatSource *)source;
    Lane *lane = state;
    for (size_t i = 0; i < s->contents.count; i++) {
        int place = ints_find(lane->wanted, s->content_places.items[i]);
        lane->rows.vectors[i] = place < 0 ? lane->unwanted[i] : batch->columns[place];
        lane->rows.vectors[i].type = s->contents.items[i].type;
    }
    lane->rows.count = 0;
    if (!fill_rows(s, lane, diag)) return fail_in_order(s, lane, diag);
    batch->rows = lane->rows.count;
    *split = lane->split;
    for (size_t i = 0; batch->rows && i < lane->wanted.count; i++) {
        size_t column = (size_t)lane->wanted.items[i];
        if (input_origin(&s->input, column).kind == FROM_FILE)
            input_add_constants(&s->input, lane->file, column, batch->columns[i], batch->rows);
    }
    atomic_fetch_add(&s->rows, batch->rows);
    return true;
}

static void warn_if_not_found(const FormatSource *s, size_t column) {
    if (s->finders[column]) return;
    Diag note;
    diag_set(&note, E_UNKNOWN_COLUMN, NOWHERE, "no row has a value of this name");
    diag_hint(&note, "%s", s->extraction->if_not_found);
    warn_of_column(s->runtime, s->input.files, s->contents.items[column].name, &note);
}

static bool finish(Source *source, Diag *diag) {
    (void)diag;
    FormatSource *s = (FormatSource *)source;
    source->rows_read += atomic_load(&s->rows);
    source->files_read += s->next_file;
    for (Lane *lane = s->lanes; lane; lane = lane->older) {
        for (size_t i = 0; i < s->contents.count; i++) {
            s->rounded[i] += lane->rows.rounded[i];
            s->finders[i] += lane->rows.found[i];
        }
    }
    if (s->input.is_share) return true;
    for (size_t i = 0; i < s->contents.count; i++) {
        warn_of_lost_digits(s->runtime, s->input.files, &s->contents.items[i], s->rounded[i]);
        if (s->extraction->if_not_found && source->rows_read) warn_if_not_found(s, i);
    }
    if (s->extraction->if_not_found && !source->rows_read && source->files_read &&
        s->input.files.items[0].size > LONGEST_EMPTY_BYTES)
        runtime_warn(s->runtime, "%.*s: no object was found to make a row of",
                     STR_ARG(s->input.files.items[0].path));
    return true;
}

static bool findings(Source *source, Wire *w, Ints places, Diag *diag) {
    (void)places, (void)diag;
    FormatSource *s = (FormatSource *)source;
    wire_sum(w, &source->rows_read);
    wire_sum(w, &source->files_read);
    for (size_t i = 0; i < s->contents.count; i++) {
        wire_sum(w, &s->rounded[i]);
        wire_sum(w, &s->finders[i]);
    }
    return true;
}

static void close_source(void *source) {
    FormatSource *s = source;
    stop_reading(&s->shared);
    for (Lane *lane; (lane = s->lanes); arena_close(lane->arena)) {
        s->lanes = lane->older;
        stop_reading(&lane->own);
    }
}

Source *formats_source_open(Arena *arena, Runtime *runtime, const TextInput *input,
                            const Extraction *extraction) {
    uint64_t bytes = 0;
    EACH (file, input->files) bytes += file->size;
    FormatSource *s = NEW(arena, FormatSource);
    *s = (FormatSource){
        .source = {input->columns, bytes / GUESSED_ROW_BYTES + 1, MAX(input->files.count, 1),
                   open_lane, read_batch, finish, .findings = findings},
        .rounded = NEW_ARRAY(arena, uint64_t, input->columns.count),
        .finders = NEW_ARRAY(arena, uint64_t, input->columns.count),
        .runtime = runtime,
        .input = *input,
        .queue = input_queue(arena, input),
        .extraction = extraction,
        .least_shared_bytes = UINT64_MAX,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    if (extraction->take) {
        // Whole files need no turns, so they are better wherever there are enough of them.
        s->least_shared_bytes =
            MAX(LEAST_SHARED_BYTES, bytes / FILES_PER_THREAD / (uint64_t)runtime->threads);
        s->source.most_lanes += 2 * bytes / LEAST_SHARED_BYTES;
    }
    for (size_t i = 0; i < input->columns.count; i++) {
        if (input_origin(input, i).kind == FROM_FILE) continue;
        APPEND(arena, &s->contents, input->columns.items[i]);
        APPEND(arena, &s->content_places, (int)i);
    }
    arena_defer(arena, close_source, s);
    return &s->source;
}
