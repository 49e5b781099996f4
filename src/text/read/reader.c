// Hands files and chunks to lanes, and picks the error to report.
// Locks are taken in this order: `settling`, a lane's `busy`, `claiming`, the chunker's or the
// ledger's.
#include "text/read/reader.h"

#include "text/read/extract.h"

enum {
    SMALL_FILE_CHUNKS = 8,  // Among many files, one this small is a single split.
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
    bool in_split;     // The ledger has yet to hear that it is done.
    Cursor *own_file;  // One that it reads alone, and has not finished.
    uint64_t rows_read;
};

typedef struct {
    Source source;
    TextInput input;
    Chunker chunker;
    Ledger *ledger;  // Null without rules.
    Cursor *cursors;
    size_t file_count;
    Notes notes;   // Those of lanes join them at the end.
    bool gathers;  // It takes the findings of shares, and reads nothing.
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
    lane->extractor = extractor_new(r->lane_arena, &r->chunker, &r->input, wanted);
    tally_open(&lane->extractor.tally, r->lane_arena, &r->chunker.runtime->budget);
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
        lane->in_split = true;
        lane->own_file = cursor->shared ? NULL : cursor;
        if (cursor->shared) ok = chunk_claim(&r->chunker, cursor, &lane->chunk, diag);
        r->next_file += !cursor->shared || cursor->exhausted;
    }
    pthread_mutex_unlock(&r->claiming);
    return ok;
}

// Before the lane's rows go on, so that a limit that is passed stops them if it can.
static bool post_rejects(Reader *r, Lane *lane, Diag *diag) {
    if (!r->ledger || !lane->in_split) return true;
    Tally *tally = &lane->extractor.tally;
    lane->in_split = lane->own_file || chunk_rows(&lane->chunk);
    if (lane->in_split && !tally->rejects.len) return true;
    return ledger_post(r->ledger, lane->split, tally, !lane->in_split, diag);
}

// The rejects before a row that fails the read still count, wherever its batch began.
static bool take_batch(Reader *r, Lane *lane, Batch *batch, Diag *diag) {
    if (extract_batch(&lane->extractor, &lane->chunk, batch, diag))
        return post_rejects(r, lane, diag);
    TRY(!r->ledger || ledger_post(r->ledger, lane->split, &lane->extractor.tally, false, diag));
    return false;
}

static bool next_chunk(Reader *r, Lane *lane, bool *ended, Diag *diag) {
    if (!lane->own_file) TRY(claim_split(r, lane, ended, diag));
    if (*ended) return !r->ledger || ledger_end(r->ledger, r->next_split, diag);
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
        if (!take_batch(r, lane, batch, diag) ||
            (!batch->rows && !chunk_rows(&lane->chunk) && !next_chunk(r, lane, &ended, diag))) {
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
    do {
        extractor->tally.rejects.len = 0;
        TRY(extract_batch(extractor, chunk, &batch, diag));
    } while (chunk_rows(chunk));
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

static bool finish(Source *source, Diag *diag) {
    Reader *r = (Reader *)source;
    for (Lane *lane = r->lanes; lane; lane = lane->older) {
        source->rows_read += lane->rows_read;
        source->rows_rejected += lane->extractor.rows_rejected;
        notes_merge(&r->notes, &lane->extractor.notes, source->columns.count);
        chunk_free(&lane->chunk);
    }
    for (size_t i = 0; i < r->file_count; i++) source->files_read += r->cursors[i].claimed > 0;
    if (r->input.is_share) return true;
    if (r->gathers && r->ledger) TRY(ledger_end(r->ledger, 0, diag));
    if (r->ledger) TRY(ledger_finish(r->ledger, diag));
    return review_read(&(Review){r->chunker.runtime, &r->input, r->cursors, &r->notes,
                                 r->ledger ? ledger_first_reject(r->ledger) : NULL, diag});
}

static bool findings(Source *source, Wire *w, Ints places, Diag *diag) {
    Reader *r = (Reader *)source;
    r->gathers = wire_reads(w);
    for (size_t i = 0; i < places.count; i++) {
        Cursor *cursor = &r->cursors[r->gathers ? (size_t)places.items[i] : i];
        cursor_findings(w, cursor, source->columns.count);
    }
    notes_findings(w, &r->notes, source->columns.count);
    wire_sum(w, &source->rows_read);
    wire_sum(w, &source->rows_rejected);
    return !r->ledger || ledger_findings(r->ledger, w, diag);
}

static void close_reader(void *reader) {
    Reader *r = reader;
    for (Lane *lane = r->lanes; lane; lane = lane->older) chunk_free(&lane->chunk);
    for (size_t i = 0; i < r->file_count; i++) cursor_close(&r->cursors[i]);
    arena_close(r->lane_arena);
}

static void plan_files(Reader *r, TextFiles files) {
    size_t chunk_bytes = r->chunker.chunk_bytes;
    uint64_t bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        const TextFile *file = &files.items[i];
        uint64_t size = (file->range.to ?: file->size) - file->range.from;
        bool shared = files.count == 1 || size > SMALL_FILE_CHUNKS * chunk_bytes;
        if (is_gzip_name(file->path)) size *= USUAL_GZIP_RATIO;
        r->cursors[i] = (Cursor){.file = file, .shared = shared};
        r->source.most_lanes += shared ? size / chunk_bytes + 1 : 1;
        bytes += size;
    }
    r->source.most_lanes = MAX(r->source.most_lanes, 1);
    r->source.estimated_rows = bytes / (USUAL_FIELD_BYTES * MAX(r->source.columns.count, 1)) + 1;
}

bool text_source_open(Arena *arena, Runtime *runtime, const TextInput *input, Source **out,
                      Diag *diag) {
    Reader *r = NEW(arena, Reader);
    *r = (Reader){.source = {.columns = input->columns,
                             .open_lane = open_lane,
                             .read = read_lane,
                             .finish = finish,
                             .findings = findings},
                  .input = *input,
                  .cursors = NEW_ARRAY(arena, Cursor, input->files.count),
                  .notes.columns = NEW_ARRAY(arena, ColumnNotes, input->columns.count),
                  .file_count = input->files.count,
                  .settling = PTHREAD_MUTEX_INITIALIZER,
                  .claiming = PTHREAD_MUTEX_INITIALIZER,
                  .lane_arena = arena_open(NULL)};
    arena_defer(arena, close_reader, r);
    TRY(chunker_open(arena, &r->chunker, runtime, &r->input, diag));
    if (input->dialect.rules) r->ledger = ledger_open(arena, runtime, &r->input);
    r->chunker.queue = input_queue(arena, &r->input);
    plan_files(r, input->files);
    *out = &r->source;
    return true;
}
