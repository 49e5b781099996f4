#include "delta/protocol.h"

#include "delta/schema.h"

enum { NEWEST_READER = 3, NEWEST_WRITER = 7 };

// The features that ask nothing of tarn until a table puts them to use. A protocol that names any
// other is refused.
static const struct {
    const char *name;
    Access blocks;
    const char *property, *harmless_value;  // In use if this property has another value,
    const char *property_prefix;            // or a property starts like this,
    const char *column_prefix;              // or a key in a column's metadata does,
    const char *column_type;                // or a column has this type.
} features[] = {
    {"columnMapping", ACCESS_READ, .property = "delta.columnMapping.mode",
     .harmless_value = "none"},
    {"appendOnly", ACCESS_REMOVE, .property = "delta.appendOnly", .harmless_value = "false"},
    {"invariants", ACCESS_ADD, .column_prefix = "delta.invariants"},
    {"checkConstraints", ACCESS_ADD, .property_prefix = "delta.constraints."},
    {"generatedColumns", ACCESS_ADD, .column_prefix = "delta.generationExpression"},
    {"identityColumns", ACCESS_ADD, .column_prefix = "delta.identity."},
    {"timestampNtz", ACCESS_ADD, .column_type = "timestamp_ntz"},
    {"char and varchar lengths", ACCESS_ADD, .column_prefix = "__CHAR_VARCHAR_TYPE_STRING"},
    // Readers derive the changes of a commit that only adds and removes whole files.
    {.name = "changeDataFeed"},
    {.name = "vacuumProtocolCheck"},
};

static bool has_key_starting(const json_t *object, const char *prefix) {
    EACH_MEMBER (member, object) {
        if (prefix && str_starts_with(member_key(member), str_from(prefix))) return true;
    }
    return false;
}

static bool is_in_use(const DeltaSnapshot *snapshot, const json_t *fields, size_t feature) {
    const char *property = features[feature].property, *type = features[feature].column_type;
    Str value = property ? delta_property(snapshot, property) : STR("");
    if (value.len) return !str_equal_fold(value, str_from(features[feature].harmless_value));
    EACH_JSON (field, fields) {
        const json_t *metadata = json_object_get(field, "metadata");
        if (has_key_starting(metadata, features[feature].column_prefix)) return true;
        if (type && str_is(json_get_str(field, "type"), type)) return true;
    }
    return has_key_starting(json_object_get(snapshot->metadata, "configuration"),
                            features[feature].property_prefix);
}

static Str find_blocking_feature(const DeltaSnapshot *snapshot, Access access) {
    Arena *arena = arena_open(NULL);
    const json_t *fields = delta_schema_fields(arena, snapshot->metadata);
    Str found = {0};
    for (size_t i = 0; i < COUNT_OF(features) && !found.len; i++) {
        bool applies = features[i].blocks == access || features[i].blocks == ACCESS_READ;
        if (applies && is_in_use(snapshot, fields, i)) found = str_from(features[i].name);
    }
    arena_close(arena);
    return found;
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

bool delta_check_access(const DeltaSnapshot *snapshot, Access access, Str table, Diag *diag) {
    const json_t *protocol = snapshot->protocol;
    TRY(check_version(protocol, "minReaderVersion", NEWEST_READER, table, diag));
    Str feature = find_unknown_feature(json_object_get(protocol, "readerFeatures"));
    if (!feature.len && access != ACCESS_READ) {
        TRY(check_version(protocol, "minWriterVersion", NEWEST_WRITER, table, diag));
        feature = find_unknown_feature(json_object_get(protocol, "writerFeatures"));
    }
    if (!feature.len) feature = find_blocking_feature(snapshot, access);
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
