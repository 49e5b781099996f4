// JSON's scanner, cutter, paths and conversions. Four bytes choose the columns and the extractor,
// two lines are the paths of the rows and of a column, and the rest is the file.
#include "formats/json_extractor.h"
#include "fuzz.h"

enum { PADDING_BYTES = 256 << 10 };

// Blanks push the cutter's first cut into the text, so that it must open containers.
static Str pad(Arena *arena, Str text) {
    Builder padded = {.arena = arena};
    size_t size = PADDING_BYTES - MIN(text.len / 2, PADDING_BYTES);
    size_t start = MIN(text.len, 1);
    builder_add(&padded, str_slice(text, 0, start));
    memset(builder_reserve(&padded, size), ' ', size);
    padded.len += size;
    builder_add(&padded, str_slice(text, start, text.len));
    return builder_str(&padded);
}

void fuzz(Arena *arena, Str input) {
    JsonOptions options = {.columns = fuzz_take_columns(arena, &input)};
    uint8_t choice = fuzz_take_byte(&input);
    JsonQuery column_path;
    Diag diag;
    if (!json_query_parse(arena, fuzz_take_line(arena, &input), &options.row_path, &diag) ||
        !json_query_parse(arena, fuzz_take_line(arena, &input), &column_path, &diag))
        return;
    if (choice & 1) APPEND(arena, &options.column_paths, column_path);
    options.allows_missing = choice & 2;
    EACH (column, options.columns)
        APPEND(arena, &options.defaults, (Value){column->type, .null = column->type.nullable});

    JsonScanner strict = json_scanner(fuzz_text(arena, input), false);
    JsonValue value;
    if (json_take_value(&strict, 0, &value)) json_unquote(&(Builder){.arena = arena}, value);
    fuzz_extract(arena, options.columns, json_extraction(arena, options),
                 choice >> 2 == 1 ? pad(arena, input) : input);
}
