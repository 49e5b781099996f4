// libtarn's calls. Each request runs on a thread of its own, which has a deep stack and takes none
// of the program's signals.
#include <pthread.h>
#include <signal.h>
#include <tarn.h>
#include <unistd.h>

#include "base/utf8.h"
#include "base/version.h"
#include "exec/client.h"
#include "exec/script_file.h"
#include "library/relay.h"
#include "tsql/types.h"

enum { STACK_BYTES = 16 << 20, LEAST_MEMORY_BYTES = 100000000, MOST_THREADS = 1024 };

typedef struct {
    Arena *arena;
    Script script;
    bool is_query;
    Dialect dialect;
    ProcedureCall call;  // For a query with parameters.
    pthread_t thread;
    bool is_running;
} Request;

struct tarn_connection {
    Arena *arena;
    pid_t process;
    Runtime runtime;
    tarn_options options;
    Connection *connection;  // Null if it could not be opened.
    Request request;
    pthread_mutex_t relay_lock;  // Against tarn_cancel.
    Relay *relay;

    tarn_status status;
    int error_number;
    char error[sizeof(Diag) + 256];
};

// Keeps the first failure of a call.
static tarn_status fail(tarn_connection *t, const Diag *diag) {
    if (t->status) return t->status;
    Builder text = {.arena = arena_open(NULL)};
    Location at = pos_locate(diag->pos);
    if (at.line) builder_format(&text, "%.*s:%d:%d: ", STR_ARG(at.file), at.line, at.column);
    snprintf(t->error, sizeof t->error, "%.*s%s%s%s", STR_ARG(builder_str(&text)), diag->message,
             *diag->hint ? "\nhint: " : "", diag->hint);
    arena_close(text.arena);
    t->error_number = diag->number;
    return t->status = (tarn_status)error_exit_status(diag->code);
}

static void clear_error(tarn_connection *t) {
    t->status = TARN_OK;
    t->error[0] = 0;
    t->error_number = 0;
}

static tarn_status refuse(tarn_connection *t, const char *reason) {
    Diag diag;
    diag_set(&diag, E_USAGE, NOWHERE, "%s", reason);
    clear_error(t);
    return fail(t, &diag);
}

// A child of fork() has none of the connection's threads, and its files are still the parent's.
static bool is_inherited(const tarn_connection *t) { return t->process != getpid(); }

static bool is_usable(tarn_connection *t) {
    if (!is_inherited(t)) return t->connection;
    refuse(t, "cannot use a connection that was opened before fork(): open another");
    return false;
}

static void on_message(void *context, const Message *message) {
    tarn_connection *t = context;
    if (message->diag) {
        fail(t, message->diag);
        connection_cancel(t->connection);  // Or the batch would go on after it.
    } else if (t->options.on_message) {
        Arena *arena = arena_open(NULL);
        t->options.on_message(t->options.context, str_to_c(arena, message->text));
        arena_close(arena);
    }
}

static Sink *open_result(void *context, Arena *arena, Columns columns) {
    return relay_begin_result(((tarn_connection *)context)->relay, arena, columns);
}

static Str kept(Arena *arena, const char *text) { return str_copy(arena, str_from(text)); }

static bool take_options(tarn_connection *t, ConnectionOptions *out, Diag *diag) {
    const tarn_options *o = &t->options;
    if (o->threads < 0 || o->threads > MOST_THREADS)
        return FAIL(diag, E_USAGE, NOWHERE, "threads must be from 1 to %d", MOST_THREADS);
    if (o->memory_bytes && o->memory_bytes < LEAST_MEMORY_BYTES)
        return FAIL(diag, E_USAGE, NOWHERE, "memory_bytes must be at least %d", LEAST_MEMORY_BYTES);
    if (o->threads) t->runtime.threads = o->threads;
    if (o->memory_bytes) t->runtime.budget.limit = t->runtime.memory_bytes = o->memory_bytes;
    out->database = kept(t->arena, o->database ? o->database : "master");
    for (const char *const *mount = o->mounts; mount && *mount; mount++)
        APPEND(t->arena, &out->mounts, kept(t->arena, *mount));
    for (const char *const *given = o->settings; given && *given; given++) {
        if (!setting_parse(kept(t->arena, *given), PUSH(t->arena, &out->settings)))
            return FAIL(diag, E_USAGE, NOWHERE, "a setting is NAME=VALUE, not %s",
                        diag_show(str_from(*given)).text);
    }
    return true;
}

tarn_status tarn_open(const char *lake, const tarn_options *options, tarn_connection **out) {
    static const Listener listener = {.message = on_message};
    Arena *arena = arena_open(NULL);
    tarn_connection *t = *out =
        CLONE(arena, (tarn_connection){arena, getpid(), .relay_lock = PTHREAD_MUTEX_INITIALIZER});
    if (options) t->options = *options;
    if (!lake || !*lake) return refuse(t, "cannot open a lake with no path");
    runtime_init(&t->runtime);
    ConnectionOptions o = {.lake = kept(arena, lake),
                           .include = script_include,
                           .open_result = open_result,
                           .context = t,
                           .listener = &listener};
    Diag diag;
    Connection *opened;
    if (!take_options(t, &o, &diag) ||
        !pool_open(arena, &t->runtime, o.lake, o.mounts, &o.pool, &diag) ||
        !connection_open(arena_open(arena), &t->runtime, &o, &opened, &diag))
        return fail(t, &diag);
    t->connection = opened;
    return TARN_OK;
}

static tarn_status await_request(tarn_connection *t) {
    if (t->request.is_running) pthread_join(t->request.thread, NULL);
    t->request.is_running = false;
    return t->status;
}

static void replace_request(tarn_connection *t, Relay *next) {
    if (t->relay) relay_drop_all(t->relay);
    await_request(t);
    if (t->request.arena) arena_close(t->request.arena);
    t->request = (Request){.arena = next ? arena_open(NULL) : NULL};
    pthread_mutex_lock(&t->relay_lock);
    if (t->relay) relay_leave(t->relay);
    t->relay = next;
    if (t->connection) connection_resume(t->connection);
    pthread_mutex_unlock(&t->relay_lock);
}

void tarn_close(tarn_connection *t) {
    if (!t || is_inherited(t)) return;
    replace_request(t, NULL);
    arena_close(t->arena);
}

static void *serve_request(void *argument) {
    tarn_connection *t = argument;
    Request *r = &t->request;
    Diag diag;
    diag_set(&diag, E_CANCELLED, NOWHERE, "interrupted");  // The one failure with no message.
    bool ok = !r->is_query ? connection_run(t->connection, &r->script, r->dialect, &diag)
              : r->call.arguments.count ? client_call(t->connection, r->arena, &r->call)
                                        : client_run(t->connection, r->script.text);
    if (!ok) fail(t, &diag);
    connection_end_command(t->connection);
    relay_end(t->relay, ok ? NULL : t->error);
    return NULL;
}

static bool prepare_request(tarn_connection *t, const char *text, Diag *diag) {
    replace_request(t, relay_open());
    clear_error(t);
    if (!text) return FAIL(diag, E_USAGE, NOWHERE, "the script is NULL");
    return script_from_text(t->request.arena, STR("<script>"), str_from(text), &t->request.script,
                            diag);
}

static bool start_request(tarn_connection *t, Diag *diag) {
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &all);
    t->request.is_running = !pthread_create(&t->request.thread, &attributes, serve_request, t);
    pthread_attr_destroy(&attributes);
    return t->request.is_running || FAIL(diag, E_MEMORY, NOWHERE, "cannot start a thread");
}

tarn_status tarn_run(tarn_connection *t, tarn_dialect dialect, const char *script) {
    Diag diag;
    if (!is_usable(t)) return t->status;
    if (!prepare_request(t, script, &diag)) return fail(t, &diag);
    if (dialect != TARN_USQL && dialect != TARN_TSQL)
        return refuse(t, "the dialect is neither TARN_USQL nor TARN_TSQL");
    t->request.dialect = dialect == TARN_USQL ? DIALECT_USQL : DIALECT_TSQL;
    relay_drop_all(t->relay);
    return start_request(t, &diag) ? await_request(t) : fail(t, &diag);
}

static bool add_parameters(Request *r, size_t count, const char *const *parameters, Diag *diag) {
    if (!parameters) return FAIL(diag, E_USAGE, NOWHERE, "the list of parameters is NULL");
    Type text = tsql_string_type(true, 0);
    CallArguments *arguments = &r->call.arguments;
    Builder declared = {.arena = r->arena};
    r->call.procedure = STR("sp_executesql");
    APPEND(r->arena, arguments, (CallArgument){.value = value_text(text, r->script.text)});
    PUSH(r->arena, arguments);
    for (size_t i = 0; i < count; i++) {
        Str given = kept(r->arena, parameters[i] ? parameters[i] : "");
        if (utf8_prefix(given, cpu_probe()) < given.len)
            return FAIL(diag, E_USAGE, NOWHERE, "@p%zu is not UTF-8 text", i + 1);
        builder_format(&declared, "%s@p%zu nvarchar(%s)", i ? ", " : "", i + 1,
                       given.len > MOST_BYTES / 2 ? "max" : "4000");
        APPEND(r->arena, arguments,
               (CallArgument){.value = parameters[i] ? value_text(text, given) : value_null(text)});
    }
    arguments->items[1].value = value_text(text, builder_str(&declared));
    return true;
}

tarn_status tarn_query(tarn_connection *t, const char *sql, size_t parameter_count,
                       const char *const *parameters, struct ArrowArrayStream *out) {
    Diag diag;
    out->release = NULL;
    if (!is_usable(t)) return t->status;
    bool ok = prepare_request(t, sql, &diag) &&
              (!parameter_count || add_parameters(&t->request, parameter_count, parameters, &diag));
    t->request.is_query = true;
    return ok && start_request(t, &diag) ? tarn_next_result(t, out) : fail(t, &diag);
}

tarn_status tarn_next_result(tarn_connection *t, struct ArrowArrayStream *out) {
    out->release = NULL;
    if (!is_usable(t)) return t->status;
    return t->request.is_running && relay_next_result(t->relay, out) ? TARN_OK : await_request(t);
}

void tarn_cancel(tarn_connection *t) {
    if (!t || is_inherited(t)) return;
    pthread_mutex_lock(&t->relay_lock);
    if (t->connection) connection_cancel(t->connection);
    if (t->relay) relay_drop_all(t->relay);
    pthread_mutex_unlock(&t->relay_lock);
}

const char *tarn_error(const tarn_connection *t) { return t->error; }
int tarn_error_number(const tarn_connection *t) { return t->error_number; }
const char *tarn_version(void) { return TARN_VERSION; }
