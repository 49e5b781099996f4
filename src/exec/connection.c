// Opens a connection, and hands each script to its language's way of running.
#include <unistd.h>

#include "exec/attempts.h"
#include "exec/script/script.h"
#include "usql/usql.h"

static void set_seat(Connection *c, Seat seat) {
    pthread_mutex_lock(&c->lock);
    c->seat = seat;
    c->engine = seat.engine;
    c->cache = seat.cache;
    pthread_mutex_unlock(&c->lock);
}

static void leave_seat(Connection *c) {
    Seat seat = c->seat;
    if (!seat.engine) return;
    set_seat(c, (Seat){0});
    pool_return_seat(c->options.pool, seat);
}

void request_begin(Connection *c) {
    c->session.self->active = true;
    c->raised = (Caught){0};
    if (c->engine) return;
    set_seat(c, pool_take_seat(c->options.pool));
    engine_lend(c->engine, c->runtime, c->store);
}

void request_end(Connection *c) {
    tell_warnings(c);
    if (!c->transaction) leave_seat(c);
    c->session.self->in_transaction = c->session.transaction_depth;
    c->session.self->active = false;
}

Str keep_database_name(Connection *c, Str name) {
    EACH (known, c->database_names) {
        if (str_equal(*known, name)) return *known;
    }
    APPEND(c->arena, &c->database_names, str_copy(c->arena, name));
    return c->database_names.items[c->database_names.count - 1];
}

// Each session has a store of its own, whose scratch folder takes the #temp tables with it.
static bool renew_session_arena(Connection *c, Diag *diag) {
    Arena *arena = arena_open(c->arena), *earlier = c->session_arena;
    Store *store;
    if (!store_open(arena, c->options.lake, c->options.mounts, &store, diag)) {
        arena_close(arena);
        return false;
    }
    store_serve(store, c->runtime);
    c->session_arena = arena;
    c->store = store;
    c->temp_tables = temp_tables_open(arena);
    if (c->options.on_spark) temp_tables_share(c->temp_tables);
    c->history_arena = arena_open(arena);
    c->prepared = (__typeof__(c->prepared)){0};
    c->first_free_handle = 0;
    c->session = (Session){.self = c->session.self, .roster = c->session.roster};
    pthread_mutex_lock(&c->lock);
    c->engine = c->options.pool ? NULL : engine_open(arena, c->runtime, store);
    pthread_mutex_unlock(&c->lock);
    c->cache = c->options.pool ? NULL : catalog_cache_open(arena);
    if (earlier) arena_close(earlier);
    return true;
}

bool session_reset(Connection *c, Diag *diag) {
    TRY(c->transaction || renew_session_arena(c, diag));
    c->place = (ObjectName){.database = c->options.database, .schema = STR("dbo")};
    c->session.options = (SessionOptions){.lock_timeout_ms = -1};
    c->session.dates = (DateSettings){7, "mdy"};
    c->session.identity_insert = 0;
    c->bulk_insert.len = 0;
    return true;
}

static void close_connection(void *argument) {
    Connection *c = argument;
    if (c->options.pool) {
        leave_seat(c);
        pool_leave(c->options.pool, c->session.self);
    } else if (c->session.transaction_depth) {
        runtime_warn(c->runtime, "a transaction was left open, and is rolled back");
    }
    arena_close(c->warnings.arena);
}

// A client's warnings and cancels are its own.
static void choose_runtime(Connection *c, Runtime *given) {
    c->runtime = given;
    if (!c->options.pool && (given->warn || !c->options.listener)) return;
    c->runtime = CLONE(c->arena, (Runtime){.threads = given->threads,
                                           .cpu = given->cpu,
                                           .memory_bytes = given->memory_bytes,
                                           .budget.limit = given->memory_bytes,
                                           .warn_client = keep_warning,
                                           .client = c});
    if (c->options.pool) pool_configure(c->options.pool, &c->options, c->runtime);
}

static void attend(Connection *c) {
    Login login = c->options.login;
    Str *names[] = {&login.name, &login.host, &login.program};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *names[i] = names[i]->len ? str_copy(c->arena, *names[i]) : STR("tarn");
    Attendee *self = c->session.self = CLONE(
        c->arena, (Attendee){getpid() % INT16_MAX + 1, login, .start_us = connection_now_us(c)});
    if (c->options.pool) {
        c->session.roster = pool_enter(c->options.pool, self);
        return;
    }
    c->session.roster = CLONE(c->arena, (Roster){.lock = PTHREAD_MUTEX_INITIALIZER});
    APPEND(c->arena, &c->session.roster->attendees, self);
}

// Also spells its name as the catalog does.
static bool find_database(Connection *c, Diag *diag) {
    Name name = {.text = c->options.database};
    Statement use = {STATEMENT_USE_DATABASE, .name = {&name, 1, 1}};
    Work work;
    request_begin(c);
    bool ok = work_begin(c, DIALECT_TSQL, NOWHERE, true, &work, diag) &&
              bind_job(work.arena, &work.environment, (Statements){&use, 1, 1}, &(Job){0}, diag);
    if (ok)
        c->options.database = c->place.database =
            keep_database_name(c, work.environment.place.database);
    arena_close(work.arena);
    request_end(c);
    return ok;
}

bool connection_open(Arena *arena, Runtime *runtime, const ConnectionOptions *options,
                     Connection **out, Diag *diag) {
    Connection *c = *out = CLONE(arena, (Connection){.evaluator = connection_evaluator(),
                                                     .arena = arena,
                                                     .options = *options,
                                                     .lock = PTHREAD_MUTEX_INITIALIZER,
                                                     .warnings.arena = arena_open(NULL),
                                                     .bulk_insert.arena = arena});
    choose_runtime(c, runtime);
    c->record = record_open(arena, c->runtime);
    attend(c);
    arena_defer(arena, close_connection, c);
    c->compaction = compaction_open(arena);
    EACH (setting, options->settings) APPEND(arena, &c->scripting_variables, *setting);
    return session_reset(c, diag) && (!options->pool || find_database(c, diag));
}

int64_t connection_now_us(const Connection *c) {
    return c->options.has_now ? c->options.now_us : clock_now_us();
}

// The transaction that BEGIN announced takes its snapshot only now, so that a client which always
// has one open holds nothing while it is idle.
bool connection_begin(Connection *c, Arena *arena, Dialect dialect, Transaction **out, Diag *diag) {
    bool is_announced = dialect == DIALECT_TSQL && c->session.transaction_depth && !c->transaction;
    if (is_announced) arena = c->transaction_arena = arena_open(c->arena);
    Transaction *t;
    if (!transaction_begin(arena, c->runtime, c->store, engine_parquet_reader(c->engine), &t,
                           diag)) {
        if (is_announced) arena_close(arena);
        return false;
    }
    if (!c->transaction) transaction_use_cache(t, c->cache);
    if (dialect == DIALECT_TSQL) transaction_attach(t, c->temp_tables);
    if (is_announced) c->transaction = t;
    *out = t;
    return true;
}

// A U-SQL job commits by itself, so a ROLLBACK would not undo it.
bool connection_may_run_usql(const Connection *c, Diag *diag) {
    return !c->session.transaction_depth ||
           FAIL(diag, E_USAGE, NOWHERE,
                "cannot run U-SQL while a transaction is open: COMMIT or ROLLBACK it first");
}

static bool run_usql_job(Connection *c, const Script *script, Statements statements, Diag *diag) {
    Work work;
    return connection_may_run_usql(c, diag) &&
           work_attempt(c, DIALECT_USQL, (Pos){script, 0}, attempt_statements, &statements, &work,
                        diag);
}

static bool run_usql(Connection *c, const Script *script, Diag *diag) {
    Arena *arena = arena_open(c->arena);
    Statements statements = {0};
    bool ok = usql_language.parse(arena, script, &statements, diag) &&
              run_usql_job(c, script, statements, diag);
    arena_close(arena);
    return ok;
}

bool connection_run(Connection *c, const Script *script, Dialect dialect, Diag *diag) {
    request_begin(c);
    record_begin_script(c->record, script, dialect == DIALECT_TSQL);
    bool ok = (dialect == DIALECT_TSQL ? run_batches : run_usql)(c, script, diag);
    request_end(c);
    return record_end_script(c->record, ok, diag);
}

bool connection_run_job(Connection *c, Statements statements, Diag *diag) {
    if (!statements.count) return true;
    request_begin(c);
    const Script *script = statements.items[statements.count - 1].pos.script;
    record_begin_script(c->record, script, false);
    bool ok = run_usql_job(c, script, statements, diag);
    request_end(c);
    return record_end_script(c->record, ok, diag);
}

void connection_cancel(Connection *c) {
    atomic_store(&c->runtime->cancelled, true);
    pthread_mutex_lock(&c->lock);
    if (c->engine) engine_interrupt(c->engine);
    pthread_mutex_unlock(&c->lock);
}

void connection_resume(Connection *c) { atomic_store(&c->runtime->cancelled, false); }

const Record *connection_record(const Connection *c) { return c->record; }

bool script_may_use(const Script *script, Dialect dialect, Str setting) {
    if (dialect == DIALECT_TSQL) return batches_may_use(script, setting);
    Arena *arena = arena_open(NULL);
    Statements statements = {0};
    bool may = !usql_language.parse(arena, script, &statements, &(Diag){0}) ||
               statements_declare(statements, setting);
    arena_close(arena);
    return may;
}
