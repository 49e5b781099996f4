#include "catalog/name_list.h"

#include <utf8proc.h>

#include "store/path.h"

// The ends of the names of definitions' files. No encoded name has an '@'.
static const char *const definition_suffixes[DEFINITION_KINDS] = {
    [DEFINITION_VIEW] = "@view.json",
    [DEFINITION_PROCEDURE] = "@procedure.json",
    [DEFINITION_FUNCTION] = "@function.json",
    [DEFINITION_TABLE_FUNCTION] = "@table-function.json",
    [DEFINITION_EXTERNAL_TABLE] = "@external-table.json",
    [DEFINITION_TABLE_TYPE] = "@table-type.json",
    [DEFINITION_PACKAGE] = "@package.json",
    [DEFINITION_LOAD] = "@load.json",
    [DEFINITION_DATA_SOURCE] = "@data-source.json",
    [DEFINITION_FILE_FORMAT] = "@file-format.json",
    [DEFINITION_CREDENTIAL] = "@credential.json",
    [DEFINITION_PRINCIPAL] = "@principal.json",
};

// A leading dot is encoded too, so that no name is "..", or hidden. So is one at the end of a
// folder's name, which Azure would drop.
Str key_spelling(Arena *arena, ObjectKey key) {
    bool hides_dots = str_starts_with(key.name, STR(".")) ||
                      (key.level != LEVEL_DEFINITION && str_ends_with(key.name, STR(".")));
    Str name = percent_encode(arena, key.name, hides_dots ? "-_" : "-_.");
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

static bool same_sort(ObjectKey a, ObjectKey b) { return a.level == b.level && a.kind == b.kind; }

static bool same_key(ObjectKey a, ObjectKey b) {
    return same_sort(a, b) && str_equal(a.name, b.name);
}

bool keys_clash(ObjectLevel level, ObjectKey a, ObjectKey b) {
    return (level == LEVEL_SCHEMA || same_sort(a, b)) && str_equal_fold(a.name, b.name);
}

bool key_is_built_in(ObjectKey key) {
    return str_is(key.name, key.level == LEVEL_DATABASE ? "master" : "dbo");
}

NameList name_list_open(Arena *arena) {
    return (NameList){arena, .places = json_owned(arena, json_object())};
}

NameList name_list_copy(Arena *arena, const NameList *listing) {
    NameList copy = *listing;
    copy.arena = arena;
    copy.entries.capacity = copy.names.capacity = 0;
    copy.places = json_owned(arena, json_object());
    EACH_MEMBER (place, listing->places)
        json_put(copy.places, member_key(place), json_incref(member_value(place)));
    return copy;
}

int name_list_last_namesake(const NameList *listing, Str name) {
    uint64_t hash = folded_hash(name);
    const json_t *place = json_find(listing->places, hash_bytes(&hash));
    return place ? (int)json_integer_value(place) : NOT_LISTED;
}

int name_list_find(const NameList *listing, ObjectKey key) {
    int place = name_list_last_namesake(listing, key.name);
    while (place != NOT_LISTED && !same_key(listing->entries.items[place].key, key)) {
        place = listing->entries.items[place].namesake;
    }
    return place;
}

void name_list_add(NameList *listing, ObjectKey key, Str path) {
    int place = name_list_find(listing, key);
    path = str_copy(listing->arena, path);
    if (place != NOT_LISTED) {
        listing->entries.items[place].path = path;
        return;
    }
    uint64_t hash = folded_hash(key.name);
    key.name = str_copy(listing->arena, key.name);
    Listed entry = {key, path, name_list_last_namesake(listing, key.name)};
    json_put(listing->places, hash_bytes(&hash), json_integer((json_int_t)listing->entries.count));
    APPEND(listing->arena, &listing->entries, entry);
    if (key.level != LEVEL_DEFINITION) APPEND(listing->arena, &listing->names, key.name);
}

void name_list_add_in(NameList *listing, ObjectKey key, Str folder) {
    name_list_add(listing, key,
                  path_join(listing->arena, folder, key_spelling(listing->arena, key)));
}
