// Text to the values of T-SQL's types, for casts and for the fields of data files. Any thread may
// call these. Each gives E_NONE or what went wrong.
#pragma once

#include "base/errors.h"
#include "base/flavor.h"

typedef struct {
    char order[4];  // As "dmy"; empty for "mdy". A year of four digits in front is always ISO's.
    Str pattern;    // DATE_FORMAT, or empty. A value may leave out its fraction or its whole time.
} DateFormat;

// Reads a field, which is valid UTF-8 and not null, as CAST would. But a string that is too long is
// E_TRUNCATION, and a binary is hex digits with an optional 0x. A result with a cell lies in `text`
// or in `arena`.
ErrorCode tsql_read_field(Arena *arena, Str text, Type type, const DateFormat *dates, Value *out);

// `out` has its type already.
ErrorCode tsql_parse_number(Str text, Value *out);
ErrorCode tsql_parse_guid(Str text, char out[36]);
// Cuts and pads a string or binary to its type's length. False if more than padding was cut.
bool tsql_fit_length(Arena *arena, Type type, Str *text);
