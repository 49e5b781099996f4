// How .NET writes numbers and times in the cultures that tarn has, with Windows' data.
#pragma once

#include "base/str.h"

// The letters of the standard date formats that depend on the culture.
#define CULTURE_FORMATS "dDfFgGMtTY"

typedef struct {
    const char *name;
    const char *group, *currency;
    const char *positive_money, *negative_money;  // `n` is the number and `$` the currency.
    const char *infinity, *minus_infinity;
    char point, date_separator;
    bool day_first;
    int first_weekday;
    const char *formats[sizeof CULTURE_FORMATS];
    const char *const *months, *const *short_months, *const *weekdays, *const *short_weekdays;
    const char *am, *pm;
} Culture;

enum { CULTURE_EN_US, CULTURE_INVARIANT, CULTURE_COUNT = 5 };
extern const Culture cultures[CULTURE_COUNT];
#define EN_US (&cultures[CULTURE_EN_US])
#define CULTURE_NAMES "en-US, en-GB, de-DE and fr-FR"

// Null if tarn has no such culture.
const Culture *culture_find(Str name);
