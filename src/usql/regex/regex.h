// Runs .NET's regular expressions with PCRE2.
// Invariants:
//   1. Each thread keeps the patterns that it used last, so a constant one is compiled once.
//   2. A search ends: one that takes too many steps fails.
#pragma once

#include "usql/regex/dialect.h"

typedef struct Regex Regex;

// The result is for this thread, and lasts until it next calls this.
MUST_USE bool regex_open(Str pattern, RegexOptions options, Regex **out, Diag *diag);
RegexGroups regex_groups(const Regex *regex);

// The matches in one text, from left to right.
typedef struct {
    Regex *regex;
    Str text;
    bool is_ascii;
    size_t next;  // The byte at which to look.
    Str match;    // Its `ptr` is null once there is no more.
} Matches;

Matches regex_matches(Regex *regex, Str text);
MUST_USE bool regex_next(Matches *m, Diag *diag);
// What a group took in the last match. Its `ptr` is null if it took no part.
Str regex_captured(const Matches *m, const RegexGroup *group);
