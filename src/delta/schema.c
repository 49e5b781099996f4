#include "delta/schema.h"

#include "base/shape.h"
#include "delta/fields.h"
#include "delta/mapping.h"
#include "delta/types.h"

static int nesting_of(Type type) {
    int deepest = 0;
    Columns parts = stored_parts(type);
    EACH (part, parts) {
        int own = 1 + nesting_of(part->type);
        deepest = MAX(deepest, own);
    }
    return deepest;
}

json_t *delta_schema_fields(Arena *arena, const json_t *metadata) {
    return json_object_get(json_parse(arena, json_get_str(metadata, "schemaString")), "fields");
}

bool delta_read_schema(Arena *arena, const json_t *metadata, Str table, DeltaSchema *out,
                       Diag *diag) {
    *out = (DeltaSchema){0};
    Mapping mapping = delta_mapping(metadata);
    EACH_JSON (field, delta_schema_fields(arena, metadata)) {
        Column column;
        TRY(delta_read_field(arena, field, mapping, table, &column, diag));
        APPEND(arena, &out->columns, column);
    }
    bool sound = out->columns.count > 0;
    EACH_JSON (name, json_object_get(metadata, "partitionColumns")) {
        int column = columns_find(out->columns, json_as_str(name));
        if (column < 0) column = columns_find_fold(out->columns, json_as_str(name));
        sound = sound && column >= 0 && !ints_contain(out->partition_columns, column) &&
                !type_is_complex(out->columns.items[column].type);
        APPEND(arena, &out->partition_columns, column);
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
           storage_fits(column->storage, wider->storage) &&
           wider->identity.seed == column->identity.seed &&
           wider->identity.step == column->identity.step;
}

static bool same_column(const Column *a, const Column *b) {
    return column_extends(a, b) && a->type.length == b->type.length &&
           str_equal(a->default_text, b->default_text) &&
           str_equal(a->default_name, b->default_name);
}

static json_t *field_for(Arena *arena, const Column *column, Mapping mapping,
                         const json_t *old_fields) {
    EACH_JSON (field, old_fields) {
        Column old;
        if (!str_equal(json_get_str(field, "name"), column->name) ||
            !delta_read_field(arena, field, mapping, STR(""), &old, &(Diag){0}))
            continue;
        if (same_column(&old, column)) return json_incref(field);
        if (delta_stored_alike(old.type, column->type) &&
            storage_fits(old.storage, column->storage))
            return delta_write_field(column, field);
    }
    return delta_write_field(column, NULL);
}

void delta_write_schema(Arena *arena, const DeltaSchema *schema, json_t *metadata) {
    const json_t *old_fields = delta_schema_fields(arena, metadata);
    json_t *fields = json_array(), *partition_names = json_array();
    EACH (column, schema->columns)
        json_array_append_new(fields,
                              field_for(arena, column, delta_mapping(metadata), old_fields));
    EACH (index, schema->partition_columns) {
        json_array_append_new(partition_names, json_of_str(schema->columns.items[*index].name));
    }
    json_t *root = json_owned(arena, json_pack("{s:s,s:o}", "type", "struct", "fields", fields));
    if (!json_equal(fields, old_fields)) {
        json_object_set_new(metadata, "schemaString", json_of_str(json_to_text(arena, root)));
        delta_note_column_ids(schema->columns, metadata);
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
