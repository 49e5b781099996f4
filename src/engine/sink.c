// Runs sinks as a volatile DuckDB scalar function: `sink_n(site, columns...)`, for engine n.
#include <sched.h>

#include "engine/internal.h"

// A thread keeps to one worker where it can, so that the worker's buffers stay in its cache.
static int take_worker(Request *r) {
    static _Thread_local int worker;
    int count = r->engine->runtime->threads;
    for (worker %= count; atomic_exchange(&r->busy_workers[worker], true);
         worker = (worker + 1) % count)
        sched_yield();
    return worker;
}

static Order order_at(const SinkSite *site) {
    if (site->order == ROWS_IN_FILE_ORDER) return current_source_order();
    return (Order){.split = site->order == ROWS_SORTED ? 0 : NO_ORDER};
}

static void run_sink(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    Request *r = ((Engine *)duckdb_scalar_function_get_extra_info(info))->running;
    size_t rows = duckdb_data_chunk_get_size(input);
    if (!rows) return;
    SinkSite *site = r->sinks.items[site_of(input)];
    Arena *arena = arena_open(NULL);
    Batch batch = {site_arguments(arena, input, site->values), site->values.count, rows};
    Diag diag;
    request_leave_slot(r);
    int worker = take_worker(r);
    bool ok = runtime_check(r->engine->runtime, &diag) &&
              site->sink->write(site->sink, worker, &batch, order_at(site), &diag);
    atomic_store(&r->busy_workers[worker], false);
    if (!ok) duckdb_scalar_function_set_error(info, request_fail(r, &diag, site->pos));
    site->rows += rows;
    memset(duckdb_vector_get_data(output), true, rows);
    arena_close(arena);
}

void register_sink_function(Engine *engine) {
    register_function(engine, str_format(engine->arena, "sink_%d", engine->number).ptr, TYPE(BOOL),
                      true, run_sink);
}
