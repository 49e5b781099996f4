// Runs the shell's text, and takes the results of its own questions about the catalog.
#include <pthread.h>

#include "cli/results/value.h"
#include "cli/script.h"
#include "cli/shell/shell.h"

typedef struct {
    Sink sink;
    pthread_mutex_t lock;
    Captured *captured;
} CaptureSink;

static bool capture_rows(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order, (void)diag;
    CaptureSink *c = (CaptureSink *)sink;
    Arena *arena = c->captured->arena;
    pthread_mutex_lock(&c->lock);
    for (size_t row = 0; row < batch->rows; row++) {
        Strs *values = PUSH(arena, &c->captured->rows);
        for (size_t i = 0; i < batch->column_count; i++) {
            Builder text = {.arena = arena};
            if (!result_is_null(&batch->columns[i], row))
                result_add_value(&text, &batch->columns[i], row, ' ');
            APPEND(arena, values, builder_str(&text));
        }
    }
    sink->rows_written += batch->rows;
    pthread_mutex_unlock(&c->lock);
    return true;
}

Sink *shell_open_result(void *context, Arena *arena, Columns columns) {
    Shell *shell = context;
    Captured *captured = shell->capture;
    if (!captured) return results_open(arena, shell->program->options.format, columns, stdout);
    EACH (column, columns) {
        APPEND(captured->arena, &captured->columns,
               (Column){.name = str_copy(captured->arena, column->name), .type = column->type});
    }
    CaptureSink sink = {{.write = capture_rows}, PTHREAD_MUTEX_INITIALIZER, captured};
    return &CLONE(arena, sink)->sink;
}

bool shell_run(Shell *shell, Dialect dialect, Str text, Diag *diag) {
    if (dialect == DIALECT_USQL) return shell_run_usql(shell, text, diag);
    Arena *arena = shell->program->arena;  // The job record points into the script.
    Script *script = NEW(arena, Script);
    return script_from_text(arena, STR("<shell>"), text, script, diag) &&
           connection_run(shell->connection, script, dialect, diag);
}

bool shell_ask(Shell *shell, Dialect dialect, Str text, Captured *out, Diag *diag) {
    shell->capture = out;
    bool ok = shell_run(shell, dialect, text, diag);
    shell->capture = NULL;
    if (!ok) diag->pos = NOWHERE;
    return ok;
}
