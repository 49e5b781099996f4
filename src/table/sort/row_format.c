#include "table/sort/row_format.h"

#include "delta/types.h"
#include "parquet/bounds.h"

RowFormat row_format_make(Arena *arena, Columns columns, const Layout *layout) {
    RowFormat format = {.key = sort_key_make(arena, layout->clustered, columns)};
    for (int i = 0; i < (int)columns.count; i++) {
        if (ints_contain(layout->partition_columns, i)) continue;
        Type declared = columns.items[i].type, stored = delta_stored_type(declared);
        size_t width = physical_width(stored);
        bool is_wide = !width || width > sizeof(uint64_t);
        *PUSH(arena, &format.columns) = (StoredColumn){.column = i,
                                                       .declared = declared,
                                                       .stored = stored,
                                                       .width = width,
                                                       .is_wide = is_wide,
                                                       .offset = format.fixed_bytes};
        format.fixed_bytes += is_wide ? sizeof(uint16_t) : width + declared.nullable;
        SchemaNode node = {columns.items[i].name, declared.nullable ? OPTIONAL : REQUIRED,
                           .type = declared, .storage = columns.items[i].storage,
                           .upper_case = columns.items[i].upper_case};
        schema_add_field(arena, &format.schema, node, delta_stored_type);
    }
    // A short string is packed by copying its whole cell, which may run this far into the next row.
    format.fixed_bytes = MAX(format.fixed_bytes, CELL_INLINE_BYTES);
    return format;
}

static Str literal_of(const RowFormat *format, const char *row, const StoredColumn *wanted) {
    const char *next = row + format->fixed_bytes;
    for (const StoredColumn *column = format->columns.items; column < wanted; column++) {
        if (column->is_wide && row_reference(row, column->offset) == NEXT_LITERAL)
            take_literal(&next, column->width);
    }
    return take_literal(&next, wanted->width);
}

Value row_value(const RowFormat *format, const char *row, const StoredColumn *wanted) {
    Str encoded = {row + wanted->offset, wanted->width};
    if (wanted->is_wide) {
        uint16_t reference = row_reference(row, wanted->offset);
        if (reference == NULL_REFERENCE) return value_null(wanted->declared);
        encoded = reference == NEXT_LITERAL ? literal_of(format, row, wanted)
                                            : plain_at(&wanted->known, reference - 1U);
    } else if (wanted->declared.nullable && !encoded.ptr[encoded.len]) {
        return value_null(wanted->declared);
    }
    Value value = plain_decode(wanted->stored, encoded);
    value.type = wanted->declared;
    return value;
}
