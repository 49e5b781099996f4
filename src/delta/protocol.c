#include "delta/protocol.h"

#include "delta/ending.h"
#include "delta/mapping.h"
#include "delta/schema.h"
#include "delta/types.h"

enum { MAPPING_READER = 2, NEWEST_READER = 3, NEWEST_WRITER = 7 };

// The features that tarn knows. A protocol that names any other is refused. Some block one kind of
// access once a table puts them to use.
static const struct {
    const char *name;
    DeltaAccess blocks;
    const char *property, *harmless_value;  // In use if this property has another value,
    const char *property_prefix;            // or a property starts like this,
    const char *column_prefix;              // or a key in a field's metadata does,
    const char *column_type;                // or a field has this type.
} features[] = {
    {"appendOnly", ACCESS_REMOVE, .property = "delta.appendOnly", .harmless_value = "false"},
    {"invariants", ACCESS_ADD, .column_prefix = "delta.invariants"},
    {"checkConstraints", ACCESS_ADD, .property_prefix = "delta.constraints."},
    {"generatedColumns", ACCESS_ADD, .column_prefix = "delta.generationExpression"},
    {"identityColumns", ACCESS_ADD, .column_prefix = "delta.identity."},
    {"allowColumnDefaults", ACCESS_ADD, .column_prefix = "CURRENT_DEFAULT"},
    {"variantType", ACCESS_COPY, .column_type = "variant"},
    {"void columns", ACCESS_COPY, .column_type = "void"},

    {.name = "changeDataFeed"},
    {.name = "clustering"},
    {.name = "columnMapping"},
    {.name = "deletionVectors"},
    {.name = "domainMetadata"},
    {.name = "inCommitTimestamp"},
    {.name = "timestampNtz"},
    {.name = "typeWidening"},
    {.name = "typeWidening-preview"},
    {.name = "v2Checkpoint"},
    {.name = "vacuumProtocolCheck"},
    {.name = "variantType-preview"},
};

static bool has_key_starting(const json_t *object, const char *prefix) {
    EACH_MEMBER (member, object) {
        if (prefix && str_starts_with(member_key(member), str_from(prefix))) return true;
    }
    return false;
}

static bool type_uses(const json_t *type, size_t feature) {
    static const char *const parts[] = {"elementType", "keyType", "valueType", "sqlType"};
    const char *wanted = features[feature].column_type;
    if (!json_is_object(type)) return wanted && str_is(json_as_str(type), wanted);
    const json_t *fields = json_object_get(type, "fields");
    if (fields && !json_array_size(fields)) return wanted && !strcmp(wanted, "void");
    EACH_JSON (field, fields) {
        if (has_key_starting(json_object_get(field, "metadata"), features[feature].column_prefix) ||
            type_uses(json_object_get(field, "type"), feature))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (type_uses(json_object_get(type, parts[i]), feature)) return true;
    }
    return false;
}

static bool is_in_use(const json_t *metadata, const json_t *schema, size_t feature) {
    const char *property = features[feature].property;
    Str value = property ? delta_property(metadata, property) : STR("");
    if (value.len) return !str_equal_fold(value, str_from(features[feature].harmless_value));
    return type_uses(schema, feature) ||
           has_key_starting(json_object_get(metadata, "configuration"),
                            features[feature].property_prefix);
}

static bool has_name(const json_t *names, Str wanted) {
    EACH_JSON (name, names) {
        if (str_equal(json_as_str(name), wanted)) return true;
    }
    return false;
}

// Columns whose rules have no name in the protocol.
static Str find_unwritable_column(const json_t *metadata, const json_t *schema,
                                  DeltaAccess access) {
    EACH_JSON (field, json_object_get(schema, "fields")) {
        Str bounded = json_get_str(json_object_get(field, "metadata"), BOUNDED_TEXT_KEY);
        if (access == ACCESS_ADD && bounded.len &&
            !delta_parse_bounded_text(bounded, &TYPE(STRING)))
            return STR("char and varchar lengths, nested or above 4,000");
        // Engines disagree on how the log spells such a value.
        if (str_is(json_get_str(field, "type"), "binary") &&
            has_name(json_object_get(metadata, "partitionColumns"), json_get_str(field, "name")))
            return STR("binary partition columns");
    }
    return STR("");
}

static Str find_blocking_feature(const json_t *metadata, DeltaAccess access) {
    if (access == ACCESS_READ || access == ACCESS_LOG) return STR("");
    Arena *arena = arena_open(NULL);
    const json_t *schema = json_parse(arena, json_get_str(metadata, "schemaString"));
    bool writes_files = access != ACCESS_REMOVE;
    Str found = writes_files ? find_unwritable_column(metadata, schema, access) : STR("");
    for (size_t i = 0; i < COUNT_OF(features) && !found.len; i++) {
        bool applies =
            features[i].blocks == access || (features[i].blocks == ACCESS_COPY && writes_files);
        if (applies && is_in_use(metadata, schema, i)) found = str_from(features[i].name);
    }
    arena_close(arena);
    return found;
}

// A mode counts only if the protocol has the feature, and engines differ on tables that break that.
static bool has_sound_mapping(const DeltaSnapshot *snapshot) {
    Str mode = delta_property(snapshot->metadata, MAPPING_PROPERTY);
    if (!mode.len || str_equal_fold(mode, STR("none"))) return true;
    return delta_mapping(snapshot->metadata) &&
           json_get_integer(snapshot->protocol, "minReaderVersion") >= MAPPING_READER;
}

static Str find_unknown_feature(const json_t *names) {
    EACH_JSON (name, names) {
        size_t i = 0;
        while (i < COUNT_OF(features) && !str_is(json_as_str(name), features[i].name)) i++;
        if (i == COUNT_OF(features)) return json_as_str(name);
    }
    return STR("");
}

static MUST_USE bool check_version(const json_t *protocol, const char *key, int newest, Str table,
                                   Diag *diag) {
    json_int_t version = json_integer_value(json_object_get(protocol, key));
    if (version >= 1 && version <= newest) return true;
    if (version < 1) {
        return FAIL(diag, E_CORRUPT, NOWHERE, "the log of the table %.*s is damaged",
                    STR_ARG(table));
    }
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "the table %.*s has Delta's %s %lld, and tarn knows 1 to %d", STR_ARG(table), key,
                version, newest);
}

bool delta_check_access(const DeltaSnapshot *snapshot, DeltaAccess access, Str table, Diag *diag) {
    const json_t *protocol = snapshot->protocol;
    if (delta_protocol_ends_table(protocol)) {
        return access == ACCESS_LOG ||
               FAIL(diag, E_NOT_FOUND, NOWHERE, "the table %.*s has been dropped", STR_ARG(table));
    }
    TRY(check_version(protocol, "minReaderVersion", NEWEST_READER, table, diag));
    Str feature = find_unknown_feature(json_object_get(protocol, "readerFeatures"));
    if (!feature.len && access != ACCESS_READ) {
        TRY(check_version(protocol, "minWriterVersion", NEWEST_WRITER, table, diag));
        feature = find_unknown_feature(json_object_get(protocol, "writerFeatures"));
    }
    if (!feature.len && !has_sound_mapping(snapshot))
        feature = STR("columnMapping in an unknown mode or at reader version 1");
    if (!feature.len) feature = find_blocking_feature(snapshot->metadata, access);
    if (str_is(feature, "appendOnly")) {
        return FAIL(diag, E_INVALID, NOWHERE,
                    "cannot remove rows from the table %.*s: it has delta.appendOnly set",
                    STR_ARG(table));
    }
    if (!feature.len) return true;
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "%s the table %.*s needs the Delta feature %.*s, which is not supported",
                access == ACCESS_READ ? "reading" : "writing to", STR_ARG(table), STR_ARG(feature));
}

json_t *delta_new_protocol(void) {
    return json_pack("{s:i,s:i}", "minReaderVersion", 1, "minWriterVersion", 2);
}

// The features that the versions before named features bring.
static const struct {
    const char *name;
    int reader, writer;  // The first versions with it; 0 if readers need not know it.
} implied[] = {
    {"appendOnly", 0, 2},      {"invariants", 0, 2},       {"checkConstraints", 0, 3},
    {"changeDataFeed", 0, 4},  {"generatedColumns", 0, 4}, {"columnMapping", 2, 5},
    {"identityColumns", 0, 6},
};

// Adds to a map from each feature to whether readers need it too.
static void add_features(const json_t *protocol, json_t *map) {
    json_int_t writer = json_get_integer(protocol, "minWriterVersion");
    for (size_t i = 0; writer < NEWEST_WRITER && i < COUNT_OF(implied); i++) {
        if (writer >= implied[i].writer)
            json_object_set_new(map, implied[i].name, json_boolean(implied[i].reader));
    }
    EACH_JSON (name, json_object_get(protocol, "writerFeatures")) {
        if (!json_find(map, json_as_str(name))) json_put(map, json_as_str(name), json_false());
    }
    EACH_JSON (name, json_object_get(protocol, "readerFeatures"))
        json_put(map, json_as_str(name), json_true());
}

json_t *delta_join_protocols(Arena *arena, json_t *a, json_t *b) {
    json_t *all = json_owned(arena, json_object()), *of_b = json_owned(arena, json_object());
    add_features(a, all);
    size_t in_a = json_object_size(all);
    add_features(b, all);
    add_features(b, of_b);
    if (json_object_size(all) == in_a) return a;
    if (json_object_size(all) == json_object_size(of_b)) return b;
    json_t *for_readers = json_array(), *for_writers = json_array();
    EACH_MEMBER (feature, all) {
        json_array_append_new(for_writers, json_of_str(member_key(feature)));
        if (json_is_true(member_value(feature)))
            json_array_append_new(for_readers, json_of_str(member_key(feature)));
    }
    return json_owned(arena, json_pack("{s:i,s:i,s:o,s:o}", "minReaderVersion", NEWEST_READER,
                                       "minWriterVersion", NEWEST_WRITER, "readerFeatures",
                                       for_readers, "writerFeatures", for_writers));
}

json_t *delta_allow_vectors(Arena *arena, json_t *protocol) {
    json_t *vectors = json_pack("{s:i,s:i,s:[s],s:[s]}", "minReaderVersion", NEWEST_READER,
                                "minWriterVersion", NEWEST_WRITER, "readerFeatures",
                                "deletionVectors", "writerFeatures", "deletionVectors");
    return delta_join_protocols(arena, protocol, json_owned(arena, vectors));
}

json_t *delta_allow_change_feed(Arena *arena, json_t *protocol) {
    if (json_object_get(protocol, "writerFeatures")) {
        json_t *feed = json_pack("{s:i,s:[s]}", "minWriterVersion", NEWEST_WRITER, "writerFeatures",
                                 "changeDataFeed");
        return delta_join_protocols(arena, protocol, json_owned(arena, feed));
    }
    json_t *feed = json_pack("{s:i,s:i}", "minReaderVersion", 1, "minWriterVersion", 4);
    return delta_join_protocols(arena, protocol, json_owned(arena, feed));
}
