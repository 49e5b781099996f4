// The `stats` of an `add` action.
#pragma once

#include "delta/data_file.h"
#include "delta/schema.h"

Str delta_write_statistics(Arena *arena, const DeltaSchema *schema, const DataFile *file);
// Sets the `rows` and `stats` of a file whose `partition` is set. Unless the text is known to be
// `exact`, its bounds are widened by as much as other writers round or cut them.
void delta_read_statistics(Arena *arena, const DeltaSchema *schema, Str text, bool exact,
                           DataFile *file);
