#include "cli/connect.h"

#include "cli/progress.h"
#include "cli/signals.h"

typedef struct {
    Connection *connection;
    bool stopping;
} Run;

static bool stop(void *context, int signal) {
    (void)signal;
    Run *run = context;
    TRY(!run->stopping);
    run->stopping = true;
    connection_cancel(run->connection);
    return true;
}

bool attend_connection(Arena *arena, Connection *connection, Diag *diag) {
    TRY(signals_listen(arena, stop, CLONE(arena, (Run){.connection = connection}), diag));
    progress_show(arena, connection);
    return true;
}

// The newest child of the program's arena closes before the connection does.
bool program_connect(Program *p, Connection **out, Diag *diag) {
    return connection_open(p->arena, &p->runtime, &p->options.connection, out, diag) &&
           attend_connection(arena_open(p->arena), *out, diag);
}
