#include "base/pack.h"

#include <stdlib.h>

size_t pack_width(Type type) {
    if (!type_is_sequence(type)) return 0;
    Type element = sequence_element(type);
    return element.nullable || type_has_cells(element) ? 0 : type_width(element);
}

Value item_value(Str item, Type type) {
    if (!item.ptr) return value_null(type);
    if (type_has_cells(type)) return value_text(type, item);
    Int128 aligned;
    return vector_get(&(Vector){.type = type, .data = memcpy(&aligned, item.ptr, item.len)}, 0);
}

int item_compare(Str a, Str b, Type type) {
    if (type_has_cells(type) && a.ptr && b.ptr) {
        bool differ_at_once = a.len && b.len && a.ptr[0] != b.ptr[0];
        return differ_at_once ? (uint8_t)a.ptr[0] - (uint8_t)b.ptr[0] : str_compare(a, b);
    }
    Value x = item_value(a, type), y = item_value(b, type);
    return value_compare(&x, &y);
}

Str map_find(const Pack *map, Str key, Type key_type, size_t *place) {
    size_t low = 0, high = map->count;
    for (size_t probe = *place < high ? *place : high / 2; low < high; probe = (low + high) / 2) {
        Str pair = pack_item(map, probe);
        int order = item_compare(key, record_field(pair, 0), key_type);
        if (!order) {
            *place = probe;
            return pair;
        }
        if (order < 0) {
            high = probe;
        } else {
            low = probe + 1;
        }
    }
    return NULL_ITEM;
}

typedef struct {
    Str key;
    size_t place;
} Entry;

// Maps that follow one another often have the same keys, so the last one's order is tried first.
typedef struct MapSorter {
    Type key_type;
    LIST(Entry) entries;
    Packer sorted;
} MapSorter;

static Packer plain_packer(Arena *arena, Type type) {
    return (Packer){type, pack_width(type), .items.arena = arena, .ends.arena = arena};
}

Packer packer_new(Arena *arena, Type type) {
    Packer packer = plain_packer(arena, type);
    if (shape_kind(type) == SHAPE_SQL_MAP) {
        packer.sorter = CLONE(arena, (MapSorter){.key_type = shape_part(sequence_element(type), 0),
                                                 .sorted = plain_packer(arena, type)});
    }
    return packer;
}

// Most items are a few bytes, for which a call of memcpy costs more than the copy.
SPECIALIZED void add_bytes(Builder *to, const char *bytes, size_t size) {
    char *out = builder_reserve(to, size);
    to->len += size;
    if (size > 16) {
        memcpy(out, bytes, size);
    } else if (size >= 4) {
        size_t step = size >= 8 ? 4 : 0;  // Four words, which may overlap, cover it.
        memcpy(out, bytes, 4);
        memcpy(out + step, bytes + step, 4);
        memcpy(out + size - 4 - step, bytes + size - 4 - step, 4);
        memcpy(out + size - 4, bytes + size - 4, 4);
    } else if (size) {
        out[0] = bytes[0];
        out[size / 2] = bytes[size / 2];
        out[size - 1] = bytes[size - 1];
    }
}

static inline void add_end(Builder *to, size_t end, Str item) {
    uint32_t marked = (uint32_t)end | (item.ptr ? 0 : PACK_NULL_BIT);
    add_bytes(to, (const char *)&marked, sizeof marked);
}

static inline bool has_room(Packer *packer, size_t size) {
    if (UNLIKELY(packer->items.len + packer->ends.len + size > (size_t)MOST_PACKED_MB << 20))
        packer->too_large = true;
    return !packer->too_large;
}

void packer_expect(Packer *packer, size_t size) { has_room(packer, size); }

void packer_add(Packer *packer, Str item) {
    if (!has_room(packer, item.len)) return;
    add_bytes(&packer->items, item.ptr, item.len);
    if (!packer->width) add_end(&packer->ends, packer->items.len, item);
}

Str value_item(const Value *value, Int128 *room) {
    if (value->null) return NULL_ITEM;
    if (type_has_cells(value->type)) return value->text.len ? value->text : STR("");
    Vector one = {.type = value->type, .data = room};
    vector_set(&one, 0, value);
    return vector_item(&one, 0);
}

void packer_add_value(Packer *packer, const Value *value) {
    Int128 room;
    packer_add(packer, value_item(value, &room));
}

void packer_add_pair(Packer *packer, Str key, Str value) {
    if (!has_room(packer, key.len + value.len)) return;
    add_bytes(&packer->items, key.ptr, key.len);
    add_bytes(&packer->items, value.ptr, value.len);
    add_end(&packer->items, key.len, key);
    add_end(&packer->items, key.len + value.len, value);
    add_end(&packer->ends, packer->items.len, STR(""));
}

static Str take_value(Packer *packer) {
    add_bytes(&packer->items, packer->ends.ptr, packer->ends.len);
    Str value = builder_str(&packer->items);
    packer->items.len = packer->ends.len = 0;
    return value;
}

static int compare_entries(const void *left, const void *right, void *key_type) {
    const Entry *a = left, *b = right;
    int order = item_compare(a->key, b->key, *(Type *)key_type);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static bool keys_ascend(const MapSorter *sorter) {
    const Entry *entries = sorter->entries.items;
    for (size_t i = 1; i < sorter->entries.count; i++)
        TRY(item_compare(entries[i - 1].key, entries[i].key, sorter->key_type) < 0);
    return true;
}

static bool sort_map(MapSorter *sorter, Str *map, Diag *diag) {
    Pack pairs = pack_open(*map, 0);
    if (sorter->entries.count != pairs.count) sorter->entries.count = 0;
    for (size_t i = sorter->entries.count; i < pairs.count; i++)
        APPEND(sorter->sorted.items.arena, &sorter->entries, (Entry){.place = i});
    EACH (entry, sorter->entries) {
        entry->key = record_field(pack_item(&pairs, entry->place), 0);
        if (!entry->key.ptr) return FAIL(diag, E_NULL_VALUE, NOWHERE, "a map's key cannot be null");
    }
    Entry *entries = sorter->entries.items;
    bool ascend = keys_ascend(sorter);
    if (!ascend) qsort_r(entries, pairs.count, sizeof *entries, compare_entries, &sorter->key_type);
    for (size_t i = 0; i < pairs.count; i++) {
        bool replaced = !ascend && i + 1 < pairs.count &&
                        !item_compare(entries[i].key, entries[i + 1].key, sorter->key_type);
        if (!replaced) packer_add(&sorter->sorted, pack_item(&pairs, entries[i].place));
    }
    *map = take_value(&sorter->sorted);
    return true;
}

bool packer_finish(Packer *packer, Str *out, Diag *diag) {
    if (packer->too_large) {
        return FAIL(diag, E_LIMIT, NOWHERE, "an array or map cannot be larger than %d MB",
                    MOST_PACKED_MB);
    }
    *out = take_value(packer);
    return !packer->sorter || sort_map(packer->sorter, out, diag);
}

Builder *packer_output(Packer *packer) {
    return packer->sorter ? &packer->sorter->sorted.items : &packer->items;
}
