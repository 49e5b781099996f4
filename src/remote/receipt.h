// The table `tarn_published` in a remote schema, with a row for each table that tarn keeps there.
#pragma once

#include "remote/internal.h"

#define RECEIPTS "tarn_published"

typedef struct {
    bool exists;
    Str source, fingerprint;
    int64_t version;
    Str table_id;  // As in RemoteTable.
    bool made;     // tarn created the table, and so may change its columns' types.
} Receipt;

// Makes the table of receipts if need be, and locks the table's receipt. `table` is
// spelled as the server has it.
MUST_USE bool receipt_open(Remote *r, Arena *arena, RemoteName table, Receipt *out, Diag *diag);
MUST_USE bool receipt_write(Remote *r, Arena *arena, RemoteName table, const Receipt *receipt,
                            Diag *diag);
// PostgreSQL's publishers of one name take turns from here until they commit.
MUST_USE bool take_turn(Remote *r, Arena *arena, Str name, Diag *diag);
