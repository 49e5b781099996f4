// Text to values, for data files, both languages' conversions and the Delta log.
// Each takes exactly `text`, with blanks around it allowed, and reads no byte outside it.
#pragma once

#include "base/type.h"

typedef enum {
    PARSE_OK,
    PARSE_ROUNDED,  // There is a value, but digits that the type lacks were lost.
    PARSE_INVALID,
    PARSE_OVERFLOW,
} ParseResult;

static inline bool parse_succeeded(ParseResult result) { return result <= PARSE_ROUNDED; }

typedef enum {
    NUMBER_THOUSANDS = 1,  // Commas before the point, as Decimal.Parse takes.
    NUMBER_HALF_AWAY = 2,  // Round halves away from zero, as T-SQL does, and not to even.
} NumberStyle;

ParseResult parse_integer(Str text, Type type, Int128 *out);
ParseResult parse_decimal(Str text, Type type, NumberStyle style, Int128 *unscaled);
// For a float or a double. Takes an exponent, Infinity and NaN.
ParseResult parse_real(Str text, Type type, NumberStyle style, double *out);
ParseResult parse_bool(Str text, bool *out);
// As DateTime.Parse in en-US: ISO 8601, M/d/yyyy and month names. An offset converts to UTC.
ParseResult parse_timestamp(Str text, int64_t *us);
ParseResult parse_guid(Str text, char out[36]);
// `out` has room for text.len / 2 bytes.
ParseResult parse_hex(Str text, char *out, size_t *size);

// Any storable type, as a field of a data file. A char is its code.
ParseResult parse_value(Arena *arena, Str text, Type type, Value *out);
