// Joins the changes that two jobs have made to one table's properties.
#include "catalog/properties.h"
#include "catalog/property_names.h"

static bool differ(const json_t *a, const json_t *b, const char *name) {
    return !json_same(json_object_get(a, name), json_object_get(b, name));
}

static void take_property(const json_t *from, json_t *to, const char *name) {
    json_t *value = json_object_get(from, name);
    if (value) {
        json_object_set(to, name, value);
    } else {
        json_object_del(to, name);
    }
}

// The declared partitions, by their text.
static json_t *partition_set(Arena *arena, const json_t *properties) {
    json_t *set = json_owned(arena, json_object());
    EACH_JSON (tuple, json_object_get(properties, PARTITIONS)) {
        json_put(set, json_to_text(arena, tuple), json_incref(tuple));
    }
    return set;
}

static void merge_partitions(Arena *arena, const json_t *before, const json_t *after,
                             json_t *theirs) {
    const json_t *old = partition_set(arena, before), *new = partition_set(arena, after);
    const json_t *others = partition_set(arena, theirs);
    json_t *merged = json_array();
    EACH_MEMBER (member, others) {
        bool dropped = json_find(old, member_key(member)) && !json_find(new, member_key(member));
        if (!dropped) json_array_append(merged, member_value(member));
    }
    EACH_MEMBER (member, new) {
        if (json_find(others, member_key(member)) || json_find(old, member_key(member))) continue;
        json_array_append(merged, member_value(member));
    }
    json_object_set_new(theirs, PARTITIONS, merged);
}

bool properties_merge(Arena *arena, const json_t *stored, const json_t *before, const json_t *after,
                      json_t *theirs) {
    static const char *const declarations[] = {LAYOUT,   RANGES,           INDEXES,    LOAD,
                                               TRACKING, DELETION_VECTORS, CHANGE_FEED};
    bool redeclared = differ(before, after, LAYOUT);
    // Of two first inserts the earlier settles the layout; the later one's files carry another id.
    bool settled_by_others = differ(stored, theirs, LAYOUT) || differ(stored, theirs, BUCKETS);
    if (redeclared || (differ(before, after, BUCKETS) && !settled_by_others)) {
        take_property(after, theirs, BUCKETS);
    }
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        if (!differ(before, after, declarations[i])) continue;
        TRY(!differ(stored, theirs, declarations[i]));
        take_property(after, theirs, declarations[i]);
    }
    if (!differ(before, after, PARTITIONS)) return true;
    if (differ(stored, theirs, PARTITIONS)) {
        merge_partitions(arena, before, after, theirs);
    } else {
        take_property(after, theirs, PARTITIONS);
    }
    return true;
}
