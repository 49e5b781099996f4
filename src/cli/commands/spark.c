// `tarn spark SOCKET`
#include "cli/command.h"
#include "cli/messages.h"
#include "cli/signals.h"
#include "cluster/cluster.h"

static bool stop(void *runtime, int signal) {
    (void)signal;
    return !atomic_exchange(&((Runtime *)runtime)->cancelled, true);
}

static bool announce(const char *log_path, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = print_output(str_format(arena, "ready; Spark's log is %s\n", log_path), diag);
    arena_close(arena);
    return ok;
}

static bool stand(Program *p, Diag *diag) {
    const char *path = str_to_c(p->arena, p->options.arguments.items[0]);
    return signals_listen(p->arena, stop, &p->runtime, diag) &&
           cluster_stand(p->arena, &p->runtime, path, announce, diag);
}

const Command spark_command = {
    .name = "spark",
    .arguments = "SOCKET",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Hold a Spark application open for other commands.",
    .details =
        "Commands with --on spark use it, and start none of their own, when the environment "
        "variable TARN_SPARK_SOCKET names the socket. Only your user can. It prints a line when it "
        "is ready, and stops on Ctrl-C or SIGTERM.",
    .examples = "tarn spark ~/spark.socket\n",
    .shared = "",
    .run = stand,
};
