// The least and greatest of a column's values, for statistics.
#pragma once

#include "base/type.h"
#include "parquet/plain.h"

enum { LONGEST_BOUND_BYTES = 64 };

// Bounds in the order of `value_compare`. A null one is unknown: NaN leaves no maximum, nor does a
// long string that can't be rounded up. A zero is -0 as a minimum and +0 as a maximum.
typedef struct {
    Value min, max;
} ChunkBounds;

// There is at least one value. Text is copied to `arena`, and cut if it is long.
ChunkBounds bounds_of(Arena *arena, Type type, const PlainList *values);

// The value that `encoded` holds. Text is borrowed.
Value plain_decode(Type type, Str encoded);
// A bound as a footer spells it, without a length. `space` may be used for the result.
Str bound_encode(const Value *bound, UInt128 *space);
// The reverse. Text is copied to `arena`. False if `encoded` has the wrong size.
MUST_USE bool bound_decode(Arena *arena, Type type, Str encoded, Value *out);
