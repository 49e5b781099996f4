// T-SQL's collations, and the order of its values. A collation is the byte in Type.collation, which
// tables store: three bits of rules, and above them a family that only names it. The default,
// SQL_Latin1_General_CP1_CI_AS, is 0.
// Invariants:
//   1. Every collation ignores trailing blanks.
//   2. Two strings have equal sort keys just when they fold to the same text.
#pragma once

#include "base/flavor.h"

enum {
    COLLATION_KEEPS_CASE = 1,
    COLLATION_DROPS_ACCENTS = 2,
    COLLATION_BINARY = 4,  // By code point. It comes with COLLATION_KEEPS_CASE, and only that.
};

// False if tarn has no such collation.
MUST_USE bool collation_find(Str name, uint8_t *out);
Str collation_name(Arena *arena, uint8_t collation);
// Whether a varchar's bytes are UTF-8, and not code page 1252.
bool collation_is_utf8(uint8_t collation);

static inline Str without_trailing_blanks(Str text) {
    while (text.len && text.ptr[text.len - 1] == ' ') text.len--;
    return text;
}

// The one form of all characters that the collation takes as equal.
int32_t collation_fold_point(int32_t point, uint8_t collation);
// Folds each character, so that each stays one. The result is `text`, or replaces what `buffer`
// had.
Str collation_fold(Builder *buffer, Str text, uint8_t collation);
// A number by which single characters sort.
uint64_t collation_weight(int32_t point, uint8_t collation);

// These take the text of a value that has a cell. The result lies in that text, or replaces what
// `buffer` had. The first gives one and the same value for all that are equal, and the second bytes
// that sort as T-SQL sorts the values.
Str collation_match_key(Builder *buffer, Type type, Str text);
Str collation_order_key(Builder *buffer, Type type, Str text);
// Whether equal values differ at most in case and in their padding.
static inline bool collation_is_plain(Type type) {
    return !tsql_is_offset(type) && !(type.collation & COLLATION_DROPS_ACCENTS);
}
// Orders two values of one type as T-SQL does, null first. `a` gives the collation.
int collation_compare(const Value *a, const Value *b);
