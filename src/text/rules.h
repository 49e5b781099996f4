// T-SQL's rules for the fields of a text file. An empty field is null, `""` is the empty string,
// empty lines are skipped unless a row has one field, and only wanted columns are converted.
#pragma once

#include "base/diag.h"
#include "base/vector.h"
#include "convert/parse.h"
#include "convert/tsql_field.h"

typedef struct {
    DateFormat dates;
    // The types were inferred from other files, so a value that they would change is a bad one.
    bool keeps_digits;
} FieldRules;

// `date_format` is a file format's DATE_FORMAT, which is borrowed, and `date_order` is "mdy", "dmy"
// and so on. Either may be empty.
const FieldRules *tsql_field_rules(Arena *arena, Str date_format, Str date_order);

// As in 007, which is a code and no number.
static inline bool has_leading_zero(Str text) {
    return text.len > 1 && text.ptr[0] == '0' && is_digit_byte(text.ptr[1]);
}

// Whether the type's plain spellings, those of quick.h, mean what they mean there.
bool rules_take_plain(const FieldRules *rules, Type type);
// Rounds, pads and checks those of a vector's first 64 values that `rows` has a bit for, and gives
// the bits of those that it leaves to `rules_convert`.
uint64_t rules_fit(Arena *arena, Vector *values, uint64_t rows);
// Converts any field as CAST does, but for money with a decimal comma, or says what is wrong with
// it.
MUST_USE bool rules_convert(const FieldRules *rules, Arena *arena, Str text, Type type, Value *out,
                            Diag *diag);
