// What the two halves of the translation share.
#pragma once

#include "convert/unicode.h"
#include "usql/regex/dialect.h"

typedef struct {
    Str pattern, rest;
    Builder out;
    Diag *diag;
    bool for_ascii;
} Scanner;

static inline bool scan(Scanner *s, const char *prefix) {
    TRY(str_starts_with(s->rest, str_from(prefix)));
    s->rest = str_slice(s->rest, strlen(prefix), s->rest.len);
    return true;
}

// Takes as many bytes as are among `bytes`.
static inline Str scan_among(Scanner *s, const char *bytes) {
    Str run = {s->rest.ptr, 0};
    while (run.len < s->rest.len && run.ptr[run.len] && strchr(bytes, run.ptr[run.len])) run.len++;
    s->rest = str_slice(s->rest, run.len, s->rest.len);
    return run;
}

static inline bool scan_invalid(Scanner *s, const char *cause) {
    return regex_refuse(s->diag, E_BAD_ARGUMENT, s->pattern, cause);
}
static inline bool scan_unsupported(Scanner *s, const char *what) {
    return regex_refuse(s->diag, E_UNSUPPORTED, s->pattern, what);
}

// characters.c. Each starts after the `\` or the `[`.
MUST_USE bool translate_escape(Scanner *s);
MUST_USE bool translate_class(Scanner *s, int depth);
Str scan_word(Scanner *s);
