// Deals one side's rows out to partitions, and spills them when memory runs short.
#include "join/internal.h"

enum {
    LARGEST_SLAB_BYTES = 4 << 20,
    LARGEST_CHUNK_BYTES = 16 << 10,
    SMALLEST_CHUNK_BYTES = 1 << 10,
    LARGEST_SPILLED_BYTES = 256 << 10,
};

// Where a partition's next row goes.
typedef struct {
    char *next, *end;
} Cursor;

// The slabs that the chunks of one run of partitions are cut from.
typedef struct {
    Arena *arena;
    Buffer *last;
    size_t used_bytes;
} Slabs;

// One worker's rows.
struct Dealer {
    Arena *arena;
    Slabs slabs[PARTITION_RUNS];
    Cursor *cursors;
    Partition *partitions;
    size_t chunk_bytes;
    Buffer tile;  // Of rows that are being sifted.
};

// The rest of the budget is for the writers that the joined rows go to.
static size_t join_share(const Runtime *runtime) { return runtime->budget.limit / 5 * 2; }

static Dealer *dealer_open(Join *join) {
    pthread_mutex_lock(&join->lock);
    Arena *arena = arena_open(join->arena);
    pthread_mutex_unlock(&join->lock);
    size_t chunk_bytes =
        join_share(join->runtime) / 8 / (size_t)join->runtime->threads / join->partition_count;
    Dealer *d = CLONE(
        arena,
        (Dealer){.arena = arena,
                 .cursors = NEW_ARRAY(arena, Cursor, join->partition_count),
                 .partitions = NEW_ARRAY(arena, Partition, join->partition_count),
                 .chunk_bytes = MAX(MIN(chunk_bytes, LARGEST_CHUNK_BYTES), SMALLEST_CHUNK_BYTES)});
    buffer_open(&d->tile, arena, &join->runtime->budget);
    return d;
}

static void close_chunk(Dealer *d, size_t partition) {
    Partition *p = &d->partitions[partition];
    if (!d->cursors[partition].next) return;
    Chunk *chunk = &p->chunks.items[p->chunks.count - 1];
    chunk->size = (size_t)(d->cursors[partition].next - chunk->bytes);
    p->size += chunk->size;
    d->cursors[partition] = (Cursor){0};
}

// Slabs grow with their use, so that a small join stays small.
static void open_chunk(Join *join, Dealer *d, size_t partition, size_t row_bytes) {
    close_chunk(d, partition);
    size_t size = MAX(row_bytes, d->chunk_bytes) + BUFFER_SLACK;
    Slabs *slabs = &d->slabs[run_of(join, partition)];
    if (!slabs->arena) slabs->arena = arena_open(d->arena);
    if (!slabs->last || slabs->last->len + size + BUFFER_SLACK > slabs->last->capacity) {
        size_t affordable =
            join_share(join->runtime) / 8 / PARTITION_RUNS / (size_t)join->runtime->threads;
        size_t usual = MIN(4 * slabs->used_bytes, MIN(LARGEST_SLAB_BYTES, affordable));
        slabs->last = NEW(slabs->arena, Buffer);
        buffer_open(slabs->last, slabs->arena, &join->runtime->budget);
        buffer_grow(slabs->last, MAX(usual, size + BUFFER_SLACK));
    }
    char *bytes = buffer_extend(slabs->last, size);
    slabs->used_bytes += size;
    APPEND(d->arena, &d->partitions[partition].chunks, (Chunk){.bytes = bytes});
    d->cursors[partition] = (Cursor){bytes, bytes + size - BUFFER_SLACK};
}

static bool spill_file(Join *join, SpillFile **out, Diag *diag) {
    pthread_mutex_lock(&join->lock);
    bool ok = join->spill || store_new_spill(join->store, join->arena, &join->spill, diag);
    *out = join->spill;
    pthread_mutex_unlock(&join->lock);
    return ok;
}

// Each partition's chunks in memory become one on disk.
static bool spill_partitions(Join *join, Dealer *d, Buffer *gathered, Diag *diag) {
    SpillFile *file;
    TRY(spill_file(join, &file, diag));
    for (size_t i = 0; i < join->partition_count; i++) {
        close_chunk(d, i);
        Partition *p = &d->partitions[i];
        size_t first = p->chunks.count;
        while (first && p->chunks.items[first - 1].bytes) first--;
        size_t kept = first;
        for (size_t n = first; n < p->chunks.count; n++) {
            buffer_add(gathered, (Str){p->chunks.items[n].bytes, p->chunks.items[n].size});
            if (n + 1 < p->chunks.count && gathered->len < LARGEST_SPILLED_BYTES) continue;
            Chunk spilled = {.size = gathered->len};
            TRY(spill_append(file, buffer_str(gathered), &spilled.offset, diag));
            p->chunks.items[kept++] = spilled;
            gathered->len = 0;
        }
        p->chunks.count = kept;
    }
    return true;
}

bool read_chunk(const Join *join, const Chunk *chunk, Buffer *space, Str *out, Diag *diag) {
    *out = (Str){chunk->bytes, chunk->size};
    if (chunk->bytes) return true;
    out->ptr = buffer_reuse(space, chunk->size);
    return spill_read(join->spill, chunk->offset, space->ptr, chunk->size, diag);
}

static void release_slabs(Slabs *slabs) {
    if (slabs->arena) arena_reset(slabs->arena);
    *slabs = (Slabs){.arena = slabs->arena};
}

void side_release_run(Side *side, size_t run) {
    for (int worker = 0; worker < side->join->runtime->threads; worker++) {
        if (side->dealers[worker]) release_slabs(&side->dealers[worker]->slabs[run]);
    }
}

// A dealer that holds no more than `kept_bytes` is left alone.
static bool spill_if_short(Join *join, Dealer *d, size_t kept_bytes, Diag *diag) {
    Budget *budget = &join->runtime->budget;
    if (budget_used(budget) <= join_share(join->runtime)) return true;
    size_t held = 0;
    for (size_t run = 0; run < PARTITION_RUNS; run++) held += d->slabs[run].used_bytes;
    if (held <= kept_bytes) return true;
    Buffer gathered = {.budget = budget};
    bool ok = spill_partitions(join, d, &gathered, diag);
    buffer_release(&gathered);
    for (size_t run = 0; ok && run < PARTITION_RUNS; run++) release_slabs(&d->slabs[run]);
    return ok;
}

static inline char *place_row(Join *join, Dealer *d, uint64_t hash, size_t size) {
    size_t partition = partition_of(join, hash);
    Cursor *cursor = &d->cursors[partition];
    if (UNLIKELY((size_t)(cursor->end - cursor->next) < size)) open_chunk(join, d, partition, size);
    cursor->next += size;
    d->partitions[partition].rows++;
    __builtin_prefetch(cursor->next, 1);
    __builtin_prefetch(cursor->next + 64, 1);
    return cursor->next - size;
}

static void place_in_tile(Dealer *d, const RowHeader *headers, size_t count, char **places) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) bytes += headers[i].size;
    char *next = buffer_reuse(&d->tile, bytes);
    for (size_t i = 0; i < count; next += headers[i++].size) places[i] = next;
}

static void deal_sifted(Join *join, Dealer *d, const uint64_t *hashes, char **rows, size_t count) {
    sifter_drop_twins(join->sifter, hashes, rows, count);
    for (size_t i = 0; i < count; i++) {
        size_t size = rows[i] ? row_header(rows[i]).size : 0;
        if (size) memcpy(place_row(join, d, hashes[i], size), rows[i], size);
    }
}

static bool deal_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    Side *side = (Side *)sink;
    Join *join = side->join;
    Dealer *d =
        side->dealers[worker] ? side->dealers[worker] : (side->dealers[worker] = dealer_open(join));
    uint64_t hashes[BATCH_ROWS];
    RowHeader headers[BATCH_ROWS];
    char *places[BATCH_ROWS];
    if (!measure_rows(join, &side->layout, batch, hashes, headers))
        return FAIL(diag, E_LIMIT, NOWHERE, "a row of a join is over the limit of 2 GB");
    for (size_t first = 0; first < batch->rows; first += TILE_ROWS) {
        size_t end = MIN(first + TILE_ROWS, batch->rows);
        if (join->sifter) place_in_tile(d, headers + first, end - first, places + first);
        for (size_t row = first; !join->sifter && row < end; row++)
            places[row] = place_row(join, d, hashes[row], headers[row].size);
        pack_rows(&side->layout, batch, first, end, headers, places);
        if (join->sifter) deal_sifted(join, d, hashes + first, places + first, end - first);
    }
    size_t worth_spilling = join_share(join->runtime) / 4 / (size_t)join->runtime->threads;
    return spill_if_short(join, d, worth_spilling, diag);
}

static bool offer_sifter(Join *join, Diag *diag) {
    const Side *right = &join->sides[1];
    bool has_begun = right->partitions;
    for (int worker = 0; worker < join->runtime->threads; worker++)
        has_begun |= right->dealers[worker] != NULL;
    size_t used = budget_used(&join->runtime->budget), share = join_share(join->runtime);
    return !join->twins || has_begun || join->spill || used > share ||
           sifter_open(join, share - used, diag);
}

static bool gather_partitions(Sink *sink, Diag *diag) {
    Side *side = (Side *)sink;
    Join *join = side->join;
    side->partitions = NEW_ARRAY(join->arena, Partition, join->partition_count);
    for (int worker = 0; worker < join->runtime->threads; worker++) {
        Dealer *d = side->dealers[worker];
        if (!d) continue;
        // A job may fill many joins before it reads one, so what each keeps would add up.
        TRY(spill_if_short(join, d, 0, diag));
        for (size_t i = 0; i < join->partition_count; i++) {
            close_chunk(d, i);
            Partition *whole = &side->partitions[i];
            EACH (chunk, d->partitions[i].chunks) APPEND(join->arena, &whole->chunks, *chunk);
            whole->size += d->partitions[i].size;
            whole->rows += d->partitions[i].rows;
        }
    }
    return offer_sifter(join, diag);
}

void side_connect(Side *side) {
    side->sink = (Sink){.write = deal_batch, .finish = gather_partitions};
    side->dealers = NEW_ARRAY(side->join->arena, Dealer *, (size_t)side->join->runtime->threads);
}
