// The user's terminal: whether it takes colour, and the status line at the foot of its output.
// Every function may be called from any thread.
#pragma once

#include <stdio.h>

#include "base/str.h"

// Whether standard error is a terminal that a person watches: nothing goes down a pipe.
bool terminal_is_watched(void);
// Whether it is also one that obeys escapes.
bool terminal_takes_escapes(void);
// Whether, on top of that, NO_COLOR is not set.
bool terminal_is_lively(void);
int terminal_columns(void);

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_ERROR, STYLE_WARNING, STYLE_GOOD } Style;
// The escape that starts a style on standard error; "" unless the terminal is lively.
const char *terminal_style(Style style);

// Shows a line that fits the terminal, in place of the last one. An empty one erases it.
void terminal_set_status(Str line);
// Other output to the terminal stands between these two, which keep the status line away.
void terminal_hold(void);
void terminal_release(void);
