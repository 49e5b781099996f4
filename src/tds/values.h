// Values on the wire (MS-TDS 2.2.5.5).
#pragma once

#include "base/vector.h"
#include "tds/wire_type.h"

enum { MOST_REQUEST_MB = 128, MOST_REQUEST_BYTES = MOST_REQUEST_MB << 20 };

enum {
    TOKEN_ROW = 0xD1,
    DAYS_FROM_1_TO_1970 = 719162,
    DAYS_FROM_1900_TO_1970 = 25567,
    DAY_BYTES = 3,
    ZONE_BYTES = 2,
    DATETIME_TICKS_A_SECOND = 300,
};
#define NULL_CHUNKS UINT64_MAX

// decode.c. False if it is no value of its type; the reader has passed it all the same. The result
// lives in `arena`.
MUST_USE bool take_value(Reader *reader, const WireType *wire, Arena *arena, Value *out,
                         Diag *diag);

// encode.c. `wire` holds the value, as one from `wire_type_fitting` does.
void put_value(Builder *out, const WireType *wire, const Value *value);
// Adds rows from `*row` on, until they run out or `out` has `enough` bytes. If a value does not fit
// its column, it gives that column's place, and otherwise -1.
int put_rows(Builder *out, const WireType *wires, const Batch *batch, size_t *row, size_t enough);
