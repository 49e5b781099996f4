// What the files of `engine` share.
#pragma once

#include <duckdb.h>

#include "base/lanes.h"
#include "engine/engine.h"
#include "engine/profile.h"

typedef struct {
    Lanes *lanes;
    Fields fields;
    Pos pos;
    atomic_bool is_started;
} SourceSite;
// This optimizer scans a window's input twice, and a source gives its rows once.
#define UNSAFE_OPTIMIZERS "window_self_join"

typedef struct {
    Sink *sink;
    Exprs values;
    Pos pos;
    RowOrder order;
    atomic_uint_fast64_t rows;
} SinkSite;

typedef struct KernelSite KernelSite;
typedef struct PieceSite PieceSite;

// One statement for DuckDB. Its text names callbacks by their place in these lists.
typedef struct {
    Engine *engine;
    Arena *arena;
    Builder sql;
    LIST(KernelSite) kernels;
    atomic_int memos_allowed;
    LIST(SourceSite) sources;
    LIST(SinkSite *) sinks;
    LIST(PieceSite *) pieces;
    struct Cache *cache;  // Null until a scan fetches from an object store.
    atomic_bool *busy_workers;
    atomic_bool has_slot, failed;
    atomic_bool piece_is_damaged;  // As DuckDB found, and not a callback.
    Diag failure;                  // The first that a callback reported.
} Request;

struct Database {
    duckdb_database handle;
    atomic_int engines, free_slots;
};

typedef enum {
    SETTING_MEMORY,
    SETTING_THREADS,
    SETTING_OPTIMIZERS,
    SETTING_CACHING,
    SETTINGS
} EngineSetting;

struct Engine {
    Evaluator evaluator;  // First, so that its callback can find the engine.
    ParquetReader parquet_reader;
    Arena *arena;
    Runtime *runtime;
    Store *store;
    Database *database;  // Null until a DuckDB of its own has started.
    bool shares;
    bool keeps_join_order;  // In the pipeline that it is prepared for.
    Measuring measuring;
    Builder settings[SETTINGS];  // The values in force; empty if unknown.
    // A DuckDB for one pipeline, which needs settings that the shared one cannot take.
    Engine *aside;
    pthread_mutex_t interrupt_lock;  // Guards `aside` against `engine_interrupt`.
    _Atomic(duckdb_connection) connection;
    int number;             // Ends the names of its functions, which all engines of one DuckDB see.
    Strs kernel_functions;  // Those registered so far.
    Request *running;
    // Engines of the same DuckDB that are free to read a piece of a scan.
    LIST(Engine *) spares;
    pthread_mutex_t spares_lock;  // Also guards `arena` while a query runs.
};

// database.c
// Null closes the one that there is.
void engine_set_aside(Engine *engine, Engine *aside);
// The caller closes its arena.
Request *request_open(Engine *engine);
// The result lives until the request's arena closes.
MUST_USE bool request_run(Request *request, duckdb_result **out, Diag *diag);
// The same, but rows are computed as they are taken. Until the arena closes, the engine is busy.
MUST_USE bool request_stream(Request *request, duckdb_result **out, Diag *diag);
// Replaces `*chunk` with the stream's next, or with null at its end.
MUST_USE bool request_next(Request *request, duckdb_result *result, duckdb_data_chunk *chunk,
                           Diag *diag);
// Keeps a callback's failure, if it is the first. Gives the text to hand to DuckDB.
const char *request_fail(Request *request, const Diag *diag, Pos pos);
// The result's next chunk, which lives until the next call; null at the end.
duckdb_data_chunk result_next(duckdb_result *result, duckdb_data_chunk previous);

// slots.c
int count_threads(size_t memory_bytes, int threads);
int count_slots(size_t memory_bytes, int threads);
MUST_USE bool request_take_slot(Request *r, const Pipeline *pipeline, Diag *diag);
// At the latest when the first rows come out, since a client may take them as slowly as it likes.
void request_leave_slot(Request *r);

// types.c
Str sql_type(Arena *arena, Type type);
duckdb_logical_type logical_type(Type type);  // The caller destroys it.
Vector vector_of(duckdb_vector vector, Type type);
void sql_value(Builder *sql, const Value *value);
void sql_string(Builder *sql, Str text);
// A file name, which DuckDB would otherwise read as a pattern.
void sql_path(Builder *sql, Str path);

// nested.c, places.c
void register_packing_function(Engine *engine);
void register_places_function(Engine *engine);

// kernels.c, source.c, sink.c, pieces.c
// Writes the call of a kernel, registering a function for it if need be.
void sql_kernel(Request *r, const Expr *e);
// Starts such a call, for one argument that the caller writes, with the closing bracket.
void sql_open_kernel(Request *r, const Function *function, Type from, Type to);
// Destroys `returned`.
void register_with(Engine *engine, void *context, const char *name, duckdb_logical_type returned,
                   bool is_volatile, duckdb_scalar_function_t run);
void register_function(Engine *engine, const char *name, Type result, bool is_volatile,
                       duckdb_scalar_function_t run);
// A callback's first argument is its site, and the rest have the types of `args`.
size_t site_of(duckdb_data_chunk input);
Vector *site_arguments(Arena *arena, duckdb_data_chunk input, Exprs args);
// Declares what a table function gives.
void bind_fields(duckdb_bind_info info, Fields fields);
typedef struct {
    duckdb_table_function_bind_t bind;
    duckdb_table_function_init_t start, open_lane;
    duckdb_table_function_t read;
} TableCallbacks;
// As NAME_N(site), for the engine N.
void register_table_function(Engine *engine, const char *name, TableCallbacks callbacks);
void register_source_function(Engine *engine);
void register_pieces_function(Engine *engine);
void register_sink_function(Engine *engine);
// The place of the batch that this thread last took from a source.
Order current_source_order(void);

// choices.c. The same CASE or IN by a hash table; null if it is not worth one.
const Expr *choices_of_case(Arena *arena, const Expr *e);
const Expr *choices_of_in(Arena *arena, const Expr *e);
// The same operands of an OR, with one call for each run of tests that their function can join.
Exprs join_alternatives(Arena *arena, Exprs tests);

// fused.c. As `expr_choose`, but `place` is null for one arm. Null if a part is large, or
// has no kernel.
const Expr *fuse_arms(Arena *arena, Type type, const Expr *place, Exprs arms);

// A test that cannot fail, and is true at least where `test` is true or fails. Null as above.
const Expr *fuse_trial(Arena *arena, const Expr *test);

// sql_expr.c, sql_scan.c, sql_rel.c
void sql_expr(Request *r, const Expr *e);
// For a place in a list, where it needs no parentheses.
void sql_item(Request *r, const Expr *e);
// For a place that asks only whether `e` is true.
void sql_condition(Request *r, const Expr *e);
void sql_exprs(Request *r, Exprs exprs);
// " ORDER BY ...", or nothing for no keys.
void sql_order(Request *r, SortKeys keys);
void sql_window(Request *r, const Window *window);
MUST_USE bool sql_scan(Request *r, const Rel *scan, Diag *diag);
MUST_USE bool sql_file_scan(Request *r, const Rel *scan, Diag *diag);
MUST_USE bool sql_pipeline(Request *r, const Pipeline *pipeline, Endpoints endpoints, Diag *diag);
// The same in steps: each shared node goes to a table, which later steps read. The tap's sinks are
// the first of `endpoints`.
MUST_USE bool sql_keep(Request *r, const Pipeline *pipeline, Endpoints endpoints, const Rel *shared,
                       Diag *diag);
MUST_USE bool sql_lone_tap(Request *r, const Pipeline *pipeline, Endpoints endpoints,
                           const Tap *tap, Diag *diag);

#define SQL(r, ...) builder_format(&(r)->sql, __VA_ARGS__)
