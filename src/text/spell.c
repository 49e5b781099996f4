#include "text/spell.h"

#include "convert/calendar.h"
#include "convert/digits.h"
#include "convert/format.h"
#include "convert/pattern.h"

static bool has_time_pattern(const TextDialect *dialect) {
    Str pattern = dialect->time_pattern;
    return pattern.len && !str_is(pattern, "O") && !str_is(pattern, "o");
}

const char *spell_alphabet(Type type, const TextDialect *dialect) {
    switch (type.kind) {
    case TYPE_STRING: return NULL;
    case TYPE_CHAR: return dialect->char_as_text ? NULL : "0123456789";
    case TYPE_BOOL: return "TrueFalse";
    case TYPE_DATE:
    case TYPE_TIMESTAMP: return has_time_pattern(dialect) ? NULL : "0123456789-T:.";
    case TYPE_GUID: return "0123456789abcdef-";
    case TYPE_BINARY: return "0123456789ABCDEF";
    default: return type_is_real(type) ? "0123456789-.E+InfinityNaN" : "0123456789-.";
    }
}

static inline char *spell_null(char *out, Str null_text) {
    return null_text.len ? mempcpy(out, null_text.ptr, null_text.len) : out;
}

// One loop for each layout. `spelling` writes the value `*item` at `end`, and gives the new end.
#define SPELL_EACH(type, spelling)                                     \
    do {                                                               \
        const type *item = (const type *)vector->data + tile.first;    \
        uint64_t nulls = out->nulls;                                   \
        char *end = start;                                             \
        for (size_t row = 1; row <= tile.count; row++, item++) {       \
            end = nulls & 1 ? spell_null(end, null_text) : (spelling); \
            nulls >>= 1;                                               \
            out->starts[row] = end - start;                            \
        }                                                              \
    } while (0)

static inline char *spell_cell(char *out, const Cell *cell) {
    if (cell->len > CELL_INLINE_BYTES) return mempcpy(out, cell->ptr, cell->len);
    memcpy(out, cell->bytes, CELL_INLINE_BYTES);
    return out + cell->len;
}

static void spell_cells(const Vector *vector, Tile tile, Str null_text, Fields *out) {
    size_t size = 0;
    for (size_t row = tile.first; row < tile.first + tile.count; row++) {
        size += vector_is_null(vector, row) ? null_text.len : vector_text(vector, row).len;
    }
    bool hex = vector->type.kind == TYPE_BINARY;
    char *start = fields_start(out, vector, tile, hex ? 2 * size : size);
    if (hex) {
        SPELL_EACH(Cell, format_hex(end, cell_str(item)));
    } else {
        SPELL_EACH(Cell, spell_cell(end, item));
    }
}

static inline char *spell_bool(char *out, bool value) {
    static const char words[2][8] = {"False", "True"};
    memcpy(out, words[value], sizeof words[0]);
    return out + 5 - value;
}

static void spell_fixed_size(const Vector *vector, Tile tile, const TextDialect *dialect,
                             Fields *out) {
    enum { ROUND_TRIP_PLACES = 7 };
    Str null_text = dialect->null_escape;
    Type type = vector->type;
    char *start = fields_start(out, vector, tile, tile.count * MAX(FORMAT_BYTES, null_text.len));
    if (type.kind == TYPE_DECIMAL && type_width(type) == sizeof(Wide)) {
        SPELL_EACH(Wide, format_decimal(end, *item, type.scale, true));
        return;
    }
    if (type.kind == TYPE_CHAR && dialect->char_as_text) {
        SPELL_EACH(uint16_t, format_char(end, *item));
        return;
    }
    switch (type.kind) {
    case TYPE_BOOL: SPELL_EACH(bool, spell_bool(end, *item)); break;
    case TYPE_INT8: SPELL_EACH(int8_t, digits_signed(end, *item)); break;
    case TYPE_UINT8: SPELL_EACH(uint8_t, digits_unsigned(end, *item)); break;
    case TYPE_INT16: SPELL_EACH(int16_t, digits_signed(end, *item)); break;
    case TYPE_CHAR:
    case TYPE_UINT16: SPELL_EACH(uint16_t, digits_unsigned(end, *item)); break;
    case TYPE_UINT32: SPELL_EACH(uint32_t, digits_unsigned(end, *item)); break;
    case TYPE_INT64: SPELL_EACH(int64_t, digits_signed(end, *item)); break;
    case TYPE_UINT64: SPELL_EACH(uint64_t, digits_unsigned(end, *item)); break;
    case TYPE_FLOAT: SPELL_EACH(float, format_real(end, *item, TYPE_FLOAT)); break;
    case TYPE_DOUBLE: SPELL_EACH(double, format_real(end, *item, TYPE_DOUBLE)); break;
    case TYPE_TIMESTAMP:
        SPELL_EACH(int64_t, format_timestamp(end, *item, 'T', ROUND_TRIP_PLACES));
        break;
    default: SPELL_EACH(int32_t, digits_signed(end, *item)); break;
    }
}

static void add_uncommon(Builder *out, const Vector *vector, size_t row, Str time_pattern) {
    Int128 n = vector_integer(vector, row);
    if (vector->type.kind == TYPE_DECIMAL) {
        char *start = builder_reserve(out, FORMAT_BYTES);
        out->len += format_decimal(start, n, vector->type.scale, true) - start;
        return;
    }
    int64_t us = (int64_t)n * (vector->type.kind == TYPE_DATE ? DAY_US : 1);
    bool valid = pattern_format_timestamp(out, us, time_pattern.len ? time_pattern : STR("O"));
    assert(valid);
    (void)valid;
}

// Times with a pattern, and the types that only other engines' tables have.
static bool is_uncommon(Type type, const TextDialect *dialect) {
    return type.kind == TYPE_DATE || (type.kind == TYPE_TIMESTAMP && has_time_pattern(dialect)) ||
           (type.kind == TYPE_DECIMAL && type_width(type) < sizeof(Wide));
}

static void spell_uncommon(const Vector *vector, Tile tile, const TextDialect *dialect,
                           Fields *out) {
    fields_start(out, vector, tile, 0);
    for (size_t row = 0; row < tile.count; row++) {
        if (fields_is_null(out, row)) {
            builder_add(&out->bytes, dialect->null_escape);
        } else {
            add_uncommon(&out->bytes, vector, tile.first + row, dialect->time_pattern);
        }
        fields_end_row(out, row);
    }
}

void spell_column(const Vector *vector, Tile tile, const TextDialect *dialect, Fields *out) {
    if (type_has_cells(vector->type)) {
        spell_cells(vector, tile, dialect->null_escape, out);
    } else if (is_uncommon(vector->type, dialect)) {
        spell_uncommon(vector, tile, dialect, out);
    } else {
        spell_fixed_size(vector, tile, dialect, out);
    }
}
