// One column, to and from its field in a `schemaString`.
#pragma once

#include "base/diag.h"
#include "base/storage.h"
#include "delta/json_tree.h"

enum { MOST_NESTING = 32 };

// `table` is for messages. The column borrows from `field`.
MUST_USE bool delta_read_field(Arena *arena, const json_t *field, Mapping mapping, Str table,
                               Column *out, Diag *diag);
// A new reference. It keeps what other engines noted in `old`, the column's field so far, or null.
json_t *delta_write_field(const Column *column, const json_t *old);
