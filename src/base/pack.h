// The values of the types in base/shape.h: a sequence's elements or a record's fields, packed into
// one cell so that any of them is found at once.
// An item is the bytes of its text, or those that it has in a vector. Items lie end to end, and
// are followed by a uint32_t for each that says where it ends and whether it is null. A sequence
// whose elements have one width and cannot be null, such as char[], has the items alone.
#pragma once

#include "base/diag.h"
#include "base/shape.h"
#include "base/vector.h"

#define NULL_ITEM ((Str){0})
#define PACK_NULL_BIT ((uint32_t)1 << 31)
enum { MOST_PACKED_MB = 256 };

// A packed value, open for reading. It borrows the value's bytes.
typedef struct {
    const char *items, *ends;  // `ends` is null if the items are alone.
    size_t count, width;
} Pack;

// The width of the items of a sequence that has them alone, and otherwise 0.
size_t pack_width(Type type);

static inline Pack pack_open(Str bytes, size_t width) {
    // A width is a power of two.
    if (width) return (Pack){bytes.ptr, NULL, bytes.len >> __builtin_ctzll(width), width};
    if (!bytes.len) return (Pack){.items = bytes.ptr};
    size_t size = load_32(bytes.ptr + bytes.len - sizeof(uint32_t)) & ~PACK_NULL_BIT;
    return (Pack){bytes.ptr, bytes.ptr + size, (bytes.len - size) / sizeof(uint32_t), 0};
}

// Its `ptr` is null if the item is.
static inline Str pack_item(const Pack *pack, size_t index) {
    if (!pack->ends) return (Str){pack->items + index * pack->width, pack->width};
    const char *place = pack->ends + index * sizeof(uint32_t);
    uint32_t start = index ? load_32(place - sizeof start) & ~PACK_NULL_BIT : 0;
    uint32_t end = load_32(place);
    return end & PACK_NULL_BIT ? NULL_ITEM : (Str){pack->items + start, end - start};
}

static inline Str record_field(Str record, size_t index) {
    Pack fields = pack_open(record, 0);
    return pack_item(&fields, index);
}

// A row as an item, which borrows from the vector.
static inline Str vector_item(const Vector *v, size_t row) {
    if (vector_is_null(v, row)) return NULL_ITEM;
    if (type_has_cells(v->type)) return vector_text(v, row);
    size_t width = type_width(v->type);
    return (Str){(const char *)v->data + row * width, width};
}

// Text stays borrowed.
static inline void vector_set_item(Vector *v, size_t row, Str item) {
    if (!item.ptr) {
        vector_set_null(v, row);
    } else if (type_has_cells(v->type)) {
        ((Cell *)v->data)[row] = cell_make(item);
    } else if (item.len == sizeof(uint32_t)) {
        ((uint32_t *)v->data)[row] = load_32(item.ptr);
    } else {
        memcpy((char *)v->data + row * item.len, item.ptr, item.len);
    }
}

Value item_value(Str item, Type type);
Str value_item(const Value *value, Int128 *room);  // It borrows from one or the other.
// As `value_compare`.
int item_compare(Str a, Str b, Type type);
// The pair of a SQL.MAP that has this key, or NULL_ITEM. `*place` is tried first, and gets its
// place.
Str map_find(const Pack *map, Str key, Type key_type, size_t *place);

// Builds one value after another of a sequence's or record's type.
typedef struct {
    Type type;
    size_t width;
    Builder items, ends;
    bool too_large;
    struct MapSorter *sorter;
} Packer;

Packer packer_new(Arena *arena, Type type);
// Sets `too_large` if this many more bytes would not fit.
void packer_expect(Packer *packer, size_t size);
void packer_add(Packer *packer, Str item);
void packer_add_value(Packer *packer, const Value *value);
// Adds a pair. A SQL.MAP takes its pairs in any order, and keeps the last of those with one key.
void packer_add_pair(Packer *packer, Str key, Str value);
// Gives the value, which lasts until the next item is added, and starts another. Fails if it is
// larger than MOST_PACKED_MB, or is a SQL.MAP with a null key.
MUST_USE bool packer_finish(Packer *packer, Str *out, Diag *diag);
// The builder that the finished value lies in.
Builder *packer_output(Packer *packer);
