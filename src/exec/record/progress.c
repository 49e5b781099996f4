// Works out how far a plan has come. Each scan weighs as much as the rows that it is thought to
// have, and each pipeline as much as its scans.
#include "bind/files/file_set.h"
#include "exec/record/internal.h"

// Of a pipeline that sorts rows into a table, and of any other.
static const double READING_SHARE_OF_LOAD = 0.6, READING_SHARE = 0.98;

typedef struct {
    double weight, weight_done;
    uint64_t rows, bytes;
    bool is_unknown;
} Reading;

static Gauge *lock_gauge(const Connection *c) {
    Gauge *gauge = &c->record->gauge;
    pthread_mutex_lock(&gauge->lock);
    return gauge;
}

static double weight_of(const Rel *node) {
    return node->inputs.count ? 0 : node->notes->estimated_rows + 1;
}

static bool is_text_scan(const Rel *node) {
    return node->kind == REL_EXTRACT && node->notes->source_fields.count;
}

// DuckDB reads these files itself, and tells only how far the whole query is.
static double engine_scan(const Rel *node, double fraction, Reading *reading) {
    uint64_t rows =
        node->kind == REL_TABLE ? node->notes->scan.rows : node->files.list->parquet_rows;
    reading->rows += (uint64_t)(fraction * (double)rows);
    reading->bytes += (uint64_t)(fraction * (double)stored_bytes(node));
    return fraction;
}

static Reading read_so_far(const Gauge *gauge, const Pipeline *pipeline) {
    uint64_t bytes = store_traffic(gauge->store).bytes_read - gauge->first_byte, text_bytes = 1;
    Reading reading = {.bytes = bytes};
    EACH (node, pipeline->nodes) text_bytes += is_text_scan(*node) ? stored_bytes(*node) : 0;
    EACH (each, pipeline->nodes) {
        const Rel *node = *each;
        uint64_t rows = gauge->measures->sources[node->notes->number].rows;
        bool is_stored = node->kind == REL_TABLE || node->kind == REL_EXTRACT;
        double fraction = (double)rows / MAX(weight_of(node), 1);
        if (is_text_scan(node)) fraction = (double)bytes / (double)text_bytes;
        if (is_stored && !node->notes->source_fields.count) {
            fraction = engine_scan(node, gauge->engine_fraction, &reading);
        } else if (is_stored || node->kind == REL_REMOTE) {
            reading.rows += rows;
        }
        reading.is_unknown |= node->kind == REL_REMOTE || node->kind == REL_RECURSION;
        reading.weight += weight_of(node);
        reading.weight_done += weight_of(node) * MIN(fraction, 1);
    }
    return reading;
}

// Negative if the pipeline fills no table.
static double fraction_encoded(const Measures *measures, const Pipeline *pipeline) {
    uint64_t rows = 0, encoded = 0;
    bool fills_table = false;
    EACH (tap, pipeline->taps) {
        EACH (outlet, tap->outlets) {
            if (!outlet->write || !write_table(outlet->write)) continue;
            fills_table = true;
            rows += measures->sinks[outlet->number].rows;
            encoded += measures->sinks[outlet->number].rows_encoded;
        }
    }
    return fills_table ? MIN((double)encoded / (double)MAX(rows, 1), 1) : -1;
}

static double plan_fraction(const Measures *measures, double of_pipeline) {
    double done = 0, all = 0;
    for (size_t i = 0; i < measures->plan->pipelines.count; i++) {
        double weight = 0;
        EACH (node, measures->plan->pipelines.items[i].nodes) weight += weight_of(*node);
        all += weight;
        if (i <= measures->pipelines_done)
            done += weight * (i < measures->pipelines_done ? 1 : of_pipeline);
    }
    return done / all;
}

// Moves the gauge's fraction on, and gives what the running pipeline has read.
static Reading advance(Gauge *gauge) {
    const Measures *measures = gauge->measures;
    if (!measures || gauge->is_elsewhere ||
        measures->pipelines_done == measures->plan->pipelines.count)
        return (Reading){0};
    const Pipeline *pipeline = &measures->plan->pipelines.items[measures->pipelines_done];
    double told = gauge->engine ? engine_fraction_done(gauge->engine) : 0;
    gauge->engine_fraction = MAX(gauge->engine_fraction, told);
    Reading reading = read_so_far(gauge, pipeline);
    bool is_writing = gauge->progress.is_writing;
    double read = is_writing ? 1 : reading.weight_done / reading.weight;
    double encoded = fraction_encoded(measures, pipeline);
    double share = encoded < 0 ? READING_SHARE : READING_SHARE_OF_LOAD;
    if (!is_writing && (reading.is_unknown || read <= 0)) return reading;
    double fraction = plan_fraction(measures, read * (share + (1 - share) * MAX(encoded, 0)));
    gauge->progress.fraction = MAX(gauge->progress.fraction, fraction);
    return reading;
}

void connection_watch(Connection *c) { c->is_watched = true; }

Progress connection_progress(const Connection *c) {
    Gauge *gauge = lock_gauge(c);
    Reading reading = advance(gauge);
    Progress progress = gauge->progress;
    pthread_mutex_unlock(&gauge->lock);
    progress.rows_read += reading.rows;
    progress.bytes_read += reading.bytes;
    return progress;
}

void progress_advance(Connection *c, uint64_t rows, size_t done, size_t parts) {
    Gauge *gauge = lock_gauge(c);
    gauge->progress.plan_number += !done;
    gauge->progress.rows_read += rows;
    gauge->progress.fraction = done && done < parts ? (double)done / (double)parts : -1;
    pthread_mutex_unlock(&gauge->lock);
}

static void begin_pipeline(Gauge *gauge) {
    gauge->first_byte = store_traffic(gauge->store).bytes_read;
    gauge->engine_fraction = 0;
    gauge->progress.is_writing = false;
}

void progress_begin_plan(Work *work, Measures *measures) {
    Gauge *gauge = lock_gauge(work->connection);
    gauge->measures = measures;
    gauge->store = work->connection->store;
    gauge->progress.plan_number++;
    begin_pipeline(gauge);
    pthread_mutex_unlock(&gauge->lock);
}

void progress_watch_engine(Work *work, bool watches) {
    Gauge *gauge = lock_gauge(work->connection);
    gauge->engine = watches ? work->connection->engine : NULL;
    pthread_mutex_unlock(&gauge->lock);
}

void progress_reach(Work *work, double fraction) {
    Gauge *gauge = lock_gauge(work->connection);
    gauge->is_elsewhere = true;
    gauge->progress.fraction = MAX(gauge->progress.fraction, fraction);
    pthread_mutex_unlock(&gauge->lock);
}

void progress_begin_writing(Work *work) {
    Gauge *gauge = lock_gauge(work->connection);
    gauge->engine_fraction = 1;
    gauge->progress.is_writing = true;
    pthread_mutex_unlock(&gauge->lock);
}

void progress_end_pipeline(Work *work) {
    Gauge *gauge = lock_gauge(work->connection);
    Measures *measures = gauge->measures;
    Reading reading =
        read_so_far(gauge, &measures->plan->pipelines.items[measures->pipelines_done]);
    gauge->progress.rows_read += reading.rows;
    gauge->progress.bytes_read += reading.bytes;
    measures->pipelines_done++;
    begin_pipeline(gauge);
    pthread_mutex_unlock(&gauge->lock);
}

void progress_end_plan(Work *work) {
    Gauge *gauge = lock_gauge(work->connection);
    gauge->measures = NULL;
    gauge->is_elsewhere = false;
    gauge->progress.fraction = -1;
    gauge->progress.is_writing = false;
    pthread_mutex_unlock(&gauge->lock);
}

void progress_end_job(Gauge *gauge, const uint64_t totals[COUNTERS]) {
    pthread_mutex_lock(&gauge->lock);
    gauge->progress.jobs++;
    for (int i = 0; i < COUNTERS; i++) gauge->progress.totals[i] += totals[i];
    pthread_mutex_unlock(&gauge->lock);
}
