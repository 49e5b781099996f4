// Packs one worker's batches into rows, and numbers the wide values that it sees often.
#pragma once

#include "table/sort/row_format.h"

typedef struct RowPacker RowPacker;

RowPacker *packer_open(Arena *arena, Runtime *runtime, const RowFormat *format, int worker);
// Takes a batch, and gives the size of each selected row.
const size_t *packer_measure(RowPacker *packer, Selection selection);
// Packs the batch's selected rows from `first` on into `bytes`, which has a Buffer's slack, and
// fills in their references but for the group.
void packer_write(RowPacker *packer, size_t first, RowRefs refs, char *bytes);

// Tells the format what the references of all workers mean. A worker without rows has no packer.
void packers_publish(RowPacker *const *packers, Arena *arena, Runtime *runtime, RowFormat *format);
