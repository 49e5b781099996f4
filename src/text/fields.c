#include "text/fields.h"

char *fields_start(Fields *fields, const Vector *vector, Tile tile, size_t size) {
    fields->bytes.len = 0;
    fields->count = tile.count;
    fields->nulls = vector->valid ? ~vector->valid[tile.first / TILE_ROWS] : 0;
    if (vector->type.kind == TYPE_NULL) fields->nulls = UINT64_MAX;
    return builder_reserve(&fields->bytes, size + FIELD_PADDING);
}

static inline char *copy_field(char *out, const Fields *column, size_t row) {
    size_t start = column->starts[row];
    return copy_padded(out, column->bytes.ptr + start, column->starts[row + 1] - start);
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
    for (const Fields *column = columns; column <= last; column++) size += column->starts[rows];
    char *end = builder_reserve(out, size + FIELD_PADDING), lone_byte = delimiter.ptr[0];
    for (size_t row = 0; row < rows; row++) {
        for (const Fields *column = columns; column < last; column++) {
            end = copy_field(end, column, row);
            *end = lone_byte;
            end = LIKELY(delimiter.len == 1) ? end + 1 : copy_delimiter(end, delimiter);
        }
        end = copy_delimiter(copy_field(end, last, row), row_delimiter);
    }
    out->len += size;
}
