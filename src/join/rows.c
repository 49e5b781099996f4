// Packs batches into rows, and rows back into columns.
#include <xxhash.h>

#include "join/internal.h"

enum { LARGEST_ROW_BYTES = INT32_MAX, LONG_TEXT = UINT8_MAX };

RowLayout row_layout(Arena *arena, Columns columns) {
    RowLayout layout = {.fixed_bytes = sizeof(RowHeader)};
    EACH (column, columns) {
        Slot *slot = PUSH(arena, &layout.slots);
        slot->type = column->type;
        if (type_has_cells(column->type)) continue;
        slot->offset = layout.fixed_bytes;
        slot->width = type_width(column->type);
        layout.fixed_bytes += slot->width + column->type.nullable;
    }
    // A short string is copied in one piece, which may run this far into the next row.
    layout.fixed_bytes = MAX(layout.fixed_bytes, CELL_INLINE_BYTES);
    return layout;
}

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    UInt128 product = (UInt128)(hash ^ value ^ 0xA0761D6478BD642F) * 0x9E3779B97F4A7C15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Without `valid` unless it has a null, so that a loop can be specialized for that.
static Vector trimmed(const Vector *column, size_t rows) {
    return (Vector){column->type, column->data,
                    vector_has_null(column, rows) ? column->valid : NULL};
}

SPECIALIZED void hash_as(Vector key, size_t rows, uint64_t *hashes, size_t width) {
    bool is_text = type_has_cells(key.type);
    for (size_t row = 0; row < rows; row++) {
        const char *place = (const char *)key.data + row * width;
        uint64_t value = 0;
        if (vector_is_null(&key, row)) {
            value = UINT64_MAX;
        } else if (width == sizeof(uint32_t)) {
            value = load_32(place);
        } else if (width == sizeof value) {
            memcpy(&value, place, sizeof value);
        } else {
            Str bytes = is_text ? vector_text(&key, row) : (Str){place, width};
            value = XXH3_64bits(bytes.ptr, bytes.len);
        }
        hashes[row] = mix(hashes[row], value);
    }
}

static void hash_key(Vector key, size_t rows, uint64_t *hashes) {
    switch (type_width(key.type)) {
    case 4: hash_as(key, rows, hashes, 4); break;
    case 8: hash_as(key, rows, hashes, 8); break;
    default: hash_as(key, rows, hashes, type_width(key.type));
    }
}

static inline uint64_t text_bytes(uint64_t size) {
    return 1 + size + (size + 1 >= LONG_TEXT ? sizeof(uint32_t) : 0);
}

static void measure_texts(Vector column, size_t rows, uint64_t *sizes) {
    const Cell *cells = column.data;
    for (size_t row = 0; column.valid && row < rows; row++)
        sizes[row] += text_bytes(vector_is_null(&column, row) ? 0 : cells[row].len);
    if (column.valid) return;
    uint32_t all = 0;
    for (size_t row = 0; row < rows; row++) {
        sizes[row] += 1 + (uint64_t)cells[row].len;
        all |= cells[row].len;
    }
    for (size_t row = 0; all >= LONG_TEXT - 1 && row < rows; row++)
        sizes[row] += text_bytes(cells[row].len) - 1 - cells[row].len;
}

bool measure_rows(const Join *join, const RowLayout *layout, const Batch *batch, uint64_t *hashes,
                  RowHeader *headers) {
    size_t rows = batch->rows;
    uint64_t sizes[BATCH_ROWS], all_sizes = 0;
    for (size_t row = 0; row < rows; row++) sizes[row] = layout->fixed_bytes;
    for (size_t i = 0; i < batch->column_count; i++) {
        if (!layout->slots.items[i].width)
            measure_texts(trimmed(&batch->columns[i], rows), rows, sizes);
    }
    memset(hashes, 0, rows * sizeof *hashes);
    for (size_t i = 0; i < join->shape.key_count; i++)
        hash_key(trimmed(&batch->columns[i], rows), rows, hashes);
    for (size_t row = 0; row < rows; row++) {
        headers[row] = (RowHeader){.hash = (uint32_t)hashes[row], .size = (uint32_t)sizes[row]};
        all_sizes |= sizes[row];
    }
    for (size_t i = 0; i < join->shape.key_count; i++) {
        if (join->shape.nulls_match[i] || !vector_has_null(&batch->columns[i], rows)) continue;
        for (size_t row = 0; row < rows; row++) {
            if (!vector_is_null(&batch->columns[i], row)) continue;
            // Any partition will do, so these make none large.
            hashes[row] = mix(row, sizes[row]);
            headers[row] = (RowHeader){(uint32_t)hashes[row], headers[row].size, true};
        }
    }
    return all_sizes <= LARGEST_ROW_BYTES;
}

static inline char *pack_text(const Cell *cell, char *to) {
    size_t size = cell->len;
    *to++ = (char)(size + 1);
    if (size <= CELL_INLINE_BYTES) {
        memcpy(to, cell->bytes, CELL_INLINE_BYTES);
        return to + size;
    }
    const char *text = cell->ptr;
    if (size < 16) {
        memcpy(to, text, 8);
        memcpy(to + size - 8, text + size - 8, 8);
    } else if (size <= 32) {
        memcpy(to, text, 16);
        memcpy(to + size - 16, text + size - 16, 16);
    } else {
        if (size + 1 >= LONG_TEXT) {
            to[-1] = (char)LONG_TEXT;
            to = mempcpy(to, &cell->len, sizeof cell->len);
        }
        memcpy(to, text, size);
    }
    return to + size;
}

// Takes the string at `*next`. A null one has no `ptr`.
static inline Str take_text(const char **next) {
    assert(*next);
    size_t mark = (uint8_t)(*next)[0];
    ++*next;
    Str text = {mark ? *next : NULL, mark - !!mark};
    if (UNLIKELY(mark == LONG_TEXT)) {
        text = (Str){*next + sizeof(uint32_t), load_32(*next)};
        *next = text.ptr;
    }
    *next += text.len;
    return text;
}

SPECIALIZED void pack_fixed(Vector column, size_t first, size_t end, char *const *places, Slot slot,
                            size_t width) {
    // The flag of a slot that has none falls on its own value.
    size_t flag_offset = slot.type.nullable ? width : 0;
    for (size_t row = first; row < end; row++) {
        char *place = places[row] + slot.offset;
        place[flag_offset] = false;
        memcpy(place, (const char *)column.data + row * width, width);
    }
    for (size_t row = first; column.valid && slot.type.nullable && row < end; row++)
        places[row][slot.offset + width] = vector_is_null(&column, row);
}

static void pack_texts(Vector column, size_t first, size_t end, char **next) {
    const Cell *cells = column.data;
    for (size_t row = first; !column.valid && row < end; row++)
        next[row] = pack_text(&cells[row], next[row]);
    for (size_t row = first; column.valid && row < end; row++) {
        if (vector_is_null(&column, row)) {
            *next[row]++ = 0;
        } else {
            next[row] = pack_text(&cells[row], next[row]);
        }
    }
}

// The strings go first, as they may spoil the start of the next row.
void pack_rows(const RowLayout *layout, const Batch *batch, size_t first, size_t end,
               const RowHeader *headers, char *const *places) {
    char *next[BATCH_ROWS];
    for (size_t row = first; row < end; row++) next[row] = places[row] + layout->fixed_bytes;
    for (size_t i = 0; i < batch->column_count; i++) {
        if (!layout->slots.items[i].width)
            pack_texts(trimmed(&batch->columns[i], end), first, end, next);
    }
    for (size_t row = first; row < end; row++) memcpy(places[row], &headers[row], sizeof *headers);
    for (size_t i = 0; i < batch->column_count; i++) {
        Slot slot = layout->slots.items[i];
        if (!slot.width) continue;
        Vector column = trimmed(&batch->columns[i], end);
        switch (slot.width) {
        case 1: pack_fixed(column, first, end, places, slot, 1); break;
        case 4: pack_fixed(column, first, end, places, slot, 4); break;
        case 8: pack_fixed(column, first, end, places, slot, 8); break;
        case 16: pack_fixed(column, first, end, places, slot, 16); break;
        default: pack_fixed(column, first, end, places, slot, slot.width);
        }
    }
}

// A null has no `ptr`.
static inline Str take_value(const Slot *slot, const char *row, const char **next_text) {
    if (!slot->width) return take_text(next_text);
    return slot_is_null(slot, row) ? (Str){0} : (Str){row + slot->offset, slot->width};
}

// A null's slot holds any bytes, so a key must have none that can match.
uint64_t key_mask_for(const Join *join) {
    uint8_t mask[sizeof(uint64_t)] = {0};
    for (size_t i = 0; i < join->shape.key_count; i++) {
        Slot a = join->sides[0].layout.slots.items[i], b = join->sides[1].layout.slots.items[i];
        size_t start = a.offset - sizeof(RowHeader);
        if (!a.width || a.offset != b.offset || a.width != b.width ||
            start + a.width > sizeof mask ||
            (join->shape.nulls_match[i] && (a.type.nullable || b.type.nullable)))
            return 0;
        memset(mask + start, 0xFF, a.width);
    }
    return load_64(mask);
}

bool values_of_keys_equal(const Join *join, const char *left, const char *right) {
    const RowLayout *layouts[2] = {&join->sides[0].layout, &join->sides[1].layout};
    const char *texts[2] = {left + layouts[0]->fixed_bytes, right + layouts[1]->fixed_bytes};
    for (size_t i = 0; i < join->shape.key_count; i++) {
        Str a = take_value(&layouts[0]->slots.items[i], left, &texts[0]);
        Str b = take_value(&layouts[1]->slots.items[i], right, &texts[1]);
        TRY(!a.ptr == !b.ptr && a.len == b.len);
        TRY(!a.ptr ||
            (a.len == sizeof(uint32_t) ? load_32(a.ptr) == load_32(b.ptr) : str_equal(a, b)));
    }
    return true;
}

SPECIALIZED void unpack_fixed(Slot slot, size_t width, const char *const *rows, size_t count,
                              Vector out) {
    for (size_t row = 0; row < count; row++) {
        if (!rows[row] || slot_is_null(&slot, rows[row])) {
            vector_set_null(&out, row);
        } else {
            memcpy((char *)out.data + row * width, rows[row] + slot.offset, width);
        }
    }
}

static void unpack_texts(const char **next, size_t count, Vector out) {
    for (size_t row = 0; row < count; row++) {
        Str text = next[row] ? take_text(&next[row]) : (Str){0};
        if (text.ptr) {
            cell_make_padded(text, (Cell *)out.data + row);
        } else {
            vector_set_null(&out, row);
        }
    }
}

void unpack_joined(const RowLayout *layout, const char *const *rows, size_t count,
                   Vector *const *outputs) {
    const char *next[BATCH_ROWS];
    for (size_t row = 0; row < count; row++)
        next[row] = rows[row] ? rows[row] + layout->fixed_bytes : NULL;
    EACH (slot, layout->slots) {
        const Vector *out = outputs[slot - layout->slots.items];
        for (size_t row = 0; !out && !slot->width && row < count; row++) {
            if (next[row]) take_text(&next[row]);
        }
        if (!out) continue;
        switch (slot->width) {
        case 0: unpack_texts(next, count, *out); break;
        case 1: unpack_fixed(*slot, 1, rows, count, *out); break;
        case 4: unpack_fixed(*slot, 4, rows, count, *out); break;
        case 8: unpack_fixed(*slot, 8, rows, count, *out); break;
        case 16: unpack_fixed(*slot, 16, rows, count, *out); break;
        default: unpack_fixed(*slot, slot->width, rows, count, *out);
        }
    }
}
