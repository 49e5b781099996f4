// Reads entries of several lines from the terminal, with libedit's keys, history and completion.
#pragma once

#include "base/diag.h"

typedef struct {
    size_t typed;  // How many bytes before the cursor a choice replaces.
    Strs choices;
} Completion;

typedef struct {
    void *context;
    // Whether Enter ends the entry. Otherwise it starts a new line.
    bool (*is_complete)(void *context, Str entry);
    Completion (*complete)(void *context, Arena *arena, Str entry, size_t cursor);
} EditorHooks;

typedef struct LineEditor LineEditor;

// `history_path` may be null.
MUST_USE bool line_editor_open(Arena *arena, EditorHooks hooks, const char *history_path,
                               LineEditor **out, Diag *diag);
// False at Ctrl-D. Ctrl-C gives an empty entry. `*out` lasts until the next call.
bool line_editor_read(LineEditor *editor, const char *prompt, Str *out);
void line_editor_remember(LineEditor *editor, const char *entry);
// From any thread, before the process ends in mid-entry.
void line_editor_restore_terminal(const LineEditor *editor);
