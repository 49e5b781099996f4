#include "text/write/sequence.h"

#include <pthread.h>
#include <sys/queue.h>

// Smaller pieces are gathered first, to save system calls and writes of partial pages.
enum { LEAST_WRITE_BYTES = BACKLOG_BLOCK_BYTES / 2 };

typedef struct Split {
    TAILQ_ENTRY(Split) link;
    int64_t number;
    Backlog backlog;
    uint64_t offset;  // Of the backlog, once it has its place.
} Split;
typedef TAILQ_HEAD(Splits, Split) Splits;

struct Sequence {
    Runtime *runtime;
    Store *store;
    Str path, head;
    bool is_part;
    BacklogPool *pool;
    Split *unordered;  // One for each worker.
    int workers;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    OutFile *file;
    Splits open, unused;  // `open` is in order.
    int64_t settled;
    uint64_t size;  // With `checksum`, of all that has its place.
    Checksum checksum;
};

Sequence *sequence_open(Arena *arena, Runtime *runtime, Store *store, Str path, OutputPiece head,
                        bool is_part) {
    Sequence *s = NEW(arena, Sequence);
    *s = (Sequence){.runtime = runtime,
                    .store = store,
                    .path = path,
                    .head = head.bytes,
                    .is_part = is_part,
                    .pool = backlog_pool_open(arena, &runtime->budget, store),
                    .unordered = NEW_ARRAY(arena, Split, runtime->threads),
                    .workers = runtime->threads,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .arena = arena_open(arena),
                    .size = head.bytes.len,
                    .checksum = head.checksum};
    TAILQ_INIT(&s->open);
    TAILQ_INIT(&s->unused);
    return s;
}

static bool open_file(Sequence *s, Diag *diag) {
    if (s->file) return true;
    TRY(store_new_file(s->store, s->path, s->arena, &s->file, diag));
    if (!s->is_part) out_file_skip_cache(s->file);
    return out_file_write(s->file, 0, s->head, diag);
}

static uint64_t take_place(Sequence *s, uint64_t size, Checksum checksum) {
    s->checksum = checksum_join(s->checksum, checksum);
    s->size += size;
    return s->size - size;
}

static void place_backlog(Sequence *s, Split *split) {
    split->offset = take_place(s, split->backlog.size, split->backlog.checksum);
}

static bool write_backlog(Sequence *s, Split *split, Diag *diag) {
    return backlog_drain(s->pool, &split->backlog, s->file, split->offset, diag);
}

// Splits are handed out in order, so the one wanted is the first or is near the end.
static Split *find_split(Sequence *s, int64_t number) {
    assert(number >= s->settled);
    Split *before = TAILQ_FIRST(&s->open);
    if (before && before->number < number) before = TAILQ_LAST(&s->open, Splits);
    while (before && before->number > number) before = TAILQ_PREV(before, Splits, link);
    if (before && before->number == number) return before;
    Split *split = TAILQ_FIRST(&s->unused);
    if (split) {
        TAILQ_REMOVE(&s->unused, split, link);
    } else {
        split = NEW(s->arena, Split);
    }
    split->number = number;
    if (before) {
        TAILQ_INSERT_AFTER(&s->open, before, split, link);
    } else {
        TAILQ_INSERT_HEAD(&s->open, split, link);
    }
    return split;
}

// Places the splits below `settled`, and moves them to `done`.
static void settle(Sequence *s, int64_t settled, Splits *done) {
    s->settled = MAX(s->settled, settled);
    for (Split *split; (split = TAILQ_FIRST(&s->open)) && split->number < s->settled;) {
        TAILQ_REMOVE(&s->open, split, link);
        TAILQ_INSERT_TAIL(done, split, link);
        place_backlog(s, split);
    }
}

static bool write_settled(Sequence *s, Splits *done, Diag *diag) {
    if (TAILQ_EMPTY(done)) return true;
    for (Split *split = TAILQ_FIRST(done); split; split = TAILQ_NEXT(split, link)) {
        TRY(write_backlog(s, split, diag));
    }
    pthread_mutex_lock(&s->lock);
    TAILQ_CONCAT(&s->unused, done, link);
    pthread_mutex_unlock(&s->lock);
    return true;
}

bool sequence_add(Sequence *s, int worker, Order order, OutputPiece piece, Diag *diag) {
    Splits done = TAILQ_HEAD_INITIALIZER(done);
    bool ordered = order.split != NO_ORDER;
    pthread_mutex_lock(&s->lock);
    if (ordered) settle(s, order.settled, &done);
    Split *split = ordered ? find_split(s, order.split) : &s->unordered[worker];
    bool write_now = (!ordered || order.split == s->settled) &&
                     (split->backlog.size + piece.bytes.len >= LEAST_WRITE_BYTES ||
                      !backlog_reserve(s->pool, &split->backlog));
    uint64_t offset = 0;
    if (write_now) {
        place_backlog(s, split);
        offset = take_place(s, piece.bytes.len, piece.checksum);
    }
    bool ok = (!write_now && TAILQ_EMPTY(&done)) || open_file(s, diag);
    pthread_mutex_unlock(&s->lock);

    TRY(ok && write_settled(s, &done, diag));
    if (!write_now) return backlog_add(s->pool, &split->backlog, piece, diag);
    return write_backlog(s, split, diag) && out_file_write(s->file, offset, piece.bytes, diag);
}

bool sequence_add_file(Sequence *s, FileRange bytes, Checksum checksum, Diag *diag) {
    return open_file(s, diag) && store_copy_range(s->store, s->runtime, bytes, s->file,
                                                  take_place(s, bytes.size, checksum), diag);
}

bool sequence_flush(Sequence *s, Checksum *checksum, Diag *diag) {
    Splits done = TAILQ_HEAD_INITIALIZER(done);
    settle(s, INT64_MAX, &done);
    TRY(open_file(s, diag) && write_settled(s, &done, diag));
    for (int worker = 0; worker < s->workers; worker++) {
        place_backlog(s, &s->unordered[worker]);
        TRY(write_backlog(s, &s->unordered[worker], diag));
    }
    *checksum = s->checksum;
    return true;
}

bool sequence_amend(Sequence *s, Str bytes, Diag *diag) {
    return out_file_write(s->file, s->head.len, bytes, diag);
}

bool sequence_finish(Sequence *s, Str tail, uint64_t *size, Diag *diag) {
    *size = s->size + tail.len;
    return out_file_write(s->file, s->size, tail, diag) && out_file_finish(s->file, diag);
}
