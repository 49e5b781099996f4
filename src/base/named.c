#include "base/named.h"

// Places count from 1 here, so that 0 ends a chain.
typedef struct {
    uint32_t hash, earlier;
} Link;

struct NameIndex {
    LIST(Link) links;  // One for each item.
    uint32_t *latest;  // The head of each chain.
    size_t chains;
};

static uint32_t *head_of(const NameIndex *index, uint32_t hash) {
    return &index->latest[hash & (index->chains - 1)];
}

static void chain(NameIndex *index, Link *link) {
    uint32_t *head = head_of(index, link->hash);
    link->earlier = *head;
    *head = (uint32_t)(link - index->links.items + 1);
}

void name_index_put(Arena *arena, NameIndex **index, size_t place, Str name) {
    NameIndex *x = *index = *index ?: NEW(arena, NameIndex);
    assert(place <= x->links.count);
    while (x->links.count > place) {
        Link dropped = x->links.items[--x->links.count];
        *head_of(x, dropped.hash) = dropped.earlier;
    }
    if (place == x->chains) {
        x->chains = MAX(8, 2 * x->chains);
        x->latest = NEW_ARRAY(arena, uint32_t, x->chains);
        EACH (link, x->links) chain(x, link);
    }
    APPEND(arena, &x->links, (Link){.hash = str_hash_fold(name)});
    chain(x, &x->links.items[place]);
}

void *name_index_find(const NameIndex *index, void *items, size_t count, size_t item_size, Str name,
                      bool ignore_case) {
    uint32_t place = count ? *head_of(index, str_hash_fold(name)) : 0;
    for (; place; place = index->links.items[place - 1].earlier) {
        if (place > count) continue;
        Str *item = (Str *)((char *)items + (place - 1) * item_size);
        if (ignore_case ? str_equal_fold(*item, name) : str_equal(*item, name)) return item;
    }
    return NULL;
}
