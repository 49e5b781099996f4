// The values of one column of a row group, on their way to becoming a column chunk.
#pragma once

#include "parquet/dictionary.h"

// A reference to the next value of `plain`. Any other is one more than an index into `known`.
enum { NEXT_LITERAL = 0 };

typedef struct {
    size_t level_count;
    // One for each level. Definitions may be null if no value is; repetitions, in a flat column.
    const uint16_t *definitions, *repetitions;
    size_t count;  // Of the values that are not null.
    const PlainList *plain;
    // A caller that has already numbered its frequent values gives one reference for each value,
    // which saves hashing them again. Otherwise these are null.
    const uint16_t *references;
    const PlainList *known;
} ColumnValues;

// `*literals` counts those that were taken before.
static inline Str resolve_reference(const ColumnValues *values, uint16_t reference,
                                    size_t *literals) {
    return reference == NEXT_LITERAL ? plain_at(values->plain, (*literals)++)
                                     : plain_at(values->known, reference - 1U);
}

// One thread's working space for choosing between dictionary and plain values.
typedef struct {
    Dictionary dictionary;
    Buffer codes, known_codes;
    PlainList expanded;
} ValueCoder;

// With `codes`, `list` is the dictionary; without, it is all the values.
typedef struct {
    const PlainList *list;
    const uint16_t *codes;
} CodedValues;

void value_coder_open(ValueCoder *coder, Arena *arena, Budget *budget);
// The result is good until the next call.
CodedValues value_coder_run(ValueCoder *coder, const ColumnValues *values);
