// Deals each batch's rows to their parts, and posts a part's blocks when they fill a parcel.
#include <pthread.h>

#include "catalog/bucket.h"
#include "spark/exchange/block.h"
#include "spark/exchange/exchange.h"
#include "wire/shares.h"

enum {
    LEAST_PARCEL_BYTES = 8 << 10,
    USUAL_PARCEL_BYTES = 1 << 20,
    LARGEST_BLOCK_BYTES = 64 << 20,  // Unless it is a single row.
    SHARE_OF_MEMORY = 16,
};

typedef struct {
    Buffer bytes;
    Label label;
} Outbox;

typedef struct {
    Sink sink;
    Dealing dealing;
    Layout layout;  // Its key is the first columns.
    int sender;
    Post *post;
    size_t parcel_bytes, outbox_count;
    Outbox *outboxes;      // For each worker, one for each part.
    pthread_mutex_t lock;  // Rows in order all go through the first worker's.
    atomic_uint turn;
    atomic_uint_fast64_t rows, bytes;
    uint16_t all_rows[BATCH_ROWS];
} Sender;

static bool post_parcel(Sender *s, Outbox *outbox, Diag *diag) {
    if (!outbox->label.rows) return true;
    memcpy(outbox->bytes.ptr, &outbox->label, sizeof outbox->label);
    s->rows += outbox->label.rows;
    s->bytes += outbox->bytes.len;
    TRY(s->post->take(s->post, buffer_str(&outbox->bytes), diag));
    outbox->bytes.len = outbox->label.rows = 0;
    return true;
}

static bool add_rows(Sender *s, Outbox *outbox, const Batch *batch, const uint16_t *rows,
                     size_t count, Diag *diag) {
    if (!outbox->bytes.len) buffer_extend(&outbox->bytes, sizeof(Label));
    size_t start = outbox->bytes.len;
    block_write(&outbox->bytes, batch->columns, s->dealing.width, rows, count);
    outbox->label.rows += count;
    bool is_full = start + (outbox->bytes.len - start) * 2 > s->parcel_bytes;
    return !is_full || post_parcel(s, outbox, diag);
}

static size_t text_bytes(const Batch *batch, size_t width) {
    size_t bytes = 0;
    for (const Vector *v = batch->columns; v < batch->columns + width; v++) {
        for (size_t row = 0; type_has_cells(v->type) && row < batch->rows; row++)
            bytes += vector_is_null(v, row) ? 0 : ((const Cell *)v->data)[row].len;
    }
    return bytes;
}

// Rows of very long text go one to a block.
static bool add_blocks(Sender *s, Outbox *outbox, const Batch *batch, const uint16_t *rows,
                       size_t count, bool are_long, Diag *diag) {
    for (size_t done = 0, step = are_long ? 1 : count; done < count; done += step)
        TRY(add_rows(s, outbox, batch, rows + done, step, diag));
    return true;
}

static void find_parts(const Sender *s, const Batch *batch, uint16_t *parts) {
    const Vector *keys = batch->columns + s->dealing.width;
    if (s->dealing.kind == SEND_BY_NUMBER) {
        for (size_t row = 0; row < batch->rows; row++)
            parts[row] = (uint16_t)(((const uint64_t *)keys->data)[row] % s->dealing.parts);
        return;
    }
    buckets_of_rows(&s->layout, keys, s->all_rows, batch->rows, parts);
    for (size_t row = 0; s->dealing.kind == SEND_BY_BUCKETS && row < batch->rows; row++)
        parts[row] = (uint16_t)vertex_of_bucket(parts[row], s->layout.buckets, s->dealing.parts);
}

static bool deal_by_keys(Sender *s, Outbox *outboxes, const Batch *batch, bool are_long,
                         Diag *diag) {
    uint16_t parts[BATCH_ROWS], rows[BATCH_ROWS], ends[MOST_VERTICES];
    size_t count = (size_t)s->dealing.parts;
    find_parts(s, batch, parts);
    memset(ends, 0, count * sizeof *ends);
    for (size_t row = 0; row < batch->rows; row++) ends[parts[row]]++;
    for (size_t part = 0, start = 0; part < count; part++) {
        start += ends[part];
        ends[part] = (uint16_t)(start - ends[part]);
    }
    for (size_t row = 0; row < batch->rows; row++) rows[ends[parts[row]]++] = (uint16_t)row;
    for (size_t part = 0, start = 0; part < count; start = ends[part++])
        TRY(add_blocks(s, &outboxes[part], batch, rows + start, ends[part] - start, are_long,
                       diag));
    return true;
}

static bool deal(Sender *s, int worker, const Batch *batch, int64_t split, Diag *diag) {
    Outbox *outbox = &s->outboxes[(size_t)worker * (size_t)s->dealing.parts];
    bool are_long = text_bytes(batch, s->dealing.width) > LARGEST_BLOCK_BYTES;
    if (s->dealing.kind >= SEND_BY_HASH) return deal_by_keys(s, outbox, batch, are_long, diag);
    if (s->dealing.kind == SEND_FORWARD) outbox += s->sender;
    if (s->dealing.kind == SEND_IN_TURN) outbox += s->turn++ % (unsigned)s->dealing.parts;
    if (split != outbox->label.split) TRY(post_parcel(s, outbox, diag));
    outbox->label.split = split;
    return add_blocks(s, outbox, batch, s->all_rows, batch->rows, are_long, diag);
}

static bool send_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    Sender *s = (Sender *)sink;
    if (!s->dealing.in_order) return deal(s, worker, batch, 0, diag);
    pthread_mutex_lock(&s->lock);
    bool ok = deal(s, 0, batch, order.split, diag);
    pthread_mutex_unlock(&s->lock);
    return ok;
}

static bool finish(Sink *sink, Diag *diag) {
    Sender *s = (Sender *)sink;
    for (Outbox *outbox = s->outboxes; outbox < s->outboxes + s->outbox_count; outbox++) {
        TRY(post_parcel(s, outbox, diag));
        buffer_release(&outbox->bytes);
    }
    sink->rows_written = s->rows;
    sink->bytes_written = s->bytes;
    return true;
}

static Layout layout_of_keys(Arena *arena, Dealing dealing) {
    Layout layout = dealing.kind == SEND_BY_BUCKETS
                        ? *dealing.layout
                        : (Layout){.distribution = DISTRIBUTION_HASH, .buckets = dealing.parts};
    Key key = {0};
    for (size_t i = 0; i < dealing.key_count; i++) {
        bool descending =
            dealing.kind == SEND_BY_BUCKETS && layout.distribution_key.items[i].descending;
        APPEND(arena, &key, (KeyColumn){(int)i, descending});
    }
    layout.distribution_key = key;
    return layout;
}

Sink *sender_open(Arena *arena, Runtime *runtime, Dealing dealing, int sender, Post *post) {
    size_t count = (size_t)runtime->threads * (size_t)dealing.parts;
    size_t share = runtime->memory_bytes / SHARE_OF_MEMORY / count;
    Sender *s = CLONE(
        arena, (Sender){.sink = {.write = send_batch, .finish = finish},
                        .dealing = dealing,
                        .layout = layout_of_keys(arena, dealing),
                        .sender = sender,
                        .post = post,
                        .parcel_bytes = MAX(MIN(share, USUAL_PARCEL_BYTES), LEAST_PARCEL_BYTES),
                        .outbox_count = count,
                        .outboxes = NEW_ARRAY(arena, Outbox, count),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .turn = (unsigned)sender});
    for (size_t i = 0; i < count; i++) {
        buffer_open(&s->outboxes[i].bytes, arena, &runtime->budget);
        s->outboxes[i].label.sender = sender;
        s->outboxes[i].label.part = (int32_t)(i % (size_t)dealing.parts);
    }
    for (size_t row = 0; row < BATCH_ROWS; row++) s->all_rows[row] = (uint16_t)row;
    return &s->sink;
}
