// `tarn shell`
#include "cli/shell/shell.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/printable.h"
#include "base/version.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "tsql/parse/secrets.h"

typedef struct {
    Shell shell;         // First, as it is the connection's context.
    LineEditor *editor;  // Null unless the input is a terminal.
    atomic_bool running, cancelled, terminated;
    int failures;
} Prompt;

// Ctrl-C cancels the entry alone. Other signals end the shell too.
static bool on_signal(void *context, int signal) {
    Prompt *p = context;
    bool goes_on = signal == SIGINT && p->editor;
    if (p->running && !atomic_exchange(&p->cancelled, true)) {
        p->terminated = !goes_on;
        connection_cancel(p->shell.connection);
        return true;
    }
    if (!goes_on && p->editor) line_editor_restore_terminal(p->editor);
    return goes_on;
}

static void on_statement_end(void *context, const StatementEnd *end) {
    const Prompt *p = context;
    if (!p->editor || end->failed || end->rows < 0 || end->kind == STATEMENT_SELECT) return;
    char text[64];
    snprintf(text, sizeof text, "(%" PRId64 " row%s affected)", end->rows,
             end->rows == 1 ? "" : "s");
    print_note(str_from(text));
}

static bool run_entry(Prompt *p, Str text) {
    Shell *shell = &p->shell;
    Arena *arena = arena_open(NULL), *running = arena_open(arena);
    Diag diag;
    double start = clock_seconds();
    bool is_command = entry_is_dot_command(text);
    p->cancelled = false;
    connection_resume(shell->connection);
    p->running = true;
    progress_show(running, shell->connection);
    bool ok = is_command ? shell_run_dot_command(shell, text, &diag)
                         : shell_run(shell, shell->dialect, text, &diag);
    p->running = false;
    arena_close(running);
    connection_resume(shell->connection);
    connection_end_command(shell->connection);

    if (!ok) print_error(&diag, shell->dialect == DIALECT_TSQL);
    p->failures += !ok;
    if (ok && shell->shows_time && (!is_command || str_starts_with(text, STR(".read")))) {
        Progress progress = connection_progress(shell->connection);
        Str summary = progress_summary(arena, &progress, clock_seconds() - start);
        fprintf(stderr, "%s%.*s%s\n", terminal_style(STYLE_FAINT), STR_ARG(summary),
                terminal_style(STYLE_PLAIN));
    }
    arena_reset(shell->names.arena);
    shell->names = (Captured){.arena = shell->names.arena};
    shell->leaving |= p->terminated;
    arena_close(arena);
    return ok && !p->cancelled;
}

// An error drops the rest, which may count on what failed.
static void run_entries(Prompt *p, Str text) {
    while (!p->shell.leaving && trim_space(text).len) {
        if (!run_entry(p, entry_take(p->shell.dialect, &text))) return;
    }
}

// Of several entries the last decides.
static bool is_complete(void *context, Str text) {
    const Prompt *p = context;
    Str rest = text, last = text;
    for (entry_take(p->shell.dialect, &rest); rest.len; entry_take(p->shell.dialect, &rest))
        last = (Str){rest.ptr, (size_t)(text.ptr + text.len - rest.ptr)};
    return entry_is_complete(p->shell.dialect, last, p->editor);
}

static Completion complete(void *context, Arena *arena, Str entry, size_t cursor) {
    return shell_complete(context, arena, entry, cursor);
}

static const char *history_path(Arena *arena) {
    const char *chosen = getenv("TARN_HISTORY"), *home = getenv("HOME");
    if (chosen) return *chosen ? chosen : NULL;
    return home ? str_to_c(arena, str_format(arena, "%s/.tarn_history", home)) : NULL;
}

static void take_typed_entry(Prompt *p, Arena *arena) {
    Shell *shell = &p->shell;
    Builder prompt = {.arena = arena};
    builder_add(&prompt, shell->dialect == DIALECT_USQL ? STR("usql ") : STR("tsql "));
    add_printable(&prompt, shell_database(shell));
    builder_add(&prompt,
                client_state(shell->connection).transaction_depth ? STR("*> ") : STR("> "));
    Str text;
    shell->leaving = !line_editor_read(p->editor, str_to_c(arena, builder_str(&prompt)), &text);
    text = str_copy(arena, trim_space(text));
    if (!text.len) return;
    line_editor_remember(p->editor,
                         str_to_c(arena, tsql_hide_secrets(arena, text, SECRETS_LIKELY)));
    run_entries(p, text);
}

static void take_piped_entry(Prompt *p, Arena *arena) {
    Builder entry = {.arena = arena};
    char *line = NULL;
    size_t room = 0;
    ssize_t size = 0;
    for (bool is_whole = false; !is_whole && (size = getline(&line, &room, stdin)) > 0;) {
        builder_add(&entry, (Str){line, (size_t)size});
        is_whole = entry_is_dot_command(str_from(line))
                       ? is_complete(p, builder_str(&entry))
                       : entry_is_complete(p->shell.dialect, builder_str(&entry), false);
    }
    free(line);
    run_entries(p, builder_str(&entry));
    p->shell.leaving |= size <= 0 || p->failures;
}

static bool run_shell(Program *program, Diag *diag) {
    static const Listener listener = {.message = print_message, .end_statement = on_statement_end};
    Options *o = &program->options;
    Arena *arena = program->arena;
    bool is_typed = isatty(STDIN_FILENO);
    Prompt *p =
        CLONE(arena, (Prompt){.shell = {.program = program,
                                        .dialect = o->has_dialect ? o->dialect : DIALECT_TSQL,
                                        .shows_time = is_typed,
                                        .kept_arena = arena_open_deferred(arena),
                                        .names.arena = arena_open_deferred(arena)}});
    o->connection.open_result = shell_open_result;
    o->connection.listener = &listener;
    o->connection.context = p;
    TRY(connection_open(arena, &program->runtime, &o->connection, &p->shell.connection, diag));
    if (is_typed) {
        TRY(line_editor_open(arena, (EditorHooks){p, is_complete, complete}, history_path(arena),
                             &p->editor, diag));
        fprintf(stderr, "tarn " TARN_VERSION ", on the lake %.*s. Type .help for help.\n",
                STR_ARG(o->connection.lake));
    }
    TRY(signals_listen(arena, on_signal, p, diag));
    for (Arena *entry_arena = arena_open(arena); !p->shell.leaving; arena_reset(entry_arena))
        (is_typed ? take_typed_entry : take_piped_entry)(p, entry_arena);
    return is_typed || !p->failures ||
           FAIL(diag, E_INVALID, NOWHERE, "the shell stopped at that error");
}

const Command shell_command = {
    .name = "shell",
    .summary = "Type T-SQL or U-SQL at a prompt.",
    .details =
        "It has history, editing over several lines, and completion of names. Ctrl-C cancels "
        "the statement alone. Type .help for its own commands.",
    .examples = "tarn shell --lake mylake\ntarn shell --dialect usql\n",
    .shared = "lake mount database dialect set now format threads memory on",
    .run = run_shell,
};
