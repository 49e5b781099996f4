#include "delta/schema.h"

#include "base/shape.h"
#include "convert/parse.h"
#include "delta/types.h"

enum { MOST_DECIMAL_DIGITS = 38, MOST_NESTING = 32 };

// The first name of a kind is the one that tarn writes.
static const struct {
    const char *name;
    TypeKind kind;
} primitives[] = {
    {"boolean", TYPE_BOOL},  {"byte", TYPE_INT8},           {"short", TYPE_INT16},
    {"integer", TYPE_INT32}, {"long", TYPE_INT64},          {"float", TYPE_FLOAT},
    {"double", TYPE_DOUBLE}, {"date", TYPE_DATE},           {"string", TYPE_STRING},
    {"binary", TYPE_BINARY}, {"timestamp", TYPE_TIMESTAMP}, {"timestamp_ntz", TYPE_TIMESTAMP},
};

// decimal = "decimal(" precision "," scale ")"
static bool parse_decimal_type(Str name, Type *out) {
    Str prefix = STR("decimal(");
    const char *comma = memchr(name.ptr, ',', name.len);
    if (!comma || !str_starts_with(name, prefix) || !str_ends_with(name, STR(")"))) return false;
    size_t middle = comma - name.ptr;
    Int128 precision, scale;
    TRY(parse_integer(str_slice(name, prefix.len, middle), TYPE(UINT8), &precision) == PARSE_OK);
    TRY(parse_integer(str_slice(name, middle + 1, name.len - 1), TYPE(UINT8), &scale) == PARSE_OK);
    *out = DECIMAL(precision, scale);
    return precision >= 1 && precision <= MOST_DECIMAL_DIGITS && scale <= precision;
}

static bool parse_stored_type(Str name, Type *out) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        *out = (Type){.kind = primitives[i].kind};
        if (str_is(name, primitives[i].name)) return true;
    }
    return parse_decimal_type(name, out);
}

static json_t *stored_type_name(Type stored) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (primitives[i].kind == stored.kind) return json_string(primitives[i].name);
    }
    assert(stored.kind == TYPE_DECIMAL);
    return json_sprintf("decimal(%d,%d)", stored.precision, stored.scale);
}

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

// "tarn.leaves" has a note for each scalar inside an array or map, depth first.
typedef struct {
    const json_t *notes;
    size_t next;
} Leaves;

static bool read_nested(const json_t *json, const json_t *nullable, int depth, Leaves *leaves,
                        Type *out) {
    Str kind = json_get_str(json, "type");
    Type key, part;
    TRY(depth <= MOST_NESTING);
    if (str_is(kind, "array")) {
        TRY(read_nested(json_object_get(json, "elementType"), json_object_get(json, "containsNull"),
                        depth + 1, leaves, &part));
        *out = sequence_type(SHAPE_SQL_ARRAY, part);
    } else if (str_is(kind, "map")) {
        const json_t *notes = json_array_get(leaves->notes, leaves->next);
        TRY(read_nested(json_object_get(json, "keyType"), NULL, depth + 1, leaves, &key) &&
            read_nested(json_object_get(json, "valueType"),
                        json_object_get(json, "valueContainsNull"), depth + 1, leaves, &part));
        key.nullable = key.kind == TYPE_STRING || json_object_get(notes, "tarn.nullable");
        TRY(type_is_storable(key));
        *out = map_type(key, part);
    } else {
        TRY(parse_stored_type(json_as_str(json), &part));
        *out = declared_type(part, json_array_get(leaves->notes, leaves->next++));
    }
    out->nullable = !json_is_false(nullable);
    return true;
}

static json_t *type_notes(Type type) {
    json_t *notes = json_object();
    if (!type_same(type, delta_stored_type(type))) {
        json_object_set_new(notes, "tarn.type", json_string(type_name(type)));
    }
    if (type.flavor) json_object_set_new(notes, "tarn.flavor", json_integer(type.flavor));
    if (type.length) json_object_set_new(notes, "tarn.length", json_integer(type.length));
    if (type.collation) json_object_set_new(notes, "tarn.collation", json_integer(type.collation));
    return notes;
}

// Appends the notes of its scalars to `leaves`.
static json_t *write_nested(Type type, json_t *leaves) {
    if (!type_is_complex(type)) {
        json_array_append_new(leaves, type_notes(type));
        return stored_type_name(delta_stored_type(type));
    }
    Type element = sequence_element(type);
    if (shape_kind(type) == SHAPE_SQL_ARRAY) {
        return json_pack("{s:s,s:o,s:b}", "type", "array", "elementType",
                         write_nested(element, leaves), "containsNull", element.nullable);
    }
    Type key = shape_part(element, 0), value = shape_part(element, 1);
    json_t *key_json = write_nested(key, leaves);
    if (key.nullable && key.kind != TYPE_STRING)
        json_object_set_new(json_array_get(leaves, json_array_size(leaves) - 1), "tarn.nullable",
                            json_true());
    return json_pack("{s:s,s:o,s:o,s:b}", "type", "map", "keyType", key_json, "valueType",
                     write_nested(value, leaves), "valueContainsNull", value.nullable);
}

static int nesting_of(Type type) {
    Columns parts = shape_parts(type);
    return parts.count ? type_is_complex(type) + nesting_of(parts.items[parts.count - 1].type) : 0;
}

static Identity read_identity(const json_t *pair, Type type) {
    if (!type_is_integer(type) && type.kind != TYPE_DECIMAL) return (Identity){0};
    return (Identity){json_integer_value(json_array_get(pair, 0)),
                      json_integer_value(json_array_get(pair, 1))};
}

static bool read_field(const json_t *field, Column *out) {
    out->name = json_get_str(field, "name");
    const json_t *notes = json_object_get(field, "metadata"),
                 *type = json_object_get(field, "type");
    Leaves leaves = {.notes = json_object_get(notes, "tarn.leaves")};
    TRY(read_nested(type, NULL, 0, &leaves, &out->type));
    if (!type_is_complex(out->type)) out->type = declared_type(out->type, notes);
    out->default_text = json_get_str(notes, "tarn.default");
    out->default_name = json_get_str(notes, "tarn.defaultName");
    out->identity = read_identity(json_object_get(notes, "tarn.identity"), out->type);
    out->type.nullable = !json_is_false(json_object_get(field, "nullable"));
    return true;
}

static json_t *write_field(const Column *column) {
    Type type = column->type;
    json_t *leaves = json_array(), *stored = write_nested(type, leaves);
    json_t *notes = type_is_complex(type) ? json_object() : type_notes(type);
    EACH_JSON (leaf, leaves) {
        if (type_is_complex(type) && json_object_size(leaf))
            json_object_set(notes, "tarn.leaves", leaves);
    }
    json_decref(leaves);
    if (column->default_text.len)
        json_object_set_new(notes, "tarn.default", json_of_str(column->default_text));
    if (column->default_name.len)
        json_object_set_new(notes, "tarn.defaultName", json_of_str(column->default_name));
    if (column->identity.step) {
        json_object_set_new(notes, "tarn.identity",
                            json_pack("[I,I]", (json_int_t)column->identity.seed,
                                      (json_int_t)column->identity.step));
    }
    return json_pack("{s:o,s:o,s:b,s:o}", "name", json_of_str(column->name), "type", stored,
                     "nullable", type.nullable, "metadata", notes);
}

json_t *delta_schema_fields(Arena *arena, const json_t *metadata) {
    return json_object_get(json_parse(arena, json_get_str(metadata, "schemaString")), "fields");
}

static MUST_USE bool refuse_field(const json_t *field, Str table, Diag *diag) {
    const json_t *type = json_object_get(field, "type");
    for (const json_t *inner = type; inner;) {
        type = inner;
        inner =
            json_object_get(type, json_object_get(type, "keyType") ? "valueType" : "elementType");
    }
    Str name = json_is_object(type) ? json_get_str(type, "type") : json_as_str(type);
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "column %s of the table %.*s has the Delta type %s, which is not supported",
                diag_show(json_get_str(field, "name")).text, STR_ARG(table), diag_show(name).text);
}

bool delta_read_schema(Arena *arena, const json_t *metadata, Str table, DeltaSchema *out,
                       Diag *diag) {
    *out = (DeltaSchema){0};
    EACH_JSON (field, delta_schema_fields(arena, metadata)) {
        if (!read_field(field, PUSH(arena, &out->columns))) return refuse_field(field, table, diag);
    }
    bool sound = out->columns.count > 0;
    EACH_JSON (name, json_object_get(metadata, "partitionColumns")) {
        int column = columns_find(out->columns, json_as_str(name));
        sound = sound && column >= 0 && !ints_contain(out->partition_columns, column);
        APPEND(arena, &out->partition_columns, column);
        sound = sound && !type_is_complex(out->columns.items[column].type);
        if (!sound || out->columns.items[column].type.kind != TYPE_BINARY) continue;
        // Engines disagree on how the log spells such a value.
        return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                    "the table %.*s has a binary partition column, which is not supported",
                    STR_ARG(table));
    }
    return sound ||
           FAIL(diag, E_CORRUPT, NOWHERE, "the table %.*s has a damaged schema", STR_ARG(table));
}

static MUST_USE bool check_column(const DeltaSchema *schema, int index, Diag *diag) {
    const Column *column = &schema->columns.items[index];
    Shown name = diag_show(column->name);
    if (!column->name.len || memchr(column->name.ptr, 0, column->name.len)) {
        return FAIL(diag, E_INVALID, NOWHERE, "%s cannot be the name of a table's column",
                    name.text);
    }
    bool partitions = ints_contain(schema->partition_columns, index);
    if (nesting_of(column->type) > MOST_NESTING) {
        return FAIL(diag, E_LIMIT, NOWHERE, "the column %s nests more than %d arrays and maps",
                    name.text, MOST_NESTING);
    }
    bool fits = type_is_storable(column->type) || type_is_complex(column->type);
    if (!fits || (partitions && column->type.kind >= TYPE_BINARY)) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "%s %s cannot have the type %s",
                    partitions ? "the partition column" : "a table's column", name.text,
                    type_name(column->type));
    }
    for (int i = 0; i < index; i++) {
        Str earlier = schema->columns.items[i].name;
        if (!str_equal_fold(earlier, column->name)) continue;
        return FAIL(diag, E_NAME_TAKEN, NOWHERE,
                    "the columns %s and %s differ only in case, so a table cannot have both",
                    diag_show(earlier).text, name.text);
    }
    return true;
}

bool delta_check_schema(const DeltaSchema *schema, Diag *diag) {
    for (size_t i = 0; i < schema->columns.count; i++) TRY(check_column(schema, (int)i, diag));
    return schema->partition_columns.count < schema->columns.count ||
           FAIL(diag, E_INVALID, NOWHERE, "a table needs a column that is not a partition column");
}

static bool column_extends(const Column *wider, const Column *column) {
    return str_equal(wider->name, column->name) && delta_type_extends(wider->type, column->type) &&
           wider->identity.seed == column->identity.seed &&
           wider->identity.step == column->identity.step;
}

static bool same_column(const Column *a, const Column *b) {
    return column_extends(a, b) && a->type.length == b->type.length &&
           str_equal(a->default_text, b->default_text) &&
           str_equal(a->default_name, b->default_name);
}

static json_t *field_for(const Column *column, const json_t *old_fields) {
    EACH_JSON (field, old_fields) {
        Column old;
        if (!str_equal(json_get_str(field, "name"), column->name)) continue;
        if (read_field(field, &old) && same_column(&old, column)) return json_incref(field);
    }
    return write_field(column);
}

void delta_write_schema(Arena *arena, const DeltaSchema *schema, json_t *metadata) {
    const json_t *old_fields = delta_schema_fields(arena, metadata);
    json_t *fields = json_array(), *partition_names = json_array();
    EACH (column, schema->columns) json_array_append_new(fields, field_for(column, old_fields));
    EACH (index, schema->partition_columns) {
        json_array_append_new(partition_names, json_of_str(schema->columns.items[*index].name));
    }
    json_t *root = json_owned(arena, json_pack("{s:s,s:o}", "type", "struct", "fields", fields));
    if (!json_equal(fields, old_fields)) {
        json_object_set_new(metadata, "schemaString", json_of_str(json_to_text(arena, root)));
    }
    json_object_set_new(metadata, "partitionColumns", partition_names);
}

bool delta_schema_extends(const DeltaSchema *longer, const DeltaSchema *shorter) {
    TRY(longer->columns.count >= shorter->columns.count);
    TRY(longer->partition_columns.count == shorter->partition_columns.count);
    for (size_t i = 0; i < longer->columns.count; i++) {
        const Column *column = &longer->columns.items[i];
        TRY(i < shorter->columns.count ? column_extends(column, &shorter->columns.items[i])
                                       : column->type.nullable);
    }
    for (size_t i = 0; i < longer->partition_columns.count; i++) {
        TRY(longer->partition_columns.items[i] == shorter->partition_columns.items[i]);
    }
    return true;
}

bool delta_same_schema(const DeltaSchema *a, const DeltaSchema *b) {
    TRY(a->columns.count == b->columns.count && delta_schema_extends(a, b));
    for (size_t i = 0; i < a->columns.count; i++)
        TRY(same_column(&a->columns.items[i], &b->columns.items[i]));
    return true;
}
