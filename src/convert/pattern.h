// .NET's standard and custom format strings, in en-US. An empty pattern is ToString()'s.
// Each appends to `out`, and is false if .NET would refuse the pattern.
#pragma once

#include "base/type.h"
#include "convert/calendar.h"

// `number` is an integer, a real or a decimal.
MUST_USE bool pattern_format_number(Builder *out, const Value *number, Str pattern);
MUST_USE bool pattern_format_timestamp(Builder *out, int64_t us, Str pattern);
// A DateTimeOffset if it is `zoned`.
MUST_USE bool pattern_format_moment(Builder *out, Moment moment, bool zoned, Str pattern);
MUST_USE bool pattern_format_timespan(Builder *out, int64_t us, Str pattern);

// As DateTime.ParseExact. False if the text does not fit. The clock supplies the date or the year
// where the text has none.
MUST_USE bool pattern_parse_timestamp(Str text, Str pattern, int64_t now_us, int64_t *us);
// The same, but the time stays local.
MUST_USE bool pattern_parse_moment(Str text, Str pattern, int64_t now_us, Moment *out);
