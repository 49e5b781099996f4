// Finds columns among the fields that a file's header names.
#pragma once

#include "text/read/input.h"
#include "text/read/unquote.h"

enum { NO_FIELD = MOST_FIELDS };  // No row has it.

typedef struct {
    size_t width;
    int *fields;  // For each column that comes FROM_HEADER.
} Header;

// Makes a header's fields the names of columns, in place: without blanks around them, C3 for an
// empty third, and with _2, _3, ... after those that repeat a name in any case.
void header_names(Arena *arena, Strs fields);
// The place of a name, in any case, or -1. `likely` is tried first.
int header_find(Strs names, Str name, size_t likely);

typedef struct Headers Headers;

Headers *headers_open(Arena *arena, const TextInput *input);
// Thread-safe. The result lives as long as `headers`.
const Header *headers_match(Headers *headers, const RowGrammar *grammar, RowText row);
