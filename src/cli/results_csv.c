// A header, then a line for each row. Null is nothing, and the empty string is "".
#include "cli/results_format.h"
#include "text/rows.h"

typedef struct {
    Printer printer;
    RowFormatter *formatter;
} CsvPrinter;

static void spell(const Vector *vector, Tile tile, const TextDialect *dialect, Fields *out) {
    (void)dialect;
    fields_start(out, vector, tile, 0);
    for (size_t row = 0; row < tile.count; row++) {
        if (!fields_is_null(out, row)) result_add_value(&out->bytes, vector, tile.first + row, ' ');
        fields_end_row(out, row);
    }
}

static const char *alphabet(Type type, const TextDialect *dialect) {
    (void)type;
    (void)dialect;
    return NULL;
}

static void start_if_new(Printer *printer, Builder *out) {
    if (!printer->rows) row_formatter_add_header(((CsvPrinter *)printer)->formatter, out);
}

static void add_tile(Printer *printer, const Batch *batch, Tile tile, Builder *out) {
    start_if_new(printer, out);
    row_formatter_add_tile(((CsvPrinter *)printer)->formatter, batch, tile, out);
}

Printer *csv_printer_open(Arena *arena, Columns columns) {
    TextDialect dialect = {
        .delimiter = STR(","), .row_delimiter = STR("\n"), .quoting = true, .char_as_text = true};
    RowStyle style = {spell, alphabet, QUOTE_IF_NEEDED};
    CsvPrinter *csv = NEW(arena, CsvPrinter);
    csv->printer = (Printer){.add_tile = add_tile, .end = start_if_new};
    csv->formatter = row_formatter_open(arena, columns, &dialect, style, cpu_probe());
    return &csv->printer;
}
