#include "delta/actions.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/runtime.h"
#include "delta/deletion_vector.h"
#include "delta/paths.h"
#include "delta/statistics.h"
#include "delta/values.h"
#include "store/path.h"

#define LAYOUT_TAG "tarn.layout"    // The layout's id.
#define BUCKETS_TAG "tarn.buckets"  // bucket:first_row:rows,...
#define RANGE_TAG "tarn.range"
#define BOUNDS_TAG "tarn.bounds"  // A hash of `stats`, which shows that no one has rewritten them.

static json_int_t now_ms(void) { return clock_now_us() / 1000; }

static Str hexadecimal(Arena *arena, uint64_t n) { return str_format(arena, "%016" PRIx64, n); }

static Str fingerprint(Arena *arena, Str text) {
    return hexadecimal(arena, XXH3_64bits(text.ptr, text.len));
}

static bool take_count(const char **text, char separator, int64_t *out) {
    char *end;
    errno = 0;
    *out = strtoll(*text, &end, 10);
    if (errno || end == *text || *out < 0 || (*end && *end != separator)) return false;
    *text = *end ? end + 1 : end;
    return true;
}

// The runs must cover the file, or eliminating buckets would lose rows.
static bool read_buckets(Arena *arena, const char *text, int64_t file_rows, BucketRuns *out) {
    int64_t covered = 0, previous = -1;
    while (*text) {
        int64_t bucket, first_row, rows;
        TRY(take_count(&text, ':', &bucket) && take_count(&text, ':', &first_row) &&
            take_count(&text, ',', &rows));
        TRY(bucket > previous && bucket < INT_MAX && first_row == covered);
        TRY(rows > 0 && rows <= file_rows - covered);
        APPEND(arena, out, (BucketRun){(int)bucket, first_row, rows});
        covered += rows;
        previous = bucket;
    }
    return covered == file_rows;
}

static void read_layout_tags(Arena *arena, const json_t *tags, DataFile *file) {
    BucketRuns runs = {0};
    if (!read_buckets(arena, json_get_str(tags, BUCKETS_TAG).ptr, file->rows, &runs)) return;
    file->layout_id = strtoull(json_get_str(tags, LAYOUT_TAG).ptr, NULL, 16);
    file->buckets = runs;
}

static json_t *write_tags(Arena *arena, const DataFile *file, Str statistics) {
    json_t *tags = json_pack("{s:o}", BOUNDS_TAG, json_of_str(fingerprint(arena, statistics)));
    if (file->range.len) json_object_set_new(tags, RANGE_TAG, json_of_str(file->range));
    if (!file->layout_id) return tags;
    Builder runs = {.arena = arena};
    EACH (run, file->buckets) {
        builder_format(&runs, "%s%d:%" PRId64 ":%" PRId64, runs.len ? "," : "", run->bucket,
                       run->first_row, run->rows);
    }
    json_object_set_new(tags, LAYOUT_TAG, json_of_str(hexadecimal(arena, file->layout_id)));
    json_object_set_new(tags, BUCKETS_TAG, json_of_str(builder_str(&runs)));
    return tags;
}

static MUST_USE bool read_partition(Arena *arena, const DeltaSchema *schema, const json_t *values,
                                    Str table, Values *out, Diag *diag) {
    EACH (index, schema->partition_columns) {
        const Column *column = &schema->columns.items[*index];
        Str text = json_as_str(json_find(values, name_in_files(column)));
        Value *value = PUSH(arena, out);
        *value = value_null(column->type);
        if (!text.len || delta_parse_partition(arena, text, column->type, value)) continue;
        return FAIL(diag, E_CORRUPT, NOWHERE,
                    "the table %.*s has the partition value %s in column %s, which is no %s",
                    STR_ARG(table), diag_show(text).text, diag_show(column->name).text,
                    type_name(column->type));
    }
    return true;
}

bool delta_read_add(Arena *arena, const DeltaSchema *schema, json_t *add, Str table, DataFile *out,
                    Diag *diag) {
    *out = (DataFile){.size = json_get_integer(add, "size"), .add = add};
    out->deleted_rows = json_get_integer(delta_vector_of(add), "cardinality");
    Str uri = json_get_str(add, "path");
    out->elsewhere = !delta_inner_path(arena, uri, &out->path);
    if (out->elsewhere) out->path = percent_encode(arena, uri, "-_=");
    TRY(read_partition(arena, schema, json_object_get(add, "partitionValues"), table,
                       &out->partition, diag));
    const json_t *tags = json_object_get(add, "tags");
    Str statistics = json_get_str(add, "stats");
    bool exact = str_equal(json_get_str(tags, BOUNDS_TAG), fingerprint(arena, statistics));
    delta_read_statistics(arena, schema, statistics, exact, out);
    if (!out->elsewhere) read_layout_tags(arena, tags, out);
    out->range = json_get_str(tags, RANGE_TAG);
    return true;
}

void delta_set_range(json_t *add, Str range) {
    json_t *tags = json_object();
    json_object_update(tags, json_object_get(add, "tags"));
    json_object_set_new(tags, RANGE_TAG, json_of_str(range));
    json_object_set_new(add, "tags", tags);
}

void delta_set_path(Arena *arena, json_t *add, Str path) {
    json_object_set_new(add, "path", json_of_str(percent_encode(arena, path, "-_./=")));
}

static void set_statistics(Arena *arena, const DeltaSchema *schema, const DataFile *file,
                           json_t *add) {
    Str statistics = delta_write_statistics(arena, schema, file);
    json_object_set_new(add, "stats", json_of_str(statistics));
    json_object_set_new(add, "tags", write_tags(arena, file, statistics));
}

json_t *delta_new_add(Arena *arena, const DeltaSchema *schema, const DataFile *file) {
    json_t *partition = json_object();
    for (size_t i = 0; i < file->partition.count; i++) {
        const Column *column = &schema->columns.items[schema->partition_columns.items[i]];
        const Value *value = &file->partition.items[i];
        json_put(
            partition, name_in_files(column),
            value->null ? json_null() : json_of_str(delta_partition_text(arena, column, value)));
    }
    json_t *add =
        json_pack("{s:n,s:o,s:I,s:I,s:b}", "path", "partitionValues", partition, "size",
                  (json_int_t)file->size, "modificationTime", now_ms(), "dataChange", true);
    delta_set_path(arena, add, file->path);
    set_statistics(arena, schema, file, add);
    return add;
}

json_t *delta_copy_add(const json_t *add) {
    static const char *const kept[] = {"path", "partitionValues", "size", "stats", "tags"};
    json_t *copy = json_pack("{s:{},s:I,s:b}", "partitionValues", "modificationTime", now_ms(),
                             "dataChange", true);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        json_t *value = json_object_get(add, kept[i]);
        if (value && !json_is_null(value)) json_object_set(copy, kept[i], value);
    }
    return copy;
}

void delta_mask_add(Arena *arena, const DeltaSchema *schema, DataFile *file, json_t *vector) {
    file->deleted_rows = json_get_integer(vector, "cardinality");
    set_statistics(arena, schema, file, file->add);
    json_object_set_new(file->add, "deletionVector", vector);
}

json_t *delta_remove_action(const json_t *add) {
    json_t *partition = json_object_get(add, "partitionValues"),
           *size = json_object_get(add, "size");
    return json_pack("{s:{s:O*,s:I,s:b,s:b,s:O*,s:O*,s:O*}}", "remove", "path",
                     json_object_get(add, "path"), "deletionTimestamp", now_ms(), "dataChange",
                     true, "extendedFileMetadata", partition && size, "partitionValues", partition,
                     "size", size, "deletionVector", delta_vector_of(add));
}

json_t *delta_new_metadata(Arena *arena, const json_t *replaced) {
    Str id = replaced ? json_get_str(replaced, "id") : random_uuid(arena);
    return json_pack("{s:o,s:{s:s,s:{}},s:{},s:I}", "id", json_of_str(id), "format", "provider",
                     "parquet", "options", "configuration", "createdTime", now_ms());
}

json_t *delta_commit_info_action(const CommitInfo *info) {
    return json_pack("{s:{s:I,s:s,s:{},s:b,s:s,s:o,s:I}}", "commitInfo", "timestamp", now_ms(),
                     "operation", info->operation, "operationParameters", "isBlindAppend",
                     info->blind_append, "engineInfo", "tarn", "txnId", json_of_str(info->job),
                     "tarnCommit", (json_int_t)info->lake_commit);
}

bool delta_is_commit_of(const json_t *actions, Str job) {
    return str_equal(json_get_str(delta_find_action(actions, "commitInfo"), "txnId"), job);
}

json_t *delta_undo_actions(Arena *arena, const DeltaSnapshot *before, const json_t *actions) {
    json_t *undo = json_array();
    if (delta_find_action(actions, "metaData")) {
        json_array_append_new(undo, json_pack("{s:O}", "metaData", before->metadata));
    }
    EACH_JSON (action, actions) {
        const json_t *add = json_object_get(action, "add");
        if (add) json_array_append_new(undo, delta_remove_action(add));
        Str application = json_get_str(json_object_get(action, "txn"), "appId");
        json_t *progress = json_find(before->transactions, application);
        if (progress) json_array_append_new(undo, json_pack("{s:O}", "txn", progress));
        json_t *original =
            json_find(before->files, delta_file_key(arena, json_object_get(action, "remove")));
        if (!original) continue;
        json_object_set_new(original, "dataChange", json_true());
        json_array_append_new(undo, json_pack("{s:O}", "add", original));
    }
    return undo;
}

void delta_replace_domains(const DeltaSnapshot *latest, const DeltaSnapshot *wanted,
                           json_t *actions) {
    const json_t *kept = wanted ? wanted->domains : NULL;
    EACH_MEMBER (domain, kept)
        json_array_append_new(actions, json_pack("{s:O}", "domainMetadata", member_value(domain)));
    EACH_MEMBER (domain, latest ? latest->domains : NULL) {
        if (json_find(kept, member_key(domain))) continue;
        json_t *removal = json_copy(member_value(domain));
        json_object_set_new(removal, "removed", json_true());
        json_array_append_new(actions, json_pack("{s:o}", "domainMetadata", removal));
    }
}
