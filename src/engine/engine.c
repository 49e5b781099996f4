// The engine's services: constants, and reading Parquet files.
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
                                 .interrupt_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .spares_lock = PTHREAD_MUTEX_INITIALIZER});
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
