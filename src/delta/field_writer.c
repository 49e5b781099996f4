// Makes a field of a `schemaString` from a column.
#include "base/shape.h"
#include "delta/fields.h"
#include "delta/types.h"

static json_t *type_notes(Type type) {
    json_t *notes = json_object();
    if (type_is_complex(type)) return notes;
    if (!type_same(type, delta_stored_type(type))) {
        json_object_set_new(notes, "tarn.type", json_string(type_name(type)));
    }
    if (type.flavor) json_object_set_new(notes, "tarn.flavor", json_integer(type.flavor));
    if (type.length) json_object_set_new(notes, "tarn.length", json_integer(type.length));
    if (type.collation) json_object_set_new(notes, "tarn.collation", json_integer(type.collation));
    return notes;
}

// Each of these appends the notes of its scalars to `leaves`.
static json_t *write_type(Type type, const ColumnStorage *storage, json_t *leaves);

// A column, or a struct's field. Takes `notes`.
static json_t *write_member(const Column *member, const ColumnStorage *storage, json_t *notes,
                            json_t *leaves) {
    if (storage && storage->mapping) {
        json_object_set_new(notes, COLUMN_ID_KEY, json_integer(storage->id));
        json_object_set_new(notes, PHYSICAL_NAME_KEY, json_of_str(storage->name));
    }
    return json_pack("{s:o,s:o,s:b,s:o}", "name", json_of_str(member->name), "type",
                     write_type(member->type, storage, leaves), "nullable", member->type.nullable,
                     "metadata", notes);
}

static json_t *write_struct(Columns members, const ColumnStorage *storage, json_t *leaves) {
    json_t *fields = json_array();
    for (size_t i = 0; i < members.count; i++) {
        json_array_append_new(fields, write_member(&members.items[i], storage_part(storage, i),
                                                   json_object(), leaves));
    }
    return json_pack("{s:s,s:o}", "type", "struct", "fields", fields);
}

static json_t *write_type(Type type, const ColumnStorage *storage, json_t *leaves) {
    if (!type_is_complex(type)) {
        json_array_append_new(leaves, type_notes(type));
        return delta_type_json(delta_stored_type(type), stored_form(storage));
    }
    Columns parts = stored_parts(type);
    if (shape_kind(type) == SHAPE_STRUCT) return write_struct(parts, storage, leaves);
    Type first = parts.items[0].type;
    json_t *first_json = write_type(first, storage_part(storage, 0), leaves);
    if (shape_kind(type) == SHAPE_SQL_ARRAY) {
        return json_pack("{s:s,s:o,s:b}", "type", "array", "elementType", first_json,
                         "containsNull", first.nullable);
    }
    if (first.nullable && first.kind != TYPE_STRING)
        json_object_set_new(json_array_get(leaves, json_array_size(leaves) - 1), "tarn.nullable",
                            json_true());
    Type value = parts.items[1].type;
    return json_pack("{s:s,s:o,s:o,s:b}", "type", "map", "keyType", first_json, "valueType",
                     write_type(value, storage_part(storage, 1), leaves), "valueContainsNull",
                     value.nullable);
}

static json_t *column_notes(const Column *column) {
    json_t *notes = type_notes(column->type);
    if (column->upper_case) json_object_set_new(notes, "tarn.upperCase", json_true());
    if (column->default_text.len)
        json_object_set_new(notes, "tarn.default", json_of_str(column->default_text));
    if (column->default_name.len)
        json_object_set_new(notes, "tarn.defaultName", json_of_str(column->default_name));
    if (column->identity.step) {
        json_object_set_new(notes, "tarn.identity",
                            json_pack("[I,I]", (json_int_t)column->identity.seed,
                                      (json_int_t)column->identity.step));
    }
    return notes;
}

// Spark's length goes once the column has another.
static void keep_foreign_notes(const Column *column, const json_t *old_notes, json_t *notes) {
    EACH_MEMBER (note, old_notes) {
        Str key = member_key(note);
        Type bounded = column->type;
        if (str_is(key, BOUNDED_TEXT_KEY))
            delta_parse_bounded_text(json_as_str(member_value(note)), &bounded);
        if (!str_starts_with(key, STR("tarn.")) && type_same(bounded, column->type))
            json_put(notes, key, json_incref(member_value(note)));
    }
}

json_t *delta_write_field(const Column *column, const json_t *old) {
    json_t *leaves = json_array(), *notes = column_notes(column);
    json_t *field = write_member(column, column->storage, notes, leaves);
    EACH_JSON (leaf, leaves) {
        if (type_is_complex(column->type) && json_object_size(leaf))
            json_object_set(notes, "tarn.leaves", leaves);
    }
    json_decref(leaves);
    if (old) {
        json_object_set(field, "type", json_object_get(old, "type"));
        keep_foreign_notes(column, json_object_get(old, "metadata"), notes);
    }
    return field;
}
