// Each definition is a JSON file of its own, in its schema's or database's folder.
#include "catalog/internal.h"

#define DROPPED_START "{\"dropped\":"

Str definition_property(const Definition *definition, const char *key) {
    EACH (property, definition->properties) {
        if (str_is(property->key, key)) return property->value;
    }
    return (Str){0};
}

// Empty if some of its text is not UTF-8. A `job` makes it unlike any other.
static Str definition_text(Arena *arena, const Definition *definition, Stamp stamp, Str job) {
    json_t *properties = json_array();
    EACH (property, definition->properties) {
        json_array_append_new(properties, json_pack("[o,o]", json_of_str(property->key),
                                                    json_of_str(property->value)));
    }
    bool whole = json_array_size(properties) == definition->properties.count;
    json_t *json = json_owned(
        arena, json_pack("{s:i,s:I,s:I,s:o,s:o}", "id", stamp.id, "created",
                         (json_int_t)stamp.created_us, "modified", (json_int_t)stamp.modified_us,
                         "properties", properties, "text", json_of_str(definition->text)));
    if (!json || !whole) return (Str){0};
    if (job.len) json_object_set_new(json, "job", json_of_str(job));
    if (definition->columns.count)
        delta_write_schema(arena, &(DeltaSchema){.columns = definition->columns}, json);
    return json_to_text(arena, json);
}

bool definition_is_dropped(Str text) { return str_starts_with(text, STR(DROPPED_START)); }

static Str dropped_text(Arena *arena, Str job) {
    return str_format(arena, DROPPED_START "\"%.*s\"}", STR_ARG(job));
}

bool definition_parse(Transaction *t, Object *object, Str text, Diag *diag) {
    Arena *arena = t->arena;
    const json_t *json = json_parse(arena, text);
    json_int_t id = json_get_integer(json, "id");
    if (id <= 0 || id > INT32_MAX || !json_is_string(json_object_get(json, "text"))) {
        diag_set(diag, E_CORRUPT, NOWHERE, "the definition in %.*s is damaged",
                 STR_ARG(object->folder));
        diag_hint(diag, "Restore the file, or remove it and create the object again.");
        return false;
    }
    Stamp stamp = {(int32_t)id, json_get_integer(json, "created"),
                   json_get_integer(json, "modified")};
    Definition definition = {object->key.kind, object_name(object), stamp,
                             .text = json_get_str(json, "text")};
    EACH_JSON (pair, json_object_get(json, "properties")) {
        APPEND(
            arena, &definition.properties,
            (Property){json_as_str(json_array_get(pair, 0)), json_as_str(json_array_get(pair, 1))});
    }
    DeltaSchema schema = {0};
    if (json_object_get(json, "schemaString")) {
        TRY(delta_read_schema(arena, json, object_label(arena, object), &schema, diag));
    }
    definition.columns = schema.columns;
    object->now.definition = CLONE(arena, definition);
    return true;
}

static MUST_USE bool open_definition(Transaction *t, Object *object, const Definition **out,
                                     Diag *diag) {
    *out = NULL;
    if (!object || !object->now.exists || object->key.level != LEVEL_DEFINITION) return true;
    TRY(object->now.definition || snapshot_load(t, object, diag));
    *out = object->now.definition;
    return true;
}

bool catalog_list_definitions(Transaction *t, ObjectName parent, Definitions *out, Diag *diag) {
    Object *object;
    *out = (Definitions){0};
    TRY(object_find_parent(t, parent, &object, diag));
    for (size_t i = 0; i < object->children.count; i++) {
        const Definition *definition;
        TRY(open_definition(t, object_child_at(t, object, i), &definition, diag));
        if (definition) APPEND(t->arena, out, definition);
    }
    return true;
}

static ObjectKey key_of(ObjectName name, DefinitionKind kind) {
    return (ObjectKey){name.table, LEVEL_DEFINITION, kind};
}

bool catalog_find_definition(Transaction *t, ObjectName name, DefinitionKind kind,
                             const Definition **out, Diag *diag) {
    Object *parent;
    ObjectKey key = key_of(name, kind);
    return object_find_place(t, name, key, &parent, diag) &&
           open_definition(t, object_rival(t, parent, key), out, diag);
}

bool catalog_drop_definition(Transaction *t, const Definition *definition, Diag *diag) {
    Object *parent;
    ObjectKey key = key_of(definition->name, definition->kind);
    return object_find_place(t, definition->name, key, &parent, diag) &&
           object_drop(t, object_child(t, parent, key), diag);
}

bool catalog_define(Transaction *t, const Definition *definition, const Definition *old,
                    Diag *diag) {
    Object *parent, *object;
    if (definition->columns.count)
        TRY(delta_check_schema(&(DeltaSchema){.columns = definition->columns}, diag));
    if (old) TRY(catalog_drop_definition(t, old, diag));
    ObjectKey key = key_of(definition->name, definition->kind);
    TRY(object_find_place(t, definition->name, key, &parent, diag) &&
        object_create(t, parent, key, &object, diag));
    Stamp stamp =
        old ? (Stamp){old->stamp.id, old->stamp.created_us, stamp_now_us()} : stamp_new(t, object);
    Str text = definition_text(t->statement, definition, stamp, (Str){0});
    if (text.len) return definition_parse(t, object, text, diag);
    return FAIL(diag, E_INVALID, NOWHERE, "cannot store %s: its definition is not valid UTF-8",
                diag_show(definition->name.table).text);
}

static MUST_USE bool stage_removal(Transaction *t, const Object *object, JournalRecord *record,
                                   Diag *diag) {
    Fetched file;
    JournalStep *step = PUSH(t->arena, &record->steps);
    TRY(store_fetch(t->lake.store, object->folder, t->statement, &file, diag));
    if (!file.exists || definition_is_dropped(file.bytes))
        return conflict(t, object, "dropped", diag);
    if (snapshot_later_step(t, object->folder)) return conflict(t, object, "changed", diag);
    TRY(staging_undefine_step(t->staging, object->folder, step, diag));
    if (!record->in_bucket) return true;
    step->text = dropped_text(t->arena, record->job);
    step->replaced_tag = definition_file_tag(t->arena, &file);
    return true;
}

static MUST_USE bool stage_file(Transaction *t, const Object *object, JournalRecord *record,
                                Diag *diag) {
    const Definition *definition = object->now.definition;
    JournalStep *step = PUSH(t->arena, &record->steps);
    Stamp stamp = definition->stamp;
    stamp.id = stamp_final_id(t, stamp);
    Str text =
        definition_text(t->statement, definition, stamp, record->in_bucket ? record->job : STR(""));
    TRY(staging_define_step(t->staging, object->folder, text, step, diag));
    if (!record->in_bucket) return true;
    Fetched file = {true, .bytes = dropped_text(t->statement, record->job)};
    TRY(object_is_gone(object) ||
        store_fetch(t->lake.store, object->folder, t->statement, &file, diag));
    step->replaced_tag = definition_file_tag(t->arena, &file);
    return true;
}

bool definitions_stage(Transaction *t, JournalStepKind kind, JournalRecord *record, Diag *diag) {
    EACH (object, t->touched) {
        if ((*object)->key.level != LEVEL_DEFINITION) continue;
        if (kind == STEP_UNDEFINE && object_is_gone(*object)) {
            TRY(stage_removal(t, *object, record, diag));
        } else if (kind == STEP_DEFINE && object_is_new(*object)) {
            TRY(stage_file(t, *object, record, diag));
        }
    }
    return true;
}
