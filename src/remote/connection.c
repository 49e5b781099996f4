// Opens and closes connections, and waits for their steps.
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "convert/parse.h"
#include "remote/internal.h"

#define TIMEOUT_VARIABLE "TARN_REMOTE_TIMEOUT"

enum { USUAL_TIMEOUT_SECONDS = 900, GLANCE_MS = 50, CLOSE_MS = 2000 };

bool remote_refused(Remote *r, bool is_lost, Str words) {
    Builder line = {.arena = r->scratch};
    words = trim_blanks(words);
    for (size_t i = 0; i < words.len; i++) {
        if (!is_blank_byte(words.ptr[i])) {
            builder_char(&line, iscntrl((uint8_t)words.ptr[i]) ? '?' : words.ptr[i]);
        } else if (!is_blank_byte(words.ptr[i - 1])) {
            builder_char(&line, ' ');
        }
    }
    const char *lead = !r->connected ? "cannot connect to"
                       : is_lost     ? "lost the connection to"
                                     : "a statement failed at";
    return FAIL(&r->diag, is_lost || !r->connected ? E_UNREACHABLE : E_REMOTE, NOWHERE,
                "%s %.*s: %.*s", lead, STR_ARG(r->server.location), STR_ARG(builder_str(&line)));
}

static bool join_within(pthread_t thread, long wait_ms) {
    int64_t end_us = clock_now_us() + wait_ms * 1000;
    return !pthread_timedjoin_np(thread, NULL,
                                 &(struct timespec){end_us / 1000000, end_us % 1000000 * 1000});
}

static void *run_step(void *argument) {
    Remote *r = argument;
    r->succeeded = r->step(r);
    return NULL;
}

bool remote_run(Remote *r, Step *step, Diag *diag) {
    assert(!r->busy);
    TRY(runtime_check(r->runtime, diag));
    r->step = step;
    if (pthread_create(&r->worker, NULL, run_step, r))
        return FAIL(diag, E_MEMORY, NOWHERE, "cannot start a thread");
    r->busy = true;
    double end = clock_seconds() + r->timeout_seconds;
    while (!join_within(r->worker, GLANCE_MS)) {
        TRY(runtime_check(r->runtime, diag));
        if (clock_seconds() < end) continue;
        diag_set(diag, E_UNREACHABLE, NOWHERE, "%.*s gave no answer in %d s",
                 STR_ARG(r->server.location), r->timeout_seconds);
        diag_hint(diag, "If it is only slow, set " TIMEOUT_VARIABLE " to more seconds.");
        return false;
    }
    r->busy = false;
    if (!r->succeeded) *diag = r->diag;
    return r->succeeded;
}

static void *dispose(void *argument) {
    Remote *r = argument;
    if (r->connected && (r->busy || r->reading)) r->driver->interrupt(r);
    if (r->busy) pthread_join(r->worker, NULL);
    if (r->state) r->driver->close(r);
    arena_close(r->arena);
    return NULL;
}

// Closing waits for the server too.
static void close_remote(void *argument) {
    Remote *r = argument;
    long wait_ms = r->busy && !r->connected ? GLANCE_MS : CLOSE_MS;
    pthread_t closer;
    if (!pthread_create(&closer, NULL, dispose, r) && !join_within(closer, wait_ms))
        pthread_detach(closer);
}

static bool read_timeout(int *out, Diag *diag) {
    const char *text = getenv(TIMEOUT_VARIABLE);
    Int128 seconds = USUAL_TIMEOUT_SECONDS;
    if (text && (parse_integer(str_from(text), TYPE(INT32), &seconds) || seconds < 1))
        return FAIL(diag, E_USAGE, NOWHERE, TIMEOUT_VARIABLE " must be a number of seconds");
    *out = (int)seconds;
    return true;
}

bool remote_connect(Arena *arena, Runtime *runtime, RemoteServer server, Remote **out, Diag *diag) {
    Arena *own = arena_open(NULL);
    Remote *r = *out = NEW(own, Remote);
    r->driver = location_is_odbc(server.location) ? &odbc_driver : &postgres_driver;
    r->arena = own;
    r->request = arena_open(own);
    r->scratch = arena_open(own);
    r->runtime = runtime;
    r->cpu = runtime->cpu;
    r->server = (RemoteServer){str_copy(own, server.location), str_copy(own, server.user),
                               str_copy(own, server.password)};
    r->quote = '"';
    arena_defer(arena, close_remote, r);
    TRY(read_timeout(&r->timeout_seconds, diag) && remote_run(r, r->driver->connect, diag));
    r->connected = true;
    return r->kind != SERVER_POSTGRESQL || remote_execute(r, str_from(postgres_settings), diag);
}

void remote_set_sql(Remote *r, Str sql) {
    arena_reset(r->request);
    arena_reset(r->scratch);
    r->sql = str_copy(r->request, sql);
    r->columns = (RemoteColumns){0};
    r->affected = 0;
}

bool remote_execute(Remote *r, Str sql, Diag *diag) {
    remote_set_sql(r, sql);
    return remote_run(r, r->driver->execute, diag);
}

bool remote_executef(Remote *r, Diag *diag, const char *format, ...) {
    va_list arguments;
    char *sql;
    va_start(arguments, format);
    int size = vasprintf(&sql, format, arguments);
    va_end(arguments);
    if (size < 0) return FAIL(diag, E_MEMORY, NOWHERE, "not enough memory for a statement");
    bool ok = remote_execute(r, (Str){sql, (size_t)size}, diag);
    free(sql);
    return ok;
}
