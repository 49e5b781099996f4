#include "delta/mapping.h"

#include <stdlib.h>

#include "base/runtime.h"
#include "base/shape.h"
#include "delta/log.h"
#include "delta/types.h"

#define LAST_ID_PROPERTY "delta.columnMapping.maxColumnId"

Mapping delta_mapping(const json_t *metadata) {
    Str mode = delta_property(metadata, MAPPING_PROPERTY);
    return str_equal_fold(mode, STR("name")) ? MAPPING_BY_NAME
           : str_equal_fold(mode, STR("id")) ? MAPPING_BY_ID
                                             : MAPPING_NONE;
}

static int64_t highest_id(const ColumnStorage *storage) {
    int64_t highest = storage->id;
    EACH (part, storage->parts) {
        int64_t own = highest_id(part);
        highest = MAX(highest, own);
    }
    return highest;
}

static int64_t last_id(Columns columns, const json_t *metadata) {
    int64_t last = strtoll(delta_property(metadata, LAST_ID_PROPERTY).ptr, NULL, 10);
    EACH (column, columns) {
        int64_t own = column->storage ? highest_id(column->storage) : 0;
        last = MAX(last, own);
    }
    return MIN(last, INT32_MAX);
}

typedef struct {
    Arena *arena;
    Mapping mapping;
    int64_t last_id;
} Placing;

// An array's or a map's parts have no place of their own. `like` gives the forms, and may be null.
static ColumnStorage new_place(Placing *p, const Column *member, bool is_named,
                               const ColumnStorage *like) {
    ColumnStorage storage = {.name = is_named ? member->name : STR(""), .form = stored_form(like)};
    if (is_named && p->mapping) {
        Str uuid = random_uuid(p->arena);
        storage.mapping = p->mapping;
        storage.name = str_format(p->arena, "col-%.*s", STR_ARG(uuid));
        storage.id = (int32_t)++p->last_id;
    }
    Columns parts = stored_parts(member->type);
    for (size_t i = 0; i < parts.count; i++) {
        bool is_field = shape_kind(member->type) == SHAPE_STRUCT;
        APPEND(p->arena, &storage.parts,
               new_place(p, &parts.items[i], is_field, storage_part(like, i)));
    }
    return storage;
}

// A column that was renamed still has the storage of its old self.
static const ColumnStorage *former_storage(const Column *column, Columns old) {
    EACH (other, old) {
        if (other->storage == column->storage && delta_stored_alike(other->type, column->type))
            return other->storage;
    }
    return NULL;
}

Columns delta_place_columns(Arena *arena, Columns columns, Columns old, const json_t *metadata) {
    Placing p = {arena, delta_mapping(metadata), last_id(old, metadata)};
    Columns placed = {0};
    bool moves = false;
    EACH (column, columns) {
        Column own = *column;
        int before = columns_find(old, own.name);
        if (before >= 0 && delta_stored_alike(old.items[before].type, own.type)) {
            own.storage = old.items[before].storage;
        } else {
            const ColumnStorage *like = own.storage ? former_storage(column, old) : NULL;
            ColumnStorage place = new_place(&p, column, true, like);
            own.storage = p.mapping || like ? CLONE(arena, place) : NULL;
        }
        moves |= own.storage != column->storage;
        APPEND(arena, &placed, own);
    }
    return moves ? placed : columns;
}

void delta_note_column_ids(Columns columns, json_t *metadata) {
    if (!delta_mapping(metadata)) return;
    json_t *properties = json_copy(json_object_get(metadata, "configuration"));
    json_object_set_new(properties, LAST_ID_PROPERTY,
                        json_sprintf("%lld", (long long)last_id(columns, metadata)));
    json_object_set_new(metadata, "configuration", properties);
}
