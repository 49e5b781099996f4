// Counts and times the batches that pass a source or a sink.
#include "exec/record/job.h"

typedef struct {
    Source source;
    Source *inner;
    Meter *meter;
} MeteredSource;

typedef struct {
    Sink sink;
    Sink *inner;
    Meter *meter;
} MeteredSink;

Meter *write_meter(const Measures *measures, const Write *write) {
    for (const Pipeline *pipeline = measures->plan->pipelines.items;; pipeline++) {
        EACH (tap, pipeline->taps) {
            EACH (outlet, tap->outlets) {
                if (outlet->write == write) return &measures->sinks[outlet->number];
            }
        }
    }
}

void meter_add_time(Meter *meter, double start_seconds) {
    meter->nanoseconds += (uint64_t)((clock_seconds() - start_seconds) * 1e9);
}

static void *open_lane(Source *source, Ints wanted) {
    Source *inner = ((MeteredSource *)source)->inner;
    return inner->open_lane(inner, wanted);
}

static bool read_batch(Source *source, void *lane, Batch *batch, int64_t *split, Diag *diag) {
    const MeteredSource *m = (MeteredSource *)source;
    double start_seconds = clock_seconds();
    TRY(m->inner->read(m->inner, lane, batch, split, diag));
    m->meter->rows += batch->rows;
    meter_add_time(m->meter, start_seconds);
    return true;
}

static bool write_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    const MeteredSink *m = (MeteredSink *)sink;
    double start_seconds = clock_seconds();
    TRY(m->inner->write(m->inner, worker, batch, order, diag));
    m->meter->rows += batch->rows;
    meter_add_time(m->meter, start_seconds);
    return true;
}

Source *metered_source(Arena *arena, Source *source, Meter *meter) {
    MeteredSource *m = CLONE(arena, (MeteredSource){*source, source, meter});
    m->source.open_lane = open_lane;
    m->source.read = read_batch;
    return &m->source;
}

Sink *metered_sink(Arena *arena, Sink *sink, Meter *meter) {
    return &CLONE(arena, (MeteredSink){{.write = write_batch}, sink, meter})->sink;
}
