// A header, then a line for each row. Null is nothing, and the empty string is "".
#include "cli/results/format.h"
#include "text/write/rows.h"

typedef struct {
    Printer printer;
    RowFormatter *formatter;
} CsvPrinter;

static void add_value(Builder *out, const Vector *vector, size_t row, const void *context) {
    (void)context;
    result_add_value(out, vector, row, ' ');
}

static void spell(const Vector *vector, Tile tile, const TextDialect *dialect, Cpu cpu,
                  Fields *out) {
    (void)cpu;
    fields_build(out, vector, tile, dialect->null_escape, add_value, NULL);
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
