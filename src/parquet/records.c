#include "parquet/records.h"

#include "base/shape.h"
#include "parquet/footer.h"
#include "parquet/stripe.h"

static Type as_it_is(Type type) { return type; }

static void add_fields(Arena *arena, ParquetSchema *schema, const RecordField *fields,
                       SchemaNode *parent) {
    static const SchemaNode kinds[] = {
        [FIELD_STRUCT] = {.nesting = NESTING_STRUCT},
        [FIELD_STRING_MAP] = {.nesting = NESTING_MAP},
        [FIELD_STRING_LIST] = {.nesting = NESTING_LIST},
        [FIELD_STRING] = {.type.kind = TYPE_STRING},
        [FIELD_INT32] = {.type.kind = TYPE_INT32},
        [FIELD_INT64] = {.type.kind = TYPE_INT64},
        [FIELD_BOOLEAN] = {.type.kind = TYPE_BOOL},
    };
    for (const RecordField *field = fields; field->name; field++) {
        SchemaNode node = kinds[field->kind];
        node.name = str_from(field->name);
        node.repetition = OPTIONAL;
        node.parent = parent;
        if (node.nesting == NESTING_STRUCT) {
            add_fields(arena, schema, field->members, schema_add(arena, schema, node));
            continue;
        }
        Type text = NULLABLE(STRING);
        if (node.nesting == NESTING_MAP) node.type = map_type(text, text);
        if (node.nesting == NESTING_LIST) node.type = sequence_type(SHAPE_SQL_ARRAY, text);
        schema_add_field(arena, schema, node, as_it_is);
    }
}

static bool fits(const SchemaNode *node, const json_t *json) {
    if (node->nesting == NESTING_LIST) return json_is_array(json);
    if (node->nesting != NESTING_NONE) return json_is_object(json);
    if (node->type.kind == TYPE_STRING) return json_is_string(json);
    return node->type.kind == TYPE_BOOL ? json_is_boolean(json) : json_is_integer(json);
}

static void add_leaf(Stripe *stripe, const SchemaNode *leaf, const json_t *json,
                     uint16_t repetition) {
    bool present = fits(leaf, json);
    stripe_add_levels(stripe, leaf->definition_level - !present, repetition);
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
            stripe_add_levels(stripe, leaf->definition_level, index++ > 0);
            plain_add_text(&stripe->plain, str_from(key));
        } else {
            add_leaf(stripe, leaf, member, index++ > 0);
        }
    }
    if (!index) stripe_add_levels(stripe, entries->definition_level - 1, 0);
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
            stripe_add_levels(stripe, step->definition_level - 1, 0);
            return;
        }
    }
    add_leaf(stripe, leaf, json_object_getn(json, leaf->name.ptr, leaf->name.len), 0);
}

static ColumnValues stripe_of(Arena *arena, Budget *budget, const SchemaNode *leaf,
                              const json_t *rows) {
    Stripe *stripe = stripe_open(arena, budget, leaf);
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_record(stripe, leaf, json_array_get(rows, i));
    return stripe_values(stripe);
}

Str parquet_from_records(Arena *arena, const RecordField *fields, const json_t *rows) {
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
