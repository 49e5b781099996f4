// The journal as a whole: which commits it still has, when they were made, and what they moved.
#pragma once

#include "catalog/journal.h"
#include "catalog/object_name.h"

typedef struct {
    int64_t number, time_us;
    Str job;
    bool undone, is_vacuum;
    LIST(JournalStep) steps;  // But for outputs.
} DatedRecord;
typedef LIST(DatedRecord) DatedRecords;

// The unbroken run of records that ends with the last. The caller holds the journal's lock.
MUST_USE bool records_read(const Lake *lake, Arena *arena, DatedRecords *out, Diag *diag);
// Appends those that have followed.
MUST_USE bool records_catch_up(const Lake *lake, Arena *arena, DatedRecords *records, Diag *diag);
// Null if it is not among them.
const DatedRecord *records_find(DatedRecords records, int64_t number);
// The record of a Delta commit with this `commitInfo`; null if it is gone, or there never was one.
const DatedRecord *records_find_commit(DatedRecords records, const json_t *info);
// By folder, the last version that tarn gave each table which it has not dropped since.
MUST_USE bool records_last_versions(const Lake *lake, DatedRecords records, Arena *arena,
                                    json_t **out, Diag *diag);
// Lets go of the records below `first`, which may then be removed. `last_versions` outlast them.
MUST_USE bool records_expire(const Lake *lake, int64_t first, const json_t *last_versions,
                             Arena *arena, Diag *diag);

// The name of the table that has or had this folder.
ObjectName folder_table_name(Arena *arena, Str folder);
