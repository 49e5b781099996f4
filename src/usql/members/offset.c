// DateTimeOffset. A value is its UTC time, in bytes that sort as it does, and then its offset.
#include <endian.h>
#include <stdlib.h>

#include "usql/members/member.h"

enum { MOST_OFFSET_MINUTES = 14 * 60 };

static bool is_in_range(int64_t us) { return us >= FIRST_TIMESTAMP_US && us <= LAST_TIMESTAMP_US; }

MUST_USE SPECIALIZED bool call_put_moment(Call *call, size_t row, Moment moment) {
    TRY(is_in_range(moment.us));
    if (call->result.type.kind == TYPE_TIMESTAMP) {
        RESULT(call, int64_t)[row] = moment.us;
        return true;
    }
    TRY(is_in_range(moment_utc(moment)));
    struct {
        uint64_t utc;
        int32_t minutes;
    } bytes = {htobe64((uint64_t)(moment_utc(moment) - FIRST_TIMESTAMP_US)), moment.offset_minutes};
    call_set_text(call, row, (Str){(const char *)&bytes, sizeof bytes.utc + sizeof bytes.minutes});
    return true;
}

bool call_set_moment(Call *call, size_t row, Moment moment) {
    return call_put_moment(call, row, moment);
}

// The constructor keeps the local time, and ToOffset, whose variant is 1, the instant.
static bool offset_from_time(Call *call) {
    EACH_ROW (row, call) {
        int64_t offset_us = call->arg_count > 1 ? ARG(call, 1, int64_t)[row] : 0;
        if (offset_us % MINUTE_US || llabs(offset_us) > MOST_OFFSET_MINUTES * MINUTE_US) {
            return THROW(call, E_BAD_ARGUMENT, "an offset is whole minutes up to 14 hours, not %s",
                         call_show(call, 1, row));
        }
        Moment moment = call_moment(call, 0, row);
        if (call->function->variant) moment.us = moment_utc(moment) + offset_us;
        moment.offset_minutes = (int)(offset_us / MINUTE_US);
        if (!call_put_moment(call, row, moment)) return refuse_time(call, row);
    }
    return true;
}

static const Function to_utc = {"UtcDateTime", .kernel = offset_from_time, .variant = 1};

static const Expr *in_utc(const Site *at, const Expr *e) {
    if (class_of(e->type) != CS_OFFSET) return e;
    return lifted_call(at, &to_utc, TYPE(TIMESTAMP), EXPRS(at->arena, e));
}

static bool is_moment(Type type) {
    return type.kind == TYPE_TIMESTAMP || class_of(type) == CS_OFFSET;
}

Exprs offsets_in_utc(const Site *at, Operator op, Exprs operands) {
    Type a = operands.items[0]->type, b = operands.items[1]->type;
    if (!is_moment(a) || !is_moment(b) || (op != OP_SUBTRACT && op < OP_EQUAL)) return operands;
    return EXPRS(at->arena, in_utc(at, operands.items[0]), in_utc(at, operands.items[1]));
}

static const Expr *subtract(const Site *at, Type result, Exprs args) {
    return site_call(at, &time_subtract, result, offsets_in_utc(at, OP_SUBTRACT, args));
}

static const Expr *compare(const Site *at, Type result, Exprs args) {
    static const Function function = {"Compare", .kernel = compare_values, .safe = true};
    return site_call(at, &function, result, offsets_in_utc(at, OP_EQUAL, args));
}

static const Expr *equals(const Site *at, Type result, Exprs args) {
    return expand_equals(at, result, offsets_in_utc(at, OP_EQUAL, args));
}

static bool offset(Call *call) {
    EACH_ROW (row, call)
        RESULT(call, int64_t)[row] = call_moment(call, 0, row).offset_minutes * MINUTE_US;
    return true;
}

// The variant is the unit in microseconds.
static bool to_unix_time(Call *call) {
    int64_t unit = call->function->variant;
    EACH_ROW (row, call) {
        int64_t us = moment_utc(call_moment(call, 0, row));
        RESULT(call, int64_t)[row] = us / unit - (us % unit < 0);
    }
    return true;
}

static bool from_unix_time(Call *call) {
    EACH_ROW (row, call) {
        Moment moment = {0};
        if (__builtin_mul_overflow(ARG(call, 0, int64_t)[row], call->function->variant,
                                   &moment.us) ||
            !call_set_moment(call, row, moment)) {
            return refuse_time(call, row);
        }
    }
    return true;
}

static bool utc_ticks(Call *call) {
    EACH_ROW (row, call) {
        int64_t utc = moment_utc(call_moment(call, 0, row));
        RESULT(call, int64_t)[row] = (utc - FIRST_TIMESTAMP_US) * 10;
    }
    return true;
}

const Function new_offset = {CONSTRUCTOR, .kernel = offset_from_time};

// All arguments but the last are those of a DateTime.
static const Expr *from_parts(const Site *at, Type result, Exprs args) {
    const Expr *span = args.items[--args.count], *time;
    Access access = {CS_DATETIME, .name = STR(CONSTRUCTOR), .called = true, .args = args};
    if (!type_member(at, &access, &time)) return NULL;
    return site_call(at, &new_offset, result, EXPRS(at->arena, time, span));
}

#define FROM_TIME(name, expansion)                                         \
    static const Expr *name(const Site *at, Type result, Exprs args) {     \
        const Expr *time = expansion(at, TYPE(TIMESTAMP), args);           \
        return site_call(at, &new_offset, result, EXPRS(at->arena, time)); \
    }
FROM_TIME(now, expand_now)
FROM_TIME(least, expand_least)
FROM_TIME(greatest, expand_greatest)

#define FROM_PARTS(...) \
    EXPANDED(STATIC_METHOD, CS_SELF, CONSTRUCTOR, (__VA_ARGS__, CS_TIMESPAN), from_parts)
#define UNIX_TIME(unit, us)                                                                       \
    METHOD(CS_LONG, "ToUnixTime" unit, (), .kernel = to_unix_time, .variant = (us), .safe = true, \
           .quick = true),                                                                        \
        STATIC(CS_SELF, "FromUnixTime" unit, (CS_LONG), .kernel = from_unix_time, .variant = (us))
#define SHIFTED .kernel = offset_from_time, .variant = 1

const Member offset_members[] = {
    STATIC(CS_SELF, CONSTRUCTOR, (CS_DATETIME), .kernel = offset_from_time, .quick = true),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_DATETIME, CS_TIMESPAN), .kernel = offset_from_time),
    FROM_PARTS(CS_LONG),
    FROM_PARTS(CS_INT, CS_INT, CS_INT, CS_INT, CS_INT, CS_INT),
    FROM_PARTS(CS_INT, CS_INT, CS_INT, CS_INT, CS_INT, CS_INT, CS_INT),
    PROPERTY(CS_DATETIME, "DateTime", .kernel = offset_from_time),
    PROPERTY(CS_DATETIME, "UtcDateTime", SHIFTED),
    PROPERTY(CS_DATETIME, "LocalDateTime", SHIFTED),
    PROPERTY(CS_TIMESPAN, "Offset", .kernel = offset, .safe = true),
    PROPERTY(CS_LONG, "UtcTicks", .kernel = utc_ticks, .safe = true, .quick = true),
    METHOD(CS_SELF, "ToOffset", (CS_TIMESPAN), SHIFTED),
    METHOD(CS_SELF, "ToUniversalTime", (), SHIFTED),
    METHOD(CS_SELF, "ToLocalTime", (), SHIFTED),
    UNIX_TIME("Seconds", SECOND_US),
    UNIX_TIME("Milliseconds", 1000),
    EXPANDED(METHOD, CS_TIMESPAN, "Subtract", (CS_SELF), subtract),
    EXPANDED(METHOD, CS_INT, "CompareTo", (CS_SELF), compare),
    EXPANDED(STATIC_METHOD, CS_INT, "Compare", (CS_SELF, CS_SELF), compare),
    EXPANDED(METHOD, CS_BOOL, "Equals", (CS_SELF), equals),
    EXPANDED(STATIC_METHOD, CS_BOOL, "Equals", (CS_SELF, CS_SELF), equals),
    STATIC_PROPERTY(CS_SELF, "Now", now),
    STATIC_PROPERTY(CS_SELF, "UtcNow", now),
    STATIC_PROPERTY(CS_SELF, "MinValue", least),
    STATIC_PROPERTY(CS_SELF, "MaxValue", greatest),
    {0},
};
