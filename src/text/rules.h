// How a language above this layer turns fields into values and back, and words its hints.
// Under such rules an empty field is null, `""` is the empty string, empty lines are skipped unless
// a row has one field, and only the columns that are wanted are converted.
#pragma once

#include "base/diag.h"
#include "base/vector.h"

typedef struct FieldRules FieldRules;
struct FieldRules {
    // Whether the type's plain spellings, those of quick.h, mean what they mean there.
    bool (*is_plain)(const FieldRules *rules, Type type);
    // Rounds, pads and checks those of a vector's first 64 values that `rows` has a bit for, and
    // gives the bits of those that it leaves to `convert`.
    uint64_t (*fit)(Arena *arena, Vector *values, uint64_t rows);
    // Converts any field, or says in the diagnostic's message and hint what is wrong with it.
    bool (*convert)(const FieldRules *rules, Arena *arena, Str text, Type type, Value *out,
                    Diag *diag);
    // Appends a value that is not null.
    void (*spell)(Builder *out, const Value *value);
    // The digits after a timestamp's seconds. Negative for a type that only `spell` can write.
    int (*places)(Type type);
};
