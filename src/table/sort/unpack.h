// Turns the packed rows of a row group back into columns.
#pragma once

#include "table/sort/row_format.h"

// One thread's working space.
typedef struct Unpacker Unpacker;
Unpacker *unpacker_open(Arena *arena, Budget *budget, const RowFormat *format);

// Gives one for each stored column, good until the next call.
const ColumnValues *unpack_rows(Unpacker *unpacker, RowRefs rows);
