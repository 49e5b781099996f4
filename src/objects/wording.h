// The small pieces of text that requests, replies and settings are made of.
#pragma once

#include "base/diag.h"
#include "convert/percent.h"

// Takes the text before the first `mark`, and the mark, off `rest`; all of it if there is none.
Str text_cut(Str *rest, char mark);
// Takes `start` off `rest`, if it starts so.
bool text_take(Str *rest, const char *start);
// Whether it has only ASCII letters, digits and these marks.
bool text_is_made_of(Str text, const char *marks);
uint64_t text_number(Str text);  // 0 if it is none.
static inline Str text_or(Str text, Str otherwise) { return text.len ? text : otherwise; }
// An environment variable, without blanks around it. Empty if it is not set.
Str text_of_variable(const char *name);
// A file's text, likewise. False, with errno, if it can't be read.
MUST_USE bool text_of_file(Arena *arena, Str path, Str *out);
// A time in UTC, by strftime's format or, given null, as HTTP spells it.
Str text_of_time(Arena *arena, int64_t seconds, const char *format);
int64_t text_iso_seconds(Str text);  // Since 1970; 0 if it is no time.
// Past the years that fit, the nearest that does.
static inline int64_t seconds_as_ns(int64_t seconds) {
    return MAX(0, MIN(seconds, INT64_MAX / 1000000000)) * 1000000000;
}
