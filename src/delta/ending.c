#include "delta/ending.h"

#include "delta/checkpoint.h"

#define ENDING_FEATURE "tarnDropped"
// Some engines refuse a schema with no column before they look at the protocol.
#define ENDING_SCHEMA                                                              \
    "{\"type\":\"struct\",\"fields\":[{\"name\":\"dropped\",\"type\":\"boolean\"," \
    "\"nullable\":true,\"metadata\":{}}]}"

bool delta_protocol_ends_table(const json_t *protocol) {
    return str_is(json_as_str(json_array_get(json_object_get(protocol, "readerFeatures"), 0)),
                  ENDING_FEATURE);
}

json_t *delta_ending(Arena *arena, const CommitInfo *info, const DeltaSnapshot *latest) {
    json_t *metadata = delta_new_metadata(arena, latest->metadata);
    json_object_set_new(metadata, "schemaString", json_string(ENDING_SCHEMA));
    json_object_set_new(metadata, "partitionColumns", json_array());
    json_t *actions =
        json_pack("[o,{s:{s:i,s:i,s:[s],s:[s]}},{s:o}]", delta_commit_info_action(info), "protocol",
                  "minReaderVersion", 3, "minWriterVersion", 7, "readerFeatures", ENDING_FEATURE,
                  "writerFeatures", ENDING_FEATURE, "metaData", metadata);
    EACH_MEMBER (file, latest->files)
        json_array_append_new(actions, delta_remove_action(member_value(file)));
    return json_owned(arena, actions);
}

// A last commit that is missing or damaged shows when the table is opened.
bool delta_find_end(const DeltaLog *log, Arena *arena, int64_t *version, bool *is_table,
                    Diag *diag) {
    TRY(delta_latest_version(log, arena, version, diag));
    *is_table = *version != NO_VERSION;
    if (!*is_table) return true;
    Arena *scratch = arena_open(arena);
    json_t *actions;
    bool read = delta_read_commit(log, *version, scratch, &actions, diag);
    *is_table = !read || !delta_ends_table(actions);
    arena_close(scratch);
    return read || diag->code == E_NOT_FOUND || diag->code == E_CORRUPT;
}

bool delta_checkpoint_ending(const DeltaLog *log, int64_t version, const json_t *actions,
                             Arena *arena, Diag *diag) {
    DeltaSnapshot snapshot = delta_empty_snapshot(arena);
    delta_apply(&snapshot, actions);
    snapshot.version = version;
    return delta_write_checkpoint(log, &snapshot, arena, diag);
}
