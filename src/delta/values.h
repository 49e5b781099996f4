// Single values as a Delta log spells them, in partitions and in statistics.
#pragma once

#include "convert/unicode.h"
#include "delta/schema.h"

// `value` is not null. Binary comes out as hexadecimal, which is not how Delta spells it.
Str delta_value_text(Arena *arena, const Value *value);
MUST_USE bool delta_parse_value(Arena *arena, Str text, Type type, Value *out);
Str delta_guid_in_case(Arena *arena, Str guid, LetterCase to);

// Of a partition column, in the `partitionValues` of a file.
Str delta_partition_text(Arena *arena, const Column *column, const Value *value);
MUST_USE bool delta_parse_partition(Arena *arena, Str text, Type type, Value *out);

// A string, or JSON's null, as a new reference.
json_t *delta_value_json(Arena *arena, const Value *value);
// An array of those, as a new reference.
json_t *delta_tuple_json(Arena *arena, Values tuple);
// Equal for two tuples of the same types exactly when they name one partition.
Str delta_partition_key(Arena *arena, Values partition);

// Fails for a value that Delta would not read back.
MUST_USE bool delta_check_partition(const DeltaSchema *schema, Values partition, Diag *diag);
// "a=1/b=x/", as Hive spells it. Only the log says what a file's partition is.
Str delta_partition_folder(Arena *arena, const DeltaSchema *schema, Values partition);
