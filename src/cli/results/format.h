// What each of the result formats provides, and how they all spell a value.
#pragma once

#include "base/flavor.h"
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

static inline bool result_is_null(const Vector *vector, size_t row) {
    return vector->type.kind == TYPE_NULL || vector_is_null(vector, row);
}

// For a row that is not null. `time_separator` goes between a date and a time.
void result_add_value(Builder *out, const Vector *vector, size_t row, char time_separator);

// A char is its code, as it is stored.
static inline bool result_is_number(Type t) {
    return (type_is_number(t) && !tsql_is_time(t)) || t.kind == TYPE_CHAR;
}
