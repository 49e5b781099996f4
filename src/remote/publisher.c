#include "remote/publisher.h"

#include "convert/tsql_time.h"

static bool end_act(Publisher *p, Diag *diag) {
    if (!p->writing) return true;
    p->writing = false;
    TRY(remote_run(p->remote, p->remote->driver->end_write, diag));
    p->mismatched |= p->act != ACT_INSERT && p->remote->affected != p->sent;
    return true;
}

static bool start_act(Publisher *p, Act act, Diag *diag) {
    TRY(end_act(p, diag));
    p->mismatched |= act != ACT_INSERT && !p->key.count;
    if (p->mismatched) return true;
    p->writing = true;
    p->act = act;
    p->sent = 0;
    return remote_start_write(p->remote, act, p->table,
                              act == ACT_DELETE ? p->key_columns : p->columns,
                              act == ACT_DELETE ? p->key_places : p->key, diag);
}

static bool send_rows(Publisher *p, Act act, const Batch *batch, size_t first, size_t end,
                      Diag *diag) {
    if (!p->writing || act != p->act) TRY(start_act(p, act, diag));
    for (size_t i = 0; i < p->key.count; i++) {
        p->key_vectors[i] = batch->columns[p->key.items[i]];
        for (size_t row = first; act != ACT_INSERT && row < end; row++)
            p->mismatched |= vector_is_null(&p->key_vectors[i], row);
    }
    if (p->mismatched) return true;
    p->sent += (int64_t)(end - first);
    return remote_write(p->remote, act == ACT_DELETE ? p->key_vectors : batch->columns, first, end,
                        diag);
}

static bool has_offset(const Vector *v, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        if (!vector_is_null(v, row) && tsql_stored_moment(vector_text(v, row)).offset_minutes)
            return true;
    }
    return false;
}

static void warn_of_offsets(Publisher *p, const Batch *batch) {
    for (size_t i = p->zoned.count; i--;) {
        if (!has_offset(&batch->columns[p->zoned.items[i]], batch->rows)) continue;
        runtime_warn(p->remote->runtime,
                     "PostgreSQL keeps the instants of the column %s, but not their offsets",
                     diag_show(p->columns.items[p->zoned.items[i]].name).text);
        p->zoned.items[i] = p->zoned.items[--p->zoned.count];
    }
}

static bool send_batch(Publisher *p, const Batch *batch, Diag *diag) {
    warn_of_offsets(p, batch);
    if (!p->by_changes) return send_rows(p, ACT_INSERT, batch, 0, batch->rows, diag);
    const int64_t *acts = batch->columns[p->columns.count].data;
    for (size_t first = 0, end = 0; first < batch->rows; first = end) {
        while (end < batch->rows && acts[end] == acts[first]) end++;
        TRY(send_rows(p, (Act)acts[first], batch, first, end, diag));
    }
    return true;
}

static bool take_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order;
    Publisher *p = (Publisher *)sink;
    pthread_mutex_lock(&p->lock);
    bool ok = !p->failed && (!batch->rows || send_batch(p, batch, &p->failure));
    p->failed = !ok;
    if (!ok) *diag = p->failure;
    sink->rows_written += batch->rows;
    pthread_mutex_unlock(&p->lock);
    return ok;
}

static bool finish(Sink *sink, Diag *diag) { return end_act((Publisher *)sink, diag); }

Publisher *publisher_open(Arena *arena, Publisher shape) {
    Publisher *p = CLONE(arena, shape);
    p->sink = (Sink){.write = take_batch, .finish = finish};
    pthread_mutex_init(&p->lock, NULL);
    p->key_vectors = NEW_ARRAY(arena, Vector, p->key.count);
    EACH (place, p->key) {
        APPEND(arena, &p->key_places, (int)p->key_columns.count);
        APPEND(arena, &p->key_columns, p->columns.items[*place]);
    }
    return p;
}
