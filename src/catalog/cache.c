#include "catalog/cache.h"

#include "catalog/properties.h"
#include "catalog/stamp.h"
#include "delta/actions.h"

enum { SPARE_FILES = 1000 };

struct CatalogCache {
    Arena *arena;
    LIST(StoredTable *) tables;
    LIST(StoredListing *) listings;
    json_t *table_places, *listing_places;  // By folder.
    int64_t record, vacuum;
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

int64_t cache_record(const CatalogCache *cache) { return cache->record; }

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
        if (step_drops_table(step)) json_remove(known, step->target);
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

// A table that was dropped and made again may have the same version, but not the same commit.
static MUST_USE bool is_in_log(const StoredTable *s, NumberedFiles *commits, bool *out,
                               Diag *diag) {
    const Fetched *file;
    *out = false;
    if (!s->snapshot.commit_hash) return true;
    TRY(numbered_read(commits, s->snapshot.version, &file, diag));
    *out = delta_commit_hash(file) == s->snapshot.commit_hash;
    return true;
}

bool stored_table_compare(const StoredTable *s, const DeltaLog *log, bool *in_log, bool *is_latest,
                          Diag *diag) {
    int64_t next = s->snapshot.version + 1;
    NumberedFiles commits = numbered_open(log->store, log->folder, next, NULL);
    const Fetched *file = NULL;
    bool ok = is_in_log(s, &commits, in_log, diag) &&
              (!*in_log || numbered_read(&commits, next, &file, diag));
    *is_latest = ok && file && !file->exists;
    arena_close(commits.arena);
    return ok;
}

// False if the log must be replayed instead, which reports whatever is wrong with it.
static bool advance(StoredTable *s, const DeltaLog *log, int64_t version, Arena *arena) {
    Diag diag;
    bool holds;
    NumberedFiles commits = numbered_open(log->store, log->folder, s->snapshot.version + 1, arena);
    TRY(s->snapshot.version <= version && is_in_log(s, &commits, &holds, &diag) && holds);
    commits.last = version;
    for (Arena *scratch = arena_open(arena); s->snapshot.version < version; arena_reset(scratch)) {
        uint64_t hash;
        json_t *actions;
        if (!delta_next_commit(&commits, s->snapshot.version + 1, scratch, &actions, &hash, &diag))
            return diag.code == E_NOT_FOUND;
        delta_apply(&s->snapshot, actions);
        s->snapshot.commit_hash = hash;
    }
    return true;
}

void cache_heed_vacuum(CatalogCache *cache, int64_t vacuum) {
    if (cache->vacuum == vacuum) return;
    cache->vacuum = vacuum;
    EACH (table, cache->tables) (*table)->snapshot.commit_hash = 0;
}

// A table that was read from a checkpoint alone has not seen its last commit.
static MUST_USE bool replay(StoredTable *s, const DeltaLog *log, int64_t version, Arena *scratch,
                            Diag *diag) {
    Fetched last;
    arena_reset(s->arena);
    if (!delta_load(log, version, s->arena, &s->snapshot, diag)) {
        s->snapshot.commit_hash = 0;
        return false;
    }
    if (s->snapshot.commit_hash || s->snapshot.version == NO_VERSION) return true;
    TRY(store_fetch(log->store, delta_commit_path(scratch, log->folder, s->snapshot.version),
                    scratch, &last, diag));
    s->snapshot.commit_hash = delta_commit_hash(&last);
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
    bool ok = advance(s, log, version, scratch) || replay(s, log, version, scratch, diag);
    arena_close(scratch);
    return ok;
}
