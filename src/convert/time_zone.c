// Reads TZif files (RFC 8536) itself, as libc has one zone for the whole process.
#include "convert/time_zone.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { HOUR_SECONDS = 3600, HEADER_BYTES = 44, KIND_BYTES = 6, MOST_FILE_BYTES = 16384 };

// The `week`th `weekday` of a month, 5 being the last, at a time on the clocks before the change.
typedef struct {
    long month, week, weekday, seconds;
} Change;

struct TimeZone {
    const char *file;
    const TimeZone *next;
    // The listed changes: when each came, which kind of time it brought, and those kinds.
    size_t count;
    const uint8_t *times, *kinds_brought, *kinds;
    // The rule after those. Offsets are in seconds ahead of UTC.
    long standard, summer;
    Change start, end;
    uint8_t bytes[MOST_FILE_BYTES + 1];
};

static int32_t big_32(const uint8_t *place) { return (int32_t)__builtin_bswap32(load_32(place)); }

// clock = [ sign ] hours [ ":" minutes ]
static long read_clock(char **text) {
    long sign = **text == '-' ? -1 : 1,
         seconds = labs(strtol(*text, text, 10)) % 168 * HOUR_SECONDS;
    if (**text == ':') seconds += strtol(*text + 1, text, 10) % 60 * 60;
    return sign * seconds;
}

static void skip_abbreviation(char **text) {
    if (**text == '<') *text += strcspn(*text, ">");
    while (isalpha((uint8_t) * *text) || **text == '>') ++*text;
}

// change = ",M" month "." week "." weekday [ "/" clock ]
static bool read_change(char **text, Change *out) {
    TRY(*(*text)++ == ',' && **text == 'M');
    long *parts[] = {&out->month, &out->week, &out->weekday};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        TRY(**text);
        *parts[i] = strtol(*text + 1, text, 10);
    }
    out->seconds = **text == '/' ? (++*text, read_clock(text)) : 2L * HOUR_SECONDS;
    return out->month >= 1 && out->month <= 12;
}

// rule = name clock [ name [ clock ] change change ], as in CET-1CEST,M3.5.0,M10.5.0/3
static bool read_rule(TimeZone *zone, char *text) {
    skip_abbreviation(&text);
    zone->standard = zone->summer = -read_clock(&text);
    if (*text == '\n') return true;
    skip_abbreviation(&text);
    zone->summer = *text == ',' ? zone->standard + HOUR_SECONDS : -read_clock(&text);
    return read_change(&text, &zone->start) && read_change(&text, &zone->end);
}

// The data comes twice: with times of 4 bytes, and then of 8.
static bool read_zone(TimeZone *zone, size_t size) {
    enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, TIMES, KINDS, LETTERS, COUNTS };
    size_t at = 0, counts[COUNTS];
    for (size_t width = 4; width <= 8; width += 4) {
        TRY(at + HEADER_BYTES < size && !memcmp(zone->bytes + at, "TZif", 4));
        at += HEADER_BYTES;
        for (size_t i = 0; i < COUNTS; i++)
            counts[i] = (uint32_t)big_32(zone->bytes + at - 4 * (COUNTS - i));
        zone->times = zone->bytes + at;
        at += counts[TIMES] * (width + 1) + counts[KINDS] * KIND_BYTES + counts[LETTERS] +
              counts[LEAPS] * (width + 4) + counts[STANDARD_FLAGS] + counts[UT_FLAGS];
    }
    TRY(at + 1 < size);
    zone->count = counts[TIMES];
    zone->kinds_brought = zone->times + 8 * zone->count;
    zone->kinds = zone->kinds_brought + zone->count;
    for (size_t i = 0; i < zone->count; i++) TRY(zone->kinds_brought[i] < counts[KINDS]);
    return read_rule(zone, (char *)zone->bytes + at + 1);
}

// UTC needs no file.
static bool load_zone(TimeZone *zone, Diag *diag) {
    if (!strcmp(zone->file, "Etc/UTC")) return true;
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", getenv("TZDIR") ?: "/usr/share/zoneinfo", zone->file);
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(zone->bytes, 1, MOST_FILE_BYTES, file) : 0;
    if (file) fclose(file);
    if (read_zone(zone, size)) return true;
    diag_set(diag, E_UNSUPPORTED, NOWHERE, "cannot read a time zone's rules from %s", path);
    diag_hint(diag, "Install the tzdata package, or set TZDIR to its folder.");
    return false;
}

static bool find_or_load(const char *file, const TimeZone **out, Diag *diag) {
    static const TimeZone *known;
    for (*out = known; *out; *out = (*out)->next) {
        if ((*out)->file == file) return true;
    }
    TimeZone *zone = calloc(1, sizeof *zone);
    if (!zone) abort();
    zone->file = file;
    zone->next = known;
    if (load_zone(zone, diag)) return (*out = known = zone);
    free(zone);
    return false;
}

bool time_zone_find(Str name, const TimeZone **out, Diag *diag) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const char *file = time_zone_file(name);
    if (!file) {
        diag_set(diag, E_UNKNOWN_ZONE, NOWHERE, "no time zone named %s", diag_show(name).text);
        diag_hint(diag, "Use its Windows name, such as 'W. Europe Standard Time' or 'UTC'.");
        return false;
    }
    pthread_mutex_lock(&lock);
    bool ok = find_or_load(file, out, diag);
    pthread_mutex_unlock(&lock);
    return ok;
}

static int64_t change_us(Change change, int year, long offset_before) {
    int32_t first = days_from_civil(year, (int)change.month, 1);
    long day = (change.weekday - weekday_from_days(first) + 7) % 7 + 7 * (change.week - 1);
    if (day >= days_in_month(year, (int)change.month)) day -= 7;
    return (first + day) * DAY_US + (change.seconds - offset_before) * SECOND_US;
}

static long offset_by_rule(const TimeZone *zone, int64_t utc_us) {
    if (zone->summer == zone->standard) return zone->standard;
    int year = MAX(civil_from_timestamp(utc_us).year, 1);
    int64_t start = change_us(zone->start, year, zone->standard);
    int64_t end = change_us(zone->end, year, zone->summer);
    bool is_summer =
        start < end ? utc_us >= start && utc_us < end : utc_us >= start || utc_us < end;
    return is_summer ? zone->summer : zone->standard;
}

// Windows knows nothing of local mean times, so the present rule serves before 1970 too.
static int offset_minutes(const TimeZone *zone, int64_t utc_us) {
    size_t low = 0, high = zone->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((int64_t)__builtin_bswap64(load_64(zone->times + 8 * middle)) <= utc_us / SECOND_US) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (utc_us < 0 || low == zone->count) return (int)(offset_by_rule(zone, utc_us) / 60);
    return big_32(zone->kinds + (size_t)KIND_BYTES * (low ? zone->kinds_brought[low - 1] : 0)) / 60;
}

Moment time_zone_at_utc(const TimeZone *zone, int64_t utc_us) {
    int minutes = offset_minutes(zone, utc_us);
    return (Moment){utc_us + minutes * MINUTE_US, minutes};
}

Moment time_zone_at_local(const TimeZone *zone, int64_t local_us) {
    int before = offset_minutes(zone, local_us - DAY_US);
    Moment early = time_zone_at_utc(zone, local_us - before * MINUTE_US);
    if (early.us == local_us) return early;
    Moment late = time_zone_at_utc(zone, local_us - early.offset_minutes * MINUTE_US);
    return late.us == local_us ? late : early;
}
