// Joins the partitions: indexes the smaller side of each, and streams the other past it. A side
// too large for a lane's memory is taken in several passes, each over a range of hashes.
#include "join/internal.h"

// With more, it is quicker to write the partition out again in parts.
enum { MOST_WHOLE_PASSES = 4 };

typedef struct {
    const char *row;
    uint32_t hash;
    uint32_t next : 31;  // In its chain, from 1.
    uint32_t matched : 1;
} Indexed;

typedef struct {
    Join *join;
    Ints wanted;
    Arena *arena, *parts_arena;  // Emptied when the lane ends, since the query may go on for long.
    Vector **outputs;            // For each column of both sides.
    Buffer loaded, streamed, entry_bytes, head_bytes, sifted_chunks;
    Partition sifted;

    size_t partition, pass, passes, passes_for_each_part;
    const Partition *parts[2], *current[2];  // For each side. A whole partition is one part.
    int indexed;                             // The side.
    Indexed *entries;
    size_t entry_count;
    uint32_t *heads, head_mask;

    // Where the last batch stopped.
    size_t chunk;
    Str rest;         // Of the streamed chunk.
    const char *row;  // The streamed row whose chain is being followed.
    uint32_t link;
    bool row_matched;
    size_t leftover;  // The next entry to check for having no match.

    const char *pairs[2][BATCH_ROWS];
    size_t count;
    int64_t twin_tags[BATCH_ROWS];
    size_t twin_count;
} Lane;

static bool in_pass(const Lane *lane, RowHeader header) {
    return hash_range(header, lane->passes) == lane->pass;
}

static void add_entries(Lane *lane, Str rows) {
    while (rows.len) {
        __builtin_prefetch(rows.ptr + 512);
        const char *row = take_row(&rows);
        RowHeader header = row_header(row);
        if (in_pass(lane, header))
            *(Indexed *)buffer_extend(&lane->entry_bytes, sizeof(Indexed)) =
                (Indexed){.row = row, .hash = header.hash};
    }
}

static void link_entries(Lane *lane) {
    lane->entries = (Indexed *)lane->entry_bytes.ptr;
    lane->entry_count = lane->entry_bytes.len / sizeof(Indexed);
    size_t heads = 1;
    while (heads < 4 * lane->entry_count && heads <= INT32_MAX) heads *= 2;
    lane->heads = memset(buffer_reuse(&lane->head_bytes, heads * sizeof(uint32_t)), 0,
                         heads * sizeof(uint32_t));
    lane->head_mask = (uint32_t)(heads - 1);
    for (size_t i = 0; i < lane->entry_count; i++) {
        Indexed *entry = &lane->entries[i];
        entry->next = lane->heads[entry->hash & lane->head_mask];
        if (!row_header(entry->row).unmatchable)
            lane->heads[entry->hash & lane->head_mask] = (uint32_t)i + 1;
    }
}

static bool index_pass(Lane *lane, Diag *diag) {
    lane->loaded.len = lane->entry_bytes.len = lane->chunk = lane->leftover = 0;
    EACH (chunk, lane->current[lane->indexed]->chunks) {
        Str rows;
        TRY(read_chunk(lane->join, chunk, &lane->streamed, &rows, diag));
        if (chunk->bytes) add_entries(lane, rows);
        while (!chunk->bytes && rows.len) {
            const char *row = take_row(&rows);
            if (in_pass(lane, row_header(row)))
                buffer_add(&lane->loaded, (Str){row, row_header(row).size});
        }
    }
    add_entries(lane, buffer_str(&lane->loaded));
    link_entries(lane);
    return true;
}

static bool plan_passes(Lane *lane, Diag *diag) {
    Join *join = lane->join;
    for (int side = 0; side < 2; side++)
        lane->parts[side] = &join->sides[side].partitions[lane->partition];
    if (join->sifter) {
        lane->sifted = sifter_rest(join->sifter, lane->partition, &lane->sifted_chunks);
        lane->parts[0] = &lane->sifted;
    }
    lane->indexed = lane->parts[1]->size <= lane->parts[0]->size;
    const Partition *p = lane->parts[lane->indexed];
    size_t needed = p->size + p->rows * (sizeof(Indexed) + 8 * sizeof(uint32_t));
    size_t allowed = join->runtime->budget.limit / 8 / (size_t)join->runtime->threads;
    lane->passes = lane->passes_for_each_part = 1 + needed / allowed;
    if (lane->passes <= MOST_WHOLE_PASSES || !join->spill) return true;

    size_t count = MIN(lane->passes, 1 + allowed / DIVIDED_CHUNK_BYTES);
    lane->passes_for_each_part = (lane->passes + count - 1) / count;
    lane->passes = count * lane->passes_for_each_part;
    arena_reset(lane->parts_arena);
    for (int side = 0; side < 2; side++) {
        TRY(divide_partition(join, lane->parts[side], count, lane->parts_arena, &lane->parts[side],
                             diag));
    }
    return true;
}

// The writers of the joined rows can then have the memory.
static void finish_partition(Join *join, size_t partition) {
    size_t run = run_of(join, partition);
    if (++join->joined_partitions[run] < join->partition_count / PARTITION_RUNS) return;
    for (int side = 0; side < 2; side++) side_release_run(&join->sides[side], run);
}

// Leaves `passes` 0 when no partition is left.
static bool next_pass(Lane *lane, Diag *diag) {
    Join *join = lane->join;
    if (++lane->pass >= lane->passes) {
        if (lane->passes) finish_partition(join, lane->partition);
        lane->pass = lane->passes = 0;
        lane->partition = atomic_fetch_add(&join->next_partition, 1);
        if (lane->partition >= join->partition_count) {
            arena_reset(lane->arena);
            return true;
        }
        TRY(plan_passes(lane, diag));
    }
    for (int side = 0; side < 2; side++)
        lane->current[side] = &lane->parts[side][lane->pass / lane->passes_for_each_part];
    return runtime_check(join->runtime, diag) && index_pass(lane, diag);
}

static void emit(Lane *lane, const char *indexed, const char *streamed) {
    lane->pairs[lane->indexed][lane->count] = indexed;
    lane->pairs[!lane->indexed][lane->count++] = streamed;
}

static void note_twins(Lane *lane) {
    const Twins *twins = &lane->join->shape.twins;
    if (lane->twin_count) twins->note(twins->context, lane->twin_tags, lane->twin_count);
    lane->twin_count = 0;
}

// False if the current row's keys are not those of `indexed`.
static bool pair_with(Lane *lane, const char *indexed) {
    const TwinLayout *twins = lane->join->twins;
    const char *left = lane->indexed ? lane->row : indexed;
    const char *right = lane->indexed ? indexed : lane->row;
    if (twins && are_twins(twins, left, right)) {
        if (lane->twin_count == BATCH_ROWS) note_twins(lane);
        lane->twin_tags[lane->twin_count++] = twin_tag(twins, right);
        return true;
    }
    TRY(keys_equal(lane->join, left, right));
    emit(lane, indexed, lane->row);
    return true;
}

// Follows the current row's chain, unless the batch fills first.
static void follow_chain(Lane *lane) {
    uint32_t hash = row_header(lane->row).hash;
    while (lane->link && lane->count < BATCH_ROWS) {
        Indexed *entry = &lane->entries[lane->link - 1];
        lane->link = entry->next;
        if (entry->hash == hash && pair_with(lane, entry->row))
            entry->matched = lane->row_matched = true;
    }
    if (lane->link) return;
    if (!lane->row_matched) emit(lane, NULL, lane->row);
    lane->row = NULL;
}

// Takes rows for as long as each has at most one match, as most have.
static void match_simple_rows(Lane *lane) {
    const Join *join = lane->join;
    Indexed *entries = lane->entries;
    const uint32_t *heads = lane->heads, head_mask = lane->head_mask;
    const char **indexed = lane->pairs[lane->indexed], **streamed = lane->pairs[!lane->indexed];
    size_t count = lane->count;
    const char *row = lane->rest.ptr, *end = row + lane->rest.len;
    for (; row < end && count < BATCH_ROWS; row += row_header(row).size) {
        RowHeader header = row_header(row);
        if (header.unmatchable) break;
        __builtin_prefetch(row + 512);
        Indexed *found = NULL;
        size_t candidates = 0;
        for (uint32_t link = heads[header.hash & head_mask]; link; link = entries[link - 1].next) {
            bool is_candidate = entries[link - 1].hash == header.hash;
            candidates += is_candidate;
            found = is_candidate ? &entries[link - 1] : found;
        }
        indexed[count] = found ? found->row : NULL;
        streamed[count] = row;
        if (candidates > 1 ||
            (found && !keys_equal(join, lane->pairs[0][count], lane->pairs[1][count])))
            break;
        if (found) found->matched = true;
        count++;
    }
    lane->count = count;
    lane->rest = (Str){row, (size_t)(end - row)};
}

static void match_rows(Lane *lane) {
    bool may_be_simple = lane->passes == 1 && !lane->join->twins;
    while (lane->count < BATCH_ROWS && (lane->row || lane->rest.len)) {
        if (!lane->row && may_be_simple) {
            match_simple_rows(lane);
            if (lane->count == BATCH_ROWS || !lane->rest.len) break;
        }
        if (!lane->row) {
            __builtin_prefetch(lane->rest.ptr + 512);
            const char *row = take_row(&lane->rest);
            RowHeader header = row_header(row);
            if (!in_pass(lane, header)) continue;
            lane->row = row;
            lane->row_matched = false;
            lane->link = header.unmatchable ? 0 : lane->heads[header.hash & lane->head_mask];
        }
        follow_chain(lane);
    }
}

// A batch points into the lane's buffers, so it ends before they are loaded again.
static bool fill_pairs(Lane *lane, Diag *diag) {
    for (lane->count = 0; lane->count < BATCH_ROWS;) {
        const Partition *streamed = lane->passes ? lane->current[!lane->indexed] : NULL;
        if (lane->row || lane->rest.len) {
            match_rows(lane);
        } else if (streamed && lane->chunk < streamed->chunks.count) {
            if (lane->count && !streamed->chunks.items[lane->chunk].bytes) break;
            TRY(read_chunk(lane->join, &streamed->chunks.items[lane->chunk++], &lane->streamed,
                           &lane->rest, diag));
        } else if (lane->leftover < lane->entry_count) {
            const Indexed *entry = &lane->entries[lane->leftover++];
            if (!entry->matched) emit(lane, entry->row, NULL);
        } else {
            if (lane->count) break;
            TRY(next_pass(lane, diag));
            if (!lane->passes) break;
        }
    }
    return true;
}

static bool read_pairs(Source *source, void *state, Batch *batch, int64_t *split, Diag *diag) {
    Join *join = (Join *)source;
    Lane *lane = state;
    TRY(fill_pairs(lane, diag));
    note_twins(lane);
    for (size_t i = 0; i < lane->wanted.count; i++)
        lane->outputs[lane->wanted.items[i]] = &batch->columns[i];
    unpack_joined(&join->sides[0].layout, lane->pairs[0], lane->count, lane->outputs);
    unpack_joined(&join->sides[1].layout, lane->pairs[1], lane->count,
                  lane->outputs + join->shape.sides[0].count);
    batch->rows = lane->count;
    *split = (int64_t)lane->partition;
    return true;
}

static void *open_lane(Source *source, Ints wanted) {
    Join *join = (Join *)source;
    pthread_mutex_lock(&join->lock);
    Lane *lane = NEW(join->arena, Lane);
    lane->join = join;
    lane->wanted = wanted;
    lane->arena = arena_open(join->arena);
    lane->outputs =
        NEW_ARRAY(join->arena, Vector *, join->shape.sides[0].count + join->shape.sides[1].count);
    pthread_mutex_unlock(&join->lock);
    lane->parts_arena = arena_open(lane->arena);
    Buffer *buffers[] = {&lane->loaded, &lane->streamed, &lane->entry_bytes, &lane->head_bytes,
                         &lane->sifted_chunks};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_open(buffers[i], lane->arena, &join->runtime->budget);
    return lane;
}

static bool release_rows(Source *source, Diag *diag) {
    (void)diag;
    Join *join = (Join *)source;
    arena_reset(join->arena);
    return true;
}

void source_connect(Join *join) {
    join->source = (Source){.estimated_rows = join->shape.estimated_rows / 2,
                            .most_lanes = join->partition_count,
                            .open_lane = open_lane,
                            .read = read_pairs,
                            .finish = release_rows};
}
