#include "library/relay.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "library/arrow.h"

enum { HELD_BATCHES = 16 };

// Result sets are numbered from 1.
struct Relay {
    pthread_mutex_t lock;  // Guards all of it.
    pthread_cond_t changed;
    Arena *arena;
    int holders;

    LIST(Columns) results;  // Those that have begun. The queue has rows of the last.
    size_t given;           // How many the caller has had a stream for.
    size_t dropped;         // Rows of those up to this one are not wanted.
    struct ArrowArray queue[HELD_BATCHES];
    size_t first, count;
    bool is_waiting_to_begin, ended;
    const char *error;
};

typedef struct {
    Sink sink;
    Relay *relay;
} RelaySink;

typedef struct {
    Relay *relay;
    size_t result;
    bool is_read;  // To its end.
    const char *error;
} Reader;

static void lock(Relay *c) { pthread_mutex_lock(&c->lock); }
static void await_change(Relay *c) { pthread_cond_wait(&c->changed, &c->lock); }
static void unlock(Relay *c) {
    pthread_cond_broadcast(&c->changed);
    pthread_mutex_unlock(&c->lock);
}

Relay *relay_open(void) {
    Arena *arena = arena_open(NULL);
    return CLONE(arena,
                 (Relay){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, arena, .holders = 1});
}

void relay_leave(Relay *c) {
    lock(c);
    bool is_last = !--c->holders;
    unlock(c);
    if (is_last) arena_close(c->arena);
}

static bool is_wanted(const Relay *c) { return c->dropped < c->results.count; }

static struct ArrowArray take_first(Relay *c) {
    c->count--;
    return c->queue[c->first++ % HELD_BATCHES];
}

static void drop_up_to(Relay *c, size_t result) {
    c->dropped = MAX(c->dropped, result);
    while (c->count && !is_wanted(c)) {
        struct ArrowArray array = take_first(c);
        array.release(&array);
    }
    pthread_cond_broadcast(&c->changed);
}

static bool write_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order;
    Relay *c = ((RelaySink *)sink)->relay;
    struct ArrowArray array;
    TRY(arrow_array(batch, &array, diag));
    lock(c);
    while (c->count == HELD_BATCHES) await_change(c);
    bool is_kept = is_wanted(c) && batch->rows;
    if (is_kept) c->queue[(c->first + c->count++) % HELD_BATCHES] = array;
    sink->rows_written += batch->rows;
    unlock(c);
    if (!is_kept) array.release(&array);
    return true;
}

Sink *relay_begin_result(Relay *c, Arena *arena, Columns columns) {
    lock(c);
    c->is_waiting_to_begin = true;
    pthread_cond_broadcast(&c->changed);
    while (is_wanted(c)) await_change(c);
    c->is_waiting_to_begin = false;
    Columns *kept = PUSH(c->arena, &c->results);
    EACH (column, columns)
        APPEND(c->arena, kept,
               (Column){.name = str_copy(c->arena, column->name), .type = column->type});
    unlock(c);
    return &CLONE(arena, (RelaySink){{.write = write_batch}, c})->sink;
}

void relay_end(Relay *c, const char *error) {
    lock(c);
    c->ended = true;
    if (error) c->error = str_to_c(c->arena, str_from(error));
    unlock(c);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    Reader *r = stream->private_data;
    lock(r->relay);
    arrow_schema(r->relay->results.items[r->result - 1], out);
    unlock(r->relay);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    Reader *r = stream->private_data;
    Relay *c = r->relay;
    *out = (struct ArrowArray){0};
    if (r->is_read) return r->error ? EIO : 0;
    lock(c);
    while (c->dropped < r->result && !c->count && !c->is_waiting_to_begin && !c->ended)
        await_change(c);
    if (c->dropped >= r->result) {
        r->error = "the rest of this result set was dropped by a cancel or a later call";
    } else if (c->count) {
        *out = take_first(c);
    } else {
        r->error = c->error;
    }
    r->is_read = !out->release;
    unlock(c);
    return r->error ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((Reader *)stream->private_data)->error;
}

static void release_stream(struct ArrowArrayStream *stream) {
    Reader *r = stream->private_data;
    stream->release = NULL;
    lock(r->relay);
    drop_up_to(r->relay, r->result);
    unlock(r->relay);
    relay_leave(r->relay);
}

bool relay_next_result(Relay *c, struct ArrowArrayStream *out) {
    lock(c);
    drop_up_to(c, c->given);
    while (!is_wanted(c) && !c->ended) await_change(c);
    bool found = is_wanted(c);
    if (found) {
        c->holders++;
        c->given++;
        *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream,
                                         CLONE(c->arena, (Reader){c, .result = c->given})};
    }
    unlock(c);
    return found;
}

void relay_drop_all(Relay *c) {
    lock(c);
    drop_up_to(c, SIZE_MAX);
    unlock(c);
}
