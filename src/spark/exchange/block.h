// Up to BATCH_ROWS rows as bytes, column by column. Both ends know the columns' types.
// A block is a uint16_t count of rows, and then for each column:
//   - a byte with the width of its numbers, and flags;
//   - a bit for each row, if any is null;
//   - for text that repeats, a count of words and a byte for each row; the rest is then the words';
//   - the least number, and what each row's exceeds it by, in as few bytes as the largest needs;
//   - for text, whose numbers are its lengths, the size of all of it and then the bytes.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

// Appends the chosen rows, of which there is at least one.
void block_write(Buffer *out, const Vector *columns, size_t width, const uint16_t *rows,
                 size_t count);

static inline size_t block_rows(const char *block) {
    uint16_t rows;
    memcpy(&rows, block, sizeof rows);
    return rows;
}

// Puts the rows after the first `filled` of `targets`, which has a vector or null for each column,
// and gives the block's end. Text stays in the block, after which 16 bytes must be readable.
const char *block_read(const char *block, Columns columns, Vector *const *targets, size_t filled);
