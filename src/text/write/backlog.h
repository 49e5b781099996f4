// Bytes that wait for their place in a file: in memory while the budget has room to spare, and
// in a spill file after that. One thread uses a backlog at a time; a pool is shared by any.
#pragma once

#include "base/runtime.h"
#include "store/store.h"
#include "text/write/deflate.h"

enum { BACKLOG_BLOCK_BYTES = 256 << 10 };

// Bytes for the file. The checksum stays zeroed unless they are compressed.
typedef struct {
    Str bytes;
    Checksum checksum;
} OutputPiece;

typedef struct BacklogPool BacklogPool;
typedef struct BacklogBlock BacklogBlock;

// A zeroed one is empty.
typedef struct {
    BacklogBlock *first, *last;
    uint64_t size;
    Checksum checksum;
} Backlog;

// Closing `arena` frees every block, in use or not, and returns the budget.
BacklogPool *backlog_pool_open(Arena *arena, Budget *budget, Store *store);
// Whether the next bytes of the backlog would stay in memory.
bool backlog_reserve(BacklogPool *pool, Backlog *backlog);
MUST_USE bool backlog_add(BacklogPool *pool, Backlog *backlog, OutputPiece piece, Diag *diag);
// Writes the backlog at `offset`, and empties it.
MUST_USE bool backlog_drain(BacklogPool *pool, Backlog *backlog, OutFile *file, uint64_t offset,
                            Diag *diag);

// As `budget_take`, for memory that is nice to have: it leaves half to those who can't do without.
MUST_USE bool budget_take_spare(Budget *budget, size_t size);
