// What a lake remembers of its commands: their records, and what fed each table.
// Invariants:
//   1. Nothing else depends on it. It is not synced, and what is missing or damaged is passed over.
//   2. A table's lineage is whole in itself, so it outlives job records and the tables it names.
#pragma once

#include "exec/connection.h"

// Oldest first.
MUST_USE bool past_job_ids(const Connection *c, Arena *arena, Strs *out, Diag *diag);
// `id` may be the start of one id alone, or "last". The arena owns the record.
MUST_USE bool past_job_load(const Connection *c, Str id, Arena *arena, json_t **out, Diag *diag);

// `table` is a full name. The arena owns the result, which has `table`, and `links`: each with
// `to`, `from`, `kind`, `job` and `time`.
json_t *lineage_load(const Connection *c, Str table, Arena *arena);
Str lineage_text(Arena *arena, const json_t *lineage);
