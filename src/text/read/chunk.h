// Cuts a file into chunks of whole rows, on many threads at once. README.md has the method.
// Invariants:
//   1. A chunk that was claimed is loaded within the same call of the reader, since the next
//      chunk waits for it.
//   2. The rows, and their line numbers, are those that one scan of the whole file would give.
#pragma once

#include <pthread.h>

#include "text/read/decoder.h"
#include "text/read/header.h"
#include "text/read/lookahead.h"
#include "text/read/scan.h"

// What the files of one reader share.
typedef struct {
    Runtime *runtime;
    const TextInput *input;
    FileQueue *queue;  // May be null.
    RowGrammar grammar;
    Headers *headers;  // Null unless they are needed.
    size_t chunk_bytes;
    pthread_mutex_t lock;  // Guards every cursor's `turn`.
    pthread_cond_t turn_passed;
} Chunker;

// A file on its way through the reader. Start one as `(Cursor){.file = file}`.
typedef struct {
    const TextFile *file;
    bool shared;       // Between threads, which makes it pay to scan ahead of one's turn.
    bool only_probes;  // The file's range need not end where a row does, and leaves a `carry`.

    // For the one thread that claims.
    Arena *arena;
    InFile *opened;
    Decoder *decoder;
    int code_page;
    size_t claimed;
    bool exhausted, seems_utf8;

    // For the chunk whose turn it is.
    size_t turn;
    bool broken;   // An earlier chunk failed.
    Buffer carry;  // The text after the last whole row.
    size_t retry_size;
    uint64_t decoded_size;
    int64_t lines, rows_to_skip;
    Lookahead *lookahead;
    const Header *header;  // Set before any chunk has a row to give.
    uint64_t header_hash;  // Of the last row that was skipped.
    bool ends_with_total;

    atomic_uint_fast64_t rows_kept, rows_rejected;
} Cursor;

// Rows yet to be read, from one index.
typedef struct {
    const Row *next, *end;
    const uint32_t *ends;
    int64_t first_line;  // The number in the file of a row whose `line` is 0.
} ScannedRows;

typedef struct {
    Cursor *cursor;
    size_t number;  // In its file.
    DecodedPiece piece;
    Buffer buffer;
    Buffer unescaped;     // Room for each field at its own place, if any needs unescaping.
    Passage passage;      // Some bytes before each row are readable too.
    RowIndex head, body;  // Scanned in its turn, and ahead of it.
    ScannedRows ranges[2];
    const Row *total;  // The file's last row, if it seems to be one.
    bool has_quotes, has_doubled_quotes, has_escapes;
    // If not 0, the rows stop before the one at this line, whose encoding is wrong at `invalid`.
    int64_t invalid_line;
    size_t invalid;
} Chunk;

// Borrows `input`. A width of 0 allows any.
MUST_USE bool chunker_init(Chunker *out, Runtime *runtime, const TextInput *input, size_t width,
                           Diag *diag);
// The same for reading its columns. Gives a width of 0 its meaning.
MUST_USE bool chunker_open(Arena *arena, Chunker *out, Runtime *runtime, TextInput *input,
                           Diag *diag);

void chunk_init(Chunk *chunk, Budget *budget);
void chunk_free(Chunk *chunk);  // It stays usable.
// Takes the file's next bytes. Calls for one cursor must not overlap, and end at `exhausted`.
MUST_USE bool chunk_claim(Chunker *chunker, Cursor *cursor, Chunk *chunk, Diag *diag);
// Finds the rows that end in those bytes; there may be none.
MUST_USE bool chunk_load(Chunker *chunker, Chunk *chunk, Diag *diag);
// The first range that has a row, or null.
ScannedRows *chunk_rows(Chunk *chunk);
// Needed only for a file that was not read to its end.
void cursor_close(Cursor *cursor);
