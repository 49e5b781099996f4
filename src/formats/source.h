// Reads files of any format that an Extraction describes. Owns the handing of files to lanes, and
// the columns that come from a file's name.
// Invariants:
//   1. A file is one split, read by one lane, unless it is large and its format has portions.
//   2. The error for a file is the one that a single thread would give.
#pragma once

#include "base/stream.h"
#include "base/wire.h"
#include "text/read/input.h"

// A batch being filled. It has the columns that the files' contents give.
typedef struct {
    Columns columns;
    Vector *vectors;  // That of a string which nobody wants has no data.
    size_t count;
    uint64_t *rounded;  // For each column, the values that lost digits.
    bool *found;        // For each column, whether the file had it in any row.
    Arena *values;      // Lasts as long as the batch.
} ExtractedRows;

// One file, and the memory that lasts while it is read.
typedef struct {
    Arena *arena;
    Runtime *runtime;
    InFile *file;
} OpenFile;

// A format embeds this as its first member.
typedef struct Extraction Extraction;
struct Extraction {
    bool (*open)(const Extraction *e, OpenFile file, void **reader, Diag *diag);
    // Adds up to BATCH_ROWS rows; none at the end of the portion or, without portions, of the
    // file. `reader` is null if other lanes read the file too, and a failure then has no place.
    bool (*fill)(void *reader, void *portion, ExtractedRows *rows, Diag *diag);

    // Optional: a lane's room for a part of a file, and the call that loads the next part into it.
    void *(*new_portion)(const Extraction *e, Arena *arena, Runtime *runtime);
    bool (*take)(void *reader, void *portion, bool *taken, Diag *diag);
    // If not null, `fill` marks what it has `found`, and this is the hint for a column that it
    // never has.
    const char *if_not_found;
    const Portable *portable;
};
// For a `portable`: the first member.
void wire_extraction_members(Wire *w, Extraction *e);

// Of `input` it uses the store, the files, the columns and which of them come FROM_FILE.
Source *formats_source_open(Arena *arena, Runtime *runtime, const TextInput *input,
                            const Extraction *extraction);

// Copies the value's text.
void rows_set(ExtractedRows *rows, size_t column, size_t row, Value value);
