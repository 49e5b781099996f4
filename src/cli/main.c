// The tarn program.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "cli/check.h"
#include "cli/infer.h"
#include "cli/messages.h"
#include "cli/script.h"

#define VERSION "0.1.0"

typedef struct {
    Arena *arena;
    Runtime runtime;
    Options options;
    Connection *connection;
    sigset_t stop_signals;
    Dialect dialect;  // Of the script that is running.
} Program;

static Sink *open_result(void *context, Arena *arena, Columns columns) {
    return results_open(arena, ((const Options *)context)->format, columns, stdout);
}

static void print_note(Str message) {
    fflush(stdout);
    fprintf(stderr, "%.*s\n", STR_ARG(message));
}

// The first Ctrl-C stops the job cleanly. A second ends the process, which the lake also survives.
static void *await_signal(void *argument) {
    Program *p = argument;
    int received;
    sigwait(&p->stop_signals, &received);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    connection_cancel(p->connection);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    sigwait(&p->stop_signals, &received);
    _Exit(128 + received);
}

static bool check_settings(Settings settings, LoadedScripts scripts, Diag *diag) {
    EACH (setting, settings) {
        bool used = false;
        EACH (loaded, scripts)
            used = used || script_may_use(&loaded->script, loaded->dialect, setting->name);
        if (used) continue;
        diag_set(diag, E_USAGE, NOWHERE,
                 "--set %.*s: no script declares or uses a variable of that name",
                 STR_ARG(setting->name));
        diag_hint(diag,
                  "T-SQL reads it as $(%.*s). U-SQL declares it, and its names are case-sensitive.",
                  STR_ARG(setting->name));
        return false;
    }
    return true;
}

static bool run_scripts(Program *p, LoadedScripts scripts, Diag *diag) {
    pthread_t listener;
    pthread_sigmask(SIG_BLOCK, &p->stop_signals, NULL);
    if (pthread_create(&listener, NULL, await_signal, p))
        return FAIL(diag, E_MEMORY, NOWHERE, "cannot start a thread");
    bool ok = true;
    for (size_t i = 0; ok && i < scripts.count; i++) {
        p->dialect = scripts.items[i].dialect;
        ok = connection_run(p->connection, &scripts.items[i].script, p->dialect, diag);
    }
    pthread_cancel(listener);
    pthread_join(listener, NULL);
    return ok;
}

static bool stats_failed(const char *path, Diag *diag) {
    return FAIL(diag, E_USAGE, NOWHERE, "cannot write %s: %s", path, strerror(errno));
}

static bool run(Program *p, Diag *diag) {
    Options *o = &p->options;
    LoadedScripts scripts;
    TRY(scripts_load(p->arena, o, &scripts, diag) &&
        check_settings(o->connection.settings, scripts, diag));
    o->connection.open_result = open_result;
    o->connection.print = print_note;
    o->connection.context = o;
    TRY(connection_open(p->arena, &p->runtime, &o->connection, &p->connection, diag));
    FILE *stats = o->stats_path ? fopen(o->stats_path, "we") : NULL;
    if (o->stats_path && !stats) return stats_failed(o->stats_path, diag);
    bool ok = run_scripts(p, scripts, diag);
    if (!stats) return ok;
    bool recorded = record_write_json(connection_record(p->connection), stats);
    recorded &= !fclose(stats);
    return ok && (recorded || stats_failed(o->stats_path, diag));
}

// A job pins each of its input files, and meets a closed pipe or a size limit as a failed write.
static void prepare_process(Program *p) {
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&p->stop_signals);
    sigaddset(&p->stop_signals, SIGINT);
    sigaddset(&p->stop_signals, SIGTERM);
    struct sigaction hang_up;  // Under nohup it is ignored, and stays so.
    if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
        sigaddset(&p->stop_signals, SIGHUP);
    runtime_init(&p->runtime);
    p->runtime.warn = print_warning;
}

static bool run_command(Program *p, Diag *diag) {
    p->options.connection.include = script_include;
    switch (p->options.command) {
    case COMMAND_HELP: fputs(usage_text, stdout); return true;
    case COMMAND_VERSION: puts("tarn " VERSION); return true;
    case COMMAND_CHECK: return check_command(p->arena, &p->runtime, &p->options, diag);
    case COMMAND_INFER: return infer_command(p->arena, &p->runtime, &p->options, diag);
    default: return run(p, diag);
    }
}

int main(int argc, char **argv) {
    Program p = {.arena = arena_open(NULL)};
    Diag diag;
    prepare_process(&p);
    bool ok =
        options_parse(p.arena, argc, argv, &p.runtime, &p.options, &diag) && run_command(&p, &diag);
    // `tarn sql ... | head` is no fault worth a message.
    if (!ok && diag.code != E_READER_LEFT) print_error(&diag, p.dialect == DIALECT_TSQL);
    arena_close(p.arena);
    return ok ? 0 : error_exit_status(diag.code);
}
