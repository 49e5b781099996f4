// A layout as Delta table properties, each of which holds JSON:
//   tarn.layout      the index and the distribution, as declared
//   tarn.buckets     what the first insert settled
//   tarn.partitions  the declared partitions
//   tarn.ranges      the column and boundaries of RANGE partitions
//   tarn.indexes     keys, secondary indexes and statistics
//   tarn.load        the load that keeps the table
// and delta.enableDeletionVectors. Here they are the members of one object, parsed.
#pragma once

#include "catalog/layout.h"
#include "delta/schema.h"

json_t *properties_from_layout(Arena *arena, const Layout *layout, Columns columns);
json_t *properties_from_metadata(Arena *arena, const json_t *metadata);
void properties_store(Arena *arena, const json_t *properties, json_t *metadata);
// Leaves out whatever no longer fits the schema, which another engine may have changed.
Layout properties_layout(Arena *arena, const json_t *properties, const DeltaSchema *schema);
MUST_USE bool properties_read_value(Arena *arena, const json_t *json, Type type, Value *out);

// Applies one job's change from `before` to `after` to `theirs`, which other jobs have made of
// `stored`. (`before` is `stored` as the job understood it.) False if both changed the declaration.
MUST_USE bool properties_merge(Arena *arena, const json_t *stored, const json_t *before,
                               const json_t *after, json_t *theirs);

// Forgets what the first insert settled.
void layout_unsettle(Layout *layout);
