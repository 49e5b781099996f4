// What each of the result formats provides.
#pragma once

#include "cli/results/value.h"
#include "text/write/fields.h"

// Appends a result set's text to `out`, which the caller may empty between calls. Nothing is
// appended before the first row or the end, so a query that fails at once prints nothing.
typedef struct Printer Printer;
struct Printer {
    void (*add_tile)(Printer *printer, const Batch *batch, Tile tile, Builder *out);
    void (*end)(Printer *printer, Builder *out);
    uint64_t rows;  // Before this tile; the caller counts them.
};

Printer *csv_printer_open(Arena *arena, Columns columns);
Printer *json_printer_open(Arena *arena, Columns columns);
Printer *table_printer_open(Arena *arena, Columns columns);
