#include "tds/results.h"

enum { MOST_HELD_ROWS = 2000, MOST_HELD_BYTES = 8 << 20, PIECE_BYTES = 64 << 10 };

typedef struct {
    Builder rows;
    char apart[64];  // Workers must not share a cache line.
} Worker;

typedef struct {
    Sink sink;
    Reply *reply;
    Columns columns;
    ClientState state;
    Worker *workers;

    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    WireType *wires;  // Null until the description is sent.
    Values *held;     // By column.
    size_t held_rows, held_bytes;
} Results;

static bool send_tokens(Results *r, Builder *tokens, Diag *diag) {
    bool sent = reply_tokens(r->reply, builder_str(tokens));
    tokens->len = 0;
    return sent || FAIL(diag, E_CANCELLED, NOWHERE, "the client has gone");
}

static bool send_start(Results *r, bool is_whole, Diag *diag) {
    size_t count = r->columns.count;
    bool utf8 = r->reply->client_has_utf8;
    Builder out = {.arena = r->arena};
    r->wires = NEW_ARRAY(r->arena, WireType, count);
    put_number(&out, TOKEN_COLUMNS, 1);
    put_number(&out, count, 2);
    for (size_t i = 0; i < count; i++) {
        Type type = r->columns.items[i].type;
        r->wires[i] = wire_type_fitting(type, utf8, is_whole ? ROOM_DECLARED : ROOM_ANY_CHARACTER,
                                        r->held[i]);
        if (r->wires[i].framing == FRAME_CHUNKS && !type.length && r->state.text_size)
            r->wires[i].size = (size_t)r->state.text_size;
        put_description(&out, &r->wires[i]);
        put_name(&out, r->columns.items[i].name);
    }
    for (size_t row = 0; row < r->held_rows; row++) {
        put_number(&out, TOKEN_ROW, 1);
        for (size_t i = 0; i < count; i++) put_value(&out, &r->wires[i], &r->held[i].items[row]);
    }
    return send_tokens(r, &out, diag);
}

// Gives how many of the batch's rows it took.
static size_t hold(Results *r, const Batch *batch) {
    size_t row = 0;
    for (; row < batch->rows && r->held_rows < MOST_HELD_ROWS && r->held_bytes < MOST_HELD_BYTES;
         row++) {
        for (size_t i = 0; i < batch->column_count; i++) {
            Value value = value_copy(r->arena, vector_get(&batch->columns[i], row));
            r->held_bytes +=
                sizeof value + (!value.null && type_has_cells(value.type) ? value.text.len : 0);
            APPEND(r->arena, &r->held[i], value);
        }
        r->held_rows++;
    }
    return row;
}

static bool send_rows(Results *r, Builder *out, const Batch *batch, size_t row, Diag *diag) {
    while (row < batch->rows) {
        int misfit = put_rows(out, r->wires, batch, &row, PIECE_BYTES);
        if (misfit < 0) {
            TRY(send_tokens(r, out, diag));
            continue;
        }
        out->len = 0;
        diag_set(diag, E_LIMIT, NOWHERE,
                 "cannot send a value of column %s: it does not fit its type",
                 diag_show(r->columns.items[misfit].name).text);
        diag_hint(diag, "Cast the column to a type that holds all its values.");
        return false;
    }
    return true;
}

static bool write_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    Results *r = (Results *)sink;
    pthread_mutex_lock(&r->lock);
    size_t taken = r->wires ? 0 : hold(r, batch);
    bool ok = r->wires || taken == batch->rows || send_start(r, false, diag);
    sink->rows_written += batch->rows;
    pthread_mutex_unlock(&r->lock);
    return ok && send_rows(r, &r->workers[worker].rows, batch, taken, diag);
}

// Bulk copiers size the rows that they send by the description that SET FMTONLY gives.
static bool finish(Sink *sink, Diag *diag) {
    Results *r = (Results *)sink;
    return r->wires || send_start(r, !r->state.format_only, diag);
}

Sink *result_sink_open(Arena *arena, Reply *reply, Columns columns, int threads,
                       ClientState state) {
    Results *r = NEW(arena, Results);
    *r = (Results){.sink = {.write = write_batch, .finish = finish},
                   .reply = reply,
                   .columns = columns,
                   .state = state,
                   .workers = NEW_ARRAY(arena, Worker, threads),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .arena = arena_open(arena),
                   .held = NEW_ARRAY(arena, Values, columns.count)};
    for (int i = 0; i < threads; i++) r->workers[i].rows.arena = arena_open(arena);
    return &r->sink;
}
