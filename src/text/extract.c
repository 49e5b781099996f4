// Rows are taken a tile at a time, and each tile a column at a time: the tile's text stays in the
// first cache, and each loop sees one type.
#include "text/extract.h"

#include <utf8proc.h>

#include "text/bad_row.h"

typedef struct {
    Chunk *chunk;
    size_t count;
    uint32_t starts[TILE_ROWS];
    const uint32_t *ends[TILE_ROWS];
    int64_t lines[TILE_ROWS];
} Tile;

Extractor extractor_new(Arena *arena, const Grammar *grammar, Columns columns, Ints wanted) {
    Target *targets = NEW_ARRAY(arena, Target, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        targets[i] = (Target){.column = columns.items[i], .place = -1};
    }
    for (size_t i = 0; i < wanted.count; i++) targets[wanted.items[i]].place = (int)i;
    return (Extractor){.grammar = grammar, .targets = targets, .values = arena_open(arena)};
}

// Takes good rows, and stops before a bad one unless it may be dropped.
static void fill_tile(Extractor *e, Tile *tile) {
    size_t count = 0;
    for (RowRange *range; count < TILE_ROWS && (range = chunk_rows(tile->chunk));) {
        const Row *row = range->next;
        for (; count < TILE_ROWS && row != range->end && row_is_good(row); row++, count++) {
            tile->starts[count] = row->start;
            tile->ends[count] = range->ends + row->first_end;
            tile->lines[count] = range->first_line + row->line;
        }
        range->next = row;
        if (row == range->end || row_is_good(row)) continue;
        if (!e->grammar->dialect.silent) break;
        e->rows_rejected++;
        range->next++;
    }
    tile->count = count;
}

static void list_fields(const Extractor *e, const Tile *tile, size_t column, Fields *fields) {
    uint32_t gap = (uint32_t)e->grammar->dialect.delimiter.len;
    fields->text = tile->chunk->passage.text.ptr;
    fields->count = tile->count;
    for (size_t i = 0; column && i < tile->count; i++) {
        const uint32_t *end = tile->ends[i] + column;
        fields->start[i] = end[-1] + gap;
        fields->size[i] = end[0] - end[-1] - gap;
    }
    for (size_t i = 0; !column && i < tile->count; i++) {
        fields->start[i] = tile->starts[i];
        fields->size[i] = tile->ends[i][0] - tile->starts[i];
    }
    for (size_t i = tile->count; i % FIELDS_AT_ONCE; i++) {
        fields->start[i] = tile->starts[0];
        fields->size[i] = 0;
    }
}

static Str field_text(const Fields *fields, size_t i) {
    return (Str){fields->text + fields->start[i], fields->size[i]};
}

// Gives a bit for each field that had quotes.
static uint64_t strip_quotes(Fields *fields) {
    uint64_t quoted = 0;
    for (size_t i = fields->count; i-- > 0;) {
        bool quote = fields->text[fields->start[i]] == '"';
        fields->start[i] += quote;
        fields->size[i] -= 2 * quote;
        quoted = 2 * quoted + quote;
    }
    return quoted;
}

static uint64_t fields_equal_to(const Fields *fields, Str wanted) {
    uint64_t found = 0;
    for (size_t i = 0; i < fields->count; i++)
        found |= (uint64_t)str_equal(field_text(fields, i), wanted) << i;
    return found;
}

static uint64_t fields_holding(const Fields *fields, uint64_t among, char byte) {
    uint64_t found = 0;
    for (; among; among &= among - 1) {
        Str text = field_text(fields, __builtin_ctzll(among));
        if (memchr(text.ptr, byte, text.len)) found |= among & -among;
    }
    return found;
}

static Str undouble_quotes(Str text, char *out) {
    char *next = out;
    for (const char *quote; (quote = memchr(text.ptr, '"', text.len));) {
        size_t size = (size_t)(quote + 1 - text.ptr);
        next = mempcpy(next, text.ptr, size);
        text = str_slice(text, size + 1, text.len);
    }
    return (Str){out, (size_t)((char *)mempcpy(next, text.ptr, text.len) - out)};
}

// `out` may be the text itself.
static Str remove_escapes(const Grammar *grammar, Str text, char *out) {
    Str escape = grammar->dialect.escape;
    char *next = out;
    for (const char *found; (found = memmem(text.ptr, text.len, escape.ptr, escape.len));) {
        size_t before = (size_t)(found - text.ptr);
        next = (char *)memmove(next, text.ptr, before) + before;
        text = str_slice(text, before + escape.len, text.len);
        size_t size = grammar_protected(grammar, text);
        next = (char *)memmove(next, text.ptr, size) + size;
        if (!size && text.len && (text.ptr[0] == 'n' || text.ptr[0] == 'r')) {
            *next++ = text.ptr[0] == 'n' ? '\n' : '\r';
            size = 1;
        }
        text = str_slice(text, size, text.len);
    }
    memmove(next, text.ptr, text.len);
    return (Str){out, (size_t)(next - out) + text.len};
}

// Fields that can't be taken as they stand, a bit for each.
typedef struct {
    uint64_t null, doubled, escaped;
} Marks;

// Strips the fields' quotes too. What is written for null counts only without them.
static Marks mark_fields(const TextDialect *dialect, const Chunk *chunk, Type type,
                         Fields *fields) {
    Marks marks = {0};
    bool is_string = type.kind == TYPE_STRING;
    if (dialect->null_escape.ptr) marks.null = fields_equal_to(fields, dialect->null_escape);
    if (is_string && dialect->empty_string_is_null) marks.null |= fields_equal_to(fields, STR(""));
    uint64_t quoted = chunk->has_quotes ? strip_quotes(fields) : 0;
    if (chunk->has_doubled_quotes) marks.doubled = fields_holding(fields, quoted, '"');
    if (chunk->has_escapes)
        marks.escaped = fields_holding(fields, bits_below(fields->count), dialect->escape.ptr[0]);
    return marks;
}

static Str field_value(const Extractor *e, const Chunk *chunk, const Fields *fields, Marks marks,
                       size_t i) {
    Str text = field_text(fields, i);
    char *room = chunk->unescaped.ptr;
    if (marks.doubled >> i & 1) text = undouble_quotes(text, room + fields->start[i]);
    if (marks.escaped >> i & 1) text = remove_escapes(e->grammar, text, room + fields->start[i]);
    return text;
}

static ParseResult parse_field(const Extractor *e, Str text, Type type, Value *out) {
    if (type.kind != TYPE_CHAR || !e->grammar->dialect.char_as_text)
        return parse_value(e->values, text, type, out);
    int32_t point;
    ssize_t size = utf8proc_iterate((const uint8_t *)text.ptr, (ssize_t)text.len, &point);
    *out = value_integer(type, point);
    return size == (ssize_t)text.len && point <= UINT16_MAX ? PARSE_OK : PARSE_INVALID;
}

// For a field that the quick converter left. False if it is bad, which `field->result` explains.
static bool convert_field(Extractor *e, Target *target, BadField *field, Vector *out, size_t i) {
    Type type = target->column.type;
    bool null = field->is_null_escape || !field->text.len;
    if (!null) {
        Value value;
        field->result = parse_field(e, field->text, type, &value);
        target->rounded += field->result == PARSE_ROUNDED;
        if (parse_succeeded(field->result)) {
            vector_set(out, i, &value);
            return true;
        }
        // A decimal may be too large only for tarn, and must not vanish for that.
        TRY(e->grammar->dialect.silent &&
            !(type.kind == TYPE_DECIMAL && field->result == PARSE_OVERFLOW));
    }
    TRY(type.nullable);
    vector_set_null(out, i);
    return true;
}

// A failure cuts the tile short, so that later columns report only earlier rows.
static bool convert_column(Extractor *e, Tile *tile, size_t column, Vector *out, Diag *diag) {
    Target *target = &e->targets[column];
    Type type = target->column.type;
    Fields fields;
    list_fields(e, tile, column, &fields);
    Marks marks = mark_fields(&e->grammar->dialect, tile->chunk, type, &fields);
    uint64_t left = quick_convert(&fields, type, e->grammar->cpu, out->data);
    for (left |= marks.null | marks.doubled | marks.escaped; left; left &= left - 1) {
        size_t i = __builtin_ctzll(left);
        if (!fields.size[i] && type.nullable && type.kind != TYPE_STRING) {
            vector_set_null(out, i);
            continue;
        }
        if (type.kind == TYPE_STRING && !(marks.null >> i & 1)) {
            ((Cell *)out->data)[i] = cell_make(field_value(e, tile->chunk, &fields, marks, i));
            continue;
        }
        BadField field = {.column = &target->column,
                          .line = tile->lines[i],
                          .is_null_escape = marks.null >> i & 1,
                          .text = field_value(e, tile->chunk, &fields, marks, i)};
        if (convert_field(e, target, &field, out, i)) continue;
        tile->count = i;
        return fail_bad_field(e->grammar, tile->chunk, &field, diag);
    }
    return true;
}

static bool convert_tile(Extractor *e, Tile *tile, const Batch *batch, Diag *diag) {
    bool ok = true;
    for (size_t column = 0; column < e->grammar->width && tile->count; column++) {
        const Target *target = &e->targets[column];
        Cell unwanted[TILE_ROWS];
        uint64_t unwanted_valid = 0;
        Vector out = {.type = target->column.type, .data = unwanted, .valid = &unwanted_valid};
        if (target->place >= 0 && batch->column_count) {
            const Vector *whole = &batch->columns[target->place];
            out.data = (char *)whole->data + batch->rows * type_width(out.type);
            out.valid = out.type.nullable ? whole->valid + batch->rows / TILE_ROWS : NULL;
        } else if (out.type.kind == TYPE_STRING && out.type.nullable) {
            continue;
        }
        ok &= convert_column(e, tile, column, &out, diag);
    }
    return ok;
}

bool extract_batch(Extractor *e, Chunk *chunk, Batch *batch, Diag *diag) {
    Tile tile = {.chunk = chunk, .count = TILE_ROWS};
    arena_reset(e->values);
    for (batch->rows = 0; batch->rows < BATCH_ROWS && tile.count == TILE_ROWS;
         batch->rows += tile.count) {
        fill_tile(e, &tile);
        TRY(convert_tile(e, &tile, batch, diag));
    }
    if (tile.count == TILE_ROWS) return true;
    const RowRange *range = chunk_rows(chunk);
    if (range)
        return fail_bad_row(e->grammar, chunk, range->next, range->first_line + range->next->line,
                            diag);
    return !chunk->invalid_line || fail_bad_encoding(chunk, diag);
}
