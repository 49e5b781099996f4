// Takes rows out of a table and puts others in, touching only the files that it must. UPDATE,
// DELETE, MERGE and whatever else changes rows all end here.
#pragma once

#include "table/writer.h"

typedef LIST(const DataFile *) FileList;

// Reads data files of any writer, which only the engine can.
typedef struct FileScanner FileScanner;
struct FileScanner {
    // Batches have the table's columns, and then the row's id. Masked rows are left out.
    bool (*scan)(FileScanner *scanner, const Table *table, FileList files, Sink *sink, Diag *diag);
};

// A batch's columns. An update has both an old row and a new one.
enum {
    CHANGE_OLD_ROW,  // Its id, or null.
    CHANGE_HAS_NEW_ROW,
    CHANGE_NEW_VALUES,  // The table's columns follow, unless there is never a new row.
};

typedef struct {
    TableTarget target;
    Transaction *transaction;  // Null if the target has a draft.
    // If there are any, an update has values for only these columns, which `table_takes_patches`.
    Ints patched_columns;
    // May be null. By the end it tells, for each column, whether a patch may give it another value.
    const bool *differing;
    bool repeats_fail;  // Otherwise the first change of a row counts, and the rest are left out.
    FileScanner *scanner;
} ChangeTarget;

// Whether rows can take new values for these columns where they lie: none of them decides a row's
// place, tarn wrote every file, and the table does not ask for deletion vectors.
bool table_takes_patches(const Table *table, Ints columns);

// What the commit needs lives in `arena`.
MUST_USE bool table_changer_open(Arena *arena, Runtime *runtime, const ChangeTarget *target,
                                 Sink **out, Diag *diag);
