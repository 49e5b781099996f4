// Rows are taken a tile at a time, and each tile a column at a time: the tile's text stays in the
// first cache, and each loop sees one type.
#pragma once

#include "text/read/chunk.h"
#include "text/read/quick.h"

typedef struct {
    const RowGrammar *grammar;
    Chunk *chunk;
    size_t count;
    size_t least_width;  // Of its rows.
    const Row *rows[TILE_ROWS];
    uint32_t starts[TILE_ROWS];
    const uint32_t *ends[TILE_ROWS];  // Only of good rows.
    int64_t lines[TILE_ROWS];
} ScannedTile;

static inline void tile_set_row(ScannedTile *tile, size_t i, const ScannedRows *range,
                                const Row *row) {
    tile->rows[i] = row;
    tile->starts[i] = row->start;
    tile->ends[i] = row_is_good(row) ? range->ends + row->first_end : NULL;
    tile->lines[i] = range->first_line + row->line;
}

// Whether it has several fields, and only their separators.
static inline bool tile_row_is_vacant(const ScannedTile *tile, size_t i) {
    const uint32_t *ends = tile->ends[i];
    if (LIKELY(!ends || ends[0] != tile->starts[i])) return false;
    size_t last = tile->rows[i]->width - 1;
    return last && ends[last] == ends[0] + last * tile->grammar->dialect.delimiter.len;
}

size_t tile_count_vacant(const ScannedTile *tile);

// Fields that can't be taken as they stand, a bit for each.
typedef struct {
    uint64_t null, doubled, escaped;
} Marks;

// Lists one field of each row, without its quotes. What is written for null counts only if it had
// none. Rows that lack the field have an empty one.
Marks tile_list_fields(const ScannedTile *tile, size_t field, Type type, ScannedFields *out);
// With doubled quotes and escapes resolved.
Str tile_field_text(const ScannedTile *tile, const ScannedFields *fields, Marks marks, size_t i);
