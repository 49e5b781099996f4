#include "catalog/cache.h"

#include <xxhash.h>

#include "catalog/properties.h"
#include "catalog/stamp.h"
#include "delta/actions.h"

enum { SPARE_FILES = 1000 };

struct CatalogCache {
    Arena *arena;
    LIST(StoredTable *) tables;
    LIST(StoredListing *) listings;
    json_t *table_places, *listing_places;  // By folder.
    int64_t record;
    json_t *known_tables;
};

CatalogCache *catalog_cache_open(Arena *arena) {
    arena = arena_open(arena);
    return CLONE(arena, (CatalogCache){arena, .table_places = json_owned(arena, json_object()),
                                       .listing_places = json_owned(arena, json_object()),
                                       .known_tables = json_owned(arena, json_object())});
}

// A new folder gets the next place.
static size_t place_of(json_t *places, Str folder) {
    if (!json_find(places, folder))
        json_put(places, folder, json_integer((json_int_t)json_object_size(places)));
    return (size_t)json_integer_value(json_find(places, folder));
}

StoredListing *cache_listing(CatalogCache *cache, Str folder) {
    size_t place = place_of(cache->listing_places, folder);
    if (place == cache->listings.count) {
        StoredListing empty = {.listing.arena = arena_open(cache->arena)};
        APPEND(cache->arena, &cache->listings, CLONE(cache->arena, empty));
    }
    return cache->listings.items[place];
}

json_t *cache_known_tables(CatalogCache *cache, int64_t record) {
    if (cache->record != record) json_object_clear(cache->known_tables);
    cache->record = record;
    return cache->known_tables;
}

void cache_follow(CatalogCache *cache, const JournalRecord *record, bool changes_names) {
    EACH (listing, cache->listings) {
        if (!changes_names && (*listing)->record == record->number - 1) (*listing)->record++;
    }
    json_t *known = cache_known_tables(cache, record->number - 1);
    EACH (step, record->steps) {
        if (step->kind == STEP_DROP) json_remove(known, step->target);
    }
    cache->record = record->number;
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
    size_t next = 0, file_bytes = sizeof(DataFile) + schema.columns.count * sizeof(ColumnStats);
    TRY(delta_check_size(&s->snapshot, json_object_size(s->snapshot.files) * file_bytes, label,
                         diag));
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
    size_t place = place_of(cache->table_places, folder);
    if (place == cache->tables.count) {
        StoredTable empty = stored_table_open(cache->arena);
        APPEND(cache->arena, &cache->tables, CLONE(cache->arena, empty));
    }
    StoredTable *s = *out = cache->tables.items[place];
    Arena *scratch = arena_open(NULL);
    bool advanced = advance(s, log, version, scratch);
    arena_close(scratch);
    if (advanced) return true;
    arena_reset(s->arena);
    s->commit_hash = 0;
    TRY(delta_load(log, version, s->arena, &s->snapshot, diag));
    return hash_commit(log, s->snapshot.version, &s->commit_hash, diag);
}
