#include "exec/values.h"

#include <pthread.h>

#include "expr/compute.h"

bool values_write(Arena *arena, Columns columns, Values cells, Sink *sink, Diag *diag) {
    size_t width = columns.count, rows = cells.count / width;
    for (size_t first = 0; first < rows; first += BATCH_ROWS) {
        Batch batch = {NEW_ARRAY(arena, Vector, width), width, MIN(BATCH_ROWS, rows - first)};
        for (size_t i = 0; i < width; i++) {
            batch.columns[i] = vector_new(arena, columns.items[i].type, BATCH_ROWS);
            for (size_t row = 0; row < batch.rows; row++)
                vector_set(&batch.columns[i], row, &cells.items[(first + row) * width + i]);
        }
        TRY(sink->write(sink, 0, &batch, (Order){.split = NO_ORDER}, diag));
    }
    return !sink->finish || sink->finish(sink, diag);
}

// One split, so that the rows keep their order.
typedef struct {
    Source source;
    const Rel *values;
    Arena *scratch;
    Ints wanted;
    atomic_bool taken;
} ValuesSource;

static void *open_lane(Source *source, Ints wanted) {
    ValuesSource *v = (ValuesSource *)source;
    if (atomic_exchange(&v->taken, true)) return NULL;
    v->wanted = wanted;
    return v;
}

static bool read_rows(Source *source, void *lane, Batch *batch, int64_t *split, Diag *diag) {
    ValuesSource *v = lane;
    *split = 0;
    batch->rows = v ? MIN(v->values->rows.count - source->rows_read, BATCH_ROWS) : 0;
    if (!batch->rows) return true;
    arena_reset(v->scratch);
    for (size_t row = 0; row < batch->rows; row++) {
        Exprs cells = v->values->rows.items[source->rows_read++];
        for (size_t i = 0; i < v->wanted.count; i++) {
            Value value;
            TRY(expr_compute_value(v->scratch, cells.items[v->wanted.items[i]], &value, diag));
            vector_set(&batch->columns[i], row, &value);
        }
    }
    return true;
}

static bool finish_source(Source *source, Diag *diag) {
    (void)diag;
    arena_reset(((ValuesSource *)source)->scratch);
    return true;
}

Source *values_source_open(Arena *arena, const Rel *values) {
    ValuesSource *v = NEW(arena, ValuesSource);
    v->source = (Source){.columns = fields_columns(arena, values->fields),
                         .estimated_rows = values->rows.count,
                         .most_lanes = 1,
                         .open_lane = open_lane,
                         .read = read_rows,
                         .finish = finish_source};
    v->values = values;
    v->scratch = arena_open(arena);
    return &v->source;
}

typedef struct {
    Sink sink;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    bool only_last;
    Tuples *out;
} ValuesSink;

static bool keep_rows(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order, (void)diag;
    ValuesSink *v = (ValuesSink *)sink;
    if (!batch->rows) return true;
    pthread_mutex_lock(&v->lock);
    if (v->only_last) {
        arena_reset(v->arena);
        *v->out = (Tuples){0};
    }
    for (size_t row = v->only_last ? batch->rows - 1 : 0; row < batch->rows; row++) {
        Values *tuple = PUSH(v->arena, v->out);
        size_t count = batch->column_count;
        *tuple = (Values){NEW_ARRAY(v->arena, Value, count), count, count};
        for (size_t i = 0; i < count; i++)
            tuple->items[i] = value_copy(v->arena, vector_get(&batch->columns[i], row));
    }
    sink->rows_written += batch->rows;
    pthread_mutex_unlock(&v->lock);
    return true;
}

Sink *values_sink_open(Arena *arena, bool only_last, Tuples *out) {
    *out = (Tuples){0};
    ValuesSink *v = NEW(arena, ValuesSink);
    *v = (ValuesSink){
        {.write = keep_rows}, PTHREAD_MUTEX_INITIALIZER, arena_open(arena), only_last, out};
    return &v->sink;
}
