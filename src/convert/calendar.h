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

enum { DAYS_FROM_MARCH_0_TO_1970 = 719468, DAYS_IN_400_YEARS = 146097, DAYS_IN_4_YEARS = 1461 };
enum { LAST_YEAR = 9999 };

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

// It counts from long ago, since a division without a sign is quicker.
static inline int32_t days_from_timestamp(int64_t us) {
    const int64_t earlier_days = INT64_MAX / DAY_US;
    return (int32_t)(((uint64_t)us + earlier_days * DAY_US) / DAY_US - earlier_days);
}

// Sunday is 0. 1970 began on a Thursday.
static inline int weekday_from_days(int32_t days) { return (days % 7 + 11) % 7; }

// Inlined, these two compute only the parts that their caller uses.
SPECIALIZED Civil civil_from_days(int32_t days) {
    // Counting in quarter days makes centuries, and then years, equally long.
    uint32_t quarters = 4 * (uint32_t)(days + DAYS_FROM_MARCH_0_TO_1970) + 3;
    uint32_t in_century = quarters % DAYS_IN_400_YEARS | 3;
    uint32_t year = quarters / DAYS_IN_400_YEARS * 100 + in_century / DAYS_IN_4_YEARS;
    uint32_t since_march = in_century % DAYS_IN_4_YEARS / 4;
    uint32_t month = (5 * since_march + 2) / 153;  // Five months from March have 153 days.
    return (Civil){.year = (int)(year + (month >= 10)),
                   .month = (int)(month >= 10 ? month - 9 : month + 3),
                   .day = (int)(since_march - (153 * month + 2) / 5 + 1)};
}

SPECIALIZED Civil civil_from_timestamp(int64_t us) {
    int32_t days = days_from_timestamp(us);
    uint64_t time_us = (uint64_t)(us - days * DAY_US);
    uint32_t seconds = (uint32_t)(time_us / SECOND_US);
    Civil date = civil_from_days(days);
    return (Civil){date.year,
                   date.month,
                   date.day,
                   .hour = (int)(seconds / 3600),
                   .minute = (int)(seconds / 60 % 60),
                   .second = (int)(seconds % 60),
                   .microsecond = (int)(time_us % SECOND_US)};
}

static inline bool is_between(int64_t n, int64_t least, int64_t most) {
    return n >= least && n <= most;
}

// False if a part is out of range, or the year outside 1 to 9999.
MUST_USE static inline bool timestamp_from_civil(Civil c, int64_t *us) {
    TRY(is_between(c.year, 1, LAST_YEAR) && is_between(c.month, 1, 12));
    TRY(is_between(c.day, 1, days_in_month(c.year, c.month)) && is_between(c.hour, 0, 23));
    TRY(is_between(c.minute, 0, 59) && is_between(c.second, 0, 59) &&
        is_between(c.microsecond, 0, 999999));
    *us = days_from_civil(c.year, c.month, c.day) * DAY_US + c.hour * HOUR_US +
          c.minute * MINUTE_US + c.second * SECOND_US + c.microsecond;
    return true;
}

// Clamps the day to the month's end. False outside years 1 to 9999.
MUST_USE bool timestamp_add_months(int64_t us, int64_t months, int64_t *out);
