// Cuts sorted rows into data files and row groups, and writes those on all threads.
#pragma once

#include "table/sort/row_format.h"
#include "table/writer.h"

enum { ROW_GROUP_ROWS = 128 << 10, MOST_ROW_GROUP_BYTES = 32 << 20 };

// The packed rows that a thread may encode at one time.
size_t affordable_group_bytes(const Runtime *runtime);

typedef struct Output Output;

// `layout` is settled. The files' descriptions go to `results`, and all else to `arena`.
Output *output_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target,
                    const Layout *layout, const RowFormat *format, Tuples partitions);
// Writes the next rows in order, which are not needed afterwards.
MUST_USE bool output_write(Output *output, RowRefs rows, Diag *diag);
// Makes all files durable.
MUST_USE bool output_finish(Output *output, DataFiles *files, Diag *diag);
