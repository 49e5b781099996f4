#include "catalog/cache.h"

#include <stdlib.h>
#include <xxhash.h>

#include "catalog/properties.h"
#include "delta/actions.h"

#define ID_PROPERTY "tarn.id"
#define MODIFIED_PROPERTY "tarn.modified"

enum { MILLISECOND_US = 1000, SPARE_FILES = 1000 };

struct CatalogCache {
    Arena *arena;
    LIST(StoredTable *) tables;
    json_t *places;  // In `tables`, by folder.
    int64_t record;
    json_t *known_tables;
};

CatalogCache *catalog_cache_open(Arena *arena) {
    arena = arena_open(arena);
    return CLONE(arena, (CatalogCache){arena, .places = json_owned(arena, json_object()),
                                       .known_tables = json_owned(arena, json_object())});
}

json_t *cache_known_tables(CatalogCache *cache, int64_t record) {
    if (cache->record != record) json_object_clear(cache->known_tables);
    cache->record = record;
    return cache->known_tables;
}

void cache_follow(CatalogCache *cache, const Record *record) {
    json_t *known = cache_known_tables(cache, record->number - 1);
    EACH (step, record->steps) {
        if (step->kind == STEP_DROP) json_remove(known, step->target);
    }
    cache->record = record->number;
}

static int64_t number_property(const json_t *metadata, const char *key) {
    return strtoll(delta_property(metadata, key).ptr, NULL, 10);
}

static int64_t time_us(int64_t time_ms) {
    return time_ms > 0 && time_ms <= type_max(TYPE(TIMESTAMP)) / MILLISECOND_US
               ? time_ms * MILLISECOND_US
               : 0;
}

Stamp stamp_from_metadata(const json_t *metadata) {
    int64_t id = number_property(metadata, ID_PROPERTY);
    if (id <= 0 || id > INT32_MAX) {
        Str delta_id = json_get_str(metadata, "id");
        id = FIRST_DERIVED_ID +
             (int64_t)(XXH3_64bits(delta_id.ptr, delta_id.len) % FIRST_DERIVED_ID);
    }
    int64_t created_us = time_us(json_get_integer(metadata, "createdTime"));
    int64_t modified_us = time_us(number_property(metadata, MODIFIED_PROPERTY));
    return (Stamp){(int32_t)id, created_us, MAX(created_us, modified_us)};
}

void stamp_store(Stamp stamp, json_t *metadata) {
    json_object_set_new(metadata, "createdTime", json_integer(stamp.created_us / MILLISECOND_US));
    json_t *configuration = json_object_get(metadata, "configuration");
    json_object_set_new(configuration, ID_PROPERTY, json_sprintf("%d", stamp.id));
    if (stamp.modified_us == stamp.created_us) return;
    json_object_set_new(configuration, MODIFIED_PROPERTY,
                        json_sprintf("%lld", (long long)stamp.modified_us / MILLISECOND_US));
}

StoredTable stored_table_open(Arena *arena) {
    StoredTable stored = {arena_open(arena), .table_arena = arena_open(arena)};
    stored.snapshot = delta_empty_snapshot(stored.arena);
    return stored;
}

static MUST_USE bool read_definition(StoredTable *s, Str label, Diag *diag) {
    Arena *arena = s->table_arena;
    arena_reset(arena);
    const json_t *metadata = json_owned(arena, json_incref(s->snapshot.metadata));
    DeltaSchema schema;
    TRY(delta_read_schema(arena, metadata, label, &schema, diag));
    s->table = (Table){.columns = schema.columns, .stamp = stamp_from_metadata(metadata)};
    s->table.layout = properties_layout(arena, properties_from_metadata(arena, metadata), &schema);
    s->files_read = 0;
    return true;
}

// A snapshot keeps its files in order, so those that were read before are found in one pass.
static MUST_USE bool read_files(StoredTable *s, Str label, Diag *diag) {
    DeltaSchema schema = {s->table.columns, s->table.layout.partition_columns};
    DataFiles old = s->table.files, *files = &s->table.files;
    size_t next = 0;
    files->count = 0;
    EACH_MEMBER (member, s->snapshot.files) {
        json_t *add = member_value(member);
        while (next < old.count && old.items[next].add != add) next++;
        if (next < old.count) {
            files->items[files->count++] = old.items[next++];
            continue;
        }
        s->files_read++;
        json_owned(s->table_arena, json_incref(add));
        TRY(delta_read_add(s->table_arena, &schema, add, label, PUSH(s->table_arena, files), diag));
    }
    return true;
}

bool stored_table_read(StoredTable *s, Str label, Table *out, Diag *diag) {
    TRY(delta_check_access(&s->snapshot, ACCESS_READ, label, diag));
    bool holds = s->metadata == s->snapshot.metadata &&
                 s->files_read <= 2 * s->table.files.count + SPARE_FILES;
    s->metadata = NULL;
    TRY((holds || read_definition(s, label, diag)) && read_files(s, label, diag));
    s->metadata = s->snapshot.metadata;
    *out = s->table;
    return true;
}

// 0 if there is no such commit.
static MUST_USE bool hash_commit(const DeltaLog *log, int64_t version, uint64_t *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str path = delta_commit_path(arena, log->folder, version), text;
    Entry entry;
    bool ok = store_stat(log->store, path, &entry, diag) &&
              (!entry.kind || store_read(log->store, path, arena, &text, diag));
    *out = ok && entry.kind ? XXH3_64bits(text.ptr, text.len) | 1 : 0;
    arena_close(arena);
    return ok;
}

// A table that was dropped and made again may have the same version, but not the same commit.
static MUST_USE bool is_in_log(const StoredTable *s, const DeltaLog *log, bool *out, Diag *diag) {
    uint64_t hash = 0;
    if (s->commit_hash) TRY(hash_commit(log, s->snapshot.version, &hash, diag));
    *out = hash && hash == s->commit_hash;
    return true;
}

bool stored_table_is_latest(const StoredTable *s, const DeltaLog *log, bool *out, Diag *diag) {
    uint64_t next;
    TRY(is_in_log(s, log, out, diag) && hash_commit(log, s->snapshot.version + 1, &next, diag));
    *out = *out && !next;
    return true;
}

// False if the log must be replayed instead, which reports whatever is wrong with it.
static bool advance(StoredTable *s, const DeltaLog *log, int64_t version, Arena *scratch) {
    Diag ignored;
    bool holds;
    TRY(s->snapshot.version <= version && is_in_log(s, log, &holds, &ignored) && holds);
    for (; s->snapshot.version < version; arena_reset(scratch)) {
        uint64_t hash;
        json_t *actions;
        TRY(hash_commit(log, s->snapshot.version + 1, &hash, &ignored));
        if (!hash) break;
        TRY(delta_read_commit(log, s->snapshot.version + 1, scratch, &actions, &ignored));
        delta_apply(&s->snapshot, actions);
        s->commit_hash = hash;
    }
    return true;
}

bool cache_load(CatalogCache *cache, Str folder, const DeltaLog *log, int64_t version,
                StoredTable **out, Diag *diag) {
    if (!json_find(cache->places, folder)) {
        StoredTable empty = stored_table_open(cache->arena);
        json_put(cache->places, folder, json_integer((json_int_t)cache->tables.count));
        APPEND(cache->arena, &cache->tables, CLONE(cache->arena, empty));
    }
    StoredTable *s = *out =
        cache->tables.items[json_integer_value(json_find(cache->places, folder))];
    Arena *scratch = arena_open(NULL);
    bool advanced = advance(s, log, version, scratch);
    arena_close(scratch);
    if (advanced) return true;
    arena_reset(s->arena);
    s->commit_hash = 0;
    TRY(delta_load(log, version, s->arena, &s->snapshot, diag));
    return hash_commit(log, s->snapshot.version, &s->commit_hash, diag);
}
