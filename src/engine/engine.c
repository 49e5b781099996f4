// The engine's services: constants, checkpoints and pipelines.
#include "engine/files.h"

static bool fetch_values(Request *r, Arena *arena, Exprs exprs, Value *out, Diag *diag) {
    SQL(r, "SELECT ");
    sql_exprs(r, exprs);
    duckdb_result *result;
    TRY(request_run(r, &result, diag));
    duckdb_data_chunk chunk = result_next(result, NULL);
    for (size_t i = 0; i < exprs.count; i++) {
        Vector column = vector_of(duckdb_data_chunk_get_vector(chunk, i), exprs.items[i]->type);
        out[i] = value_copy(arena, vector_get(&column, 0));
    }
    duckdb_destroy_data_chunk(&chunk);
    return true;
}

static bool evaluate(Evaluator *evaluator, Arena *arena, Exprs exprs, Value *out, Diag *diag) {
    enum { MOST_AT_ONCE = 200 };  // DuckDB plans a wide list in more than linear time.
    Engine *engine = (Engine *)evaluator;
    bool ok = engine_start(engine, diag);
    for (size_t done = 0; ok && done < exprs.count; done += MOST_AT_ONCE) {
        Request *r = request_open(engine);
        ok = fetch_values(r, arena,
                          (Exprs){exprs.items + done, MIN(exprs.count - done, MOST_AT_ONCE), 0},
                          out + done, diag);
        arena_close(r->arena);
    }
    return ok;
}

static Engine *engine_of(ParquetReader *reader) {
    return (Engine *)((char *)reader - offsetof(Engine, parquet_reader));
}

static bool read_json(ParquetReader *reader, Str path, Strs columns, JsonRowVisitor *visit,
                      void *context, Diag *diag) {
    Engine *engine = engine_of(reader);
    TRY(engine_start(engine, diag));
    Request *r = request_open(engine);
    bool ok = read_parquet_json(r, path, columns, visit, context, diag);
    arena_close(r->arena);
    return ok;
}

static bool describe(ParquetReader *reader, Str path, uint64_t size, Arena *arena,
                     ParquetColumns *out, Diag *diag) {
    Engine *engine = engine_of(reader);
    TRY(engine_start(engine, diag));
    Request *r = request_open(engine);
    bool ok = describe_parquet(r, (KnownFile){path, size}, arena, out, diag);
    arena_close(r->arena);
    return ok;
}

Engine *engine_open(Arena *arena, Runtime *runtime, Store *store) {
    arena = arena_open(arena);
    return CLONE(arena, (Engine){.evaluator = {evaluate},
                                 .parquet_reader = {read_json, describe},
                                 .arena = arena,
                                 .runtime = runtime,
                                 .store = store,
                                 .settings.arena = arena,
                                 .interrupt_lock = PTHREAD_MUTEX_INITIALIZER});
}

Engine *engine_join(Arena *arena, Database *database) {
    Engine *engine = engine_open(arena, NULL, NULL);
    engine->database = database;
    engine->shares = true;
    return engine;
}

void engine_lend(Engine *engine, Runtime *runtime, Store *store) {
    engine_set_aside(engine, NULL);
    engine->runtime = runtime;
    engine->store = store;
}

Evaluator *engine_evaluator(Engine *engine) { return &engine->evaluator; }
ParquetReader *engine_parquet_reader(Engine *engine) { return &engine->parquet_reader; }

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
    bool is_damage = diag->code == E_CORRUPT && !r->failed;
    EACH (node, pipeline->nodes) {
        Pos pos = (*node)->pos;
        bool fails_here = pos.script == diag->pos.script && pos.offset == diag->pos.offset;
        if ((*node)->kind == REL_EXTRACT && (is_damage || fails_here) &&
            find_bad_file(r->engine, *node, diag))
            return;
    }
    if (is_damage) name_tables(r, pipeline, diag);
}

bool engine_run(Engine *engine, const Pipeline *pipeline, Endpoints endpoints, Diag *diag) {
    Request *r = request_open(engine->aside ?: engine);
    r->busy_workers = NEW_ARRAY(r->arena, atomic_bool, (size_t)engine->runtime->threads);
    duckdb_result *result;
    bool ok = sql_pipeline(r, pipeline, endpoints, diag) && request_take_slot(r, pipeline, diag) &&
              request_run(r, &result, diag) && check_counts(r, result, diag);
    request_leave_slot(r);
    if (!ok) name_input(r, pipeline, diag);
    arena_close(r->arena);
    engine_set_aside(engine, NULL);
    return ok;
}
