// Normalized keys: bytes that compare as the columns' values do, of which none starts another.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "catalog/layout.h"

// The rows of a batch that are kept.
typedef struct {
    const Vector *columns;
    const uint16_t *rows;
    size_t count;
} Selection;

typedef struct {
    int column;
    bool descending, nullable;
    size_t width;  // 0 for cells.
    uint64_t sign_bit;
    bool is_real;
} KeyPart;

typedef struct {
    LIST(KeyPart) parts;
    bool is_long;  // It can take more than eight bytes.
} SortKeyFormat;

SortKeyFormat sort_key_make(Arena *arena, Key key, Columns columns);
void sort_key_append(const SortKeyFormat *key, const Vector *columns, size_t row, Buffer *out);
// Gives each row's key, which is not long, as a number.
void sort_key_words(const SortKeyFormat *key, Selection selection, uint64_t *words);
