// Opens a connection, and hands each script to its language's way of running.
#include <unistd.h>

#include "exec/script/script.h"
#include "usql/usql.h"

static void note_rollback(void *argument) {
    const Connection *c = argument;
    if (c->transaction) runtime_warn(c->runtime, "a transaction was left open, and is rolled back");
}

bool connection_open(Arena *arena, Runtime *runtime, const ConnectionOptions *options,
                     Connection **out, Diag *diag) {
    Connection *c = *out = CLONE(arena, (Connection){.evaluator = connection_evaluator(),
                                                     .arena = arena,
                                                     .runtime = runtime,
                                                     .options = *options});
    TRY(store_open(arena, options->lake, options->mounts, &c->store, diag));
    c->engine = engine_open(arena, runtime, c->store);
    c->cache = catalog_cache_open(arena);
    c->compaction = compaction_open(arena);
    EACH (setting, options->settings) APPEND(arena, &c->scripting_variables, *setting);
    c->temp_tables = temp_tables_open(arena);
    c->place = (ObjectName){.database = options->database, .schema = STR("dbo")};
    c->session = (Session){
        .id = getpid() % INT16_MAX + 1, .dates = {7, "mdy"}, .start_us = connection_now_us(c)};
    arena_defer(arena, note_rollback, c);
    return true;
}

int64_t connection_now_us(const Connection *c) {
    return c->options.has_now ? c->options.now_us : clock_now_us();
}

bool connection_begin(Connection *c, Arena *arena, Dialect dialect, Transaction **out, Diag *diag) {
    Transaction *t;
    TRY(transaction_begin(arena, c->runtime, c->store, engine_parquet_reader(c->engine), &t, diag));
    if (!c->transaction) transaction_use_cache(t, c->cache);
    if (dialect == DIALECT_TSQL) transaction_attach(t, c->temp_tables);
    *out = t;
    return true;
}

static bool run_usql(Connection *c, Arena *arena, const Script *script, Diag *diag) {
    Statements statements = {0};
    TRY(usql_language.parse(arena, script, &statements, diag));
    Work work;
    Job job;
    bool ok = work_begin(c, DIALECT_USQL, (Pos){script, 0}, true, &work, diag) &&
              bind_job(work.arena, &work.environment, statements, &job, diag) &&
              work_run(&work, &job, diag);
    return work_end(&work, ok, diag);
}

bool connection_run(Connection *c, const Script *script, Dialect dialect, Diag *diag) {
    if (dialect == DIALECT_TSQL) return run_batches(c, script, diag);
    Arena *arena = arena_open(c->arena);
    bool ok = run_usql(c, arena, script, diag);
    arena_close(arena);
    return ok;
}

void connection_cancel(Connection *c) {
    atomic_store(&c->runtime->cancelled, true);
    engine_interrupt(c->engine);
}

const Record *connection_record(const Connection *c) { return &c->record; }

bool script_may_use(const Script *script, Dialect dialect, Str setting) {
    if (dialect == DIALECT_TSQL) return batches_may_use(script, setting);
    Arena *arena = arena_open(NULL);
    Statements statements = {0};
    bool may = !usql_language.parse(arena, script, &statements, &(Diag){0}) ||
               statements_declare(statements, setting);
    arena_close(arena);
    return may;
}
