// The interactive prompt. An *entry* is what is typed until Enter runs it: a dot command, a batch
// of T-SQL, or statements of U-SQL.
#pragma once

#include "cli/command.h"
#include "cli/shell/editor.h"
#include "exec/client.h"

// The result of one of the shell's own queries.
typedef struct {
    Arena *arena;
    Columns columns;
    Tuples rows;
} Captured;

typedef struct {
    Program *program;
    Connection *connection;
    Dialect dialect;
    bool shows_time, leaving;
    Captured *capture;  // Takes result sets in place of standard output.

    // U-SQL's rowsets and variables, which each later job begins with.
    Arena *kept_arena;
    Statements kept;

    // For completion: each kind, parent and name. Read at the first Tab after an entry.
    Captured names;
} Shell;

// entry.c

typedef struct {
    bool is_blank;        // It has only white space and comments.
    bool ends_statement;  // Its last token is a semicolon.
    bool is_cut;          // It ends inside a string, name or comment.
    size_t token_count;
    Str first_token;
} Outline;
Outline entry_outline(Arena *arena, Dialect dialect, Str text);
bool entry_is_dot_command(Str text);
bool entry_is_complete(Dialect dialect, Str text, bool is_typed);
// Takes the first entry from lines that came together, as in a paste.
Str entry_take(Dialect dialect, Str *rest);
Str trim_space(Str text);

// usql.c

// What makes a query an assignment, which is the only place that U-SQL has for one; else empty.
Str usql_query_prefix(Outline outline);
// Parses an entry. One that is a query or a rowset's name becomes a statement that shows its rows.
MUST_USE bool shell_parse_usql(Arena *arena, Str text, Statements *out, Diag *diag);
MUST_USE bool shell_run_usql(Shell *shell, Str text, Diag *diag);
void shell_forget_usql(Shell *shell);
// The current one, which a USE of U-SQL changes for U-SQL alone.
Str shell_database(const Shell *shell);

// query.c

MUST_USE bool shell_run(Shell *shell, Dialect dialect, Str text, Diag *diag);
// Runs a query of the shell's own making. Its rows go to `out->arena`, or with no `out` are
// printed.
MUST_USE bool shell_ask(Shell *shell, Dialect dialect, Str text, Captured *out, Diag *diag);
OpenResult shell_open_result;

// dot.c
typedef struct {
    const char *name, *argument, *help;
    bool (*run)(Shell *shell, Arena *arena, Str argument, Diag *diag);
} DotCommand;
extern const DotCommand dot_commands[];  // Ends with a zero.
MUST_USE bool shell_run_dot_command(Shell *shell, Str text, Diag *diag);

// describe.c
Str shell_quote_name(Arena *arena, Str name);
MUST_USE bool shell_list_tables(Shell *shell, Arena *arena, Str pattern, Diag *diag);
MUST_USE bool shell_describe(Shell *shell, Arena *arena, Str name, Diag *diag);

// complete.c
Completion shell_complete(Shell *shell, Arena *arena, Str entry, size_t cursor);
