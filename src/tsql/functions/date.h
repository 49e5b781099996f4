// What the functions of dates and times share.
#pragma once

#include "convert/format.h"
#include "convert/tsql_time.h"
#include "tsql/builtin.h"

static inline Moment moment_argument(const Call *call, size_t index, size_t row) {
    const Vector *v = &call->args[index];
    if (v->type.kind == TYPE_DATE) return (Moment){.us = ARG(call, index, int32_t)[row] * DAY_US};
    if (v->type.kind == TYPE_TIMESTAMP) return (Moment){.us = ARG(call, index, int64_t)[row]};
    Value value = vector_get(v, row);
    return tsql_moment(&value);
}

// Rounds to the result's type. It is an overflow if that lacks the moment, or if it does not exist.
MUST_USE bool set_moment(Call *call, size_t row, bool exists, Moment moment);
