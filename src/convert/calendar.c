#include "convert/calendar.h"

const char *const month_names[12] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
const char *const weekday_names[7] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                      "Thursday", "Friday", "Saturday"};

enum { LAST_YEAR = 9999, DAYS_IN_400_YEARS = 146097, DAYS_IN_4_YEARS = 1461 };

int32_t days_from_timestamp(int64_t us) { return (int32_t)(us / DAY_US - (us % DAY_US < 0)); }

int weekday_from_days(int32_t days) { return (days % 7 + 11) % 7; }  // 1970 began on a Thursday.

Civil civil_from_timestamp(int64_t us) {
    int32_t days = days_from_timestamp(us);
    uint64_t time_us = (uint64_t)(us - days * DAY_US);
    uint32_t seconds = (uint32_t)(time_us / SECOND_US);
    // Counting in quarter days makes centuries, and then years, equally long.
    uint32_t quarters = 4 * (uint32_t)(days + DAYS_FROM_MARCH_0_TO_1970) + 3;
    uint32_t in_century = quarters % DAYS_IN_400_YEARS | 3;
    uint32_t year = quarters / DAYS_IN_400_YEARS * 100 + in_century / DAYS_IN_4_YEARS;
    uint32_t since_march = in_century % DAYS_IN_4_YEARS / 4;
    uint32_t month = (5 * since_march + 2) / 153;  // Five months from March have 153 days.
    return (Civil){.year = (int)(year + (month >= 10)),
                   .month = (int)(month >= 10 ? month - 9 : month + 3),
                   .day = (int)(since_march - (153 * month + 2) / 5 + 1),
                   .hour = (int)(seconds / 3600),
                   .minute = (int)(seconds / 60 % 60),
                   .second = (int)(seconds % 60),
                   .microsecond = (int)(time_us % SECOND_US)};
}

static bool within(int64_t n, int64_t least, int64_t most) { return n >= least && n <= most; }

bool timestamp_from_civil(Civil c, int64_t *us) {
    TRY(within(c.year, 1, LAST_YEAR) && within(c.month, 1, 12));
    TRY(within(c.day, 1, days_in_month(c.year, c.month)) && within(c.hour, 0, 23));
    TRY(within(c.minute, 0, 59) && within(c.second, 0, 59) && within(c.microsecond, 0, 999999));
    *us = days_from_civil(c.year, c.month, c.day) * DAY_US + c.hour * HOUR_US +
          c.minute * MINUTE_US + c.second * SECOND_US + c.microsecond;
    return true;
}

bool timestamp_add_months(int64_t us, int64_t months, int64_t *out) {
    TRY(within(months, -12 * LAST_YEAR, 12 * LAST_YEAR));
    Civil civil = civil_from_timestamp(us);
    int total = civil.year * 12 + civil.month - 1 + (int)months;
    TRY(total >= 12);
    civil.year = total / 12;
    civil.month = total % 12 + 1;
    civil.day = MIN(civil.day, days_in_month(civil.year, civil.month));
    return timestamp_from_civil(civil, out);
}
