// Removes the files that nothing needs any more.
// Invariants:
//   1. It removes only what was there before it looked for leases, and so nothing of a later job.
//   2. Any subset of its removals leaves the lake sound, so it may be interrupted anywhere.
//   3. A file in a table's folder goes only if a log names it, or it is named as writers do.
//   4. In an object store it may stand still before any removal, for any time. So there it removes
//      only names that are never used again, and announces those that a job could miss.
#pragma once

#include "catalog/journal.h"

enum { DEFAULT_RETAIN_HOURS = 7 * 24 };

typedef struct {
    int64_t now_us, retain_us;
    bool overrides_tables;  // Otherwise a table's own retention counts, if it is longer.
    bool dry_run;
    Str folder;  // Of the only table to clean; empty for the whole lake.
} VacuumOptions;

// In the order of removal.
typedef enum {
    WASTE_OLD_FILE,
    WASTE_ORPHAN,
    WASTE_LOG_ENTRY,
    WASTE_RECORD,
    WASTE_DROPPED,
    WASTE_LEFTOVER,
    WASTE_KINDS
} WasteKind;

typedef struct {
    WasteKind kind;
    Str path;  // A file, or a folder with all that it holds.
    uint64_t files, bytes;
} Waste;
typedef LIST(Waste) Wastes;

// `*out` is what went, or in a dry run would go, even if it then failed. A table whose log cannot
// be read is left alone, and fails the vacuum once the others are done.
MUST_USE bool vacuum(const Lake *lake, const VacuumOptions *options, Arena *arena, Wastes *out,
                     Diag *diag);
