// Hands files and chunks to lanes, and picks the error to report.
// Locks are taken in this order: `settling`, a lane's `busy`, `claiming`, the chunker's.
#include "text/reader.h"

#include "text/extract.h"

enum {
    CHUNK_BYTES = 256 << 10,  // With its index, it fits the second cache.
    SMALL_FILE_CHUNKS = 8,    // Among many files, one this small is a single split.
    USUAL_FIELD_BYTES = 8,
    USUAL_GZIP_RATIO = 4,
};

typedef struct Lane Lane;
struct Lane {
    Lane *older;
    pthread_mutex_t busy;  // Held for each call.
    Extractor extractor;
    Chunk chunk;
    int64_t split;
    Cursor *own_file;  // One that it reads alone, and has not finished.
    uint64_t rows_read;
};

typedef struct {
    Source source;
    Chunker chunker;
    Cursor *cursors;
    size_t file_count;
    atomic_bool failed;
    pthread_mutex_t settling;

    pthread_mutex_t claiming;  // Guards the rest, and claims on shared cursors.
    Arena *lane_arena;
    Lane *lanes;
    size_t next_file;
    int64_t next_split;
    Diag failure;  // The earliest so far, and its place.
    const Cursor *failed_cursor;
    size_t failed_chunk;
} Reader;

static void *open_lane(Source *source, Ints wanted) {
    Reader *r = (Reader *)source;
    pthread_mutex_lock(&r->claiming);
    Lane *lane = CLONE(r->lane_arena, (Lane){.older = r->lanes, .busy = PTHREAD_MUTEX_INITIALIZER});
    lane->extractor = extractor_new(r->lane_arena, &r->chunker.grammar, source->columns, wanted);
    chunk_init(&lane->chunk, &r->chunker.runtime->budget);
    r->lanes = lane;
    pthread_mutex_unlock(&r->claiming);
    return lane;
}

// Keeps the failure if it lies before all that were found so far.
static void note_failure(Reader *r, const Chunk *chunk, const Diag *diag) {
    pthread_mutex_lock(&r->claiming);
    if (!atomic_exchange(&r->failed, true) || chunk->cursor < r->failed_cursor ||
        (chunk->cursor == r->failed_cursor && chunk->number < r->failed_chunk)) {
        r->failure = *diag;
        r->failed_cursor = chunk->cursor;
        r->failed_chunk = chunk->number;
    }
    pthread_mutex_unlock(&r->claiming);
}

// Takes a chunk of a shared file, or a whole small file as the lane's own, or sets `ended`.
static bool claim_split(Reader *r, Lane *lane, bool *ended, Diag *diag) {
    bool ok = true;
    pthread_mutex_lock(&r->claiming);
    *ended = r->next_file == r->file_count;
    if (!*ended) {
        Cursor *cursor = &r->cursors[r->next_file];
        lane->split = r->next_split++;
        lane->own_file = cursor->shared ? NULL : cursor;
        if (cursor->shared) ok = chunk_claim(&r->chunker, cursor, &lane->chunk, diag);
        r->next_file += !cursor->shared || cursor->exhausted;
    }
    pthread_mutex_unlock(&r->claiming);
    return ok;
}

static bool next_chunk(Reader *r, Lane *lane, bool *ended, Diag *diag) {
    if (!lane->own_file) TRY(claim_split(r, lane, ended, diag));
    if (*ended) return true;
    if (lane->own_file) {
        TRY(chunk_claim(&r->chunker, lane->own_file, &lane->chunk, diag));
        if (lane->own_file->exhausted) lane->own_file = NULL;
    }
    return chunk_load(&r->chunker, &lane->chunk, diag) && runtime_check(r->chunker.runtime, diag);
}

// False once any lane has failed.
static bool read_batch(Reader *r, Lane *lane, Batch *batch, Diag *diag) {
    for (bool ended = false; !ended;) {
        TRY(!atomic_load(&r->failed));
        if (!extract_batch(&lane->extractor, &lane->chunk, batch, diag) ||
            (!batch->rows && !next_chunk(r, lane, &ended, diag))) {
            note_failure(r, &lane->chunk, diag);
            return false;
        }
        lane->rows_read += batch->rows;
        if (batch->rows) return true;
    }
    chunk_free(&lane->chunk);
    return true;
}

static bool check_rows(Extractor *extractor, Chunk *chunk, Diag *diag) {
    Batch batch = {0};
    do TRY(extract_batch(extractor, chunk, &batch, diag));
    while (batch.rows);
    return true;
}

static bool check_rest_of_file(Reader *r, Lane *lane, Cursor *cursor, Diag *diag) {
    while (!cursor->exhausted) {
        TRY(chunk_claim(&r->chunker, cursor, &lane->chunk, diag));
        TRY(chunk_load(&r->chunker, &lane->chunk, diag));
        TRY(check_rows(&lane->extractor, &lane->chunk, diag));
    }
    return true;
}

// Other lanes may hold earlier rows that are bad too, and may not be called again for long. So the
// lane that reports checks their rows itself, which leaves the text of their last batches intact.
static bool report_first_failure(Reader *r, Lane *lane, Diag *diag) {
    pthread_mutex_lock(&r->settling);
    pthread_mutex_lock(&r->claiming);
    Lane *lanes = r->lanes;
    pthread_mutex_unlock(&r->claiming);
    for (Lane *other = lanes; other; other = other->older) {
        pthread_mutex_lock(&other->busy);
        if (!check_rows(&lane->extractor, &other->chunk, diag))
            note_failure(r, &other->chunk, diag);
        pthread_mutex_unlock(&other->busy);
    }
    // Every lane has now left off, and sees `failed` at its next call.
    for (Cursor *cursor = r->cursors; cursor < r->failed_cursor; cursor++) {
        if (!check_rest_of_file(r, lane, cursor, diag)) note_failure(r, &lane->chunk, diag);
    }
    *diag = r->failure;
    pthread_mutex_unlock(&r->settling);
    return false;
}

static bool read_lane(Source *source, void *handle, Batch *batch, int64_t *split, Diag *diag) {
    Reader *r = (Reader *)source;
    Lane *lane = handle;
    pthread_mutex_lock(&lane->busy);
    bool ok = read_batch(r, lane, batch, diag);
    pthread_mutex_unlock(&lane->busy);
    *split = lane->split;
    return ok || report_first_failure(r, lane, diag);
}

static void warn_of_rounding(const Reader *r, size_t column) {
    unsigned long long count = 0;
    for (Lane *lane = r->lanes; lane; lane = lane->older)
        count += lane->extractor.targets[column].rounded;
    if (!count) return;
    const Column *c = &r->source.columns.items[column];
    bool is_decimal = c->type.kind == TYPE_DECIMAL;
    runtime_warn(r->chunker.runtime, "%.*s%s, column %.*s: %llu %s %s to %d decimal places",
                 STR_ARG(in_file_path(r->cursors[0].file)),
                 r->file_count > 1 ? " and other files" : "", STR_ARG(c->name), count,
                 count == 1 ? "value was" : "values were", is_decimal ? "rounded" : "cut",
                 is_decimal ? c->type.scale : 6);
}

static bool finish(Source *source, Diag *diag) {
    (void)diag;
    Reader *r = (Reader *)source;
    for (Lane *lane = r->lanes; lane; lane = lane->older) {
        source->rows_read += lane->rows_read;
        source->rows_rejected += lane->extractor.rows_rejected;
        chunk_free(&lane->chunk);
    }
    for (size_t i = 0; i < r->file_count; i++) source->files_read += r->cursors[i].claimed > 0;
    for (size_t i = 0; i < source->columns.count; i++) warn_of_rounding(r, i);
    return true;
}

static void close_reader(void *reader) {
    Reader *r = reader;
    for (Lane *lane = r->lanes; lane; lane = lane->older) chunk_free(&lane->chunk);
    for (size_t i = 0; i < r->file_count; i++) cursor_close(&r->cursors[i]);
    arena_close(r->lane_arena);
}

static void plan_files(Reader *r, InFiles files) {
    size_t chunk_bytes = r->chunker.chunk_bytes;
    uint64_t bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        InFile *file = files.items[i];
        uint64_t size = in_file_size(file);
        bool shared = files.count == 1 || size > SMALL_FILE_CHUNKS * chunk_bytes;
        if (is_gzip_name(in_file_path(file))) size *= USUAL_GZIP_RATIO;
        r->cursors[i] = (Cursor){.file = file, .shared = shared};
        r->source.most_lanes += shared ? size / chunk_bytes + 1 : 1;
        bytes += size;
    }
    r->source.most_lanes = MAX(r->source.most_lanes, 1);
    r->source.estimated_rows = bytes / (USUAL_FIELD_BYTES * r->source.columns.count) + 1;
}

bool text_reader_open_chunked(Arena *arena, Runtime *runtime, InFiles files, Columns columns,
                              const TextDialect *dialect, size_t chunk_bytes, Source **out,
                              Diag *diag) {
    assert(columns.count);
    Reader *r = NEW(arena, Reader);
    *r = (Reader){
        .source = {.columns = columns, .open_lane = open_lane, .read = read_lane, .finish = finish},
        .chunker = {.runtime = runtime,
                    .chunk_bytes = chunk_bytes,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .turn_passed = PTHREAD_COND_INITIALIZER},
        .cursors = NEW_ARRAY(arena, Cursor, files.count),
        .file_count = files.count,
        .settling = PTHREAD_MUTEX_INITIALIZER,
        .claiming = PTHREAD_MUTEX_INITIALIZER,
        .lane_arena = arena_open(NULL)};
    arena_defer(arena, close_reader, r);
    plan_files(r, files);
    *out = &r->source;
    return grammar_init(&r->chunker.grammar, dialect, columns.count, runtime->cpu, diag);
}

bool text_reader_open(Arena *arena, Runtime *runtime, InFiles files, Columns columns,
                      const TextDialect *dialect, Source **out, Diag *diag) {
    return text_reader_open_chunked(arena, runtime, files, columns, dialect, CHUNK_BYTES, out,
                                    diag);
}
