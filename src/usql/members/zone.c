// TimeZoneInfo. A value is the zone's Windows name, and the local zone is UTC.
#include "convert/time_zone.h"
#include "usql/members/member.h"

// An argument that names zones, and the last one found. An absent argument is UTC.
typedef struct {
    size_t index;
    Str name;
    const TimeZone *zone;
} Zones;

static bool zone_at(Call *call, size_t row, Zones *z) {
    if (z->index >= call->arg_count) return true;
    Str name = call_text(call, z->index, row);
    if (z->zone && str_equal(name, z->name)) return true;
    return time_zone_find(z->name = name, &z->zone, call->diag);
}

static Moment at_utc(const TimeZone *zone, int64_t us) {
    return zone ? time_zone_at_utc(zone, us) : (Moment){.us = us};
}

// How many times the clocks show `local_us`. Of two, `out` is the later, which is standard time.
static int at_local(const TimeZone *zone, int64_t local_us, Moment *out) {
    Moment before = {local_us, at_utc(zone, local_us - DAY_US).offset_minutes};
    Moment after = {local_us, at_utc(zone, local_us + DAY_US).offset_minutes};
    bool was = at_utc(zone, moment_utc(before)).us == local_us;
    bool is = at_utc(zone, moment_utc(after)).us == local_us;
    *out = is ? after : before;
    return before.offset_minutes == after.offset_minutes ? 1 : was + is;
}

static bool find_zone(Call *call) {
    Zones z = {0};
    EACH_ROW (row, call) TRY(zone_at(call, row, &z));
    return same_bytes(call);
}

// (time, [source,] destination), or with the variant 1 (time, [source]).
static bool convert_time(Call *call) {
    bool to_utc = call->function->variant;
    Zones from = {.index = to_utc || call->arg_count == 3 ? 1 : SIZE_MAX};
    Zones to = {.index = to_utc ? SIZE_MAX : call->arg_count - 1};
    EACH_ROW (row, call) {
        TRY(zone_at(call, row, &from) && zone_at(call, row, &to));
        Moment moment = call_moment(call, 0, row);
        if (from.zone && !at_local(from.zone, moment.us, &moment)) {
            return THROW(call, E_BAD_ARGUMENT, "the clocks of %.*s skip %s", STR_ARG(from.name),
                         call_show(call, 0, row));
        }
        if (!call_set_moment(call, row, at_utc(to.zone, moment_utc(moment))))
            return refuse_time(call, row);
    }
    return true;
}

static int standard_offset(const TimeZone *zone, int64_t us) {
    int year = civil_from_timestamp(us).year;
    Moment january = at_utc(zone, days_from_civil(year, 1, 15) * DAY_US);
    Moment july = at_utc(zone, days_from_civil(year, 7, 15) * DAY_US);
    return MIN(january.offset_minutes, july.offset_minutes);
}

typedef enum { ZONE_OFFSET, ZONE_IS_SUMMER, ZONE_SKIPS, ZONE_REPEATS } Question;

// A DateTime is the zone's own local time.
static bool ask(Call *call) {
    Zones z = {0};
    EACH_ROW (row, call) {
        TRY(zone_at(call, row, &z));
        Moment moment = call_moment(call, 1, row), local;
        bool is_instant = call_has(call, 1, TYPE_PACKED);
        if (is_instant) moment = at_utc(z.zone, moment_utc(moment));
        int count = at_local(z.zone, moment.us, &local);
        int minutes = (is_instant ? moment : local).offset_minutes;
        switch (call->function->variant) {
        case ZONE_OFFSET: RESULT(call, int64_t)[row] = minutes * MINUTE_US; break;
        case ZONE_SKIPS: RESULT(call, bool)[row] = count == 0; break;
        case ZONE_REPEATS: RESULT(call, bool)[row] = count == 2; break;
        default: RESULT(call, bool)[row] = minutes > standard_offset(z.zone, moment.us);
        }
    }
    return true;
}

static bool base_offset(Call *call) {
    Zones z = {0};
    EACH_ROW (row, call) {
        TRY(zone_at(call, row, &z));
        RESULT(call, int64_t)
        [row] = standard_offset(z.zone, call_moment(call, 1, row).us) * MINUTE_US;
    }
    return true;
}

static const Expr *base_offset_now(const Site *at, Type result, Exprs args) {
    static const Function function = {"BaseUtcOffset", .kernel = base_offset, .required = 1};
    APPEND(at->arena, &args, expand_now(at, TYPE(TIMESTAMP), args));
    return site_call(at, &function, result, args);
}

#define CONVERT(type, name, to_utc, ...)                                                 \
    STATIC(type, name, (type, __VA_ARGS__), .kernel = convert_time, .variant = (to_utc), \
           .required = NO_NULLS)
#define ASK(result, name, question)                                                           \
    METHOD(result, name, (CS_DATETIME), .kernel = ask, .variant = (question), .required = 1), \
        METHOD(result, name, (CS_OFFSET), .kernel = ask, .variant = (question), .required = 1)

const Member zone_members[] = {
    STATIC(CS_SELF, "FindSystemTimeZoneById", (CS_STRING), .kernel = find_zone, .required = 1),
    TEXT_CONSTANT(CS_SELF, "Utc", "UTC"),
    TEXT_CONSTANT(CS_SELF, "Local", "UTC"),
    PROPERTY(CS_STRING, "Id", .kernel = same_bytes, .required = 1),
    EXPANDED(PROPERTY, CS_TIMESPAN, "BaseUtcOffset", (), base_offset_now),
    CONVERT(CS_DATETIME, "ConvertTimeFromUtc", false, CS_SELF),
    CONVERT(CS_DATETIME, "ConvertTimeToUtc", true, ),
    CONVERT(CS_DATETIME, "ConvertTimeToUtc", true, CS_SELF),
    CONVERT(CS_DATETIME, "ConvertTime", false, CS_SELF),
    CONVERT(CS_DATETIME, "ConvertTime", false, CS_SELF, CS_SELF),
    CONVERT(CS_OFFSET, "ConvertTime", false, CS_SELF),
    CONVERT(CS_DATETIME, "ConvertTimeBySystemTimeZoneId", false, CS_STRING),
    CONVERT(CS_DATETIME, "ConvertTimeBySystemTimeZoneId", false, CS_STRING, CS_STRING),
    CONVERT(CS_OFFSET, "ConvertTimeBySystemTimeZoneId", false, CS_STRING),
    ASK(CS_TIMESPAN, "GetUtcOffset", ZONE_OFFSET),
    ASK(CS_BOOL, "IsDaylightSavingTime", ZONE_IS_SUMMER),
    ASK(CS_BOOL, "IsInvalidTime", ZONE_SKIPS),
    ASK(CS_BOOL, "IsAmbiguousTime", ZONE_REPEATS),
    {0},
};
