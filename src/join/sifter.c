// Drops twins as the right side arrives, so that they are never held. The left rows, all in memory
// by then, get an index. A right row is dropped if its twin is the only left row with its key;
// any other goes to its partition as usual. The partitions are then joined with only the left rows
// that have had no twin, or that another row needs.
#include "join/internal.h"

// An entry is a row's address, some bits of its hash, and these flags. 0 is free.
enum { LACKS_TWIN = 1, IS_NEEDED = 2, FLAG_BITS = 2, ADDRESS_SHIFT = 16 };
enum { TAG_MASK = (1 << ADDRESS_SHIFT) - (1 << FLAG_BITS) };
enum { LONGEST_SEARCH = 256 };  // Only a key with many rows takes more.

typedef _Atomic(uint64_t) IndexEntry;

// Open addressing, with room after `homes` in place of wrapping around.
typedef struct {
    IndexEntry *entries;  // Null if the partition has none.
    size_t homes;
} Index;

struct Sifter {
    Join *join;
    Buffer space;
    Index *indexes;  // For each partition.
};

static uint64_t tag_of(RowHeader header) { return header.hash << FLAG_BITS & TAG_MASK; }
static uint64_t peek(const IndexEntry *entry) {
    return atomic_load_explicit(entry, memory_order_relaxed);
}
static const char *row_of(uint64_t entry) {
    return (const char *)(uintptr_t)(entry >> ADDRESS_SHIFT);  // NOLINT(performance-no-int-to-ptr)
}
static size_t homes_for(const Partition *p) { return p->rows / 4 * 7 + 8; }

// Rows that may have one key are all needed.
static bool add_row(Index *index, const char *row) {
    RowHeader header = row_header(row);
    IndexEntry *place = &index->entries[hash_range(header, index->homes)];
    const IndexEntry *last = place + LONGEST_SEARCH - 1;
    uint64_t tag = tag_of(header), flags = header.unmatchable ? IS_NEEDED : LACKS_TWIN;
    for (uint64_t met; (met = peek(place)); place++) {
        TRY(place + 1 < last);
        if ((met & TAG_MASK) != tag) continue;
        flags = IS_NEEDED;
        atomic_store_explicit(place, met | IS_NEEDED, memory_order_relaxed);
    }
    uint64_t entry = (uint64_t)(uintptr_t)row << ADDRESS_SHIFT | tag | flags;
    atomic_store_explicit(place, entry, memory_order_relaxed);
    return row_of(entry) == row;
}

static bool index_partition(void *sifter, size_t partition, int worker, Diag *diag) {
    (void)worker;
    const Sifter *s = sifter;
    Index *index = &s->indexes[partition];
    memset(index->entries, 0, (index->homes + LONGEST_SEARCH) * sizeof(IndexEntry));
    EACH (chunk, s->join->sides[0].partitions[partition].chunks) {
        for (Str rows = {chunk->bytes, chunk->size}; index->entries && rows.len;) {
            __builtin_prefetch(rows.ptr + 512);
            if (!add_row(index, take_row(&rows))) index->entries = NULL;
        }
    }
    return runtime_check(s->join->runtime, diag);
}

bool sifter_open(Join *join, size_t most_bytes, Diag *diag) {
    const Partition *partitions = join->sides[0].partitions;
    size_t entries = 0;
    for (size_t i = 0; i < join->partition_count; i++)
        entries += homes_for(&partitions[i]) + LONGEST_SEARCH;
    if (entries * sizeof(IndexEntry) > most_bytes) return true;
    Sifter *s = join->sifter =
        CLONE(join->arena,
              (Sifter){join, .indexes = NEW_ARRAY(join->arena, Index, join->partition_count)});
    buffer_open(&s->space, join->arena, &join->runtime->budget);
    IndexEntry *next = buffer_extend(&s->space, entries * sizeof(IndexEntry));
    for (size_t i = 0; i < join->partition_count; i++) {
        s->indexes[i] = (Index){next, homes_for(&partitions[i])};
        next += s->indexes[i].homes + LONGEST_SEARCH;
    }
    return runtime_parallel(join->runtime, join->partition_count, index_partition, s, diag);
}

// The first entry from `place` on that may have the row's key, or null.
static IndexEntry *search(IndexEntry *place, RowHeader header) {
    for (size_t step = 0; step < LONGEST_SEARCH; step++, place++) {
        uint64_t entry = peek(place);
        if (!entry) break;
        if ((entry & TAG_MASK) != tag_of(header)) continue;
        __builtin_prefetch(row_of(entry));
        __builtin_prefetch(row_of(entry) + 64);
        return place;
    }
    return NULL;
}

static bool meets_twin(const Join *join, IndexEntry *place, const char *row) {
    uint64_t entry = peek(place);
    TRY(!(entry & IS_NEEDED));
    bool is_twin = are_twins(join->twins, row_of(entry), row);
    if (is_twin) {
        atomic_fetch_and_explicit(place, ~(uint64_t)LACKS_TWIN, memory_order_relaxed);
    } else if (keys_equal(join, row_of(entry), row)) {
        atomic_fetch_or_explicit(place, IS_NEEDED, memory_order_relaxed);
    }
    return is_twin;
}

static IndexEntry *home_of(const Sifter *s, uint64_t hash, RowHeader header) {
    const Index *index = &s->indexes[partition_of(s->join, hash)];
    if (!index->entries || header.unmatchable) return NULL;
    IndexEntry *home = &index->entries[hash_range(header, index->homes)];
    __builtin_prefetch(home, 1);
    __builtin_prefetch(home + 3, 1);
    return home;
}

// A row takes each step some rows after the one before, when the memory for it has come.
void sifter_drop_twins(const Sifter *s, const uint64_t *hashes, char **rows, size_t count) {
    enum { LAG = 12 };
    const Join *join = s->join;
    IndexEntry *places[TILE_ROWS] = {0};
    int64_t tags[TILE_ROWS];
    size_t twins = 0;
    for (size_t next = 0; next < count + 2 * LAG; next++) {
        size_t searched = next - LAG, met = searched - LAG;  // Past `count` while below 0.
        if (next < count) places[next] = home_of(s, hashes[next], row_header(rows[next]));
        if (searched < count && places[searched])
            places[searched] = search(places[searched], row_header(rows[searched]));
        if (met >= count || !places[met] || !meets_twin(join, places[met], rows[met])) continue;
        tags[twins++] = twin_tag(join->twins, rows[met]);
        rows[met] = NULL;
    }
    join->shape.twins.note(join->shape.twins.context, tags, twins);
}

Partition sifter_rest(const Sifter *s, size_t partition, Buffer *chunks) {
    const Index *index = &s->indexes[partition];
    if (!index->entries) return s->join->sides[0].partitions[partition];
    Partition rest = {0};
    chunks->len = 0;
    for (size_t i = 0; i < index->homes + LONGEST_SEARCH; i++) {
        uint64_t entry = peek(&index->entries[i]);
        if (!(entry & (LACKS_TWIN | IS_NEEDED))) continue;
        Chunk *chunk = buffer_extend(chunks, sizeof *chunk);
        *chunk = (Chunk){(char *)row_of(entry), .size = row_header(row_of(entry)).size};
        rest.size += chunk->size;
        rest.rows++;
    }
    rest.chunks.items = (Chunk *)chunks->ptr;
    rest.chunks.count = rest.rows;
    return rest;
}
