// A field's text, without what protects it in the file.
#pragma once

#include "convert/parse.h"
#include "text/read/scan.h"

// `text` lay between quotes. `out` has room for as much.
Str undouble_quotes(Str quote, Str text, char *out);
// `out` may be the text itself.
Str remove_escapes(const RowGrammar *grammar, Str text, char *out);

// A good row, in the text that it was found in.
typedef struct {
    const char *text;
    uint32_t start, width;
    const uint32_t *ends;
} RowText;

static inline RowText row_text(Passage passage, const Row *row, const uint32_t *ends) {
    return (RowText){passage.text.ptr, row->start, row->width, ends + row->first_end};
}
static inline Str row_bytes(RowText row) {
    return (Str){row.text + row.start, row.ends[row.width - 1] - row.start};
}
static inline bool row_is_blank(RowText row) {
    return row.width == 1 && !trim_blanks(row_bytes(row)).len;
}

// Copies the fields, one at a time, for a dialect with no escape character.
Strs row_fields(Arena *arena, const RowGrammar *grammar, RowText row);
