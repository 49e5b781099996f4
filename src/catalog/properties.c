#include "catalog/properties.h"

#include "catalog/property_names.h"
#include "convert/parse.h"
#include "delta/values.h"

enum { MOST_BUCKETS = 1 << 20 };

static const char *const property_names[] = {LAYOUT,  BUCKETS, PARTITIONS, RANGES,
                                             INDEXES, LOAD,    TRACKING};
static const char *const flag_names[] = {DELETION_VECTORS, CHANGE_FEED};
static const char *const distribution_names[] = {
    [DISTRIBUTION_NONE] = "none",
    [DISTRIBUTION_HASH] = "hash",
    [DISTRIBUTION_DIRECT_HASH] = "direct hash",
    [DISTRIBUTION_RANGE] = "range",
    [DISTRIBUTION_ROUND_ROBIN] = "round robin",
    [DISTRIBUTION_REPLICATE] = "replicate",
};
static const char *const storage_names[] = {
    [STORED_BY_USQL] = "",
    [STORED_COLUMNSTORE] = "columnstore",
    [STORED_HEAP] = "heap",
    [STORED_ROWSTORE] = "rowstore",
};
static const char *const note_names[] = {
    [NOTE_PRIMARY_KEY] = "primary key",
    [NOTE_UNIQUE] = "unique",
    [NOTE_INDEX] = "index",
    [NOTE_STATISTICS] = "statistics",
};

void layout_unsettle(Layout *layout) {
    layout->buckets = layout->distribution == DISTRIBUTION_RANGE ? 0 : layout->declared_buckets;
    layout->boundaries = (Tuples){0};
}

static json_t *key_json(Key key, Columns columns) {
    json_t *parts = json_array();
    EACH (part, key) {
        json_t *name = json_of_str(columns.items[part->column].name);
        json_array_append_new(
            parts, json_pack("{s:o,s:b}", "column", name, "descending", part->descending));
    }
    return parts;
}

static json_t *tuples_json(Arena *arena, Tuples tuples) {
    json_t *array = json_array();
    EACH (tuple, tuples) json_array_append_new(array, delta_tuple_json(arena, *tuple));
    return array;
}

static json_t *ranges_json(Arena *arena, const Ranges *ranges, Columns columns) {
    return json_pack("{s:o,s:b,s:o}", "column", json_of_str(columns.items[ranges->column].name),
                     "right", ranges->right, "boundaries",
                     delta_tuple_json(arena, ranges->boundaries));
}

static json_t *notes_json(const Layout *layout, Columns columns) {
    json_t *array = json_array();
    EACH (note, layout->notes) {
        json_array_append_new(
            array, json_pack("{s:s,s:o,s:o,s:I}", "kind", note_names[note->kind], "name",
                             json_of_str(note->name), "columns", key_json(note->columns, columns),
                             "updated", (json_int_t)note->updated_us));
    }
    return array;
}

static json_t *declaration_json(const Layout *layout, Columns columns) {
    json_t *json =
        json_pack("{s:o,s:o,s:s,s:o,s:i}", "index", json_of_str(layout->index_name), "clustered",
                  key_json(layout->clustered, columns), "distribution",
                  distribution_names[layout->distribution], "key",
                  key_json(layout->distribution_key, columns), "into", layout->declared_buckets);
    if (layout->storage)
        json_object_set_new(json, "storage", json_string(storage_names[layout->storage]));
    return json;
}

static json_t *tracking_json(const Tracking *tracking) {
    json_t *key = json_array();
    EACH (name, tracking->key) json_array_append_new(key, json_of_str(*name));
    return json_pack("{s:o,s:I}", "key", key, "since", (json_int_t)tracking->since);
}

json_t *properties_from_layout(Arena *arena, const Layout *layout, Columns columns) {
    json_t *properties = json_owned(arena, json_object());
    if (layout->declares_partitions || layout->distribution || layout->clustered.count ||
        layout->storage)
        json_object_set_new(properties, LAYOUT, declaration_json(layout, columns));
    if (layout->ranges.partitioned)
        json_object_set_new(properties, RANGES, ranges_json(arena, &layout->ranges, columns));
    if (layout->notes.count) json_object_set_new(properties, INDEXES, notes_json(layout, columns));
    if (layout->load_id.len) {
        json_object_set_new(properties, LOAD,
                            json_pack("{s:o,s:b}", "id", json_of_str(layout->load_id), "exclusive",
                                      layout->only_loads));
    }
    if (layout->tracking.key.count)
        json_object_set_new(properties, TRACKING, tracking_json(&layout->tracking));
    if (layout->tracking.feeds) json_object_set_new(properties, CHANGE_FEED, json_true());
    if (layout->deletion_vectors) json_object_set_new(properties, DELETION_VECTORS, json_true());
    Layout unsettled = *layout;
    layout_unsettle(&unsettled);
    if (layout->distribution && layout->buckets != unsettled.buckets) {
        json_object_set_new(properties, BUCKETS,
                            json_pack("{s:i,s:o}", "count", layout->buckets, "boundaries",
                                      tuples_json(arena, layout->boundaries)));
    }
    if (layout->declares_partitions && layout->partition_columns.count) {
        json_object_set_new(properties, PARTITIONS, tuples_json(arena, layout->partitions));
    }
    return properties;
}

json_t *properties_from_metadata(Arena *arena, const json_t *metadata) {
    const json_t *configuration = json_object_get(metadata, "configuration");
    json_t *properties = json_owned(arena, json_object());
    for (size_t i = 0; i < COUNT_OF(property_names); i++) {
        json_t *value = json_parse(arena, json_get_str(configuration, property_names[i]));
        if (value) json_object_set(properties, property_names[i], value);
    }
    for (size_t i = 0; i < COUNT_OF(flag_names); i++) {
        if (str_equal_fold(json_get_str(configuration, flag_names[i]), STR("true")))
            json_object_set_new(properties, flag_names[i], json_true());
    }
    return properties;
}

void properties_store(Arena *arena, const json_t *properties, json_t *metadata) {
    json_t *configuration = json_object();
    json_object_update(configuration, json_object_get(metadata, "configuration"));
    for (size_t i = 0; i < COUNT_OF(property_names); i++) {
        const json_t *value = json_object_get(properties, property_names[i]);
        if (value) {
            json_put(configuration, str_from(property_names[i]),
                     json_of_str(json_to_text(arena, value)));
        } else {
            json_object_del(configuration, property_names[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(flag_names); i++) {
        bool on = json_object_get(properties, flag_names[i]);
        if (on || json_object_get(configuration, flag_names[i]))
            json_object_set_new(configuration, flag_names[i], json_string(on ? "true" : "false"));
    }
    json_object_set_new(metadata, "configuration", configuration);
}

static bool read_key(Arena *arena, const json_t *parts, Columns columns, Key *out) {
    EACH_JSON (part, parts) {
        int column = columns_find(columns, json_get_str(part, "column"));
        TRY(column >= 0);
        APPEND(arena, out, (KeyColumn){column, json_is_true(json_object_get(part, "descending"))});
    }
    return true;
}

static bool read_bucket_count(const json_t *json, int *out) {
    json_int_t count = json_integer_value(json);
    *out = (int)count;
    return count >= 0 && count <= MOST_BUCKETS;
}

// The place of the member's text among `names`, or 0.
static int read_choice(const json_t *json, const char *member, const char *const *names,
                       int count) {
    while (--count && !str_is(json_get_str(json, member), names[count])) continue;
    return count;
}

static bool read_declaration(Arena *arena, const json_t *json, Columns columns, Layout *out) {
    out->index_name = json_get_str(json, "index");
    out->distribution =
        read_choice(json, "distribution", distribution_names, COUNT_OF(distribution_names));
    out->storage = read_choice(json, "storage", storage_names, COUNT_OF(storage_names));
    TRY(read_key(arena, json_object_get(json, "clustered"), columns, &out->clustered));
    TRY(read_key(arena, json_object_get(json, "key"), columns, &out->distribution_key));
    TRY(read_bucket_count(json_object_get(json, "into"), &out->declared_buckets));
    Key key = out->distribution_key;
    if (out->distribution == DISTRIBUTION_DIRECT_HASH) {
        return key.count == 1 && type_is_integer(columns.items[key.items[0].column].type);
    }
    return key.count || !out->distribution || out->distribution == DISTRIBUTION_ROUND_ROBIN ||
           out->distribution == DISTRIBUTION_REPLICATE;
}

bool properties_read_value(Arena *arena, const json_t *json, Type type, Value *out) {
    *out = value_null(type);
    if (json_is_null(json)) return true;
    if (type.kind == TYPE_BINARY) return !parse_value(arena, json_as_str(json), type, out);
    return delta_parse_value(arena, json_as_str(json), type, out);
}

static bool read_tuples(Arena *arena, const json_t *array, Columns columns, Ints places,
                        Tuples *out) {
    Tuples tuples = {0};
    EACH_JSON (json, array) {
        TRY(json_array_size(json) == places.count);
        Values *tuple = PUSH(arena, &tuples);
        for (size_t i = 0; i < places.count; i++) {
            Type type = columns.items[places.items[i]].type;
            TRY(properties_read_value(arena, json_array_get(json, i), type, PUSH(arena, tuple)));
        }
    }
    *out = tuples;
    return json_is_array(array);
}

static bool read_settlement(Arena *arena, const json_t *json, Columns columns, Layout *layout) {
    Ints places = {0};
    EACH (part, layout->distribution_key) APPEND(arena, &places, part->column);
    const json_t *boundaries = json_object_get(json, "boundaries");
    return layout->distribution &&
           read_bucket_count(json_object_get(json, "count"), &layout->buckets) &&
           read_tuples(arena, boundaries, columns, places, &layout->boundaries) &&
           layout->boundaries.count < (size_t)layout->buckets;
}

static bool read_ranges(Arena *arena, const json_t *json, const DeltaSchema *schema, Ranges *out) {
    *out = (Ranges){true, columns_find(schema->columns, json_get_str(json, "column")),
                    .right = json_is_true(json_object_get(json, "right"))};
    TRY(out->column >= 0 && !schema->partition_columns.count);
    EACH_JSON (boundary, json_object_get(json, "boundaries")) {
        Value *value = PUSH(arena, &out->boundaries);
        TRY(properties_read_value(arena, boundary, schema->columns.items[out->column].type,
                                  value) &&
            !value->null);
    }
    return true;
}

static void read_notes(Arena *arena, const json_t *array, Columns columns, Layout *layout) {
    EACH_JSON (json, array) {
        IndexNote note = {read_choice(json, "kind", note_names, COUNT_OF(note_names)),
                          json_get_str(json, "name"),
                          .updated_us = json_integer_value(json_object_get(json, "updated"))};
        if (read_key(arena, json_object_get(json, "columns"), columns, &note.columns))
            APPEND(arena, &layout->notes, note);
    }
}

Layout properties_layout(Arena *arena, const json_t *properties, const DeltaSchema *schema) {
    Layout layout = {0};
    Columns columns = schema->columns;
    if (!read_declaration(arena, json_object_get(properties, LAYOUT), columns, &layout)) {
        layout = (Layout){0};
    }
    if (!read_settlement(arena, json_object_get(properties, BUCKETS), columns, &layout)) {
        layout_unsettle(&layout);
    }
    if (!read_ranges(arena, json_object_get(properties, RANGES), schema, &layout.ranges)) {
        layout.ranges = (Ranges){0};
    }
    read_notes(arena, json_object_get(properties, INDEXES), columns, &layout);
    const json_t *load = json_object_get(properties, LOAD);
    layout.load_id = json_get_str(load, "id");
    layout.only_loads = json_is_true(json_object_get(load, "exclusive"));
    layout.deletion_vectors = json_is_true(json_object_get(properties, DELETION_VECTORS));
    const json_t *tracking = json_object_get(properties, TRACKING);
    layout.tracking.feeds = json_is_true(json_object_get(properties, CHANGE_FEED));
    layout.tracking.since = json_get_integer(tracking, "since");
    EACH_JSON (name, json_object_get(tracking, "key"))
        APPEND(arena, &layout.tracking.key, json_as_str(name));
    layout.partition_columns = schema->partition_columns;
    layout.declares_partitions =
        read_tuples(arena, json_object_get(properties, PARTITIONS), columns,
                    schema->partition_columns, &layout.partitions) ||
        (!layout.partition_columns.count && json_object_get(properties, LAYOUT));
    return layout;
}
