// Packs batches into rows, and rows back into columns.
#include <xxhash.h>

#include "join/internal.h"

enum { LARGEST_ROW_BYTES = INT32_MAX };

RowLayout row_layout(Arena *arena, Columns columns) {
    RowLayout layout = {.fixed_bytes = sizeof(RowHeader)};
    size_t previous_text = 0;
    EACH (column, columns) {
        Slot slot = {
            .type = column->type, .offset = layout.fixed_bytes, .width = type_width(column->type)};
        if (type_has_cells(column->type)) {
            slot.is_text = true;
            slot.offset = MAX(slot.offset, CELL_INLINE_BYTES);  // Past what `pack_texts` spoils.
            slot.width = sizeof(uint32_t);
            slot.start_offset = previous_text;
            previous_text = slot.offset;
            APPEND(arena, &layout.texts, (int)layout.slots.count);
        }
        layout.fixed_bytes = slot.offset + slot.width + column->type.nullable;
        APPEND(arena, &layout.slots, slot);
    }
    EACH (slot, layout.slots) slot->first_start = (uint32_t)layout.fixed_bytes;
    return layout;
}

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    UInt128 product = (UInt128)(hash ^ value ^ 0xA0761D6478BD642F) * 0x9E3779B97F4A7C15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static void hash_key(const Vector *key, size_t rows, uint64_t *hashes) {
    size_t width = type_width(key->type);
    bool is_text = type_has_cells(key->type);
    for (size_t row = 0; row < rows; row++) {
        const char *place = (const char *)key->data + row * width;
        uint64_t value = 0;
        if (vector_is_null(key, row)) {
            value = UINT64_MAX;
        } else if (width == sizeof(uint32_t)) {
            value = load_32(place);
        } else if (width == sizeof value) {
            memcpy(&value, place, sizeof value);
        } else {
            Str bytes = is_text ? vector_text(key, row) : (Str){place, width};
            value = XXH3_64bits(bytes.ptr, bytes.len);
        }
        hashes[row] = mix(hashes[row], value);
    }
}

bool measure_rows(const Join *join, const RowLayout *layout, const Batch *batch, uint64_t *hashes,
                  RowHeader *headers) {
    size_t rows = batch->rows;
    uint64_t sizes[BATCH_ROWS], all_sizes = 0;
    for (size_t row = 0; row < rows; row++) sizes[row] = layout->fixed_bytes;
    for (size_t i = 0; i < batch->column_count; i++) {
        const Vector *column = &batch->columns[i];
        if (!layout->slots.items[i].is_text) continue;
        for (size_t row = 0; row < rows; row++)
            sizes[row] += vector_is_null(column, row) ? 0 : ((const Cell *)column->data)[row].len;
    }
    memset(hashes, 0, rows * sizeof *hashes);
    for (size_t i = 0; i < join->shape.key_count; i++) hash_key(&batch->columns[i], rows, hashes);
    for (size_t row = 0; row < rows; row++) {
        headers[row] = (RowHeader){.hash = (uint32_t)hashes[row], .size = (uint32_t)sizes[row]};
        all_sizes |= sizes[row];
    }
    for (size_t i = 0; i < join->shape.key_count; i++) {
        for (size_t row = 0; batch->columns[i].valid && !join->shape.nulls_match[i] && row < rows;
             row++) {
            if (!vector_is_null(&batch->columns[i], row)) continue;
            // Any partition will do, so these make none large.
            hashes[row] = mix(row, sizes[row]);
            headers[row] = (RowHeader){(uint32_t)hashes[row], headers[row].size, true};
        }
    }
    return all_sizes <= LARGEST_ROW_BYTES;
}

// Copies in whole blocks where it can, and so may scribble past the row.
static inline size_t pack_text(const Cell *cell, char *to) {
    size_t size = cell->len;
    if (size <= CELL_INLINE_BYTES) {
        memcpy(to, cell->bytes, CELL_INLINE_BYTES);
    } else if (size >= 16 && size <= 32) {
        memcpy(to, cell->ptr, 16);
        memcpy(to + size - 16, cell->ptr + size - 16, 16);
    } else {
        memcpy(to, cell->ptr, size);
    }
    return size;
}

SPECIALIZED void pack_fixed(const Vector *column, size_t first, size_t end, char *const *places,
                            size_t offset, size_t width) {
    for (size_t row = first; row < end; row++)
        memcpy(places[row] + offset, (const char *)column->data + row * width, width);
}

// A short string may scribble on the first 12 bytes of the next row, which are written later.
static void pack_texts(Vector column, size_t offset, size_t first, size_t end, char *const *places,
                       uint32_t *used) {
    for (size_t row = first; row < end; row++) {
        uint32_t size = used[row];
        if (!vector_is_null(&column, row))
            size += (uint32_t)pack_text((const Cell *)column.data + row, places[row] + size);
        used[row] = size;
        memcpy(places[row] + offset, &size, sizeof size);
    }
}

void pack_rows(const RowLayout *layout, const Batch *batch, size_t first, size_t end,
               const RowHeader *headers, char *const *places) {
    uint32_t used[BATCH_ROWS];
    for (size_t row = first; row < end; row++) used[row] = (uint32_t)layout->fixed_bytes;
    EACH (i, layout->texts)
        pack_texts(batch->columns[*i], layout->slots.items[*i].offset, first, end, places, used);
    for (size_t row = first; row < end; row++) memcpy(places[row], &headers[row], sizeof *headers);
    for (size_t i = 0; i < batch->column_count; i++) {
        const Vector *column = &batch->columns[i];
        Slot slot = layout->slots.items[i];
        switch (slot.is_text ? 0 : slot.width) {
        case 0: break;
        case 4: pack_fixed(column, first, end, places, slot.offset, 4); break;
        case 8: pack_fixed(column, first, end, places, slot.offset, 8); break;
        case 16: pack_fixed(column, first, end, places, slot.offset, 16); break;
        default: pack_fixed(column, first, end, places, slot.offset, slot.width);
        }
        for (size_t row = first; slot.type.nullable && row < end; row++)
            places[row][slot.offset + slot.width] = vector_is_null(column, row);
    }
}

static inline bool slot_is_null(const Slot *slot, const char *row) {
    return slot->type.nullable && row[slot->offset + slot->width];
}

static inline Str slot_bytes(const Slot *slot, const char *row) {
    if (!slot->is_text) return (Str){row + slot->offset, slot->width};
    uint32_t start = slot->start_offset ? load_32(row + slot->start_offset) : slot->first_start;
    return (Str){row + start, load_32(row + slot->offset) - start};
}

bool keys_equal(const Join *join, const char *left, const char *right) {
    for (size_t i = 0; i < join->shape.key_count; i++) {
        const Slot *a = &join->sides[0].layout.slots.items[i],
                   *b = &join->sides[1].layout.slots.items[i];
        bool is_null = slot_is_null(a, left);
        TRY(is_null == slot_is_null(b, right));
        if (is_null) continue;
        bool is_short = a->width == sizeof(uint32_t) && !a->is_text;
        TRY(is_short ? load_32(left + a->offset) == load_32(right + b->offset)
                     : str_equal(slot_bytes(a, left), slot_bytes(b, right)));
    }
    return true;
}

SPECIALIZED void unpack_as(Slot slot, size_t width, const char *const *rows, size_t count,
                           Vector out) {
    for (size_t row = 0; row < count; row++) {
        if (!rows[row] || slot_is_null(&slot, rows[row])) {
            vector_set_null(&out, row);
        } else if (width) {
            memcpy((char *)out.data + row * width, rows[row] + slot.offset, width);
        } else {
            cell_make_padded(slot_bytes(&slot, rows[row]), (Cell *)out.data + row);
        }
    }
}

void unpack_column(const Slot *slot, const char *const *rows, size_t count, Vector *out) {
    switch (slot->is_text ? 0 : slot->width) {
    case 0: unpack_as(*slot, 0, rows, count, *out); break;
    case 4: unpack_as(*slot, 4, rows, count, *out); break;
    case 8: unpack_as(*slot, 8, rows, count, *out); break;
    case 16: unpack_as(*slot, 16, rows, count, *out); break;
    default: unpack_as(*slot, slot->width, rows, count, *out);
    }
}
