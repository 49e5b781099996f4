// engine: runs plans on an embedded DuckDB, with tarn's sources, sinks and kernels plugged in.
// The only folder that includes duckdb.h.
// Invariants:
//   1. All SQL is generated from typed trees, with generated names and one function for values.
//   2. DuckDB loads no extensions, and reaches only the lake, its mounts, the scratch folder and
//   the
//      cache.
//   3. DuckDB's messages are translated before a user sees them.
#pragma once

#include "base/parquet_reader.h"
#include "plan/plan.h"

typedef struct Engine Engine;

// DuckDB starts when it is first needed, and stops when `arena` closes.
Engine *engine_open(Arena *arena, Runtime *runtime, Store *store);

// DuckDB is then left running, as taking it apart is a twentieth of a small command's time.
void engine_expect_exit(void);

// One DuckDB for engines that run at the same time. It takes `memory_bytes` for itself, and stops
// when `arena` closes, which must be after theirs.
typedef struct Database Database;
MUST_USE bool database_open(Arena *arena, Runtime *runtime, Store *store, size_t memory_bytes,
                            Database **out, Diag *diag);
// DuckDB never forgets an engine's functions, so these are kept and lent again.
Engine *engine_join(Arena *arena, Database *database);
// Says whose queries it runs from now on.
void engine_lend(Engine *engine, Runtime *runtime, Store *store);

Evaluator *engine_evaluator(Engine *engine);
ParquetReader *engine_parquet_reader(Engine *engine);

// Where a pipeline's rows come from and go.
typedef struct {
    Source **sources;  // One for each node; null if it has no source.
    Sink **sinks;      // One for each outlet, tap by tap.
} Endpoints;

// Starts DuckDB, unless it runs. Whatever needs it does this first.
MUST_USE bool engine_start(Engine *engine, Diag *diag);
// Shares the memory limit between DuckDB and the runtime's budget, before endpoints are opened.
MUST_USE bool engine_prepare(Engine *engine, const Pipeline *pipeline, Diag *diag);
// Passes every row to its sinks. The caller finishes the endpoints.
MUST_USE bool engine_run(Engine *engine, const Pipeline *pipeline, Endpoints endpoints, Diag *diag);

// Stops the running query soon. Any thread may call it, after setting the runtime's `cancelled`.
void engine_interrupt(Engine *engine);
