// The tree of names: finding, creating and dropping.
#include <limits.h>
#include <xxhash.h>

#include "catalog/internal.h"

// SQL Server keeps the ids below this for its own databases and schemas.
enum { FIRST_NAMESPACE_ID = 5, BUILT_IN_ID = 1, TEMP_DATABASE_ID = 2 };

void object_set_listing(Transaction *t, Object *parent, const NameList *listing) {
    size_t count = listing->entries.count;
    parent->listing = *listing;
    parent->children = (Objects){NEW_ARRAY(t->arena, Object *, count), count, count};
    parent->names = (Strs){listing->names.items, listing->names.count, .capacity = 0};
}

Object *object_child_at(Transaction *t, Object *parent, size_t place) {
    Object **child = &parent->children.items[place];
    if (*child) return *child;
    const Listed *entry = &parent->listing.entries.items[place];
    return *child = CLONE(t->arena, (Object){parent, entry->key, entry->path, parent->temporary,
                                             .existed = true, .now.exists = true});
}

Object *object_child(Transaction *t, Object *parent, ObjectKey key) {
    int place = name_list_find(&parent->listing, key);
    return place == NOT_LISTED ? NULL : object_child_at(t, parent, place);
}

Object *object_rival(Transaction *t, Object *parent, ObjectKey key) {
    const NameList *listing = &parent->listing;
    for (int place = name_list_last_namesake(listing, key.name); place != NOT_LISTED;
         place = listing->entries.items[place].namesake) {
        Object *child = object_child_at(t, parent, place);
        if (child->now.exists && keys_clash(parent->key.level, child->key, key)) return child;
    }
    return NULL;
}

// A name that is not in the snapshot, whose listing other transactions may share.
static Object *add_child(Transaction *t, Object *parent, ObjectKey key) {
    if (parent->listing.arena != t->arena)
        parent->listing = name_list_copy(t->arena, &parent->listing);
    name_list_add_in(&parent->listing, key, parent->folder);
    APPEND(t->arena, &parent->children, NULL);
    Object *child = object_child_at(t, parent, parent->children.count - 1);
    child->existed = child->now.exists = false;
    child->listing = name_list_open(t->arena);
    return child;
}

Object *object_add_stored(Transaction *t, Object *parent, ObjectKey key, Str path) {
    name_list_add(&parent->listing, key, path);
    if (parent->children.count < parent->listing.entries.count)
        APPEND(t->arena, &parent->children, NULL);
    parent->names = (Strs){0};
    return object_child(t, parent, key);
}

static ObjectLevel name_level(ObjectName name) {
    return (name.database.len > 0) + (name.schema.len > 0) + (name.table.len > 0);
}

ObjectName object_name(const Object *object) {
    ObjectName name = {0};
    for (; object->parent; object = object->parent) {
        *object_name_part(&name, object->key.level) = object->key.name;
    }
    return name;
}

Str object_label(Arena *arena, const Object *object) {
    if (object->key.level <= LEVEL_DATABASE) return object->key.name;
    Str parent = object_label(arena, object->parent);
    return str_format(arena, "%.*s.%.*s", STR_ARG(parent), STR_ARG(object->key.name));
}

// Null for any other name.
static Object *unlisted_database(Transaction *t, Str name) {
    if (t->temp_tables && str_equal_fold(name, STR(TEMP_DATABASE))) return &t->temp_database;
    return str_equal_fold(name, STR(STATE_DATABASE)) ? &t->state_database : NULL;
}

bool object_find(Transaction *t, ObjectName name, Object **out, Diag *diag) {
    *out = unlisted_database(t, name.database);
    if (!*out) *out = &t->root;
    while ((*out)->key.level < name_level(name)) {
        ObjectLevel level = (*out)->key.level + 1;
        Object *parent = *out;
        Str own = *object_name_part(&name, level);
        ObjectKey key = {own, .level = level};
        TRY(snapshot_list_like(t, parent, key, diag));
        *out = object_child(t, parent, key);
        if (*out && (*out)->now.exists) continue;
        Str place = object_label(t->arena, parent);
        return FAIL(diag, E_UNKNOWN_OBJECT, NOWHERE, "%.*s%s%.*s does not exist", STR_ARG(place),
                    place.len ? "." : "", STR_ARG(own));
    }
    return true;
}

bool object_find_parent(Transaction *t, ObjectName name, Object **out, Diag *diag) {
    return object_find(t, name, out, diag) && snapshot_list(t, *out, diag);
}

bool object_find_place(Transaction *t, ObjectName name, ObjectKey key, Object **out, Diag *diag) {
    *object_name_part(&name, MIN(key.level, LEVEL_TABLE)) = (Str){0};
    return object_find(t, name, out, diag) && snapshot_list_like(t, *out, key, diag);
}

static void add_name(Transaction *t, Object *parent, const Object *child) {
    if (!child->now.exists || child->key.level == LEVEL_DEFINITION) return;
    APPEND(t->arena, &parent->names, child->key.name);
}

static Strs known_names(Transaction *t, Object *parent) {
    size_t unknown = parent->names.count ? 0 : parent->children.count;
    for (size_t i = 0; i < unknown; i++) add_name(t, parent, object_child_at(t, parent, i));
    return (Strs){parent->names.items, parent->names.count, .capacity = 0};
}

bool catalog_list(Transaction *t, ObjectName parent, Strs *out, Diag *diag) {
    Object *object;
    TRY(object_find_parent(t, parent, &object, diag));
    *out = known_names(t, object);
    return true;
}

bool catalog_list_like(Transaction *t, ObjectName parent, Str like, Strs *out, Diag *diag) {
    Object *object;
    TRY(object_find_place(t, parent, (ObjectKey){like, .level = name_level(parent) + 1}, &object,
                          diag));
    *out = known_names(t, object);
    return true;
}

bool catalog_table_folder(Transaction *t, ObjectName name, Str *out, Diag *diag) {
    Object *object;
    TRY(object_find(t, name, &object, diag));
    *out = object->folder;
    return true;
}

// A database or a schema is never renamed, so its name can give its id.
bool catalog_namespace_id(Transaction *t, ObjectName name, int32_t *out, Diag *diag) {
    Object *object;
    TRY(object_find(t, name, &object, diag));
    uint64_t hash = XXH3_64bits(object->key.name.ptr, object->key.name.len);
    *out = object == &t->temp_database ? TEMP_DATABASE_ID
           : key_is_built_in(object->key)
               ? BUILT_IN_ID
               : FIRST_NAMESPACE_ID + (int32_t)(hash % (INT32_MAX - FIRST_NAMESPACE_ID));
    return true;
}

static MUST_USE bool refuse_in_temp_database(Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "changing anything in " TEMP_DATABASE " but #temp tables is not supported");
}

static MUST_USE bool check_new_name(Transaction *t, Object *parent, ObjectKey key, Diag *diag) {
    if (parent->temporary && key.level != LEVEL_TABLE) return refuse_in_temp_database(diag);
    if (key_spelling(t->statement, key).len > NAME_MAX) {
        return FAIL(diag, E_LIMIT, NOWHERE,
                    "the name %s is too long: its folder's name would pass %d bytes",
                    diag_show(key.name).text, NAME_MAX);
    }
    const Object *rival = object_rival(t, parent, key);
    if (!rival && key.level == LEVEL_DATABASE) rival = unlisted_database(t, key.name);
    if (!rival) return true;
    Str label = object_label(t->arena, rival);
    diag_set(diag, E_NAME_TAKEN, NOWHERE, "%.*s exists already", STR_ARG(label));
    if (!str_equal(rival->key.name, key.name)) {
        diag_hint(diag, "The names of stored objects must differ in more than case.");
    }
    return false;
}

bool object_create(Transaction *t, Object *parent, ObjectKey key, Object **out, Diag *diag) {
    TRY(check_new_name(t, parent, key, diag));
    Object *object = object_child(t, parent, key);
    if (!object) object = add_child(t, parent, key);
    *out = object;
    object_touch(t, object);
    object->now.exists = true;
    if (parent->names.count) add_name(t, parent, object);
    return true;
}

bool catalog_create_namespace(Transaction *t, ObjectName name, Diag *diag) {
    ObjectKey key = {*object_name_part(&name, name_level(name)), .level = name_level(name)};
    Object *parent, *object;
    TRY(object_find_place(t, name, key, &parent, diag) &&
        object_create(t, parent, key, &object, diag));
    return key.level == LEVEL_SCHEMA ||
           object_create(t, object, (ObjectKey){STR("dbo"), .level = LEVEL_SCHEMA}, &object, diag);
}

bool object_drop(Transaction *t, Object *object, Diag *diag) {
    ObjectLevel level = object->key.level;
    if (object->temporary && level != LEVEL_TABLE) return refuse_in_temp_database(diag);
    if (level < LEVEL_TABLE) TRY(snapshot_list(t, object, diag));
    if (level == LEVEL_TABLE) TRY(table_drop(t, object, diag));
    for (size_t i = 0; i < object->children.count; i++) {
        Object *child = object_child_at(t, object, i);
        if (child->now.exists) TRY(object_drop(t, child, diag));
    }
    object_touch(t, object);
    object->now = (State){.dropped = true, .renamed = object->now.renamed};
    object->parent->names = (Strs){0};
    return true;
}

bool catalog_drop(Transaction *t, ObjectName name, Diag *diag) {
    Object *object;
    TRY(object_find(t, name, &object, diag) && object_drop(t, object, diag));
    if (name.table.len) watcher_tell(t->watcher, TABLE_CLEARED, name, (ObjectName){0});
    return true;
}
