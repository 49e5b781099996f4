#include "table/sort/pack.h"

enum {
    MOST_KNOWN_VALUES = 16000,  // Of one column and worker: beyond it, look-ups leave the cache.
    KNOWN_VALUE_COST_BYTES = 128,
    LEAST_NUMBERED_ROWS = 64,
    CACHED_VALUES = 256,
};

// Decimals and short strings are both 16 bytes in a vector, and are looked up as those bytes.
typedef struct {
    Dictionary known;  // Opened by the first batch that is large enough.
    bool gave_up;
    // Of the batch.
    uint16_t *references;
    bool has_literals;
} WideColumn;

struct RowPacker {
    Arena *arena;
    Runtime *runtime;
    const RowFormat *format;
    int worker;
    size_t most_known;
    WideColumn *wide;  // One for each stored column.
    Selection selection;
    Buffer references, sizes, words;
    PlainList long_keys;
};

RowPacker *packer_open(Arena *arena, Runtime *runtime, const RowFormat *format, int worker) {
    size_t dictionaries = runtime->threads * format->columns.count;
    size_t affordable = runtime->budget.limit / 8 / KNOWN_VALUE_COST_BYTES / dictionaries;
    size_t numbers = (NULL_REFERENCE - 1) / runtime->threads;
    RowPacker *packer = NEW(arena, RowPacker);
    *packer = (RowPacker){.arena = arena,
                          .runtime = runtime,
                          .format = format,
                          .worker = worker,
                          .most_known = MIN(MOST_KNOWN_VALUES, MIN(affordable, numbers)),
                          .wide = NEW_ARRAY(arena, WideColumn, format->columns.count)};
    buffer_open(&packer->references, arena, &runtime->budget);
    buffer_open(&packer->sizes, arena, &runtime->budget);
    buffer_open(&packer->words, arena, &runtime->budget);
    plain_open(&packer->long_keys, arena, &runtime->budget, 0);
    return packer;
}

// Fills in the references, adds the literals to `sizes`, and gives their number. Workers take
// turns at the references, so that all of them fit one range.
SPECIALIZED size_t measure_values(const RowPacker *packer, WideColumn *wide, Vector vector,
                                  bool is_text, bool numbering) {
    const Selection selection = packer->selection;
    size_t *sizes = (size_t *)packer->sizes.ptr, literals = 0;
    uint16_t *references = wide->references;
    const uint32_t first = 1 + packer->worker, step = packer->runtime->threads;
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selection.rows[i];
        const Cell *cell = (const Cell *)vector.data + row;
        if (vector_is_null(&vector, row)) {
            references[i] = NULL_REFERENCE;
            continue;
        }
        if (numbering && (!is_text || cell->len <= CELL_INLINE_BYTES)) {
            Str value = {(const char *)cell, sizeof *cell};
            uint32_t *slot = dictionary_probe(&wide->known, value, sizeof *cell);
            if (LIKELY(*slot) || wide->known.values.count < packer->most_known) {
                uint32_t number = *slot ? *slot - 1 : dictionary_insert(&wide->known, slot, value);
                references[i] = (uint16_t)(first + number * step);
                continue;
            }
        }
        references[i] = NEXT_LITERAL;
        sizes[i] += is_text ? (size_t)LENGTH_BYTES + cell->len : sizeof(Wide);
        literals++;
    }
    wide->has_literals = literals > 0;
    return literals;
}

static void measure_column(RowPacker *packer, const StoredColumn *column, WideColumn *wide) {
    Vector vector = packer->selection.columns[column->column];
    size_t count = packer->selection.count;
    if (!wide->known.mask && count >= LEAST_NUMBERED_ROWS)
        dictionary_open(&wide->known, packer->arena, &packer->runtime->budget, sizeof(Cell));
    if (!wide->known.mask || wide->gave_up || type_width(vector.type) != sizeof(Cell)) {
        measure_values(packer, wide, vector, !column->width, false);
        return;
    }
    if (wide->known.values.count > CACHED_VALUES)
        dictionary_prefetch(&wide->known, vector.data, count);
    size_t literals = column->width ? measure_values(packer, wide, vector, false, true)
                                    : measure_values(packer, wide, vector, true, true);
    wide->gave_up = literals > MAX(count / 2, LEAST_NUMBERED_ROWS);
}

static void measure_keys(RowPacker *packer, size_t *sizes, uint64_t *words) {
    const SortKeyFormat *key = &packer->format->key;
    const Selection selection = packer->selection;
    if (!key->is_long) {
        sort_key_words(key, selection, words);
        return;
    }
    plain_clear(&packer->long_keys, 0);
    for (size_t i = 0; i < selection.count; i++) {
        sort_key_append(key, selection.columns, selection.rows[i], &packer->long_keys.bytes);
        plain_end_value(&packer->long_keys);
        Str bytes = plain_at(&packer->long_keys, i);
        sizes[i] += bytes.len + LENGTH_BYTES;
        words[i] = leading_word(bytes);
    }
}

const size_t *packer_measure(RowPacker *packer, Selection selection) {
    const RowFormat *format = packer->format;
    size_t count = selection.count;
    packer->selection = selection;
    size_t *sizes = buffer_reuse(&packer->sizes, count * sizeof *sizes);
    for (size_t i = 0; i < count; i++) sizes[i] = format->fixed_bytes;
    uint16_t *references =
        buffer_reuse(&packer->references, format->columns.count * count * sizeof *references);
    for (size_t c = 0; c < format->columns.count; c++) {
        if (!format->columns.items[c].is_wide) continue;
        packer->wide[c].references = references;
        references += count;
        measure_column(packer, &format->columns.items[c], &packer->wide[c]);
    }
    measure_keys(packer, sizes, buffer_reuse(&packer->words, count * sizeof(uint64_t)));
    return sizes;
}

// Some consecutive rows of the selection, with the places that they are packed at.
typedef struct {
    size_t first, count;
    const uint16_t *rows;
    char *starts[TILE_ROWS], *ends[TILE_ROWS];
} Tile;

static void write_literals(Tile *tile, Vector vector, const uint16_t *references) {
    bool is_text = type_has_cells(vector.type), is_ulong = vector.type.kind == TYPE_UINT64;
    for (size_t i = 0, count = tile->count; i < count; i++) {
        if (references[i] != NEXT_LITERAL) continue;
        size_t row = tile->rows[i];
        char *end = tile->ends[i];
        if (is_text) {
            const Cell *cell = (const Cell *)vector.data + row;
            tile->ends[i] = end + LENGTH_BYTES + cell->len;
            memcpy(end, cell, sizeof *cell);
            if (cell->len > CELL_INLINE_BYTES) memcpy(end + LENGTH_BYTES, cell->ptr, cell->len);
        } else {
            UInt128 bits = swap_128(is_ulong ? ((const uint64_t *)vector.data)[row]
                                             : (UInt128)((const Wide *)vector.data)[row]);
            tile->ends[i] = end + sizeof bits;
            memcpy(end, &bits, sizeof bits);
        }
    }
}

static void write_long_keys(const Tile *tile, const PlainList *keys) {
    for (size_t i = 0; i < tile->count; i++) {
        Str key = plain_at(keys, tile->first + i);
        memcpy(tile->ends[i], key.ptr, key.len);
        memcpy(tile->ends[i] + key.len, &(uint32_t){(uint32_t)key.len}, LENGTH_BYTES);
    }
}

SPECIALIZED void scatter(const Tile *tile, size_t offset, const char *data, size_t width) {
    const uint16_t *rows = tile->rows;
#pragma GCC unroll 4
    for (size_t i = 0, count = tile->count; i < count; i++)
        memcpy(tile->starts[i] + offset, data + rows[i] * width, width);
}

static void write_narrow(const Tile *tile, const StoredColumn *column, Vector vector) {
    size_t offset = column->offset, count = tile->count;
    if (type_width(vector.type) != column->width) {
        for (size_t i = 0; i < count; i++) {
            int64_t widened = (int64_t)vector_integer(&vector, tile->rows[i]);
            memcpy(tile->starts[i] + offset, &widened, column->width);
        }
    } else if (column->width == 4) {
        scatter(tile, offset, vector.data, 4);
    } else if (column->width == 8) {
        scatter(tile, offset, vector.data, 8);
    } else {
        scatter(tile, offset, vector.data, 1);
    }
    if (!column->declared.nullable) return;
    offset += column->width;
    for (size_t i = 0; i < count; i++)
        tile->starts[i][offset] = !vector_is_null(&vector, tile->rows[i]);
}

static void write_references(const Tile *tile, size_t offset, const uint16_t *references) {
#pragma GCC unroll 4
    for (size_t i = 0, count = tile->count; i < count; i++)
        memcpy(tile->starts[i] + offset, &references[i], sizeof *references);
}

// Literals come first, since writing one may spoil the next row's fixed part.
static void write_tile(const RowPacker *packer, Tile *tile) {
    const RowFormat *format = packer->format;
    for (size_t c = 0; c < format->columns.count; c++) {
        const WideColumn *wide = &packer->wide[c];
        if (!wide->has_literals) continue;
        write_literals(tile, packer->selection.columns[format->columns.items[c].column],
                       wide->references + tile->first);
    }
    if (format->key.is_long) write_long_keys(tile, &packer->long_keys);
    for (size_t c = 0; c < format->columns.count; c++) {
        const StoredColumn *column = &format->columns.items[c];
        if (column->is_wide) {
            write_references(tile, column->offset, packer->wide[c].references + tile->first);
        } else {
            write_narrow(tile, column, packer->selection.columns[column->column]);
        }
    }
}

void packer_write(RowPacker *packer, size_t first, RowRefs refs, char *bytes) {
    const size_t *sizes = (const size_t *)packer->sizes.ptr;
    const uint64_t *words = (const uint64_t *)packer->words.ptr;
    size_t fixed_bytes = packer->format->fixed_bytes;
    Tile tile;
    for (size_t done = 0; done < refs.count; done += tile.count) {
        tile.first = first + done;
        tile.count = MIN(TILE_ROWS, refs.count - done);
        tile.rows = packer->selection.rows + tile.first;
        for (size_t i = 0; i < tile.count; i++) {
            size_t size = sizes[tile.first + i];
            refs.items[done + i] =
                (RowRef){.key = words[tile.first + i], .size = (uint32_t)size, .row = bytes};
            tile.starts[i] = bytes;
            tile.ends[i] = bytes + fixed_bytes;
            bytes += size;
        }
        write_tile(packer, &tile);
    }
}

// A worker with fewer values than the others leaves gaps, which get a zero or an empty string.
static void publish_value(PlainList *known, const PlainList *values, size_t number) {
    Cell cell = {0};
    if (values && number < values->count) memcpy(&cell, plain_at(values, number).ptr, sizeof cell);
    if (known->width) {
        UInt128 bits = swap_128(load_128(&cell));
        buffer_add(&known->bytes, (Str){(const char *)&bits, sizeof bits});
        plain_end_value(known);
    } else {
        plain_add_text(known, cell_str(&cell));
    }
}

void packers_publish(RowPacker *const *packers, Arena *arena, Runtime *runtime, RowFormat *format) {
    for (size_t c = 0; c < format->columns.count; c++) {
        StoredColumn *column = &format->columns.items[c];
        if (!column->is_wide) continue;
        size_t longest = 0;
        bool gave_up = false;
        for (int w = 0; w < runtime->threads; w++) {
            if (!packers[w]) continue;
            longest = MAX(longest, packers[w]->wide[c].known.values.count);
            gave_up |= packers[w]->wide[c].gave_up;
        }
        column->mostly_known = longest && !gave_up;
        plain_open(&column->known, arena, &runtime->budget, column->width);
        for (size_t number = 0; number < longest; number++) {
            for (int w = 0; w < runtime->threads; w++)
                publish_value(&column->known, packers[w] ? &packers[w]->wide[c].known.values : NULL,
                              number);
        }
    }
}
