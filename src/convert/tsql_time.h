// The values of T-SQL's six types of date and time. Each is read as a Moment, and made from one.
// A datetimeoffset is stored as its UTC time and then its offset, so that the text sorts by the
// instant: 2024-03-10T04:30:00.000000Z-05:00.
#pragma once

#include "base/errors.h"
#include "base/flavor.h"
#include "base/vector.h"
#include "convert/calendar.h"

// 1900-01-01, which is a datetime's 0 and the day of a time.
#define BASE_DATE_US (-25567 * DAY_US)

enum { MOST_OFFSET_MINUTES = 14 * 60 };

Moment tsql_moment(const Value *value);
// Of a datetimeoffset's stored text.
Moment tsql_stored_moment(Str stored);

// Rounds to what `type`, which has no offset, holds. False if that is out of its range.
MUST_USE bool tsql_fit_time(Int128 us, Type type, Int128 *out);
// The same for each row that is not null in `out`.
MUST_USE bool tsql_fit_times(const int64_t *us, size_t rows, Vector *out);
// The same for any temporal type. A datetimeoffset's text goes in `buffer`, of FORMAT_BYTES.
MUST_USE bool tsql_from_moment(Moment moment, Type type, char *buffer, Value *out);

// These write as convert/format.h does. The first gives +05:30.
char *tsql_format_offset(char *out, int minutes);
// Any temporal value in ISO 8601, with the fraction that it needs. `separator` is 'T' or a blank.
char *tsql_format_time(char *out, const Value *value, char separator);

// tsql_time_parse.c. `order` is as "mdy", or as "mdy4" or "mdy2" if the year must have that many
// digits. With `strict`, the rules are those of a cast to datetime: no offset, three digits of
// fraction, and an order that counts even after a year of four digits.
ErrorCode tsql_parse_moment(Str text, const char *order, bool strict, Moment *out);
