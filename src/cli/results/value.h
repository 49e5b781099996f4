// How all the result formats spell a value.
#pragma once

#include "base/flavor.h"
#include "base/vector.h"

static inline bool result_is_null(const Vector *vector, size_t row) {
    return vector->type.kind == TYPE_NULL || vector_is_null(vector, row);
}

// For a row that is not null. `time_separator` goes between a date and a time.
void result_add_value(Builder *out, const Vector *vector, size_t row, char time_separator);

// A char is its code, as it is stored.
static inline bool result_is_number(Type t) {
    return (type_is_number(t) && !tsql_is_time(t)) || t.kind == TYPE_CHAR;
}
