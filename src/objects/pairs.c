#include "objects/pairs.h"

#include <stdlib.h>

#include "convert/percent.h"

void pairs_add(Arena *arena, Pairs *pairs, const char *name, Str value) {
    if (value.len) APPEND(arena, pairs, (Pair){str_from(name), value});
}

Str pairs_get(Pairs pairs, const char *name) {
    for (size_t i = pairs.count; i--;) {
        if (str_equal_fold(pairs.items[i].name, str_from(name))) return pairs.items[i].value;
    }
    return STR("");
}

static int compare_names(const void *a, const void *b) {
    return str_compare(((const Pair *)a)->name, ((const Pair *)b)->name);
}

Pairs pairs_sorted(Arena *arena, Pairs pairs) {
    Pair *items = arena_copy(arena, pairs.items, pairs.count * sizeof(Pair));
    qsort(items, pairs.count, sizeof(Pair), compare_names);
    return (Pairs){items, pairs.count, pairs.count};
}

Str pairs_query(Arena *arena, Pairs pairs) {
    Builder query = {.arena = arena};
    pairs = pairs_sorted(arena, pairs);
    EACH (pair, pairs) {
        builder_format(&query, "%s%.*s=", query.len ? "&" : "", STR_ARG(pair->name));
        builder_add(&query, percent_encode(arena, pair->value, "-_.~"));
    }
    return builder_str(&query);
}
