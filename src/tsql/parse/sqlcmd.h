// What batches.c, which reads lines, shares with sqlcmd.c, which has the variables and commands.
#pragma once

#include "tsql/parse/batches.h"

typedef struct {
    const Script *script;
    size_t at;
    int line;
} File;

struct Batches {
    Arena *arena;
    Settings *settings;
    IncludeScript *include;
    bool tolerant;
    LIST(File) files;  // The last is being read; each was included by the one before it.
    int includes;
    Diag *diag;

    Script *batch;
    Builder text;
    bool needs_origin;
    char closer;  // Of the string or quoted name that is open.
    size_t open_comments;
};

static inline File *current_file(const Batches *b) { return &b->files.items[b->files.count - 1]; }

static inline Pos pos_of(const Batches *b, Str part) {
    const Script *script = current_file(b)->script;
    return (Pos){script, (uint32_t)(part.ptr - script->text.ptr)};
}

static inline Str rest_of(Str text, size_t from) { return str_slice(text, from, text.len); }

bool sqlcmd_is_blank_or_comment(Str text);
// Fails at `place` if `text` has grown too large.
MUST_USE bool sqlcmd_check_size(const Batches *b, const Builder *text, Str place);
// `reference` is a $(name) in the current file.
MUST_USE bool sqlcmd_add_value(Batches *b, Str reference, Builder *out);
// `form` shows the command's right spelling, for a message.
MUST_USE bool sqlcmd_read_argument(Batches *b, Str text, const char *form, Str *out);
// `text` follows the colon.
MUST_USE bool sqlcmd_run_command(Batches *b, Str text);
