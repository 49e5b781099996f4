// Packs one worker's batches into rows, and numbers the wide values that it sees often.
#pragma once

#include "table/row_format.h"

typedef struct Packer Packer;

Packer *packer_open(Arena *arena, Runtime *runtime, const RowFormat *format, int worker);
// Takes a batch, and gives the size of each selected row.
const size_t *packer_measure(Packer *packer, Selection selection);
// Packs the batch's selected rows from `first` on into `bytes`, which has a Buffer's slack, and
// fills in their references but for the group.
void packer_write(Packer *packer, size_t first, RowRefs refs, char *bytes);

// Tells the format what the references of all workers mean. A worker without rows has no packer.
void packers_publish(Packer *const *packers, Arena *arena, Runtime *runtime, RowFormat *format);
