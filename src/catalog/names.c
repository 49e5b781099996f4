// The tree of names: finding, creating and dropping, and checking them again at the commit.
#include <limits.h>

#include "catalog/internal.h"
#include "store/path.h"

// A leading dot is encoded too, so that no name is "..", or hidden.
static Str folder_name(Arena *arena, Str name) {
    return percent_encode(arena, name, str_starts_with(name, STR(".")) ? "-_" : "-_.");
}

Object *object_add_child(Transaction *t, Object *parent, Str name) {
    EACH (child, parent->children) {
        if (str_equal((*child)->name, name)) return *child;
    }
    Str folder = path_join(t->arena, parent->folder, folder_name(t->arena, name));
    Object *child = CLONE(
        t->arena, (Object){parent, parent->level + 1, str_copy(t->arena, name), .folder = folder});
    APPEND(t->arena, &parent->children, child);
    return child;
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
    for (; object->parent; object = object->parent) *name_part(&name, object->level) = object->name;
    return name;
}

Str object_label(Arena *arena, const Object *object) {
    if (object->level <= LEVEL_DATABASE) return object->name;
    Str parent = object_label(arena, object->parent);
    return str_format(arena, "%.*s.%.*s", STR_ARG(parent), STR_ARG(object->name));
}

bool conflict(Transaction *t, const Object *object, const char *done, Diag *diag) {
    Str label = object_label(t->arena, object);
    diag_set(diag, E_CONFLICT, NOWHERE, "conflict: another job has %s %.*s since this one began",
             done, STR_ARG(label));
    diag_hint(diag, "This job changed nothing. Run it again.");
    return false;
}

bool object_find(Transaction *t, ObjectName name, Object **out, Diag *diag) {
    *out = &t->root;
    while ((*out)->level < name_level(name)) {
        TRY(snapshot_list(t, *out, diag));
        *out = object_add_child(t, *out, *name_part(&name, (*out)->level + 1));
        if ((*out)->exists) continue;
        Str label = object_label(t->arena, *out);
        return FAIL(diag, E_UNKNOWN_OBJECT, NOWHERE, "%.*s does not exist", STR_ARG(label));
    }
    return true;
}

bool catalog_list(Transaction *t, ObjectName parent, Strs *out, Diag *diag) {
    Object *object;
    TRY(object_find(t, parent, &object, diag) && snapshot_list(t, object, diag));
    *out = (Strs){0};
    EACH (child, object->children) {
        if ((*child)->exists) APPEND(t->arena, out, (*child)->name);
    }
    return true;
}

static MUST_USE bool check_new_name(Transaction *t, const Object *parent, Str name, Diag *diag) {
    if (folder_name(t->arena, name).len > NAME_MAX) {
        return FAIL(diag, E_LIMIT, NOWHERE,
                    "the name %s is too long: its folder's name would pass %d bytes",
                    diag_show(name).text, NAME_MAX);
    }
    EACH (child, parent->children) {
        if (!(*child)->exists || !str_equal_fold((*child)->name, name)) continue;
        Str label = object_label(t->arena, *child);
        diag_set(diag, E_NAME_TAKEN, NOWHERE, "%.*s exists already", STR_ARG(label));
        diag_hint(diag, "The names of stored objects must differ in more than case.");
        return false;
    }
    return true;
}

bool object_create(Transaction *t, ObjectName name, Object **out, Diag *diag) {
    Str *last = name_part(&name, name_level(name)), own = *last;
    Object *parent;
    *last = (Str){0};
    TRY(object_find(t, name, &parent, diag) && snapshot_list(t, parent, diag));
    TRY(check_new_name(t, parent, own, diag));
    *out = object_add_child(t, parent, own);
    (*out)->exists = (*out)->listed = true;
    return true;
}

bool catalog_create_namespace(Transaction *t, ObjectName name, Diag *diag) {
    Object *object;
    TRY(object_create(t, name, &object, diag));
    name.schema = STR("dbo");
    return object->level == LEVEL_SCHEMA || object_create(t, name, &object, diag);
}

static MUST_USE bool drop(Transaction *t, Object *object, Diag *diag) {
    TRY(object->level == LEVEL_TABLE ? table_drop(t, object, diag)
                                     : snapshot_list(t, object, diag));
    EACH (child, object->children) {
        if ((*child)->exists) TRY(drop(t, *child, diag));
    }
    object->exists = false;
    object->dropped = true;
    return true;
}

bool catalog_drop(Transaction *t, ObjectName name, Diag *diag) {
    Object *object;
    return object_find(t, name, &object, diag) && drop(t, object, diag);
}

static bool is_new(const Object *object) {
    return object->exists && (!object->existed || object->dropped);
}

static bool is_gone(const Object *object) { return object->existed && object->dropped; }

bool namespaces_changed(const Object *object) {
    if (object->level == LEVEL_TABLE) return false;
    EACH (child, object->children) {
        if (namespaces_changed(*child)) return true;
    }
    return object->exists != object->existed;
}

// The members of a record's namespaces among which `object` has or would have its name.
static json_t *siblings_in(json_t *namespaces, const Object *object) {
    return object->level == LEVEL_DATABASE ? namespaces
                                           : json_find(namespaces, object->parent->name);
}

static bool is_built_in(const Object *object) {
    return str_is(object->name, object->level == LEVEL_DATABASE ? "master" : "dbo");
}

// Enters a database or a schema that this transaction has made, or has put something in.
static MUST_USE bool enter(Transaction *t, const Object *object, json_t *namespaces, Diag *diag) {
    if (object->level == LEVEL_SCHEMA) TRY(enter(t, object->parent, namespaces, diag));
    json_t *siblings = siblings_in(namespaces, object);
    if (json_find(siblings, object->name)) return true;
    bool was_recorded =
        json_find(siblings_in(t->records.items[0].namespaces, object), object->name);
    if (was_recorded && !is_new(object) && !is_built_in(object)) {
        return conflict(t, object, "dropped", diag);
    }
    EACH_MEMBER (member, siblings) {
        if (is_new(object) && str_equal_fold(member_key(member), object->name)) {
            return conflict(t, object, "created", diag);
        }
    }
    json_put(siblings, object->name, object->level == LEVEL_DATABASE ? json_object() : json_true());
    return true;
}

// Another job may have made a table in a namespace that this one drops, or one whose name differs
// only in case from a new one.
static MUST_USE bool check_later_tables(Transaction *t, const Object *object, Diag *diag) {
    bool is_table = object->level == LEVEL_TABLE;
    if (is_table ? object->existed || !object->exists : !is_gone(object)) return true;
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (step->kind != STEP_COMMIT || step->version) continue;
            if (!path_within(step->target, is_table ? object->parent->folder : object->folder)) {
                continue;
            }
            if (!is_table) return conflict(t, object, "created a table in", diag);
            Str name = percent_decode(t->arena, path_name(step->target));
            if (str_equal_fold(name, object->name)) return conflict(t, object, "created", diag);
        }
    }
    return true;
}

static MUST_USE bool apply_names(Transaction *t, const Object *object, json_t *namespaces,
                                 Diag *diag) {
    TRY(check_later_tables(t, object, diag));
    if (object->level == LEVEL_TABLE) {
        // A schema known only from its tables must outlive them.
        bool changes = is_new(object) || is_gone(object);
        return !changes || !object->parent->exists || enter(t, object->parent, namespaces, diag);
    }
    if (is_gone(object)) {
        json_object_deln(siblings_in(namespaces, object), object->name.ptr, object->name.len);
        if (object->level == LEVEL_SCHEMA && object->parent->exists) {
            TRY(enter(t, object->parent, namespaces, diag));
        }
    }
    if (is_new(object)) TRY(enter(t, object, namespaces, diag));
    EACH (child, object->children) TRY(apply_names(t, *child, namespaces, diag));
    return true;
}

bool namespaces_after_commit(Transaction *t, json_t **out, Diag *diag) {
    *out = json_owned(t->arena, json_deep_copy(t->records.items[t->records.count - 1].namespaces));
    return apply_names(t, &t->root, *out, diag);
}
