// What the checks of `tarn verify` share. A check fails only if it cannot go on; what it finds
// wrong with the lake is a fault, and a row of the result.
#pragma once

#include "upkeep/internal.h"

typedef struct {
    Connection *connection;
    Lake lake;
    Diag *diag;
    Str object;  // What is being checked.
    Listing faults;
    int64_t fault_count, tables, files, rows, unchecked_tables;
    json_t *last_versions;  // As `records_last_versions` gives them.
} Inspection;

// verify.c
void fault(Inspection *in, Str path, const char *format, ...) PRINTF_LIKE(3);
// Makes a fault of the failure in `diag`, unless that says nothing about the lake.
MUST_USE bool fault_from_failure(Inspection *in, Str path);

// verify_log.c. The caller holds the journal's lock.
MUST_USE bool verify_journal(Inspection *in, Arena *arena);
MUST_USE bool verify_log(Inspection *in, Str folder, Arena *arena);

// verify_file.c
MUST_USE bool verify_file(Inspection *in, const Table *table, const DataFile *file, Arena *arena);
