// Checks a transaction's names against the commits since its snapshot, and enters its namespaces.
#include "catalog/internal.h"
#include "store/path.h"

// The members of a record's namespaces among which `object` has or would have its name.
static json_t *siblings_in(json_t *namespaces, const Object *object) {
    return object->key.level == LEVEL_DATABASE ? namespaces
                                               : json_find(namespaces, object->parent->key.name);
}

// Enters a database or a schema that this transaction has made, or has put something in.
static MUST_USE bool enter(Transaction *t, const Object *object, json_t *namespaces, Diag *diag) {
    ObjectKey key = object->key;
    if (key.level == LEVEL_SCHEMA) TRY(enter(t, object->parent, namespaces, diag));
    json_t *siblings = siblings_in(namespaces, object);
    if (json_find(siblings, key.name)) return true;
    bool was_recorded = json_find(siblings_in(t->records.items[0].namespaces, object), key.name);
    if (was_recorded && !object_is_new(object) && !key_is_built_in(key)) {
        return conflict(t, object, "dropped", diag);
    }
    EACH_MEMBER (member, siblings) {
        if (object_is_new(object) && str_equal_fold(member_key(member), key.name)) {
            return conflict(t, object, "created", diag);
        }
    }
    json_put(siblings, key.name, key.level == LEVEL_DATABASE ? json_object() : json_true());
    return true;
}

// Another job may have made something in a namespace that this one drops, or under a new name.
static MUST_USE bool check_creation(Transaction *t, const Object *object, const JournalStep *step,
                                    Diag *diag) {
    if (object->key.level < LEVEL_TABLE) {
        if (!object_is_gone(object) || !path_within(step->target, object->folder)) return true;
        const char *done =
            step->kind == STEP_DEFINE ? "defined an object in" : "created a table in";
        return conflict(t, object, done, diag);
    }
    const Object *parent = object->parent;
    if (!object_is_new(object) || object->existed) return true;
    if (!str_equal(path_parent(step->target), parent->folder)) return true;
    ObjectKey key = key_from_spelling(t->arena, parent->key.level, path_name(step->target));
    return !keys_clash(parent->key.level, key, object->key) || conflict(t, object, "created", diag);
}

static MUST_USE bool check_creations(Transaction *t, const Object *object, Diag *diag) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (step->kind == STEP_DEFINE || step_creates_table(step))
                TRY(check_creation(t, object, step, diag));
        }
    }
    return true;
}

static MUST_USE bool apply_names(Transaction *t, const Object *object, json_t *namespaces,
                                 Diag *diag) {
    bool changes = object_is_new(object) || object_is_gone(object);
    ObjectLevel level = object->key.level;
    if (changes) TRY(check_creations(t, object, diag));
    if (level < LEVEL_TABLE && object_is_gone(object)) {
        json_remove(siblings_in(namespaces, object), object->key.name);
    }
    // A namespace known only from what it holds must outlive that.
    if (changes && level > LEVEL_DATABASE && object->parent->now.exists) {
        TRY(enter(t, object->parent, namespaces, diag));
    }
    if (level < LEVEL_TABLE && object_is_new(object)) TRY(enter(t, object, namespaces, diag));
    EACH (child, object->children) {
        if (*child) TRY(apply_names(t, *child, namespaces, diag));
    }
    return true;
}

bool namespaces_after_commit(Transaction *t, json_t **out, Diag *diag) {
    *out = json_owned(t->arena, json_deep_copy(t->records.items[t->records.count - 1].namespaces));
    json_t *unrecorded = json_owned(t->arena, json_object());
    return apply_names(t, &t->root, *out, diag) &&
           apply_names(t, &t->state_database, unrecorded, diag);
}
