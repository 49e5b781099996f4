#include "catalog/feed.h"

#include "catalog/internal.h"
#include "delta/actions.h"
#include "store/path.h"

int64_t transaction_version(const Transaction *t) { return t->records.items[0].number; }

// A partitioned table would need a file for each partition; its readers take whole files instead.
static bool has_feed(const Transaction *t, const Object *object) {
    const Table *table =
        object->key.level == LEVEL_TABLE && object->now.exists ? object->now.table : NULL;
    return table && table->layout.tracking.feeds && !table->layout.partition_columns.count &&
           !object->temporary && !object_is_new(object) && !t->only_rearranges;
}

bool transaction_feeds_changes(const Transaction *t) {
    EACH (object, t->touched) {
        if (has_feed(t, *object)) return true;
    }
    return false;
}

static bool add_file(Arena *arena, const Table *table, json_t *body, DataFiles *out, Diag *diag) {
    DeltaSchema schema = table_schema(table);
    return delta_read_add(arena, &schema, body, table->name.table, PUSH(arena, out), diag);
}

static bool table_retypes(const Object *object) {
    EACH (old, object->opened->columns) {
        int place = columns_find(object->now.table->columns, old->name);
        if (place < 0 || !type_same(old->type, object->now.table->columns.items[place].type))
            return true;
    }
    return false;
}

bool catalog_rewrites(Transaction *t, Arena *arena, FileRewrites *out, Diag *diag) {
    *out = (FileRewrites){0};
    EACH (object, t->touched) {
        if (!has_feed(t, *object)) continue;
        FileRewrite rewrite = {.table = (*object)->now.table};
        bool was_masked = false;
        EACH_MEMBER (member, table_removed_files(*object))
            TRY(add_file(arena, rewrite.table, member_value(member), &rewrite.removed, diag));
        EACH_MEMBER (member, (*object)->added)
            TRY(add_file(arena, rewrite.table, member_value(member), &rewrite.added, diag));
        EACH (file, rewrite.removed) was_masked |= file->deleted_rows > 0;
        // The old files cannot be read as other types, and a change of columns ends a feed anyway.
        if ((was_masked || (rewrite.removed.count && rewrite.added.count)) &&
            !table_retypes(*object))
            APPEND(arena, out, rewrite);
    }
    return true;
}

Str catalog_stage_feed(Transaction *t, const Table *table, Arena *arena) {
    Object *object = table_object(t, table);
    object->feed = staging_data_file(t->staging, object->folder, STR("_change_data/"));
    return path_join(arena, object->folder, object->feed);
}

bool feed_add_action(Transaction *t, const Object *table, json_t *actions, Diag *diag) {
    Entry entry;
    TRY(store_stat(t->lake.store, path_join(t->arena, table->folder, table->feed), &entry, diag));
    staging_use_data_file(t->staging, table->folder, table->feed);
    json_t *cdc = json_pack("{s:{},s:I,s:b}", "partitionValues", "size", (json_int_t)entry.size,
                            "dataChange", false);
    delta_set_path(t->arena, cdc, table->feed);
    json_array_append_new(actions, json_pack("{s:o}", "cdc", cdc));
    return true;
}

static bool read_files(Arena *arena, const Table *table, const json_t *actions, FeedCommit *out,
                       Diag *diag) {
    bool has_changes = delta_find_action(actions, "cdc");
    EACH_JSON (action, actions) {
        const char *kind = json_object_iter_key(json_object_iter(action));
        json_t *body = member_value(json_object_iter(action));
        DataFiles *files = !strcmp(kind, "cdc") ? &out->changes
                           : has_changes || !json_is_true(json_object_get(body, "dataChange"))
                               ? NULL
                           : !strcmp(kind, "add") ? &out->added
                                                  : &out->removed;
        if (files) TRY(add_file(arena, table, body, files, diag));
    }
    return true;
}

bool catalog_read_feed(Transaction *t, const Table *table, int64_t since, Arena *arena,
                       FeedCommits *out, int64_t *start, Diag *diag) {
    const Object *object = table_object(t, table);
    DeltaLog log = lake_table_log(&t->lake, arena, table->folder);
    int64_t version = transaction_version(t) + 1;
    *out = (FeedCommits){0};
    *start = object_is_new(object) ? version : 0;
    for (int64_t at = *start ? -1 : object->base->version; at >= 0 && !*start; at--) {
        json_t *actions;
        TRY(delta_read_commit(&log, at, arena, &actions, diag));
        const json_t *info = delta_find_action(actions, "commitInfo");
        int64_t own = json_get_integer(info, "tarnCommit");
        if (own && own <= since) break;
        FeedCommit commit = {.version = version = own ? own : version};
        TRY(read_files(arena, table, actions, &commit, diag));
        Str operation = own ? json_get_str(info, "operation") : STR("");
        if (!at || str_is(operation, "REPLACE TABLE") || str_is(operation, "CREATE TABLE")) {
            *start = version;
            commit.removed = (DataFiles){0};
        }
        APPEND(arena, out, commit);
    }
    return true;
}
