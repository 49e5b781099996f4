// What the files of `join` share.
#pragma once

#include <pthread.h>

#include "base/buffer.h"
#include "join/join.h"

// Memory is given back in this many steps, each when its run of partitions has been joined.
enum { PARTITION_RUNS = 8 };
enum { TILE_ROWS = 256 };  // Packed together, while their places are in the cache.

// A packed row is this header, a slot for each column of fixed width, and then its strings. A slot
// ends in a null flag if the column is nullable. A string starts with a byte: 0 for null, its
// length plus one, or LONG_TEXT and then the length.
typedef struct {
    uint32_t hash;
    uint32_t size : 31;
    uint32_t unmatchable : 1;  // A key is a null that matches nothing.
} RowHeader;

typedef struct {
    Type type;
    size_t offset, width;  // Both 0 for a string.
} Slot;

typedef struct {
    LIST(Slot) slots;
    size_t fixed_bytes;
} RowLayout;

// Tells twins by their packed rows: by these slots, and by all the left row's strings at once.
typedef struct {
    LIST(Slot) slots;  // A left one and a right one in turn.
    size_t fixed_bytes[2], tag_offset;
} TwinLayout;

// Whole rows of one partition, in memory or, with no `bytes`, in the spill file.
typedef struct {
    char *bytes;
    uint64_t offset;
    size_t size;
} Chunk;

typedef struct {
    LIST(Chunk) chunks;
    size_t size, rows;
} Partition;

typedef struct Dealer Dealer;
typedef struct Sifter Sifter;

typedef struct {
    Sink sink;
    Join *join;
    RowLayout layout;
    Dealer **dealers;       // One for each worker, from its first batch on.
    Partition *partitions;  // Once the sink has finished.
} Side;

struct Join {
    Source source;
    Arena *arena;
    Runtime *runtime;
    Store *store;
    JoinShape shape;
    Side sides[2];
    const TwinLayout *twins;  // Null if all pairs are kept.
    Sifter *sifter;           // Null if twins are held like other rows.
    uint64_t key_mask;        // If not 0, keys are equal when these bits after the headers are.
    size_t partition_count;   // A power of two.
    atomic_size_t next_partition, joined_partitions[PARTITION_RUNS];
    pthread_mutex_t lock;  // For `arena` and `spill`.
    SpillFile *spill;
};

static inline RowHeader row_header(const char *row) {
    RowHeader header;
    memcpy(&header, row, sizeof header);
    return header;
}

static inline const char *take_row(Str *rows) {
    const char *row = rows->ptr;
    *rows = str_slice(*rows, row_header(row).size, rows->len);
    return row;
}

// Which of `count` equal ranges of hashes holds the row's.
static inline size_t hash_range(RowHeader header, size_t count) {
    return (uint64_t)header.hash * count >> 32;
}

static inline size_t partition_of(const Join *join, uint64_t hash) {
    return (hash >> 32) & (join->partition_count - 1);
}

static inline size_t run_of(const Join *join, size_t partition) {
    return partition * PARTITION_RUNS / join->partition_count;
}

static inline bool slot_is_null(const Slot *slot, const char *row) {
    return slot->type.nullable && row[slot->offset + slot->width];
}

// twins.c
// Null unless the left side's strings are all compared, with the right side's first, in order.
const TwinLayout *twin_layout(Arena *arena, const Join *join);
// Twins have equal keys too.
bool are_twins(const TwinLayout *layout, const char *left, const char *right);
static inline int64_t twin_tag(const TwinLayout *layout, const char *right) {
    return (int64_t)load_64(right + layout->tag_offset);
}

// sifter.c
// Gives the join a sifter, if that fits. All the left rows are in memory, and no right one has
// come.
MUST_USE bool sifter_open(Join *join, size_t most_bytes, Diag *diag);
// Takes up to TILE_ROWS right rows. Notes the twins that it can drop, and puts null in their place.
void sifter_drop_twins(const Sifter *s, const uint64_t *hashes, char **rows, size_t count);
// The left rows that are still to be joined. Their list lies in `chunks`.
Partition sifter_rest(const Sifter *s, size_t partition, Buffer *chunks);

// rows.c
RowLayout row_layout(Arena *arena, Columns columns);
// Fills in `hashes` and each header, whose hash is their low half. False if a row is too large.
MUST_USE bool measure_rows(const Join *join, const RowLayout *layout, const Batch *batch,
                           uint64_t *hashes, RowHeader *headers);
// Each place is followed by BUFFER_SLACK bytes that only later rows use.
void pack_rows(const RowLayout *layout, const Batch *batch, size_t first, size_t end,
               const RowHeader *headers, char *const *places);
uint64_t key_mask_for(const Join *join);
bool values_of_keys_equal(const Join *join, const char *left, const char *right);
// Neither row is unmatchable.
static inline bool keys_equal(const Join *join, const char *left, const char *right) {
    if (!join->key_mask) return values_of_keys_equal(join, left, right);
    return !((load_64(left + sizeof(RowHeader)) ^ load_64(right + sizeof(RowHeader))) &
             join->key_mask);
}
// `outputs` has a vector for each wanted slot, and null for the rest. A null row gives nulls.
void unpack_joined(const RowLayout *layout, const char *const *rows, size_t count,
                   Vector *const *outputs);

// deal.c
void side_connect(Side *side);
void side_release_run(Side *side, size_t run);
// A spilled chunk is read into `space`.
MUST_USE bool read_chunk(const Join *join, const Chunk *chunk, Buffer *space, Str *out, Diag *diag);

// divide.c
enum { DIVIDED_CHUNK_BYTES = 8 << 10 };
// Gives the chunks of `count` parts, by `hash_range`. The join has a spill file, where they go.
MUST_USE bool divide_partition(Join *join, const Partition *whole, size_t count, Arena *arena,
                               const Partition **out, Diag *diag);

// match.c
void source_connect(Join *join);
