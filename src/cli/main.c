// The tarn program.
#include <signal.h>
#include <sys/resource.h>

#include "cli/command.h"
#include "cli/messages.h"
#include "cli/script.h"
#include "engine/engine.h"

// A job pins each of its input files, and meets a closed pipe or a size limit as a failed write.
static void prepare_process(void) {
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

static Sink *open_result(void *context, Arena *arena, Columns columns) {
    return results_open(arena, ((const Options *)context)->format, columns, stdout);
}

static bool run_command_line(Program *p, int argc, char **argv, Diag *diag) {
    static const Listener listener = {.message = print_message};
    runtime_init(&p->runtime);
    p->runtime.warn = print_warning;
    TRY(options_parse(p->arena, argc, argv, &p->runtime, &p->options, diag));
    ConnectionOptions *connection = &p->options.connection;
    connection->include = script_include;
    connection->open_result = open_result;
    connection->listener = &listener;
    connection->context = &p->options;
    return p->options.command->run(p, diag);
}

int main(int argc, char **argv) {
    Program p = {.arena = arena_open(NULL)};
    Diag diag;
    prepare_process();
    bool ok = run_command_line(&p, argc, argv, &diag);
    // `tarn sql ... | head` is no fault worth a message.
    if (!ok && diag.code != E_READER_LEFT) print_error(&diag, p.numbers_errors);
    engine_expect_exit();
    arena_close(p.arena);
    return ok ? 0 : error_exit_status(diag.code);
}
