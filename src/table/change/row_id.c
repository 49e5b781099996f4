#include "table/change/row_id.h"

void row_cursor_seek(RowCursor *cursor, int64_t id) {
    const roaring_bitmap_t *set = cursor->sets[row_id_file(id)];
    int64_t first = id - row_id_place(id);
    roaring_uint32_iterator_t members;
    if (set) roaring_init_iterator(set, &members);
    cursor->has_next =
        set && roaring_move_uint32_iterator_equalorlarger(&members, row_id_place(id));
    cursor->from = id;
    cursor->next = first + (cursor->has_next ? members.current_value : 1LL << ROW_PLACE_BITS);
}

SPECIALIZED void pick_values(const char *in, const uint16_t *rows, size_t count, char *out,
                             size_t width) {
    for (size_t i = 0; i < count; i++) memmove(out + i * width, in + rows[i] * width, width);
}

void pick_rows(const Vector *in, const uint16_t *rows, size_t count, Vector *out) {
    switch (type_width(in->type)) {
    case 4: pick_values(in->data, rows, count, out->data, 4); break;
    case 8: pick_values(in->data, rows, count, out->data, 8); break;
    case 16: pick_values(in->data, rows, count, out->data, 16); break;
    default: pick_values(in->data, rows, count, out->data, type_width(in->type));
    }
    if (!out->valid) return;
    uint64_t valid[BATCH_ROWS / 64];
    memset(valid, 0xFF, sizeof valid);
    if (count && vector_has_null(in, rows[count - 1] + 1U)) {
        for (size_t i = 0; i < count; i++)
            valid[i / 64] &= ~((uint64_t)vector_is_null(in, rows[i]) << i % 64);
    }
    memcpy(out->valid, valid, (count + 63) / 64 * sizeof *valid);
}
