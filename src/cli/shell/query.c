// Runs the shell's text, and takes the results of its own questions about the catalog.
#include "cli/script.h"
#include "cli/shell/shell.h"
#include "exec/values.h"

Sink *shell_open_result(void *context, Arena *arena, Columns columns) {
    Shell *shell = context;
    Captured *captured = shell->capture;
    if (!captured) return results_open(arena, shell->program->options.format, columns, stdout);
    EACH (column, columns) {
        APPEND(captured->arena, &captured->columns,
               (Column){.name = str_copy(captured->arena, column->name), .type = column->type});
    }
    return values_sink_open(captured->arena, false, &captured->rows);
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
