// wire: parts of a plan as bytes, for another process of the same build. base/wire.h has the rules
// and the means. A reader uses its end's runtime and store, and needs no transaction.
#pragma once

#include "catalog/wire.h"
#include "expr/wire.h"
#include "plan/plan.h"

// table.c
void wire_layout(Wire *w, Layout *layout);
// It may be null. It arrives with as many files as it has, so that row ids hold, but all are blank.
void wire_table(Wire *w, const Table **table);
// One of `table->files`. A reader fills its place in a table that `wire_table` gave.
void wire_table_file(Wire *w, const Table *table, const DataFile **file);
// Any file, such as a new one. Of its `add`, only the path and the deletion vector go.
void wire_data_file(Wire *w, const Table *table, DataFile *file);

// files.c
void wire_dialect(Wire *w, TextDialect *dialect);
void wire_file_scan(Wire *w, FileScan *scan, size_t columns);  // Without its files.

// rel.c
void wire_fields(Wire *w, Fields *fields);
// With its inputs, and without notes. A scan has no files until it takes its share (wire/shares.h),
// and a REL_RECEIVED no source.
void wire_rel(Wire *w, Rel **rel);

// Why another process cannot compute it, or null if one can. For a node, this is about its own
// expressions and its scan, not its inputs. What cannot travel is computed by the coordinator.
const char *expr_stays(const Expr *e);
const char *node_stays(const Environment *environment, const Rel *node);
// Whether reading it is a reason to start vertices. A small #temp table is not, as scripts loop
// over those.
bool table_suits_vertices(const Environment *environment, const Table *table);

// Places in scripts come back whole only to the end that sent them, so a job keeps one.
static inline WireEnd *wire_end_for(Arena *arena, const Environment *environment) {
    return CLONE(arena, (WireEnd){arena, environment->runtime, .store = environment->store});
}
