// The tree of names: finding, creating and dropping.
#include <limits.h>
#include <utf8proc.h>
#include <xxhash.h>

#include "catalog/internal.h"
#include "store/path.h"

// SQL Server keeps the ids below this for its own databases and schemas.
enum { FIRST_NAMESPACE_ID = 5, BUILT_IN_ID = 1, TEMP_DATABASE_ID = 2 };

// The ends of the names of definitions' files. No encoded name has an '@'.
static const char *const definition_suffixes[DEFINITION_KINDS] = {
    [DEFINITION_VIEW] = "@view.json",
    [DEFINITION_PROCEDURE] = "@procedure.json",
    [DEFINITION_FUNCTION] = "@function.json",
    [DEFINITION_TABLE_FUNCTION] = "@table-function.json",
    [DEFINITION_EXTERNAL_TABLE] = "@external-table.json",
    [DEFINITION_LOAD] = "@load.json",
    [DEFINITION_DATA_SOURCE] = "@data-source.json",
    [DEFINITION_FILE_FORMAT] = "@file-format.json",
    [DEFINITION_CREDENTIAL] = "@credential.json",
    [DEFINITION_PRINCIPAL] = "@principal.json",
};

// A leading dot is encoded too, so that no name is "..", or hidden.
static Str spell(Arena *arena, ObjectKey key) {
    Str name = percent_encode(arena, key.name, str_starts_with(key.name, STR(".")) ? "-_" : "-_.");
    if (key.level != LEVEL_DEFINITION) return name;
    return str_format(arena, "%.*s%s", STR_ARG(name), definition_suffixes[key.kind]);
}

ObjectKey key_from_spelling(Arena *arena, ObjectLevel level, Str spelled) {
    for (DefinitionKind kind = 0; kind < DEFINITION_KINDS; kind++) {
        Str suffix = str_from(definition_suffixes[kind]);
        ObjectLevel home = kind < DEFINITION_DATA_SOURCE ? LEVEL_SCHEMA : LEVEL_DATABASE;
        if (level != home || spelled.len <= suffix.len || !str_ends_with(spelled, suffix)) continue;
        Str name = percent_decode(arena, str_slice(spelled, 0, spelled.len - suffix.len));
        return (ObjectKey){name, LEVEL_DEFINITION, kind};
    }
    return (ObjectKey){percent_decode(arena, spelled), .level = level + 1};
}

// Equal for names that differ only in case.
static uint64_t folded_hash(Str name) {
    uint64_t hash = 0;
    int32_t point;
    for (ssize_t size; name.len; name = str_slice(name, size, name.len)) {
        size = utf8proc_iterate((const uint8_t *)name.ptr, (ssize_t)name.len, &point);
        if (size <= 0) break;
        hash = hash * 131 + (uint64_t)utf8proc_tolower(point);
    }
    return hash;
}

static Str hash_bytes(const uint64_t *hash) { return (Str){(const char *)hash, sizeof *hash}; }

static Object *last_namesake(const Object *parent, uint64_t hash) {
    const json_t *place = json_find(parent->places, hash_bytes(&hash));
    return place ? parent->children.items[json_integer_value(place)] : NULL;
}

static bool same_sort(ObjectKey a, ObjectKey b) { return a.level == b.level && a.kind == b.kind; }

bool keys_clash(const Object *parent, ObjectKey a, ObjectKey b) {
    return (parent->key.level == LEVEL_SCHEMA || same_sort(a, b)) && str_equal_fold(a.name, b.name);
}

Object *object_child(Object *parent, ObjectKey key) {
    Object *child = last_namesake(parent, folded_hash(key.name));
    while (child && !(same_sort(child->key, key) && str_equal(child->key.name, key.name))) {
        child = child->namesake;
    }
    return child;
}

Object *object_rival(Object *parent, ObjectKey key) {
    Object *child = last_namesake(parent, folded_hash(key.name));
    while (child && !(child->now.exists && keys_clash(parent, child->key, key))) {
        child = child->namesake;
    }
    return child;
}

static Object *add_child(Transaction *t, Object *parent, ObjectKey key, Str path) {
    uint64_t hash = folded_hash(key.name);
    key.name = str_copy(t->arena, key.name);
    Object *child = NEW(t->arena, Object);
    *child =
        (Object){parent, key, path, parent->temporary, .namesake = last_namesake(parent, hash)};
    if (!parent->places) parent->places = json_owned(t->arena, json_object());
    json_put(parent->places, hash_bytes(&hash), json_integer((json_int_t)parent->children.count));
    APPEND(t->arena, &parent->children, child);
    return child;
}

static Str path_of(Transaction *t, const Object *parent, ObjectKey key) {
    return path_join(t->arena, parent->folder, spell(t->arena, key));
}

Object *object_add_listed(Transaction *t, Object *parent, ObjectKey key, Str path) {
    Object *child = object_child(parent, key);
    if (!child) child = add_child(t, parent, key, path);
    child->folder = path;
    child->existed = child->now.exists = true;
    return child;
}

Object *object_add_existing(Transaction *t, Object *parent, ObjectKey key) {
    return object_add_listed(t, parent, key, path_of(t, parent, key));
}

static Str *name_part(ObjectName *name, ObjectLevel level) {
    return level == LEVEL_DATABASE ? &name->database
           : level == LEVEL_SCHEMA ? &name->schema
                                   : &name->table;
}

static ObjectLevel name_level(ObjectName name) {
    return (name.database.len > 0) + (name.schema.len > 0) + (name.table.len > 0);
}

ObjectName object_name(const Object *object) {
    ObjectName name = {0};
    for (; object->parent; object = object->parent) {
        *name_part(&name, object->key.level) = object->key.name;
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
        TRY(snapshot_list(t, *out, diag));
        Object *parent = *out;
        Str own = *name_part(&name, level);
        *out = object_child(parent, (ObjectKey){own, .level = level});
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

static void add_name(Transaction *t, Object *parent, const Object *child) {
    if (!child->now.exists || child->key.level == LEVEL_DEFINITION) return;
    APPEND(t->arena, &parent->names, child->key.name);
}

bool catalog_list(Transaction *t, ObjectName parent, Strs *out, Diag *diag) {
    Object *object;
    TRY(object_find_parent(t, parent, &object, diag));
    if (!object->names.count)
        EACH (child, object->children) add_name(t, object, *child);
    *out = (Strs){object->names.items, object->names.count, .capacity = 0};
    return true;
}

bool key_is_built_in(ObjectKey key) {
    return str_is(key.name, key.level == LEVEL_DATABASE ? "master" : "dbo");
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
    if (spell(t->statement, key).len > NAME_MAX) {
        return FAIL(diag, E_LIMIT, NOWHERE,
                    "the name %s is too long: its folder's name would pass %d bytes",
                    diag_show(key.name).text, NAME_MAX);
    }
    const Object *rival = object_rival(parent, key);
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
    Object *object = object_child(parent, key);
    if (!object) object = add_child(t, parent, key, path_of(t, parent, key));
    *out = object;
    object_touch(t, object);
    object->now.exists = object->listed = true;
    if (parent->names.count) add_name(t, parent, object);
    return true;
}

bool catalog_create_namespace(Transaction *t, ObjectName name, Diag *diag) {
    ObjectKey key = {*name_part(&name, name_level(name)), .level = name_level(name)};
    Object *parent, *object;
    *name_part(&name, key.level) = (Str){0};
    TRY(object_find_parent(t, name, &parent, diag) && object_create(t, parent, key, &object, diag));
    return key.level == LEVEL_SCHEMA ||
           object_create(t, object, (ObjectKey){STR("dbo"), .level = LEVEL_SCHEMA}, &object, diag);
}

bool object_drop(Transaction *t, Object *object, Diag *diag) {
    ObjectLevel level = object->key.level;
    if (object->temporary && level != LEVEL_TABLE) return refuse_in_temp_database(diag);
    if (level < LEVEL_TABLE) TRY(snapshot_list(t, object, diag));
    if (level == LEVEL_TABLE) TRY(table_drop(t, object, diag));
    EACH (child, object->children) {
        if ((*child)->now.exists) TRY(object_drop(t, *child, diag));
    }
    object_touch(t, object);
    object->now = (State){.dropped = true, .renamed = object->now.renamed};
    object->parent->names = (Strs){0};
    return true;
}

bool catalog_drop(Transaction *t, ObjectName name, Diag *diag) {
    Object *object;
    return object_find(t, name, &object, diag) && object_drop(t, object, diag);
}
