// Takes a script through parsing, binding, planning, running and the commit.
#include "exec/internal.h"
#include "tsql/tsql.h"
#include "usql/usql.h"

static const Language *language_of(Dialect dialect) {
    return dialect == DIALECT_USQL ? &usql_language : &tsql_language;
}

bool connection_open(Arena *arena, Runtime *runtime, const ConnectionOptions *options,
                     Connection **out, Diag *diag) {
    Connection *c = *out =
        CLONE(arena, (Connection){.arena = arena, .runtime = runtime, .options = *options});
    TRY(store_open(arena, options->lake, options->mounts, &c->store, diag));
    c->session.dates = (DateSettings){7, "mdy"};
    c->engine = engine_open(arena, runtime, c->store);
    c->place = (ObjectName){.database = options->database, .schema = STR("dbo")};
    return true;
}

// `*place` is where names start from; USE changes it.
static bool run_job(Connection *c, Arena *arena, const Language *language, Statements statements,
                    ObjectName *place, JobRecord *record, Diag *diag) {
    Environment environment = {.language = language,
                               .runtime = c->runtime,
                               .parquet_reader = engine_parquet_reader(c->engine),
                               .session = &c->session,
                               .store = c->store,
                               .evaluator = engine_evaluator(c->engine),
                               .settings = c->options.settings,
                               .now_us = c->options.has_now ? c->options.now_us : clock_now_us(),
                               .place = *place};
    TRY(transaction_begin(arena, c->runtime, c->store, engine_parquet_reader(c->engine),
                          &environment.transaction, diag));
    Job job;
    Plan plan;
    TRY(bind_job(arena, &environment, statements, &job, diag));
    plan_job(&job, environment.transaction, environment.evaluator, &plan);
    TRY(run_plan(c, arena, &plan, record, diag) &&
        transaction_commit(environment.transaction, diag));
    place->database = str_copy(c->arena, environment.place.database);
    place->schema = str_copy(c->arena, environment.place.schema);
    return true;
}

static bool run_recorded(Connection *c, const Script *script, const Language *language,
                         Statements statements, ObjectName *place, Diag *diag) {
    JobRecord *record = PUSH(c->arena, &c->record.jobs);
    record->script = script;
    double start = clock_seconds();
    Arena *arena = arena_open(c->arena);
    record->succeeded = run_job(c, arena, language, statements, place, record, diag);
    arena_close(arena);
    record->seconds = clock_seconds() - start;
    return record->succeeded;
}

static bool run_script(Connection *c, Arena *arena, const Script *script, Dialect dialect,
                       Diag *diag) {
    const Language *language = language_of(dialect);
    Statements statements = {0};
    TRY(language->parse(arena, script, &statements, diag));
    if (dialect == DIALECT_USQL) {
        ObjectName place = {.database = c->options.database, .schema = STR("dbo")};
        return run_recorded(c, script, language, statements, &place, diag);
    }
    EACH (statement, statements)
        TRY(run_recorded(c, script, language, (Statements){statement, 1, 1}, &c->place, diag));
    return true;
}

bool connection_run(Connection *c, const Script *script, Dialect dialect, Diag *diag) {
    Arena *arena = arena_open(c->arena);
    bool ok = run_script(c, arena, script, dialect, diag);
    arena_close(arena);
    return ok;
}

void connection_cancel(Connection *c) {
    atomic_store(&c->runtime->cancelled, true);
    engine_interrupt(c->engine);
}

const Record *connection_record(const Connection *c) { return &c->record; }

bool script_may_use(const Script *script, Dialect dialect, Str setting) {
    Arena *arena = arena_open(NULL);
    Statements statements = {0};
    bool may = !language_of(dialect)->parse(arena, script, &statements, &(Diag){0}) ||
               statements_declare(statements, setting);
    arena_close(arena);
    return may;
}
