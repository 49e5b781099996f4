// Time zones by their Windows names, with the rules in the system's zone files (tzdata).
#pragma once

#include "base/diag.h"
#include "convert/calendar.h"

typedef struct TimeZone TimeZone;

// Any thread may call this. A zone is read once, and lasts as long as the process.
MUST_USE bool time_zone_find(Str name, const TimeZone **out, Diag *diag);

Moment time_zone_at_utc(const TimeZone *zone, int64_t utc_us);
// A time that the clocks skip moves forward, and one that they repeat is its first occurrence.
Moment time_zone_at_local(const TimeZone *zone, int64_t local_us);

// time_zone_names.c. The name of a zone's file, or null.
const char *time_zone_file(Str windows_name);
