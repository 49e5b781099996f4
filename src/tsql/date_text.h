// Dates as text, in CONVERT's styles, and the rounding of each type of time.
#pragma once

#include "convert/calendar.h"
#include "tsql/cast.h"

// 1900-01-01, which is a datetime's 0.
#define BASE_DATE_US (-25567 * DAY_US)

bool tsql_is_date_style(int style);
// `value` is a date or a timestamp.
void tsql_format_date(Builder *out, const Value *value, int style);
MUST_USE bool tsql_parse_date(Str text, int style, int64_t *us);
// Rounds to what `type`, a date or timestamp, holds. False if that is out of its range.
MUST_USE bool tsql_fit_time(Int128 us, Type type, Int128 *out);

static inline int64_t tsql_microseconds(Type type, Int128 time) {
    return (int64_t)time * (type.kind == TYPE_DATE ? DAY_US : 1);
}
