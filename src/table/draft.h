// Where a write notes what it does to a table: in its transaction, or where it has none, in a
// draft.
#pragma once

#include <pthread.h>

#include "table/writer.h"

// A file of the table that goes, or with `masked` stays without those rows.
typedef struct {
    int file;  // Its place in `Table.files`.
    const roaring_bitmap_t *masked;
} Removal;

struct Draft {
    Arena *arena;  // Has no parent, since the workers use it.
    pthread_mutex_t lock;
    Strs named;  // Every file that was begun.
    DataFiles added, rewritten;
    LIST(Removal) removals;
    int64_t rows_before;  // ROUND ROBIN goes on from here.
};

// It lives as long as `arena`. The table of its target must be settled.
Draft *draft_open(Arena *arena);

// The layout to write with.
const Layout *target_layout(const TableTarget *target);
int64_t target_rows_before(const TableTarget *target);
// As `insert_stage_file`.
Str target_name_file(const TableTarget *target, Values partition);
// As `insert_finish`.
void target_add_files(const TableTarget *target, DataFiles files, const Layout *settled);
// `t` is null with a draft, which borrows `masked`.
MUST_USE bool target_remove_file(const TableTarget *target, Transaction *t, Removal removal,
                                 Diag *diag);
// Takes files that hold only rows which the table had, or those with new values in place.
MUST_USE bool target_add_rewritten(const TableTarget *target, Transaction *t, DataFiles files,
                                   Diag *diag);
