// Failure is `false` and one diagnostic, filled by the function that finds the problem.
#pragma once

#include "base/errors.h"
#include "base/str.h"

// The text from `offset` on comes from this file, starting at this line.
typedef struct {
    uint32_t offset;
    Str name;
    int line;
} Origin;

typedef struct {
    Str name, text;        // `text` is valid UTF-8, with no byte order mark.
    LIST(Origin) origins;  // Ascending, if the text was cut or put together from files.
    Ints line_marks;       // Of `script_index_lines`, or none.
} Script;

// Makes `pos_line` quick at any place of a long script, whose text must then stay as it is.
void script_index_lines(Arena *arena, Script *script);

// A place in a script. Layers that know no script leave it NOWHERE for a caller to fill.
typedef struct {
    const Script *script;
    uint32_t offset;
} Pos;
#define NOWHERE ((Pos){0})

typedef struct {
    Str file;
    int line, column;  // From 1, in characters; 0 for NOWHERE.
    Str text;          // The line, without its end.
    size_t offset;     // In `text`.
} Location;
Location pos_locate(Pos pos);
// These need a script. The stretch of one file that holds `pos` ends at `*end`.
Origin pos_origin(Pos pos, size_t *end);
int pos_line(Pos pos);
int pos_line_in_text(Pos pos);  // Whatever files the text is from.
// `next` is 0 at the end of the text.
static inline bool ends_line(char c, char next) {
    return (c == '\n') | ((c == '\r') & (next != '\n'));
}

typedef struct {
    ErrorCode code;
    Pos pos;
    int number;          // T-SQL's, which a script may choose.
    char message[4096];  // Starts in lower case, with no full stop.
    char hint[512];      // Whole sentences.
    char trail[512];     // A line for each call that led there, innermost first.
} Diag;

void diag_set(Diag *diag, ErrorCode code, Pos pos, const char *format, ...) PRINTF_LIKE(4);
void diag_hint(Diag *diag, const char *format, ...) PRINTF_LIKE(2);
// Adds to the trail, unless it is full.
void diag_trail(Diag *diag, const char *format, ...) PRINTF_LIKE(2);
// Hints at the nearest name, if there is one.
void diag_suggest(Diag *diag, const Nearest *nearest);

// `return FAIL(diag, code, pos, format, ...);`
#define FAIL(...) (diag_set(__VA_ARGS__), false)

static inline bool fail_unsupported(Diag *diag, Pos pos, const char *what) {
    return FAIL(diag, E_UNSUPPORTED, pos, "tarn does not support %s yet", what);
}

// Gives a failure a more exact T-SQL number than its code's.
static inline bool diag_number(Diag *diag, int number) {
    diag->number = number;
    return false;
}
#define FAIL_AS(number, diag, ...) (diag_set(diag, __VA_ARGS__), diag_number(diag, number))

// Passes `ok` on, and places a failure that has no place yet.
static inline bool diag_at(Diag *diag, Pos pos, bool ok) {
    if (!ok && !diag->pos.script) diag->pos = pos;
    return ok;
}

// A user's value for a message: quoted, cut short, with control bytes and bad UTF-8 escaped.
typedef struct {
    char text[256];
} Shown;
Shown diag_show(Str value);
