// Tells, without unpacking them, the pairs that the join may leave out.
#include "join/internal.h"

static bool is_compared(const JoinShape *shape, size_t left, size_t right) {
    bool found = left == right && left < shape->key_count;
    for (size_t i = 0; i < shape->twins.columns[0].count; i++) {
        found |= shape->twins.columns[0].items[i] == (int)left &&
                 shape->twins.columns[1].items[i] == (int)right;
    }
    return found;
}

// For each of the left side's columns, the right side's string in the same turn; -1 if none.
static int *strings_in_turn(Arena *arena, const RowLayout *left, const RowLayout *right) {
    int *partners = NEW_ARRAY(arena, int, left->slots.count);
    size_t next = 0;
    for (size_t i = 0; i < left->slots.count; i++) {
        while (next < right->slots.count && right->slots.items[next].width) next++;
        partners[i] = !left->slots.items[i].width && next < right->slots.count ? (int)next++ : -1;
    }
    return partners;
}

const TwinLayout *twin_layout(Arena *arena, const Join *join) {
    const RowLayout *left = &join->sides[0].layout, *right = &join->sides[1].layout;
    const int *partners = strings_in_turn(arena, left, right);
    TwinLayout layout = {.fixed_bytes = {left->fixed_bytes, right->fixed_bytes},
                         .tag_offset = right->slots.items[join->shape.twins.tag].offset};
    for (size_t i = 0; i < left->slots.count; i++) {
        Slot a = left->slots.items[i];
        if (!a.width && (partners[i] < 0 || !is_compared(&join->shape, i, (size_t)partners[i])))
            return NULL;
    }
    const Ints *columns = join->shape.twins.columns;
    size_t keys = join->shape.key_count;
    for (size_t n = 0; n < keys + columns[0].count; n++) {
        int i = n < keys ? (int)n : columns[0].items[n - keys];
        int j = n < keys ? (int)n : columns[1].items[n - keys];
        Slot a = left->slots.items[i], b = right->slots.items[j];
        if (a.width != b.width || (!a.width && partners[i] != j)) return NULL;
        if (!a.width || (n >= keys && i == j && i < (int)keys)) continue;
        APPEND(arena, &layout.slots, a);
        APPEND(arena, &layout.slots, b);
    }
    return CLONE(arena, layout);
}

static inline bool same_bytes(const char *a, const char *b, size_t width) {
    if (width == 1) return *a == *b;
    if (width == sizeof(uint32_t)) return load_32(a) == load_32(b);
    return width == sizeof(uint64_t) ? load_64(a) == load_64(b) : !memcmp(a, b, width);
}

// Each string starts with its length, so equal bytes are equal strings.
bool are_twins(const TwinLayout *layout, const char *left, const char *right) {
    size_t text_bytes = row_header(left).size - layout->fixed_bytes[0];
    TRY(text_bytes <= row_header(right).size - layout->fixed_bytes[1] &&
        !memcmp(left + layout->fixed_bytes[0], right + layout->fixed_bytes[1], text_bytes));
    for (size_t i = 0; i < layout->slots.count; i += 2) {
        const Slot *a = &layout->slots.items[i], *b = a + 1;
        bool is_null = slot_is_null(a, left);
        TRY(is_null == slot_is_null(b, right) &&
            (is_null || same_bytes(left + a->offset, right + b->offset, a->width)));
    }
    return true;
}
