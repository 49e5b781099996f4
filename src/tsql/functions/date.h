// What the functions of dates and times share.
#pragma once

#include "convert/format.h"
#include "convert/tsql_time.h"
#include "tsql/builtin.h"

SPECIALIZED Moment moment_argument(const Call *call, size_t index, size_t row) {
    const Vector *v = &call->args[index];
    if (v->type.kind == TYPE_DATE) return (Moment){.us = ARG(call, index, int32_t)[row] * DAY_US};
    if (v->type.kind == TYPE_TIMESTAMP) return (Moment){.us = ARG(call, index, int64_t)[row]};
    if (tsql_is_offset(v->type)) return tsql_stored_moment(vector_text(v, row));
    return tsql_moment(&(Value){v->type, .integer = ARG(call, index, int64_t)[row]});
}

MUST_USE bool set_any_moment(Call *call, size_t row, bool exists, Moment moment);

// Rounds to the result's type. It is an overflow if that lacks the moment, or if it does not exist.
MUST_USE SPECIALIZED bool set_moment(Call *call, size_t row, bool exists, Moment moment) {
    Type type = call->result.type;
    bool fits = exists && moment.us >= FIRST_TIMESTAMP_US && moment.us <= LAST_TIMESTAMP_US;
    if (fits && type.kind == TYPE_TIMESTAMP && !type.flavor) {
        RESULT(call, int64_t)[row] = moment.us;
    } else if (fits && type.kind == TYPE_DATE) {
        RESULT(call, int32_t)[row] = days_from_timestamp(moment.us);
    } else {
        return set_any_moment(call, row, exists, moment);
    }
    return true;
}
