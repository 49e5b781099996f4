// Columns of rows, laid out as DuckDB's flat vectors so that they cross over without a copy.
#pragma once

#include "base/type.h"

enum { BATCH_ROWS = 2048, CELL_INLINE_BYTES = 12 };

// A string in a vector. A short one lies in the cell, padded with zeros; a long one is borrowed.
typedef union {
    struct {
        uint32_t len;
        char bytes[CELL_INLINE_BYTES];
    };
    struct {
        uint32_t same_len;
        char prefix[4];
        const char *ptr;
    };
} Cell;

// The result may point into `cell`.
static inline Str cell_str(const Cell *cell) {
    return (Str){cell->len <= CELL_INLINE_BYTES ? cell->bytes : cell->ptr, cell->len};
}

// Built in registers: a copy of one that was stored in pieces would stall.
static inline Cell cell_make(Str s) {
    uint64_t head = 0, tail = 0;
    if (s.len >= 4) {
        head = load_32(s.ptr);
        tail = s.len > CELL_INLINE_BYTES ? (uintptr_t)s.ptr
               : s.len > 8 ? load_64(s.ptr + s.len - 8) >> 8 * (CELL_INLINE_BYTES - s.len)
                           : (uint64_t)load_32(s.ptr + s.len - 4) >> 8 * (8 - s.len);
    } else {
        for (size_t i = 0; i < s.len; i++) head |= (uint64_t)(uint8_t)s.ptr[i] << 8 * i;
    }
    typedef uint64_t Words __attribute__((vector_size(sizeof(Cell))));
    Cell cell;
    memcpy(&cell, &(Words){(uint32_t)s.len | head << 32, tail}, sizeof cell);
    return cell;
}

// As `cell_make`, without a branch on the length. It reads 12 bytes, however short the text.
static inline void cell_make_padded(Str text, Cell *cell) {
    static const uint8_t masks[2 * CELL_INLINE_BYTES] = {255, 255, 255, 255, 255, 255,
                                                         255, 255, 255, 255, 255, 255};
    const uint8_t *mask = masks + CELL_INLINE_BYTES - MIN(text.len, CELL_INLINE_BYTES);
    uint64_t words[2] = {text.len | (uint64_t)(load_32(text.ptr) & load_32(mask)) << 32,
                         text.len > CELL_INLINE_BYTES ? (uintptr_t)text.ptr
                                                      : load_64(text.ptr + 4) & load_64(mask + 4)};
    memcpy(cell, words, sizeof words);
}

// DuckDB aligns its 128-bit integers to 8 bytes only.
typedef Int128 Wide __attribute__((aligned(8)));

// The data of a null row is arbitrary, a cell's length and pointer included.
typedef struct {
    Type type;
    void *data;
    uint64_t *valid;  // One bit a row, set unless the row is null. Absent if none is.
} Vector;

static inline bool vector_is_null(const Vector *v, size_t row) {
    return v->valid && !(v->valid[row / 64] >> (row % 64) & 1);
}
static inline void vector_set_null(Vector *v, size_t row) {
    v->valid[row / 64] &= ~((uint64_t)1 << (row % 64));
}
static inline Str vector_text(const Vector *v, size_t row) {
    return cell_str((const Cell *)v->data + row);
}

bool vector_has_null(const Vector *v, size_t rows);

// These take any width, and so are slower than indexing `data`. Text stays borrowed.
static inline Int128 vector_integer(const Vector *v, size_t row) {
    bool is_unsigned = type_is_unsigned(v->type);
    switch (type_width(v->type)) {
    case 1: return is_unsigned ? ((uint8_t *)v->data)[row] : (Int128)((int8_t *)v->data)[row];
    case 2: return is_unsigned ? ((uint16_t *)v->data)[row] : (Int128)((int16_t *)v->data)[row];
    case 4: return is_unsigned ? ((uint32_t *)v->data)[row] : (Int128)((int32_t *)v->data)[row];
    case 8: return is_unsigned ? ((uint64_t *)v->data)[row] : (Int128)((int64_t *)v->data)[row];
    default: return ((Wide *)v->data)[row];
    }
}
// Keeps the low bits.
static inline void vector_set_integer(Vector *v, size_t row, Int128 n) {
    switch (type_width(v->type)) {
    case 1: ((uint8_t *)v->data)[row] = (uint8_t)n; break;
    case 2: ((uint16_t *)v->data)[row] = (uint16_t)n; break;
    case 4: ((uint32_t *)v->data)[row] = (uint32_t)n; break;
    case 8: ((uint64_t *)v->data)[row] = (uint64_t)n; break;
    default: ((Wide *)v->data)[row] = n;
    }
}
Value vector_get(const Vector *v, size_t row);
void vector_set(Vector *v, size_t row, const Value *value);
// All rows start valid.
Vector vector_new(Arena *arena, Type type, size_t rows);

typedef struct {
    Vector *columns;
    size_t column_count, rows;
} Batch;
