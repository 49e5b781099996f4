#include "table/sort/sort_key.h"

#include <math.h>

#include "parquet/schema.h"

SortKeyFormat sort_key_make(Arena *arena, Key key, Columns columns) {
    SortKeyFormat made = {0};
    size_t bytes = 0;
    EACH (part, key) {
        Type type = columns.items[part->column].type;
        size_t width = type_has_cells(type) ? 0 : type_width(type);
        bool has_sign = width && !type_is_unsigned(type);
        *PUSH(arena, &made.parts) =
            (KeyPart){.column = part->column,
                      .descending = part->descending,
                      .nullable = type.nullable,
                      .width = width,
                      .sign_bit = has_sign ? (uint64_t)1 << (8 * MIN(width, 8) - 1) : 0,
                      .is_real = type_is_real(type)};
        bytes += type.nullable + type_width(type);
    }
    made.is_long = bytes > sizeof(uint64_t);
    return made;
}

// A value of up to eight bytes, as an unsigned number of the same width and order.
static inline uint64_t ordered_bits(const KeyPart *part, const Vector *column, size_t row) {
    uint64_t all = UINT64_MAX >> (64 - 8 * part->width);
    uint64_t bits = part->width == 4   ? ((const uint32_t *)column->data)[row]
                    : part->width == 8 ? ((const uint64_t *)column->data)[row]
                    : part->width == 2 ? ((const uint16_t *)column->data)[row]
                                       : ((const uint8_t *)column->data)[row];
    if (part->is_real) {
        double real = part->width == 4 ? ((const float *)column->data)[row]
                                       : ((const double *)column->data)[row];
        bits = isnan(real) ? all : real < 0 ? bits ^ all : bits | part->sign_bit;
    } else {
        bits ^= part->sign_bit;
    }
    return part->descending ? bits ^ all : bits;
}

// UTF-8 has no byte 0xFF, so adding one to each frees 0 for the end. Binary data takes two bytes
// for each of its two highest values.
static size_t write_text(uint8_t *out, Str text) {
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = (uint8_t)text.ptr[i];
        if (UNLIKELY(byte >= 0xFE)) {
            out[length++] = 0xFF;
            out[length++] = byte;
        } else {
            out[length++] = byte + 1;
        }
    }
    out[length] = 0;
    return length + 1;
}

static void append_text(Buffer *out, Str text, bool descending) {
    uint8_t *place = buffer_reserve(out, 2 * text.len + 1);
    size_t length = write_text(place, text);
    for (size_t i = 0; descending && i < length; i++) place[i] = ~place[i];
    out->len += length;
}

static void append_part(const KeyPart *part, const Vector *column, size_t row, Buffer *out) {
    if (!part->width) {
        append_text(out, vector_text(column, row), part->descending);
    } else if (part->width == sizeof(Wide)) {
        UInt128 bits = (UInt128)((const Wide *)column->data)[row] ^ (UInt128)part->sign_bit << 64;
        bits = swap_128(part->descending ? ~bits : bits);
        memcpy(buffer_extend(out, sizeof bits), &bits, sizeof bits);
    } else {
        uint64_t bits =
            __builtin_bswap64(ordered_bits(part, column, row) << (64 - 8 * part->width));
        memcpy(buffer_extend(out, part->width), &bits, sizeof bits);
    }
}

void sort_key_append(const SortKeyFormat *key, const Vector *columns, size_t row, Buffer *out) {
    EACH (part, key->parts) {
        const Vector *column = &columns[part->column];
        bool is_null = part->nullable && vector_is_null(column, row);
        if (part->nullable) *(char *)buffer_extend(out, 1) = is_null;
        if (!is_null) append_part(part, column, row, out);
    }
}

void sort_key_words(const SortKeyFormat *key, Selection selection, uint64_t *words) {
    memset(words, 0, selection.count * sizeof *words);
    EACH (each, key->parts) {
        const KeyPart part = *each;
        const Vector column = selection.columns[part.column];
        // A part that fills the word is the only one, and has nothing to shift.
        size_t value_bits = 8 * part.width % 64, part_bits = 8 * (part.nullable + part.width) % 64;
        for (size_t i = 0; i < selection.count; i++) {
            size_t row = selection.rows[i];
            bool is_null = part.nullable && vector_is_null(&column, row);
            uint64_t bits = is_null ? (uint64_t)1 << value_bits : ordered_bits(&part, &column, row);
            words[i] = words[i] << part_bits | bits;
        }
    }
}
