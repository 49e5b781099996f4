#include "text/write/spell.h"

#include "convert/calendar.h"
#include "convert/format.h"
#include "convert/format_real.h"
#include "convert/pattern.h"
#include "convert/tsql_time.h"
#include "convert/unicode.h"
#include "text/write/spell_numbers.h"

static bool has_time_pattern(const TextDialect *dialect) {
    Str pattern = dialect->time_pattern;
    return pattern.len && !str_is(pattern, "O") && !str_is(pattern, "o");
}

const char *spell_alphabet(Type type, const TextDialect *dialect) {
    if (dialect->rules && tsql_is_temporal(type)) return "0123456789-+ :.";
    switch (type.kind) {
    case TYPE_STRING: return NULL;
    case TYPE_CHAR: return dialect->char_as_text ? NULL : "0123456789";
    case TYPE_BOOL: return dialect->rules ? "01" : "TrueFalse";
    case TYPE_DATE:
    case TYPE_TIMESTAMP: return has_time_pattern(dialect) ? NULL : "0123456789-T:.";
    case TYPE_GUID: return "0123456789abcdefABCDEF-";
    case TYPE_BINARY: return "0123456789ABCDEF";
    default: return type_is_real(type) ? "0123456789-.E+InfinityNaN" : "0123456789-.";
    }
}

static inline char *spell_cell(char *out, const Cell *cell) {
    if (cell->len > CELL_INLINE_BYTES) return mempcpy(out, cell->ptr, cell->len);
    memcpy(out, cell->bytes, CELL_INLINE_BYTES);
    return out + cell->len;
}

// Short strings stay in copies of their cells, whose lengths are the space between them.
static void spell_short_strings(const Cell *cells, size_t count, uint64_t nulls, Fields *out) {
    size_t size = count * sizeof(Cell);
    char *copies = memcpy(fields_start(out, count, nulls, size), cells, size);
    for (size_t row = 0; row < count; row++) {
        out->items[row] =
            (Str){copies + row * sizeof(Cell) + offsetof(Cell, bytes), cells[row].len};
    }
}

static void spell_cells(const Vector *vector, Tile tile, Fields *out) {
    enum { SPACE = 2 };
    const Cell *cells = (const Cell *)vector->data + tile.first;
    uint64_t nulls = tile_nulls(vector, tile);
    size_t size = 0, longest = 0;
    for (size_t row = 0; row < tile.count; row++) {
        size_t length = nulls >> row & 1 ? 0 : cells[row].len;
        size += SPACE + length;
        longest = MAX(longest, length);
    }
    bool hex = vector->type.kind == TYPE_BINARY;
    if (!hex && longest <= CELL_INLINE_BYTES) {
        spell_short_strings(cells, tile.count, nulls, out);
    } else {
        char *end = fields_start(out, tile.count, nulls, hex ? 2 * size : size);
        for (size_t row = 0; row < tile.count; row++) {
            char *start = (char *)memset(end, 0, SPACE) + SPACE;
            const Cell *cell = nulls >> row & 1 ? &(const Cell){0} : &cells[row];
            end = hex ? format_hex(start, cell_str(cell)) : spell_cell(start, cell);
            out->items[row] = (Str){start, end - start};
        }
    }
    out->spaced = true;
}

static inline char *spell_bool(char *out, bool value) {
    static const char words[2][8] = {"False", "True"};
    memcpy(out, words[value], sizeof words[0]);
    return out + 5 - value;
}

// `spelling` writes `*item` at `slot`, in no more than `slot_bytes`, and gives its end.
#define SPELL_EACH(type, slot_bytes, spelling)                                        \
    do {                                                                              \
        const type *item = (const type *)vector->data + tile.first;                   \
        uint64_t nulls = tile_nulls(vector, tile);                                    \
        char *slot = fields_start(out, tile.count, nulls, tile.count * (slot_bytes)); \
        for (size_t row = 0; row < tile.count; row++, item++, slot += (slot_bytes)) { \
            if (!(nulls >> row & 1)) out->items[row] = (Str){slot, (spelling)-slot};  \
        }                                                                             \
    } while (0)

static void spell_fixed_size(const Vector *vector, Tile tile, Fields *out) {
    enum { PLACES = 7 };  // As in the "O" format.
    int scale = vector->type.scale;
    switch (vector->type.kind) {
    case TYPE_BOOL: SPELL_EACH(bool, 8, spell_bool(slot, *item)); break;
    case TYPE_CHAR: SPELL_EACH(uint16_t, 4, format_char(slot, *item)); break;
    case TYPE_DECIMAL: SPELL_EACH(Wide, 48, format_decimal(slot, *item, scale, true)); break;
    default: SPELL_EACH(int64_t, 32, format_timestamp(slot, *item, 'T', PLACES)); break;
    }
}

static void spell_reals(const Vector *vector, Tile tile, Cpu cpu, Fields *out) {
    _Static_assert((int)TILE_ROWS <= MOST_REALS, "a tile takes one call");
    double reals[TILE_ROWS];
    uint64_t nulls = tile_nulls(vector, tile);
    bool is_float = vector->type.kind == TYPE_FLOAT;
    for (size_t row = 0, at = tile.first; row < tile.count; row++, at++) {
        double real =
            is_float ? ((const float *)vector->data)[at] : ((const double *)vector->data)[at];
        reals[row] = nulls >> row & 1 ? 1 : real;
    }
    char *slots = fields_start(out, tile.count, nulls, tile.count * REAL_SLOT_BYTES);
    format_reals(reals, tile.count, vector->type.kind, cpu, slots, out->items);
}

// Times with a pattern, and the types that only other engines' tables have.
static bool is_uncommon(Type type, const TextDialect *dialect) {
    return type.kind == TYPE_DATE || (type.kind == TYPE_TIMESTAMP && has_time_pattern(dialect)) ||
           (type.kind == TYPE_DECIMAL && type_width(type) < sizeof(Wide));
}

static void add_uncommon(Builder *out, const Vector *vector, size_t row, const void *dialect) {
    Int128 n = vector_integer(vector, row);
    if (vector->type.kind == TYPE_DECIMAL) {
        char *start = builder_reserve(out, FORMAT_BYTES);
        out->len += format_decimal(start, n, vector->type.scale, true) - start;
        return;
    }
    Str pattern = ((const TextDialect *)dialect)->time_pattern;
    int64_t us = (int64_t)n * (vector->type.kind == TYPE_DATE ? DAY_US : 1);
    bool valid = pattern_format_timestamp(out, us, pattern.len ? pattern : STR("O"));
    assert(valid);
    (void)valid;
}

static void add_sql_uncommon(Builder *out, const Vector *vector, size_t row, const void *context) {
    (void)context;
    Value value = vector_get(vector, row);
    if (value.type.kind == TYPE_GUID) {
        builder_map_case(out, value.text, CASE_UPPER);
    } else {
        char *start = builder_reserve(out, FORMAT_BYTES);
        out->len += tsql_format_time(start, &value, ' ') - start;
    }
}

// False for the types that T-SQL spells as U-SQL does.
static bool spell_as_sql(const Vector *vector, Tile tile, Fields *out) {
    Type type = vector->type;
    if (type.kind == TYPE_GUID || tsql_is_time(type) || tsql_is_offset(type)) {
        fields_build(out, vector, tile, STR(""), add_sql_uncommon, NULL);
        return true;
    }
    int places = type.kind == TYPE_TIMESTAMP ? tsql_fraction_digits(type) : type.scale;
    switch (type.kind) {
    case TYPE_BOOL: SPELL_EACH(bool, 1, (*slot = (char)('0' + *item), slot + 1)); break;
    case TYPE_DATE: SPELL_EACH(int32_t, 16, format_date(slot, *item)); break;
    case TYPE_TIMESTAMP: SPELL_EACH(int64_t, 32, format_timestamp(slot, *item, ' ', places)); break;
    case TYPE_DECIMAL:
        SPELL_EACH(char, 48,
                   format_decimal(slot, vector_integer(vector, tile.first + row), places, false));
        break;
    default: return false;
    }
    fields_end(out, STR(""));
    return true;
}

void spell_column(const Vector *vector, Tile tile, const TextDialect *dialect, Cpu cpu,
                  Fields *out) {
    Type type = vector->type;
    if (dialect->rules && spell_as_sql(vector, tile, out)) return;
    if (is_uncommon(type, dialect)) {
        fields_build(out, vector, tile, dialect->null_escape, add_uncommon, dialect);
        return;
    }
    if (type_has_cells(type)) {
        spell_cells(vector, tile, out);
    } else if (type_is_real(type)) {
        spell_reals(vector, tile, cpu, out);
    } else if ((type.kind == TYPE_CHAR && dialect->char_as_text) ||
               !spell_numbers(vector, tile, cpu, out)) {
        spell_fixed_size(vector, tile, out);
    }
    fields_end(out, dialect->null_escape);
}
