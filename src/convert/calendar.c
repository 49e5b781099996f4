#include "convert/calendar.h"

const char *const month_names[12] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
const char *const weekday_names[7] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                      "Thursday", "Friday", "Saturday"};

bool timestamp_add_months(int64_t us, int64_t months, int64_t *out) {
    TRY(is_between(months, -12 * LAST_YEAR, 12 * LAST_YEAR));
    Civil civil = civil_from_timestamp(us);
    int total = civil.year * 12 + civil.month - 1 + (int)months;
    TRY(total >= 12);
    civil.year = total / 12;
    civil.month = total % 12 + 1;
    civil.day = MIN(civil.day, days_in_month(civil.year, civil.month));
    return timestamp_from_civil(civil, out);
}
