// What the files of `join` share.
#pragma once

#include <pthread.h>

#include "base/buffer.h"
#include "join/join.h"

// A packed row is this header, a slot for each column, and the bytes of its strings. A slot holds
// the value, or the offset at which a string ends, and then a null flag if the column is nullable.
typedef struct {
    uint32_t hash;
    uint32_t size : 31;
    uint32_t unmatchable : 1;  // A key is a null that matches nothing.
} RowHeader;

typedef struct {
    Type type;
    size_t offset, width;
    bool is_text;
    // A string starts where the one in the slot at `start_offset` ends, or at `first_start`.
    size_t start_offset;
    uint32_t first_start;
} Slot;

typedef struct {
    LIST(Slot) slots;
    Ints texts;  // The slots of strings.
    size_t fixed_bytes;
} RowLayout;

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
    size_t partition_count;  // A power of two.
    atomic_size_t next_partition;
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

// rows.c
RowLayout row_layout(Arena *arena, Columns columns);
// Fills in `hashes` and each header, whose hash is their low half. False if a row is too large.
MUST_USE bool measure_rows(const Join *join, const RowLayout *layout, const Batch *batch,
                           uint64_t *hashes, RowHeader *headers);
// Each place is followed by BUFFER_SLACK bytes that only later rows use.
void pack_rows(const RowLayout *layout, const Batch *batch, size_t first, size_t end,
               const RowHeader *headers, char *const *places);
bool keys_equal(const Join *join, const char *left, const char *right);
// A null row gives null.
void unpack_column(const Slot *slot, const char *const *rows, size_t count, Vector *out);

// deal.c
void side_connect(Side *side);
// A spilled chunk is read into `space`.
MUST_USE bool read_chunk(const Join *join, const Chunk *chunk, Buffer *space, Str *out, Diag *diag);

// divide.c
enum { DIVIDED_CHUNK_BYTES = 8 << 10 };
// Gives the chunks of `count` parts, by `hash_range`. The join has a spill file, where they go.
MUST_USE bool divide_partition(Join *join, const Partition *whole, size_t count, Arena *arena,
                               const Partition **out, Diag *diag);

// match.c
void source_connect(Join *join);
