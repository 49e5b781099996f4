// The files that a target has loaded, kept in a hidden table.
// Invariant: an entry commits with the file's rows, and its hash is that of the bytes that gave
// them.
#pragma once

#include "bind/files/file_set.h"
#include "load/internal.h"

// A file that the ledger lacks, or has with another size or time.
struct Arrival {
    TextFile file;
    Str hash;
    const Value *entry;  // The ledger's; null if it has none.
    bool is_new;         // In its content, and so to be loaded.
    atomic_uint_fast64_t rows;
};

MUST_USE bool ledger_compare(Load *l, TextFiles listed, Arrivals *out);
// Comes after the files have been read, and fails if one has changed meanwhile.
MUST_USE bool ledger_record(Load *l, Arrivals arrivals);
