// Parquet files on this machine with some of the columns and row groups of one in an object store.
// An excerpt is a whole file of one row group, or of none, with its source's full schema.
// Invariants:
//   1. It has no holes. In place of a chunk that was left out stand bytes that are no page header,
//      so reading that column fails, and never gives zeros or nulls.
//   2. Its rows are those of its source from `first_row` on, in their order.
#pragma once

#include "parquet/footer_reader.h"
#include "store/cache.h"

typedef struct {
    Str name;  // On this machine.
    uint64_t first_row, rows;
} Excerpt;
typedef LIST(Excerpt) Excerpts;

typedef struct {
    bool *columns, *groups;  // One for each of the footer's.
    bool must_fit;           // Room for the excerpts is reserved in the cache.
} Choice;
// Of nothing.
Choice choice_for(Arena *arena, const Footer *footer);
// About what the excerpt of a row group takes on disk, with these columns.
uint64_t excerpt_bytes(const Footer *footer, const GroupPlace *group, const bool *columns);

// Gives one for each chosen row group, or else one with no rows. `cache` holds them. Only the
// chunks that it does not have yet are fetched. Gives none if they must fit, and do not.
MUST_USE bool make_excerpts(Runtime *runtime, Store *store, Cache *cache, InFile *file,
                            const Footer *footer, Choice choice, Arena *arena, Excerpts *out,
                            Diag *diag);
