// Dates as people and spreadsheets write them: 31.01.2024, 1/2/24 9:30 PM, 45322.
#pragma once

#include "text/dialect.h"

typedef enum {
    DATE_OTHER,  // No day and month before a year, or equal ones.
    DATE_EITHER_WAY,
    DATE_DAY_FIRST,
    DATE_MONTH_FIRST,
} DateOrder;
DateOrder date_order_of(Str text);

// Whether it is a day and a month, in either order, and then a year.
bool is_local_date(Str text);
// If the spelling is known, adds to the hint how the statement reads it. A date that may be read
// either way is taken to have its day first.
bool advise_date(const TextDialect *dialect, const Column *column, Str text, Diag *diag);
