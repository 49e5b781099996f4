#include "text/write/fields.h"

uint64_t tile_nulls(const Vector *vector, Tile tile) {
    uint64_t valid = vector->valid ? vector->valid[tile.first / TILE_ROWS] : UINT64_MAX;
    if (vector->type.kind == TYPE_NULL) valid = 0;
    return ~valid & UINT64_MAX >> (TILE_ROWS - tile.count);
}

char *fields_start(Fields *fields, size_t count, uint64_t nulls, size_t size) {
    fields->spaced = false;
    fields->count = count;
    fields->nulls = nulls;
    fields->bytes.len = 0;
    char *start = builder_reserve(&fields->bytes, size + FIELD_PADDING);
    fields->bytes.len = size;
    return start;
}

void fields_end(Fields *fields, Str null_text) {
    fields->most_bytes = fields->bytes.len;
    if (!fields->nulls) return;
    fields->most_bytes += fields->count * null_text.len;
    Builder *padded = &fields->null_text;
    padded->arena = fields->bytes.arena;
    padded->len = 0;
    builder_add(padded, null_text);
    builder_reserve(padded, FIELD_PADDING);
    for (uint64_t nulls = fields->nulls; nulls; nulls &= nulls - 1) {
        fields->items[__builtin_ctzll(nulls)] = builder_str(padded);
    }
}

void fields_build(Fields *fields, const Vector *vector, Tile tile, Str null_text, FieldAdder *add,
                  const void *context) {
    fields_start(fields, tile.count, tile_nulls(vector, tile), 0);
    for (size_t row = 0; row < tile.count; row++) {
        size_t before = fields->bytes.len;
        if (!(fields->nulls >> row & 1)) add(&fields->bytes, vector, tile.first + row, context);
        fields->items[row].len = fields->bytes.len - before;
    }
    builder_reserve(&fields->bytes, FIELD_PADDING);
    const char *start = fields->bytes.ptr;
    for (size_t row = 0; row < tile.count; start += fields->items[row++].len) {
        fields->items[row].ptr = start;
    }
    fields_end(fields, null_text);
}

static inline char *copy_delimiter(char *out, Str delimiter) {
    if (delimiter.len - 1 > 1) return mempcpy(out, delimiter.ptr, delimiter.len);
    out[0] = delimiter.ptr[0];
    out[delimiter.len - 1] = delimiter.ptr[delimiter.len - 1];
    return out + delimiter.len;
}

void fields_join(const Fields *columns, size_t column_count, Str delimiter, Str row_delimiter,
                 Builder *out) {
    const Fields *last = columns + column_count - 1;
    size_t rows = last->count,
           size = rows * ((column_count - 1) * delimiter.len + row_delimiter.len);
    for (const Fields *column = columns; column <= last; column++) size += column->most_bytes;
    char *end = builder_reserve(out, size + FIELD_PADDING), lone_byte = delimiter.ptr[0];
    for (size_t row = 0; row < rows; row++) {
        Str field = columns->items[row];
        for (const Fields *column = columns; column < last; column++) {
            Str next = column[1].items[row];  // Before the stores, so as not to wait for them.
            end = copy_padded(end, field.ptr, field.len);
            *end = lone_byte;
            end = LIKELY(delimiter.len == 1) ? end + 1 : copy_delimiter(end, delimiter);
            field = next;
        }
        end = copy_delimiter(copy_padded(end, field.ptr, field.len), row_delimiter);
    }
    out->len = end - out->ptr;
}
