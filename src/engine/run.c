// Runs a pipeline: as one query, or in steps if it has many taps.
#include "engine/files.h"

// DuckDB plans one query's taps in quadratic time, and holds all their hash tables at once.
enum { MOST_TAPS_AT_ONCE = 32 };

// DuckDB may drop a call whose value it can do without, so each sink's rows are counted twice.
static bool check_counts(Request *r, duckdb_result *result, Diag *diag) {
    uint64_t expected = 0, delivered = 0;
    for (duckdb_data_chunk chunk = NULL; (chunk = result_next(result, chunk));) {
        const int64_t *counts = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
        for (size_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++)
            expected += (uint64_t)counts[row];
    }
    EACH (site, r->sinks) delivered += (*site)->rows;
    return expected == delivered ||
           FAIL(diag, E_INTERNAL, NOWHERE, "the writers got %llu rows of %llu",
                (unsigned long long)delivered, (unsigned long long)expected);
}

// DuckDB does not always say which file is damaged, so this names the tables that it may be in.
static void name_tables(Request *r, const Pipeline *pipeline, Diag *diag) {
    Builder names = {.arena = r->arena};
    EACH (node, pipeline->nodes) {
        if ((*node)->kind != REL_TABLE) continue;
        Str name = object_text(r->arena, (*node)->table->name);
        builder_format(&names, "%s%.*s", names.len ? ", " : "", STR_ARG(name));
    }
    diag_hint(diag, "This step reads %.*s.", STR_ARG(builder_str(&names)));
}

// A scan's conversions fail at its own position, and DuckDB's reading at none.
static void name_input(Request *r, const Pipeline *pipeline, Diag *diag) {
    bool is_damage = diag->code == E_CORRUPT && (!r->failed || r->piece_is_damaged);
    EACH (node, pipeline->nodes) {
        Pos pos = (*node)->pos;
        bool fails_here = pos.script == diag->pos.script && pos.offset == diag->pos.offset;
        if ((*node)->kind == REL_EXTRACT && (is_damage || fails_here) &&
            find_bad_file(r->engine, *node, diag))
            return;
    }
    if (is_damage) name_tables(r, pipeline, diag);
}

// Runs the tap, or keeps the shared node; with neither, runs the whole pipeline.
static bool run_step(Engine *engine, const Pipeline *pipeline, Endpoints endpoints,
                     const Rel *shared, const Tap *tap, Diag *diag) {
    Request *r = request_open(engine);
    r->busy_workers = NEW_ARRAY(r->arena, atomic_bool, (size_t)engine->runtime->threads);
    duckdb_result *result;
    bool ok = (shared ? sql_keep(r, pipeline, endpoints, shared, diag)
               : tap  ? sql_lone_tap(r, pipeline, endpoints, tap, diag)
                      : sql_pipeline(r, pipeline, endpoints, diag)) &&
              request_take_slot(r, pipeline, diag) && request_run(r, &result, diag) &&
              (shared || check_counts(r, result, diag));
    request_leave_slot(r);
    if (!ok) name_input(r, pipeline, diag);
    arena_close(r->arena);
    return ok;
}

// One inside a recursion is defined there.
static bool is_kept(const Rel *rel) { return rel->notes->consumers > 1 && !rel->outer.count; }

static bool run_in_steps(Engine *engine, const Pipeline *pipeline, Endpoints endpoints,
                         Diag *diag) {
    Builder drops = {.arena = arena_open(NULL)};
    bool ok = true;
    EACH (node, pipeline->nodes) {
        if (!ok || !is_kept(*node)) continue;
        builder_format(&drops, "DROP TABLE IF EXISTS r%d;", (*node)->notes->number);
        ok = run_step(engine, pipeline, endpoints, *node, NULL, diag);
    }
    EACH (tap, pipeline->taps) {
        ok = ok && run_step(engine, pipeline, endpoints, NULL, tap, diag);
        endpoints.sinks += tap->outlets.count;
    }
    // Also after Ctrl-C, which a request would heed.
    duckdb_query(engine->connection, str_to_c(drops.arena, builder_str(&drops)), NULL);
    arena_close(drops.arena);
    return ok;
}

bool engine_run(Engine *engine, const Pipeline *pipeline, Endpoints endpoints, Diag *diag) {
    Engine *runner = engine->aside ?: engine;
    bool ok = pipeline->taps.count > MOST_TAPS_AT_ONCE
                  ? run_in_steps(runner, pipeline, endpoints, diag)
                  : run_step(runner, pipeline, endpoints, NULL, NULL, diag);
    engine_set_aside(engine, NULL);
    return ok;
}
