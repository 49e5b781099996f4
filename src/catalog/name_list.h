// The names in a lake, a database or a schema, and how its folder spells them.
#pragma once

#include "catalog/definition.h"
#include "delta/json_tree.h"

// What tells an object from the others in its parent.
typedef struct {
    Str name;
    ObjectLevel level;
    DefinitionKind kind;  // Of a definition.
} ObjectKey;

// The key's name in its parent's folder, and the reverse for a parent at `level`.
Str key_spelling(Arena *arena, ObjectKey key);
ObjectKey key_from_spelling(Arena *arena, ObjectLevel level, Str spelled);
// Whether a parent at `level` can't hold both.
bool keys_clash(ObjectLevel level, ObjectKey a, ObjectKey b);
bool key_is_built_in(ObjectKey key);  // Of a database or a schema.

enum { NOT_LISTED = -1 };

typedef struct {
    ObjectKey key;
    Str path;      // Another engine may spell a name in its own way.
    int namesake;  // The place of an earlier entry whose name may differ only in case.
} Listed;

typedef struct {
    Arena *arena;
    LIST(Listed) entries;
    json_t *places;  // Of the last entry with each folded name.
    Strs names;      // Of all but the definitions.
} NameList;

NameList name_list_open(Arena *arena);
// It borrows the names and paths.
NameList name_list_copy(Arena *arena, const NameList *listing);
// Copies the key and the path. If the key is there, only its path changes.
void name_list_add(NameList *listing, ObjectKey key, Str path);
// Adds a key as tarn spells it in `folder`.
void name_list_add_in(NameList *listing, ObjectKey key, Str folder);
int name_list_find(const NameList *listing, ObjectKey key);
// The start of a chain of namesakes.
int name_list_last_namesake(const NameList *listing, Str name);
