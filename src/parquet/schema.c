#include "parquet/schema.h"

#include "base/shape.h"

SchemaNode *schema_add(Arena *arena, ParquetSchema *schema, SchemaNode node) {
    node.definition_level = node.repetition != REQUIRED;
    node.repetition_level = node.repetition == REPEATED;
    if (node.parent) {
        node.definition_level += node.parent->definition_level;
        node.repetition_level += node.parent->repetition_level;
        node.place = node.parent->children++;
    }
    node.first_leaf = schema->leaves.count;
    SchemaNode *added = CLONE(arena, node);
    APPEND(arena, &schema->nodes, added);
    if (node.nesting == NESTING_NONE) APPEND(arena, &schema->leaves, added);
    if (!node.parent) APPEND(arena, &schema->columns, added);
    return added;
}

// The names in arrays and maps are those that the format prescribes.
void schema_add_field(Arena *arena, ParquetSchema *schema, SchemaNode node, Type (*stored)(Type)) {
    if (node.storage && node.storage->name.len) node.name = node.storage->name;
    ShapeKind kind = shape_kind(node.type);
    Columns parts = stored_parts(node.type);
    node.is_guid = node.type.kind == TYPE_GUID;
    if (!kind) node.type = stored(node.type);
    node.nesting = kind == SHAPE_STRUCT    ? NESTING_STRUCT
                   : kind == SHAPE_SQL_MAP ? NESTING_MAP
                   : kind                  ? NESTING_LIST
                                           : NESTING_NONE;
    bool is_map = node.nesting == NESTING_MAP;
    SchemaNode *parent = schema_add(arena, schema, node);
    if (is_map || node.nesting == NESTING_LIST) {
        Str name = is_map ? STR("key_value") : STR("list");
        parent = schema_add(arena, schema,
                            (SchemaNode){name, REPEATED, NESTING_STRUCT, .parent = parent});
    }
    for (size_t i = 0; i < parts.count; i++) {
        SchemaNode part = {parts.items[i].name, .type = parts.items[i].type, .parent = parent,
                           .storage = storage_part(node.storage, i)};
        if (kind != SHAPE_STRUCT)
            part.name = !is_map ? STR("element") : i ? STR("value") : STR("key");
        part.repetition = part.type.nullable && (i || !is_map) ? OPTIONAL : REQUIRED;
        schema_add_field(arena, schema, part, stored);
    }
}

Physical physical_type(Type type) {
    if (type_has_cells(type)) return PHYSICAL_BYTES;
    if (type.kind == TYPE_BOOL) return PHYSICAL_BOOLEAN;
    if (type_is_real(type)) return type.kind == TYPE_FLOAT ? PHYSICAL_FLOAT : PHYSICAL_DOUBLE;
    size_t width = type_width(type);
    return width <= 4 ? PHYSICAL_INT32 : width == 8 ? PHYSICAL_INT64 : PHYSICAL_FIXED_BYTES;
}

size_t physical_width(Type type) {
    if (type_has_cells(type)) return 0;
    return type.kind == TYPE_BOOL ? 1 : MAX(type_width(type), 4);
}
