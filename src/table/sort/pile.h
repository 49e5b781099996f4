// Packed rows in no order, in memory or in a spill file.
#pragma once

#include "store/store.h"
#include "table/sort/row_ref.h"

// A parcel ends with the row that takes it past this size.
enum { PARCEL_BYTES = 256 << 10 };

// References, followed by their rows.
typedef struct {
    RowRefs refs;     // Without items if it is on disk.
    size_t bytes;     // Of both.
    uint64_t offset;  // On disk.
} Parcel;

typedef struct {
    SpillFile *file;  // Null in memory.
    LIST(Parcel) parcels;
    size_t rows, bytes;
} Pile;

void pile_add(Arena *arena, Pile *pile, Parcel parcel);
// Reads a parcel into `place`, which then starts with its references.
MUST_USE bool parcel_read(SpillFile *file, const Parcel *parcel, RowRef *place, Diag *diag);
// Picks `count` rows, at most all, from all over the pile. Those on disk are read into `arena`.
MUST_USE bool pile_sample(const Pile *pile, size_t count, Arena *arena, RowRefs *out, Diag *diag);
