#include "parquet/records.h"

#include "parquet/footer.h"

// The levels and values of one leaf, as in Google's Dremel paper.
typedef struct {
    LIST(const SchemaNode *) groups;  // That hold the leaf, innermost first.
    Buffer definitions, repetitions;
    PlainList plain;
} Stripe;

static void add_entries(Arena *arena, ParquetSchema *schema, SchemaNode *parent) {
    bool is_map = parent->shape == SHAPE_MAP;
    SchemaNode entries = {.name = is_map ? STR("key_value") : STR("list"),
                          .repetition = REPEATED,
                          .shape = SHAPE_STRUCT,
                          .parent = parent};
    SchemaNode leaf = {.name = STR("key"),
                       .repetition = REQUIRED,
                       .type = TYPE(STRING),
                       .parent = schema_add(arena, schema, entries)};
    if (is_map) schema_add(arena, schema, leaf);
    leaf.name = is_map ? STR("value") : STR("element");
    leaf.repetition = OPTIONAL;
    schema_add(arena, schema, leaf);
}

static void add_fields(Arena *arena, ParquetSchema *schema, const Field *fields,
                       SchemaNode *parent) {
    static const SchemaNode kinds[] = {
        [FIELD_STRUCT] = {.shape = SHAPE_STRUCT},    [FIELD_STRING_MAP] = {.shape = SHAPE_MAP},
        [FIELD_STRING_LIST] = {.shape = SHAPE_LIST}, [FIELD_STRING] = {.type.kind = TYPE_STRING},
        [FIELD_INT32] = {.type.kind = TYPE_INT32},   [FIELD_INT64] = {.type.kind = TYPE_INT64},
        [FIELD_BOOLEAN] = {.type.kind = TYPE_BOOL},
    };
    for (const Field *field = fields; field->name; field++) {
        SchemaNode node = kinds[field->kind];
        node.name = str_from(field->name);
        node.repetition = OPTIONAL;
        node.parent = parent;
        SchemaNode *added = schema_add(arena, schema, node);
        if (node.shape == SHAPE_STRUCT) add_fields(arena, schema, field->members, added);
        if (node.shape == SHAPE_MAP || node.shape == SHAPE_LIST) add_entries(arena, schema, added);
    }
}

static bool fits(const SchemaNode *node, const json_t *json) {
    if (node->shape == SHAPE_LIST) return json_is_array(json);
    if (node->shape != SHAPE_LEAF) return json_is_object(json);
    if (node->type.kind == TYPE_STRING) return json_is_string(json);
    return node->type.kind == TYPE_BOOL ? json_is_boolean(json) : json_is_integer(json);
}

static void add_levels(Stripe *stripe, uint16_t definition, uint16_t repetition) {
    *(uint16_t *)buffer_extend(&stripe->definitions, sizeof definition) = definition;
    *(uint16_t *)buffer_extend(&stripe->repetitions, sizeof repetition) = repetition;
}

static void add_leaf(Stripe *stripe, const SchemaNode *leaf, const json_t *json,
                     uint16_t repetition) {
    bool present = fits(leaf, json);
    add_levels(stripe, leaf->definition_level - !present, repetition);
    if (!present) return;
    if (json_is_string(json)) {
        plain_add_text(&stripe->plain, (Str){json_string_value(json), json_string_length(json)});
        return;
    }
    int64_t number = json_is_true(json) ? 1 : json_integer_value(json);
    buffer_add(&stripe->plain.bytes, (Str){(const char *)&number, stripe->plain.width});
    plain_end_value(&stripe->plain);
}

// Maps and lists hold only strings, so nothing repeats twice.
static void add_members(Stripe *stripe, const SchemaNode *entries, const SchemaNode *leaf,
                        json_t *container) {
    size_t index = 0;
    const char *key;
    json_t *member;
    json_array_foreach(container, index, member) add_leaf(stripe, leaf, member, index > 0);
    json_object_foreach(container, key, member) {
        if (leaf->repetition == REQUIRED) {
            add_levels(stripe, leaf->definition_level, index++ > 0);
            plain_add_text(&stripe->plain, str_from(key));
        } else {
            add_leaf(stripe, leaf, member, index++ > 0);
        }
    }
    if (!index) add_levels(stripe, entries->definition_level - 1, 0);
}

static void add_record(Stripe *stripe, const SchemaNode *leaf, json_t *json) {
    for (size_t i = stripe->groups.count; i-- > 0;) {
        const SchemaNode *step = stripe->groups.items[i];
        if (step->repetition == REPEATED) {
            add_members(stripe, step, leaf, json);
            return;
        }
        json = json_object_getn(json, step->name.ptr, step->name.len);
        if (!fits(step, json)) {
            add_levels(stripe, step->definition_level - 1, 0);
            return;
        }
    }
    add_leaf(stripe, leaf, json_object_getn(json, leaf->name.ptr, leaf->name.len), 0);
}

static ColumnValues stripe_of(Arena *arena, Budget *budget, const SchemaNode *leaf,
                              const json_t *rows) {
    Stripe *stripe = NEW(arena, Stripe);
    for (const SchemaNode *group = leaf->parent; group; group = group->parent)
        APPEND(arena, &stripe->groups, group);
    buffer_open(&stripe->definitions, arena, budget);
    buffer_open(&stripe->repetitions, arena, budget);
    plain_open(&stripe->plain, arena, budget, physical_width(leaf->type));
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_record(stripe, leaf, json_array_get(rows, i));
    return (ColumnValues){.level_count = stripe->definitions.len / sizeof(uint16_t),
                          .definitions = (const uint16_t *)stripe->definitions.ptr,
                          .repetitions = (const uint16_t *)stripe->repetitions.ptr,
                          .count = stripe->plain.count,
                          .plain = &stripe->plain};
}

Str parquet_from_records(Arena *arena, const Field *fields, const json_t *rows) {
    Arena *scratch = arena_open(arena);
    Budget budget = {0};  // The records already take more memory than their columns will.
    ParquetSchema schema = {0};
    add_fields(scratch, &schema, fields, NULL);
    RowGroup group = {.rows = json_array_size(rows),
                      .offset = PARQUET_MAGIC.len,
                      .chunks = NEW_ARRAY(scratch, ChunkSummary, schema.leaves.count)};
    ChunkEncoder *encoder = chunk_encoder_open(scratch, &budget);
    Buffer chunks;
    buffer_open(&chunks, scratch, &budget);
    for (size_t i = 0; i < schema.leaves.count; i++) {
        Arena *column_arena = arena_open(scratch);
        const SchemaNode *leaf = schema.leaves.items[i];
        ColumnValues values = stripe_of(column_arena, &budget, leaf, rows);
        group.chunks[i] = chunk_encode(encoder, leaf, &values, scratch, &chunks);
        arena_close(column_arena);
    }
    Builder file = {.arena = arena};
    builder_add(&file, PARQUET_MAGIC);
    builder_add(&file, buffer_str(&chunks));
    footer_encode(&file, &schema, (RowGroups){.items = &group, .count = group.rows > 0});
    arena_close(scratch);
    return builder_str(&file);
}
