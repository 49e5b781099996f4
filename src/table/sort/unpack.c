#include "table/sort/unpack.h"

enum { CACHE_LINE_BYTES = 64, MOST_PREFETCHED_BYTES = 512 };

typedef struct {
    PlainList plain;
    Buffer definitions, references;
} ColumnSpace;

struct Unpacker {
    const RowFormat *format;
    ColumnSpace *spaces;
    ColumnValues *values;
};

// Some consecutive rows, with the place of each one's next literal.
typedef struct {
    size_t count;
    const char *starts[TILE_ROWS], *literals[TILE_ROWS];
} Tile;

Unpacker *unpacker_open(Arena *arena, Budget *budget, const RowFormat *format) {
    size_t count = format->columns.count;
    Unpacker *unpacker = CLONE(arena, (Unpacker){format, NEW_ARRAY(arena, ColumnSpace, count),
                                                 NEW_ARRAY(arena, ColumnValues, count)});
    for (ColumnSpace *space = unpacker->spaces; space < unpacker->spaces + count; space++) {
        plain_open(&space->plain, arena, budget, 0);
        buffer_open(&space->definitions, arena, budget);
        buffer_open(&space->references, arena, budget);
    }
    return unpacker;
}

SPECIALIZED void gather(const Tile *tile, size_t offset, PlainList *plain, uint16_t *definitions,
                        size_t width) {
    size_t count = tile->count, present = 0;
    char *out = buffer_reserve(&plain->bytes, count * width);
    if (definitions) {
        for (size_t i = 0; i < count; i++) {
            const char *value = tile->starts[i] + offset;
            uint8_t is_present = (uint8_t)value[width];
            memcpy(out + present * width, value, width);
            definitions[i] = is_present;
            present += is_present;
        }
    } else {
#pragma GCC unroll 4
        for (; present < count; present++)
            memcpy(out + present * width, tile->starts[present] + offset, width);
    }
    plain->count += present;
    plain->bytes.len += present * width;
}

static void unpack_references(Tile *tile, const StoredColumn *column, ColumnSpace *space,
                              uint16_t *definitions) {
    size_t count = tile->count, offset = column->offset, present = 0;
    uint16_t *out = buffer_reserve(&space->references, count * sizeof *out);
    for (size_t i = 0; i < count; i++) {
        uint16_t reference = row_reference(tile->starts[i], offset);
        out[present] = reference;
        present += reference != NULL_REFERENCE;
        if (definitions) definitions[i] = reference != NULL_REFERENCE;
        if (UNLIKELY(reference == NEXT_LITERAL))
            plain_add(&space->plain, take_literal(&tile->literals[i], column->width));
    }
    space->references.len += present * sizeof *out;
}

static void unpack_wide_values(Tile *tile, const StoredColumn *column, PlainList *plain,
                               uint16_t *definitions) {
    size_t count = tile->count, offset = column->offset, width = column->width;
    for (size_t i = 0; i < count; i++) {
        uint16_t reference = row_reference(tile->starts[i], offset);
        if (definitions) definitions[i] = reference != NULL_REFERENCE;
        if (LIKELY(reference == NEXT_LITERAL)) {
            plain_add(plain, take_literal(&tile->literals[i], width));
        } else if (reference != NULL_REFERENCE) {
            plain_add(plain, plain_at(&column->known, reference - 1U));
        }
    }
}

static void unpack_column(Tile *tile, const StoredColumn *column, ColumnSpace *space) {
    uint16_t *definitions = NULL;
    if (column->declared.nullable)
        definitions = buffer_extend(&space->definitions, tile->count * sizeof *definitions);
    if (column->mostly_known) {
        unpack_references(tile, column, space, definitions);
    } else if (column->is_wide) {
        unpack_wide_values(tile, column, &space->plain, definitions);
    } else if (column->width == 4) {
        gather(tile, column->offset, &space->plain, definitions, 4);
    } else if (column->width == 8) {
        gather(tile, column->offset, &space->plain, definitions, 8);
    } else {
        gather(tile, column->offset, &space->plain, definitions, 1);
    }
}

static inline __attribute__((always_inline)) void prefetch_row(const RowRef *ref) {
    size_t size = MIN(ref->size, MOST_PREFETCHED_BYTES);
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES) __builtin_prefetch(ref->row + at);
    __builtin_prefetch(ref->row + size - 1);
}

// Sorted rows lie all over memory, so the next tile's are fetched, a few between columns.
static void unpack_tile(Unpacker *unpacker, RowRefs rows, size_t first) {
    const RowFormat *format = unpacker->format;
    Tile tile;
    tile.count = MIN(TILE_ROWS, rows.count - first);
    for (size_t i = 0; i < tile.count; i++) {
        tile.starts[i] = rows.items[first + i].row;
        tile.literals[i] = tile.starts[i] + format->fixed_bytes;
    }
    size_t ahead = first + tile.count, end = MIN(ahead + TILE_ROWS, rows.count);
    assert(format->columns.count);
    size_t share = TILE_ROWS / format->columns.count + 1;
    for (size_t c = 0; c < format->columns.count; c++) {
        for (size_t stop = MIN(ahead + share, end); ahead < stop; ahead++)
            prefetch_row(&rows.items[ahead]);
        unpack_column(&tile, &format->columns.items[c], &unpacker->spaces[c]);
    }
}

static ColumnValues values_of(const StoredColumn *column, const ColumnSpace *space, size_t rows) {
    ColumnValues values = {
        .level_count = rows, .count = space->plain.count, .plain = &space->plain};
    if (column->mostly_known) {
        values.count = space->references.len / sizeof(uint16_t);
        values.references = (const uint16_t *)space->references.ptr;
        values.known = &column->known;
    }
    if (values.count < rows) values.definitions = (const uint16_t *)space->definitions.ptr;
    return values;
}

const ColumnValues *unpack_rows(Unpacker *unpacker, RowRefs rows) {
    const RowFormat *format = unpacker->format;
    for (size_t c = 0; c < format->columns.count; c++) {
        ColumnSpace *space = &unpacker->spaces[c];
        plain_clear(&space->plain, format->columns.items[c].width);
        space->definitions.len = space->references.len = 0;
    }
    for (size_t first = 0; first < rows.count; first += TILE_ROWS)
        unpack_tile(unpacker, rows, first);
    for (size_t c = 0; c < format->columns.count; c++)
        unpacker->values[c] =
            values_of(&format->columns.items[c], &unpacker->spaces[c], rows.count);
    return unpacker->values;
}
