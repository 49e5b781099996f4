// One array, with an object on a line for each row. Written by hand, since a JSON library would
// merge repeated names and pass decimals through doubles.
#include <math.h>

#include "cli/results/format.h"

typedef struct {
    Printer printer;
    Columns columns;
    Builder value;
} JsonPrinter;

static void add_string(Builder *out, Str text) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    builder_char(out, '"');
    size_t done = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = text.ptr[i];
        if (byte >= ' ' && byte != '"' && byte != '\\') continue;
        builder_add(out, str_slice(text, done, i));
        done = i + 1;
        const char *found = memchr(special, byte, strlen(special));
        if (found) {
            builder_add(out, (Str){(char[]){'\\', letters[found - special]}, 2});
        } else {
            builder_format(out, "\\u%04x", byte);
        }
    }
    if (done < text.len) builder_add(out, str_slice(text, done, text.len));
    builder_char(out, '"');
}

// JSON has no NaN and no infinities.
static bool is_bare(const Vector *vector, size_t row) {
    if (type_is_real(vector->type)) return isfinite(vector_get(vector, row).real);
    return result_is_number(vector->type) || vector->type.kind == TYPE_BOOL;
}

static void add_value(JsonPrinter *json, const Vector *vector, size_t row, Builder *out) {
    if (result_is_null(vector, row)) {
        builder_add(out, STR("null"));
    } else if (is_bare(vector, row)) {
        result_add_value(out, vector, row, 'T');
    } else {
        json->value.len = 0;
        result_add_value(&json->value, vector, row, 'T');
        add_string(out, builder_str(&json->value));
    }
}

static void add_tile(Printer *printer, const Batch *batch, Tile tile, Builder *out) {
    JsonPrinter *json = (JsonPrinter *)printer;
    for (size_t row = 0; row < tile.count; row++) {
        builder_add(out, printer->rows + row ? STR(",\n{") : STR("[\n{"));
        for (size_t i = 0; i < json->columns.count; i++) {
            if (i) builder_char(out, ',');
            add_string(out, json->columns.items[i].name);
            builder_char(out, ':');
            add_value(json, &batch->columns[i], tile.first + row, out);
        }
        builder_char(out, '}');
    }
}

static void end(Printer *printer, Builder *out) {
    builder_add(out, printer->rows ? STR("\n]\n") : STR("[]\n"));
}

Printer *json_printer_open(Arena *arena, Columns columns) {
    JsonPrinter *json = NEW(arena, JsonPrinter);
    *json = (JsonPrinter){{.add_tile = add_tile, .end = end}, columns, {.arena = arena}};
    return &json->printer;
}
