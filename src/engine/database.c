// Starts and stops DuckDB, runs statements on it, and translates its failures.
#include "engine/internal.h"
#include "store/cache.h"
#include "store/path.h"

static bool fail_for_memory(Str cause, Diag *diag) {
    if (strstr(cause.ptr, "max_temp_directory_size"))
        return FAIL(diag, E_STORAGE, NOWHERE,
                    "no space left on the disk for a join, grouping or sort to spill to");
    budget_exhausted("a join, grouping or sort", diag);
    return false;
}

static bool fail_for_storage(Str cause, Diag *diag) {
    Str no_file = STR("No files found that match the pattern ");
    if (str_starts_with(cause, no_file)) {
        return FAIL(diag, E_CORRUPT, NOWHERE, "a table's log names a file that is missing: %.*s",
                    STR_ARG(str_slice(cause, no_file.len, cause.len)));
    }
    return FAIL(diag, E_STORAGE, NOWHERE, "cannot read a table's file or write a spill file: %.*s",
                STR_ARG(cause));
}

static bool fail_for_damage(Str cause, Diag *diag) {
    return FAIL(diag, E_CORRUPT, NOWHERE,
                "a table's file is damaged, or does not fit the table: %.*s", STR_ARG(cause));
}

static bool fail_for_query(Str cause, Diag *diag) {
    if (strstr(cause.ptr, "at least one matching member"))
        return FAIL(
            diag, E_UNSUPPORTED, NOWHERE,
            "cannot read an array or map of structs from a file that has none of their fields");
    if (strstr(cause.ptr, "depth") || strstr(cause.ptr, "stack"))
        return FAIL(diag, E_LIMIT, NOWHERE, "the query is nested too deeply");
    diag_set(diag, E_INTERNAL, NOWHERE, "tarn generated a query that its engine refused: %.*s",
             STR_ARG(cause));
    diag_hint(diag, "This is a fault in tarn. Please report it with the script.");
    return false;
}

// The first line of the message, less its kind. The other lines follow it, up to a terminator.
static Str cause_of(duckdb_result *result) {
    const char *text = duckdb_result_error(result), *kind_end = strstr(text, "Error: ");
    if (kind_end) text = kind_end + strlen("Error: ");
    return (Str){text, strcspn(text, "\n")};
}

static bool translate(Request *r, duckdb_result *result, Diag *diag) {
    TRY(runtime_check(r->engine->runtime, diag));
    if (atomic_load(&r->failed)) {
        *diag = r->failure;
        return false;
    }
    Str cause = cause_of(result);
    switch (duckdb_result_error_type(result)) {
    case DUCKDB_ERROR_OUT_OF_MEMORY: return fail_for_memory(cause, diag);
    case DUCKDB_ERROR_OUT_OF_RANGE:
    case DUCKDB_ERROR_DECIMAL:
        return FAIL(diag, E_OVERFLOW, NOWHERE, "an aggregate overflows its type");
    case DUCKDB_ERROR_IO: return fail_for_storage(cause, diag);
    case DUCKDB_ERROR_PERMISSION:
        return FAIL(diag, E_BAD_PATH, NOWHERE, "a table's file lies outside the lake");
    case DUCKDB_ERROR_CONVERSION:
        if (strstr(cause.ptr, "arquet")) return fail_for_damage(cause, diag);
        return FAIL(diag, E_OVERFLOW, NOWHERE, "a value does not fit its type: %.*s",
                    STR_ARG(cause));
    case DUCKDB_ERROR_INVALID:
    case DUCKDB_ERROR_INVALID_INPUT: return fail_for_damage(cause, diag);
    default: return fail_for_query(cause, diag);
    }
}

static void destroy_result(void *result) { duckdb_destroy_result(result); }

bool request_run(Request *r, duckdb_result **out, Diag *diag) {
    Engine *engine = r->engine;
    TRY(runtime_check(engine->runtime, diag));
    *out = NEW(r->arena, duckdb_result);
    arena_defer(r->arena, destroy_result, *out);
    engine->running = r;
    duckdb_state state =
        duckdb_query(engine->connection, str_to_c(r->arena, builder_str(&r->sql)), *out);
    engine->running = NULL;
    return state == DuckDBSuccess || translate(r, *out, diag);
}

// A stream that is left early goes on calling kernels until its connection's next query.
static void end_stream(void *argument) {
    Engine *engine = argument;
    duckdb_query(engine->connection, "SELECT 1", NULL);
    engine->running = NULL;
}

bool request_stream(Request *r, duckdb_result **out, Diag *diag) {
    *out = NEW(r->arena, duckdb_result);
    Arena *stream = arena_open(r->arena);  // It closes before all that the query uses.
    arena_defer(stream, end_stream, r->engine);
    arena_defer(stream, destroy_result, *out);
    r->engine->running = r;
    const char *sql = str_to_c(r->arena, builder_str(&r->sql));
    duckdb_prepared_statement statement;
    bool is_prepared = duckdb_prepare(r->engine->connection, sql, &statement) == DuckDBSuccess;
    // Only a result tells the kind of a failure.
    duckdb_state state = is_prepared ? duckdb_execute_prepared_streaming(statement, *out)
                                     : duckdb_query(r->engine->connection, sql, *out);
    duckdb_destroy_prepare(&statement);
    return state == DuckDBSuccess || translate(r, *out, diag);
}

bool request_next(Request *r, duckdb_result *result, duckdb_data_chunk *chunk, Diag *diag) {
    *chunk = result_next(result, *chunk);
    return *chunk || !duckdb_result_error(result) || translate(r, result, diag);
}

const char *request_fail(Request *r, const Diag *diag, Pos pos) {
    if (!atomic_exchange(&r->failed, true)) {
        r->failure = *diag;
        diag_at(&r->failure, pos, false);
    }
    return "stopped by tarn";
}

duckdb_data_chunk result_next(duckdb_result *result, duckdb_data_chunk previous) {
    duckdb_destroy_data_chunk(&previous);
    return duckdb_fetch_chunk(*result);
}

Request *request_open(Engine *engine) {
    Arena *arena = arena_open(NULL);
    return CLONE(arena, (Request){.engine = engine, .arena = arena, .sql.arena = arena});
}

static bool process_ends;
static duckdb_database volatile left_open;  // So that a leak checker finds it in use.

void engine_expect_exit(void) { process_ends = true; }

static void stop(void *argument) {
    Database *database = argument;
    if (process_ends && !left_open) {
        left_open = database->handle;
    } else {
        duckdb_close(&database->handle);
    }
}

static bool cannot_start(Diag *diag) {
    return FAIL(diag, E_INTERNAL, NOWHERE, "cannot start DuckDB");
}

static void add_confinement(Builder *sql, Strs folders, Str scratch) {
    builder_format(sql, "SET temp_directory = ");
    sql_string(sql, str_format(sql->arena, "%.*s/engine", STR_ARG(scratch)));
    EACH (folder, folders) {
        builder_format(sql, folder == folders.items ? "; SET allowed_directories = [" : ", ");
        sql_string(sql, *folder);
        builder_format(sql, ", ");
        sql_path(sql, *folder);  // A file's name is checked both as a pattern and as a match.
    }
    builder_format(sql, "]; SET enable_external_access = false");
}

// Each connection has a scratch folder of its own, beside this one or in the lake.
static bool confine(Arena *arena, Database *database, Store *store, Diag *diag) {
    Str scratch;
    TRY(store_scratch_folder(store, &scratch, diag) &&
        store_local_path(store, scratch, arena, &scratch, diag));
    Strs folders = store_roots(store, arena);
    APPEND(arena, &folders, path_parent(scratch));
    APPEND(arena, &folders, cache_held_folder(store, arena));
    Builder sql = {.arena = arena};
    builder_format(&sql, "SET GLOBAL TimeZone = 'UTC'; ");
    add_confinement(&sql, folders, scratch);
    duckdb_connection connection = NULL;
    bool ok = duckdb_connect(database->handle, &connection) == DuckDBSuccess &&
              duckdb_query(connection, str_to_c(arena, builder_str(&sql)), NULL) == DuckDBSuccess;
    duckdb_disconnect(&connection);
    return ok || cannot_start(diag);
}

bool database_open(Arena *arena, Runtime *runtime, Store *store, size_t memory_bytes,
                   Database **out, Diag *diag) {
    int threads = count_threads(memory_bytes, runtime->threads);
    const char *const options[][2] = {
        {"threads", str_format(arena, "%d", threads).ptr},
        {"memory_limit", str_format(arena, "%zuB", memory_bytes).ptr},
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"disable_database_invalidation", "true"},  // No table of its own outlives a job.
        {"disabled_optimizers", UNSAFE_OPTIMIZERS},
        {"enable_external_file_cache", "false"},
        {"max_expression_depth", "100000"},     // The parsers and the binder bound it.
        {"preserve_insertion_order", "false"},  // Or a source feeds a query on one thread.
    };
    Database *database = NEW(arena, Database);
    database->free_slots = count_slots(memory_bytes, threads);
    duckdb_config config;
    bool ok = duckdb_create_config(&config) == DuckDBSuccess;
    for (size_t i = 0; ok && i < COUNT_OF(options); i++)
        ok = duckdb_set_config(config, options[i][0], options[i][1]) == DuckDBSuccess;
    ok = ok && duckdb_open_ext(NULL, &database->handle, config, NULL) == DuckDBSuccess;
    duckdb_destroy_config(&config);
    arena_defer(arena, stop, database);
    TRY((ok || cannot_start(diag)) && confine(arena, database, store, diag));
    *out = database;
    return true;
}

static void disconnect(void *argument) {
    Engine *engine = argument;
    duckdb_connection connection = atomic_exchange(&engine->connection, NULL);
    duckdb_disconnect(&connection);
}

bool engine_start(Engine *engine, Diag *diag) {
    if (engine->connection) return true;
    TRY(engine->database || database_open(engine->arena, engine->runtime, engine->store,
                                          engine->runtime->memory_bytes, &engine->database, diag));
    duckdb_connection connection;
    if (duckdb_connect(engine->database->handle, &connection) != DuckDBSuccess)
        return cannot_start(diag);
    atomic_store(&engine->connection, connection);
    arena_defer(engine->arena, disconnect, engine);
    engine->number = atomic_fetch_add(&engine->database->engines, 1);
    register_source_function(engine);
    register_pieces_function(engine);
    register_sink_function(engine);
    register_packing_function(engine);
    register_places_function(engine);
    return true;
}

void engine_set_aside(Engine *engine, Engine *aside) {
    pthread_mutex_lock(&engine->interrupt_lock);
    Engine *earlier = engine->aside;
    engine->aside = aside;
    pthread_mutex_unlock(&engine->interrupt_lock);
    if (earlier) arena_close(earlier->arena);
}

void engine_interrupt(Engine *engine) {
    pthread_mutex_lock(&engine->interrupt_lock);
    duckdb_connection connection = atomic_load(&(engine->aside ?: engine)->connection);
    if (connection) duckdb_interrupt(connection);
    pthread_mutex_unlock(&engine->interrupt_lock);
}
