// Values to text in their plain spellings. Each writes at `out`, which has room for FORMAT_BYTES
// and may be scribbled on past the result, and gives the result's end.
#pragma once

#include "base/type.h"

enum { FORMAT_BYTES = 64 };

char *format_integer(char *out, Int128 n);
// With all `scale` places, or with `trim` without trailing zeros. Never an exponent.
char *format_decimal(char *out, Int128 unscaled, int scale, bool trim);
// As .NET's "R": 15 digits (a float: 7) if they read back as the same value, else 17 (9).
char *format_real(char *out, double real, TypeKind kind);
// The fewest digits that read back as the same value, laid out as by `format_real`.
char *format_real_shortest(char *out, double real, TypeKind kind);
// The UTF-8 of a UTF-16 unit; half a surrogate pair is U+FFFD.
char *format_char(char *out, uint16_t unit);
char *format_date(char *out, int32_t days);  // yyyy-MM-dd
// yyyy-MM-dd, `separator`, HH:mm:ss and `places` digits of fraction, up to 7. With places -1 the
// fraction has as many as it needs.
char *format_timestamp(char *out, int64_t us, char separator, int places);
// Upper case; `out` has room for twice the bytes.
char *format_hex(char *out, Str bytes);

// Any value but null in the spelling that `parse_value` reads back, for logs and messages:
// true, 1.5, 2024-03-05 06:07:08.5; a char is its code.
Str format_value(Arena *arena, const Value *value);
