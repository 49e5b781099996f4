#include "text/read/tile.h"

size_t tile_count_vacant(const ScannedTile *tile) {
    size_t count = 0;
    for (size_t i = 0; i < tile->count; i++) count += tile_row_is_vacant(tile, i);
    return count;
}

static void list_in_full_rows(const ScannedTile *tile, size_t field, ScannedFields *fields) {
    uint32_t gap = (uint32_t)tile->grammar->dialect.delimiter.len;
    for (size_t i = 0; field && i < tile->count; i++) {
        const uint32_t *end = tile->ends[i] + field;
        fields->start[i] = end[-1] + gap;
        fields->size[i] = end[0] - end[-1] - gap;
    }
    for (size_t i = 0; !field && i < tile->count; i++) {
        fields->start[i] = tile->starts[i];
        fields->size[i] = tile->ends[i][0] - tile->starts[i];
    }
}

// A missing field is put at the padding, where it cannot seem to start with a quote.
static void list_in_any_rows(const ScannedTile *tile, size_t field, ScannedFields *fields) {
    uint32_t gap = (uint32_t)tile->grammar->dialect.delimiter.len;
    for (size_t i = 0; i < tile->count; i++) {
        fields->start[i] = (uint32_t)tile->chunk->passage.text.len;
        fields->size[i] = 0;
        if (field >= tile->rows[i]->width) continue;
        fields->start[i] = field ? tile->ends[i][field - 1] + gap : tile->starts[i];
        fields->size[i] = tile->ends[i][field] - fields->start[i];
    }
}

static void list_fields(const ScannedTile *tile, size_t field, ScannedFields *fields) {
    fields->text = tile->chunk->passage.text.ptr;
    fields->count = tile->count;
    if (field < tile->least_width) {
        list_in_full_rows(tile, field, fields);
    } else {
        list_in_any_rows(tile, field, fields);
    }
    for (size_t i = tile->count; i % FIELDS_AT_ONCE; i++) {
        fields->start[i] = tile->starts[0];
        fields->size[i] = 0;
    }
}

static Str field_text(const ScannedFields *fields, size_t i) {
    return (Str){fields->text + fields->start[i], fields->size[i]};
}

// Gives a bit for each field that had quotes.
SPECIALIZED uint64_t strip_quotes(ScannedFields *fields, Str quote) {
    uint64_t quoted = 0;
    for (size_t i = fields->count; i-- > 0;) {
        bool has = quote.len == 1 ? fields->text[fields->start[i]] == quote.ptr[0]
                                  : fields->size[i] >= 2 * quote.len &&
                                        str_starts_with(field_text(fields, i), quote);
        fields->start[i] += has * (uint32_t)quote.len;
        fields->size[i] -= 2 * has * (uint32_t)quote.len;
        quoted = 2 * quoted + has;
    }
    return quoted;
}

static uint64_t empty_fields(const ScannedFields *fields) {
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < fields->count; i++) least = MIN(least, fields->size[i]);
    uint64_t found = 0;
    for (size_t i = fields->count; !least && i-- > 0;) found = 2 * found + !fields->size[i];
    return found;
}

static uint64_t fields_equal_to(const ScannedFields *fields, Str wanted) {
    uint64_t found = 0;
    for (size_t i = 0; i < fields->count; i++)
        found |= (uint64_t)str_equal(field_text(fields, i), wanted) << i;
    return found;
}

static uint64_t fields_holding(const ScannedFields *fields, uint64_t among, char byte) {
    uint64_t found = 0;
    for (; among; among &= among - 1) {
        Str text = field_text(fields, __builtin_ctzll(among));
        if (memchr(text.ptr, byte, text.len)) found |= among & -among;
    }
    return found;
}

Marks tile_list_fields(const ScannedTile *tile, size_t field, Type type, ScannedFields *out) {
    const TextDialect *dialect = &tile->grammar->dialect;
    const Chunk *chunk = tile->chunk;
    Str quote = dialect->quote;
    Marks marks = {0};
    list_fields(tile, field, out);
    if (dialect->null_escape.ptr) marks.null = fields_equal_to(out, dialect->null_escape);
    if (type.kind == TYPE_STRING && (dialect->empty_string_is_null || dialect->rules))
        marks.null |= empty_fields(out);
    if (chunk->has_quotes) {
        uint64_t quoted = quote.len == 1 ? strip_quotes(out, (Str){&(char){quote.ptr[0]}, 1})
                                         : strip_quotes(out, quote);
        if (chunk->has_doubled_quotes) marks.doubled = fields_holding(out, quoted, quote.ptr[0]);
    }
    if (chunk->has_escapes)
        marks.escaped = fields_holding(out, bits_below(out->count), dialect->escape.ptr[0]);
    return marks;
}

Str tile_field_text(const ScannedTile *tile, const ScannedFields *fields, Marks marks, size_t i) {
    Str text = field_text(fields, i);
    if (!((marks.doubled | marks.escaped) >> i & 1)) return text;
    char *room = tile->chunk->unescaped.ptr + fields->start[i];
    if (marks.doubled >> i & 1) text = undouble_quotes(tile->grammar->dialect.quote, text, room);
    if (marks.escaped >> i & 1) text = remove_escapes(tile->grammar, text, room);
    return text;
}
