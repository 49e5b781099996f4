// .NET's standard and custom format strings. An empty pattern is ToString()'s.
// Each appends to `out`, and is false if .NET would refuse the pattern.
#pragma once

#include "base/type.h"
#include "convert/parse.h"

// `number` is an integer, a real or a decimal.
MUST_USE bool pattern_format_number(Builder *out, const Value *number, Str pattern,
                                    const Culture *culture);
MUST_USE bool pattern_format_timestamp(Builder *out, int64_t us, Str pattern);  // In en-US.
// A DateTimeOffset if it is `zoned`.
MUST_USE bool pattern_format_moment(Builder *out, Moment moment, bool zoned, Str pattern,
                                    const Culture *culture);
MUST_USE bool pattern_format_timespan(Builder *out, int64_t us, Str pattern);

// As DateTimeOffset.ParseExact. False if the text does not fit.
MUST_USE bool pattern_parse_moment(Str text, Str pattern, const TimeReading *how, Moment *out);
MUST_USE bool pattern_parse_timespan(Str text, Str pattern, int64_t *us);
