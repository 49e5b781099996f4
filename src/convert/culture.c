#include "convert/culture.h"

#include "convert/calendar.h"

#define NAMES(...) \
    (const char *const[]) { __VA_ARGS__ }

static const char *const short_months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                           "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
static const char *const short_weekdays[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};

#define ENGLISH                                                                                \
    .point = '.', .group = ",", .date_separator = '/', .months = month_names,                  \
    .short_months = short_months, .weekdays = weekday_names, .short_weekdays = short_weekdays, \
    .am = "AM", .pm = "PM", .infinity = "Infinity", .minus_infinity = "-Infinity",             \
    .positive_money = "$n"
#define EUROPEAN                                                                      \
    .point = ',', .currency = "€", .positive_money = "n $", .negative_money = "-n $", \
    .day_first = true, .first_weekday = 1, .am = "", .pm = ""
#define FORMATS(date, long_date, time, long_time, month_day, year_month)                        \
    .formats = {date,          long_date,          long_date " " time, long_date " " long_time, \
                date " " time, date " " long_time, month_day,          time,                    \
                long_time,     year_month}

const Culture cultures[CULTURE_COUNT] = {
    {"en-US", ENGLISH, .currency = "$", .negative_money = "($n)",
     FORMATS("M/d/yyyy", "dddd, MMMM d, yyyy", "h:mm tt", "h:mm:ss tt", "MMMM d", "MMMM yyyy")},
    {"", ENGLISH, .currency = "¤", .negative_money = "($n)",
     FORMATS("MM/dd/yyyy", "dddd, dd MMMM yyyy", "HH:mm", "HH:mm:ss", "MMMM dd", "yyyy MMMM")},
    {"en-GB", ENGLISH, .currency = "£", .negative_money = "-$n", .day_first = true,
     .first_weekday = 1,
     FORMATS("dd/MM/yyyy", "dd MMMM yyyy", "HH:mm", "HH:mm:ss", "d MMMM", "MMMM yyyy")},
    {"de-DE", EUROPEAN, .group = ".", .infinity = "+unendlich", .minus_infinity = "-unendlich",
     .date_separator = '.',
     FORMATS("dd/MM/yyyy", "dddd, d. MMMM yyyy", "HH:mm", "HH:mm:ss", "d. MMMM", "MMMM yyyy"),
     .months = NAMES("Januar", "Februar", "März", "April", "Mai", "Juni", "Juli", "August",
                     "September", "Oktober", "November", "Dezember"),
     .short_months =
         NAMES("Jan", "Feb", "Mrz", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"),
     .weekdays =
         NAMES("Sonntag", "Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag"),
     .short_weekdays = NAMES("So", "Mo", "Di", "Mi", "Do", "Fr", "Sa")},
    {"fr-FR", EUROPEAN, .group = "\u00A0", .infinity = "+Infini", .minus_infinity = "-Infini",
     .date_separator = '/',
     FORMATS("dd/MM/yyyy", "dddd d MMMM yyyy", "HH:mm", "HH:mm:ss", "d MMMM", "MMMM yyyy"),
     .months = NAMES("janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août",
                     "septembre", "octobre", "novembre", "décembre"),
     .short_months = NAMES("janv.", "févr.", "mars", "avr.", "mai", "juin", "juil.", "août",
                           "sept.", "oct.", "nov.", "déc."),
     .weekdays = NAMES("dimanche", "lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi"),
     .short_weekdays = NAMES("dim.", "lun.", "mar.", "mer.", "jeu.", "ven.", "sam.")},
};

const Culture *culture_find(Str name) {
    for (const Culture *culture = cultures; culture < cultures + CULTURE_COUNT; culture++) {
        if (str_equal_fold(name, str_from(culture->name))) return culture;
        // A language alone has the data of its first culture.
        if (name.len == 2 && *culture->name && str_equal_fold(name, (Str){culture->name, 2}))
            return culture;
    }
    return NULL;
}
