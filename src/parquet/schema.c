#include "parquet/schema.h"

SchemaNode *schema_add(Arena *arena, ParquetSchema *schema, SchemaNode node) {
    node.definition_level = node.repetition != REQUIRED;
    node.repetition_level = node.repetition == REPEATED;
    if (node.parent) {
        node.definition_level += node.parent->definition_level;
        node.repetition_level += node.parent->repetition_level;
        node.parent->children++;
    } else {
        schema->children++;
    }
    SchemaNode *added = CLONE(arena, node);
    APPEND(arena, &schema->nodes, added);
    if (node.shape == SHAPE_LEAF) APPEND(arena, &schema->leaves, added);
    return added;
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
