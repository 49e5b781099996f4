// The proleptic Gregorian calendar, in UTC.
#pragma once

#include "base/common.h"

#define SECOND_US INT64_C(1000000)
#define MINUTE_US (60 * SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_US (24 * HOUR_US)

typedef struct {
    int year, month, day, hour, minute, second, microsecond;
} Civil;

extern const char *const month_names[12];   // "January"
extern const char *const weekday_names[7];  // From "Sunday".

int days_in_month(int year, int month);
int32_t days_from_civil(int year, int month, int day);  // Since 1970.
int32_t days_from_timestamp(int64_t us);
int weekday_from_days(int32_t days);  // Sunday is 0.
Civil civil_from_timestamp(int64_t us);
// False if a part is out of range, or the year outside 1 to 9999.
MUST_USE bool timestamp_from_civil(Civil civil, int64_t *us);
// Clamps the day to the month's end. False outside years 1 to 9999.
MUST_USE bool timestamp_add_months(int64_t us, int64_t months, int64_t *out);
