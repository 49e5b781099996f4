#include "parquet/schema.h"

#include "base/shape.h"

SchemaNode *schema_add(Arena *arena, ParquetSchema *schema, SchemaNode node) {
    node.definition_level = node.repetition != REQUIRED;
    node.repetition_level = node.repetition == REPEATED;
    if (node.parent) {
        node.definition_level += node.parent->definition_level;
        node.repetition_level += node.parent->repetition_level;
        node.parent->children++;
    }
    node.first_leaf = schema->leaves.count;
    SchemaNode *added = CLONE(arena, node);
    APPEND(arena, &schema->nodes, added);
    if (node.nesting == NESTING_NONE) APPEND(arena, &schema->leaves, added);
    if (!node.parent) APPEND(arena, &schema->columns, added);
    return added;
}

// The names are those that the format prescribes.
void schema_add_field(Arena *arena, ParquetSchema *schema, SchemaNode node, Type (*stored)(Type)) {
    if (!type_is_complex(node.type)) {
        node.type = stored(node.type);
        schema_add(arena, schema, node);
        return;
    }
    bool is_map = shape_kind(node.type) == SHAPE_SQL_MAP;
    node.nesting = is_map ? NESTING_MAP : NESTING_LIST;
    SchemaNode entries = {is_map ? STR("key_value") : STR("list"), REPEATED, NESTING_STRUCT,
                          .parent = schema_add(arena, schema, node)};
    SchemaNode part = {STR("element"), .type = sequence_element(node.type),
                       .parent = schema_add(arena, schema, entries)};
    if (is_map) {
        SchemaNode key = {STR("key"), REQUIRED, .type = shape_part(part.type, 0),
                          .parent = part.parent};
        schema_add_field(arena, schema, key, stored);
        part.name = STR("value");
        part.type = shape_part(part.type, 1);
    }
    part.repetition = part.type.nullable ? OPTIONAL : REQUIRED;
    schema_add_field(arena, schema, part, stored);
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
