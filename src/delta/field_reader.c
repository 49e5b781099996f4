// Makes a column of a field in a `schemaString`.
#include "base/flavor.h"
#include "base/shape.h"
#include "convert/parse.h"
#include "delta/fields.h"
#include "delta/types.h"

typedef struct {
    Arena *arena;
    Mapping mapping;
    // "tarn.leaves" has a note for each scalar inside an array or map, depth first.
    const json_t *leaves;
    size_t next_leaf;
    bool is_special;  // The column needs its ColumnStorage.
    Str refused;      // The type or feature that stopped it; empty for damage.
} Reading;

// A note that no longer fits the stored type was left behind by another engine's change.
static Type declared_type(Type stored, const json_t *notes) {
    for (TypeKind kind = TYPE_BOOL; kind <= TYPE_BINARY; kind++) {
        Type declared = kind == stored.kind ? stored : (Type){.kind = kind};
        if (!str_is(json_get_str(notes, "tarn.type"), type_name(declared))) continue;
        declared.flavor = json_integer_value(json_object_get(notes, "tarn.flavor"));
        declared.length = (int32_t)json_integer_value(json_object_get(notes, "tarn.length"));
        declared.collation = json_integer_value(json_object_get(notes, "tarn.collation"));
        if (declared.length >= 0 && type_same(delta_stored_type(declared), stored)) return declared;
    }
    return stored;
}

// Whether every value fits. PROTOCOL.md asks for ten digits before the point even from a byte, but
// early writers did not.
static bool fits_decimal(Type from, Type to) {
    TRY((type_is_integer(from) || from.kind == TYPE_DECIMAL) && from.scale <= to.scale);
    return type_max(from) <= type_max(to) / power_of_ten(to.scale - from.scale);
}

// The changes that PROTOCOL.md lists under "Type Widening".
static bool is_widening(const json_t *change) {
    Type from, to;
    StoredForm from_form, to_form;
    TRY(delta_parse_type(json_get_str(change, "fromType"), &from, &from_form) &&
        delta_parse_type(json_get_str(change, "toType"), &to, &to_form));
    if (from_form == FORM_VOID) return true;
    if (to.kind == TYPE_DECIMAL) return fits_decimal(from, to);
    if (to.kind == TYPE_DOUBLE)
        return from.kind == TYPE_FLOAT || (type_is_integer(from) && from.kind != TYPE_INT64);
    if (to_form == FORM_UNZONED) return from.kind == TYPE_DATE;
    return type_is_integer(from) && type_is_integer(to) && from.kind <= to.kind;
}

static bool read_type(Reading *r, const json_t *json, int depth, Type *out, ColumnStorage *storage);

static bool read_part(Reading *r, const json_t *json, const json_t *nullable, int depth, Type *out,
                      ColumnStorage *storage) {
    TRY(read_type(r, json, depth, out, storage));
    out->nullable = !json_is_false(nullable) || storage->form == FORM_VOID;
    return true;
}

// A column, or a struct's field.
static bool read_member(Reading *r, const json_t *field, int depth, Column *out,
                        ColumnStorage *storage) {
    const json_t *notes = json_object_get(field, "metadata");
    storage->name = out->name = json_get_str(field, "name");
    Str physical_name = json_get_str(notes, PHYSICAL_NAME_KEY);
    if (r->mapping) {
        storage->mapping = r->mapping;
        if (physical_name.len) storage->name = physical_name;
        storage->id = (int32_t)json_get_integer(notes, COLUMN_ID_KEY);
        TRY(r->mapping == MAPPING_BY_NAME ||
            json_is_integer(json_object_get(notes, COLUMN_ID_KEY)));
    }
    EACH_JSON (change, json_object_get(notes, "delta.typeChanges")) {
        storage->widened = true;
        if (is_widening(change)) continue;
        r->refused = str_format(r->arena, "a typeWidening from %s to %s",
                                diag_show(json_get_str(change, "fromType")).text,
                                diag_show(json_get_str(change, "toType")).text);
        return false;
    }
    r->is_special |= r->mapping || storage->widened;
    return read_part(r, json_object_get(field, "type"), json_object_get(field, "nullable"), depth,
                     &out->type, storage);
}

// A struct with no fields is in no file.
static bool read_struct(Reading *r, const json_t *json, int depth, Type *out,
                        ColumnStorage *storage) {
    Columns members = {0};
    r->is_special = true;
    EACH_JSON (field, json_object_get(json, "fields")) {
        Column member = {0};
        TRY(read_member(r, field, depth + 1, &member, PUSH(r->arena, &storage->parts)));
        APPEND(r->arena, &members, member);
    }
    *out = members.count ? shape_type(SHAPE_STRUCT, members) : TYPE(STRING);
    if (!members.count) storage->form = FORM_VOID;
    return true;
}

static bool read_map(Reading *r, const json_t *json, int depth, Type *out, ColumnStorage *storage) {
    const json_t *notes = json_array_get(r->leaves, r->next_leaf);
    Type key, value;
    TRY(read_type(r, json_object_get(json, "keyType"), depth + 1, &key,
                  PUSH(r->arena, &storage->parts)));
    TRY(read_part(r, json_object_get(json, "valueType"), json_object_get(json, "valueContainsNull"),
                  depth + 1, &value, PUSH(r->arena, &storage->parts)));
    key.nullable = key.kind == TYPE_STRING || json_object_get(notes, "tarn.nullable");
    *out = map_type(key, value);
    return true;
}

static bool read_type(Reading *r, const json_t *json, int depth, Type *out,
                      ColumnStorage *storage) {
    Str kind = json_is_object(json) ? json_get_str(json, "type") : json_as_str(json);
    if (depth > MOST_NESTING) {
        r->refused = str_format(r->arena, "more than %d levels", MOST_NESTING);
        return false;
    }
    if (str_is(kind, "struct")) return read_struct(r, json, depth, out, storage);
    if (str_is(kind, "map")) return read_map(r, json, depth, out, storage);
    if (str_is(kind, "udt"))
        return read_type(r, json_object_get(json, "sqlType"), depth + 1, out, storage);
    if (str_is(kind, "array")) {
        TRY(read_part(r, json_object_get(json, "elementType"),
                      json_object_get(json, "containsNull"), depth + 1, out,
                      PUSH(r->arena, &storage->parts)));
        *out = sequence_type(SHAPE_SQL_ARRAY, *out);
        return true;
    }
    if (!delta_parse_type(kind, out, &storage->form)) {
        r->refused = str_format(r->arena, "the Delta type %s", diag_show(kind).text);
        return false;
    }
    *out = declared_type(*out, json_array_get(r->leaves, r->next_leaf++));
    r->is_special |= storage->form != FORM_PLAIN;
    return true;
}

static Identity read_identity(const json_t *pair, Type type) {
    if (!type_is_integer(type) && type.kind != TYPE_DECIMAL) return (Identity){0};
    return (Identity){json_integer_value(json_array_get(pair, 0)),
                      json_integer_value(json_array_get(pair, 1))};
}

static void read_notes(const json_t *notes, Column *column) {
    Type type = column->type;
    if (!type_is_complex(type)) type = declared_type(type, notes);
    if (tsql_is_text(type)) delta_parse_bounded_text(json_get_str(notes, BOUNDED_TEXT_KEY), &type);
    column->type = type_nullable(type, column->type.nullable);
    column->default_text = json_get_str(notes, "tarn.default");
    column->default_name = json_get_str(notes, "tarn.defaultName");
    column->identity = read_identity(json_object_get(notes, "tarn.identity"), type);
    column->upper_case = json_is_true(json_object_get(notes, "tarn.upperCase"));
}

bool delta_read_field(Arena *arena, const json_t *field, Mapping mapping, Str table, Column *out,
                      Diag *diag) {
    const json_t *notes = json_object_get(field, "metadata");
    Reading r = {arena, mapping, .leaves = json_object_get(notes, "tarn.leaves")};
    ColumnStorage storage = {0};
    *out = (Column){0};
    if (read_member(&r, field, 0, out, &storage)) {
        if (r.is_special) out->storage = CLONE(arena, storage);
        read_notes(notes, out);
        return true;
    }
    if (!r.refused.len) {
        return FAIL(diag, E_CORRUPT, NOWHERE,
                    "column %s of the table %.*s has no id for its mapping",
                    diag_show(out->name).text, STR_ARG(table));
    }
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "column %s of the table %.*s has %.*s, which is not supported",
                diag_show(out->name).text, STR_ARG(table), STR_ARG(r.refused));
}
