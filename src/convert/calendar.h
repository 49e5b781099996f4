// The proleptic Gregorian calendar, in UTC.
#pragma once

#include "base/common.h"

#define SECOND_US INT64_C(1000000)
#define MINUTE_US (60 * SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_US (24 * HOUR_US)
#define FIRST_TIMESTAMP_US (-719162 * DAY_US)
#define LAST_TIMESTAMP_US (2932897 * DAY_US - 1)
#define MOST_TIMESPAN_US (INT64_MAX / 10)  // .NET counts tenths of a microsecond.

enum { DAYS_FROM_MARCH_0_TO_1970 = 719468 };

typedef struct {
    int year, month, day, hour, minute, second, microsecond;
} Civil;

// A local time, and how far its zone is ahead of UTC.
typedef struct {
    int64_t us;
    int offset_minutes;
} Moment;

static inline int64_t moment_utc(Moment m) { return m.us - m.offset_minutes * MINUTE_US; }

extern const char *const month_names[12];   // "January"
extern const char *const weekday_names[7];  // From "Sunday".

static inline int days_in_month(int year, int month) {
    static const uint8_t days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (month != 2) return days[month - 1];
    return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

// Since 1970, for a year from 1. Years are counted from March, which puts the leap day last.
static inline int32_t days_from_civil(int year, int month, int day) {
    static const uint16_t since_march[12] = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
    uint32_t years = (uint32_t)(year - (month <= 2)), centuries = years / 100;
    uint32_t days = 365 * years + years / 4 - centuries + centuries / 4 + since_march[month - 1];
    return (int32_t)days + day - 1 - DAYS_FROM_MARCH_0_TO_1970;
}

int32_t days_from_timestamp(int64_t us);
int weekday_from_days(int32_t days);  // Sunday is 0.
Civil civil_from_timestamp(int64_t us);
// False if a part is out of range, or the year outside 1 to 9999.
MUST_USE bool timestamp_from_civil(Civil civil, int64_t *us);
// Clamps the day to the month's end. False outside years 1 to 9999.
MUST_USE bool timestamp_add_months(int64_t us, int64_t months, int64_t *out);
