#include "delta/checkpoint.h"

#include <inttypes.h>

#include "base/runtime.h"
#include "convert/calendar.h"
#include "delta/ending.h"
#include "delta/protocol.h"
#include "parquet/records.h"
#include "store/path.h"

enum {
    SHORTEST_INTERVAL = 10,
    LONGEST_INTERVAL = 100,
    ROWS_PER_COMMIT = 10,
    // By these, the size of a checkpoint tells how many tombstones were left unread in it.
    EMPTY_BYTES = 64 << 10,
    BYTES_PER_ROW = 50,
    DEFAULT_RETENTION_DAYS = 7
};

// clang-format off
#define LEAF(name, kind) {name, FIELD_##kind, NULL}
#define GROUP(name, ...) {name, FIELD_STRUCT, (const RecordField[]){__VA_ARGS__, {0}}}
#define DELETION_VECTOR \
    GROUP("deletionVector", LEAF("storageType", STRING), LEAF("pathOrInlineDv", STRING), \
          LEAF("offset", INT32), LEAF("sizeInBytes", INT32), LEAF("cardinality", INT64))

static const RecordField checkpoint_fields[] = {
    GROUP("txn", LEAF("appId", STRING), LEAF("version", INT64), LEAF("lastUpdated", INT64)),
    GROUP("add", LEAF("path", STRING), LEAF("partitionValues", STRING_MAP), LEAF("size", INT64),
          LEAF("modificationTime", INT64), LEAF("dataChange", BOOLEAN), LEAF("stats", STRING),
          LEAF("tags", STRING_MAP), DELETION_VECTOR, LEAF("clusteringProvider", STRING)),
    GROUP("remove", LEAF("path", STRING), LEAF("deletionTimestamp", INT64),
          LEAF("dataChange", BOOLEAN), LEAF("extendedFileMetadata", BOOLEAN),
          LEAF("partitionValues", STRING_MAP), LEAF("size", INT64), DELETION_VECTOR),
    GROUP("metaData", LEAF("id", STRING), LEAF("name", STRING), LEAF("description", STRING),
          GROUP("format", LEAF("provider", STRING), LEAF("options", STRING_MAP)),
          LEAF("schemaString", STRING), LEAF("partitionColumns", STRING_LIST),
          LEAF("configuration", STRING_MAP), LEAF("createdTime", INT64)),
    GROUP("protocol", LEAF("minReaderVersion", INT32), LEAF("minWriterVersion", INT32),
          LEAF("readerFeatures", STRING_LIST), LEAF("writerFeatures", STRING_LIST)),
    GROUP("domainMetadata", LEAF("domain", STRING), LEAF("configuration", STRING),
          LEAF("removed", BOOLEAN)),
    {0},
};
// clang-format on

// A larger checkpoint is written less often, so that each commit's share of the work stays small.
// One with statistics only as structs is left to the engine that asked for it.
bool delta_checkpoint_due(const DeltaSnapshot *snapshot) {
    Str as_json = delta_property(snapshot->metadata, "delta.checkpoint.writeStatsAsJson");
    if (str_equal_fold(as_json, STR("false"))) return false;
    size_t held = json_object_size(snapshot->files) + json_object_size(snapshot->tombstones);
    int64_t rows = MAX((int64_t)held, (snapshot->checkpoint_bytes - EMPTY_BYTES) / BYTES_PER_ROW);
    int64_t interval = MIN(MAX(rows / ROWS_PER_COMMIT, SHORTEST_INTERVAL), LONGEST_INTERVAL);
    return snapshot->version + 1 - snapshot->checkpoint_version >= interval;
}

// Tombstones keep a vacuum from files that readers may still need. Where a table sets its own
// retention, all of them stay.
static bool has_expired(const DeltaSnapshot *snapshot, const json_t *tombstone) {
    if (delta_property(snapshot->metadata, "delta.deletedFileRetentionDuration").len) return false;
    int64_t deleted_ms = json_integer_value(json_object_get(tombstone, "deletionTimestamp"));
    return deleted_ms < (clock_now_us() - DEFAULT_RETENTION_DAYS * DAY_US) / 1000;
}

static void add_row(json_t *rows, const char *kind, json_t *body) {
    json_array_append_new(rows, json_pack("{s:O}", kind, body));
}

static json_t *checkpoint_rows(Arena *arena, const DeltaSnapshot *snapshot) {
    json_t *rows = json_owned(arena, json_array());
    add_row(rows, "protocol", snapshot->protocol);
    add_row(rows, "metaData", snapshot->metadata);
    EACH_MEMBER (member, snapshot->transactions) add_row(rows, "txn", member_value(member));
    EACH_MEMBER (member, snapshot->domains) add_row(rows, "domainMetadata", member_value(member));
    EACH_MEMBER (member, snapshot->files) add_row(rows, "add", member_value(member));
    EACH_MEMBER (member, snapshot->tombstones) {
        json_t *tombstone = member_value(member);
        if (!has_expired(snapshot, tombstone)) add_row(rows, "remove", tombstone);
    }
    return rows;
}

// Where no lock keeps writers in order, a slow one must not turn the pointer back.
static MUST_USE bool point_at(const DeltaLog *log, int64_t version, size_t rows, Arena *arena,
                              Diag *diag) {
    Str path = path_join(arena, log->folder, STR("_last_checkpoint"));
    Str text = str_format(arena, "{\"version\":%" PRId64 ",\"size\":%zu}\n", version, rows);
    for (bool swapped = false; !swapped;) {
        Fetched seen = {0};
        if (store_is_remote(log->store, path))
            TRY(store_fetch(log->store, path, arena, &seen, diag));
        if (seen.exists && json_get_integer(json_parse(arena, seen.bytes), "version") >= version)
            break;
        TRY(store_swap(log->store, path, &seen, text, &swapped, diag));
    }
    return true;
}

bool delta_write_checkpoint(const DeltaLog *log, DeltaSnapshot *snapshot, Arena *arena,
                            Diag *diag) {
    TRY(delta_check_access(snapshot, ACCESS_LOG, path_parent(log->folder), diag));
    TRY(delta_load_tombstones(log, snapshot, arena, diag));
    json_t *rows = checkpoint_rows(arena, snapshot);
    Str path = str_format(arena, "%.*s/%020" PRId64 ".checkpoint.parquet", STR_ARG(log->folder),
                          snapshot->version);
    Str bytes = parquet_from_records(arena, checkpoint_fields, rows);
    bool created;
    TRY(store_create(log->store, path, bytes, &created, diag));
    snapshot->checkpoint_version = snapshot->version;
    snapshot->checkpoint_bytes = (int64_t)bytes.len;
    // Whoever wrote an ending's may have died before it could point at it.
    return (!created && !delta_protocol_ends_table(snapshot->protocol)) ||
           point_at(log, snapshot->version, json_array_size(rows), arena, diag);
}
