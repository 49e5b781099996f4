// What a column's values allow its type to be. A value counts as a number, a time or a GUID only
// in a spelling that loses nothing when it is read so: not 007, +1, 1,5 or 01/02/2024.
#pragma once

#include "text/advice/example.h"
#include "text/rules.h"

// A zeroed one has seen no value.
typedef struct {
    unsigned ruled_out;  // A bit for each candidate.
    size_t longest, whole_digits, places;
    uint64_t typed;    // Values that are numbers, times or GUIDs.
    Examples dressed;  // Numbers and dates as people write them.
    Examples words;    // The rest, but for codes such as 007.
} Evidence;

// `scratch` is for garbage.
void evidence_add(Evidence *evidence, Str text, const FieldRules *rules, Arena *scratch);
void evidence_merge(Evidence *into, Evidence other);
Type evidence_type(Evidence evidence);
// The values that keep a column of mostly numbers or dates text; null if it is not such a column.
const Examples *evidence_oddities(const Evidence *evidence);
