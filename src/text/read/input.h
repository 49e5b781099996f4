// What the text reader is asked to read.
#pragma once

#include <stdatomic.h>

#include "base/vector.h"
#include "store/ahead.h"
#include "text/dialect.h"

// Whole rows of a delimited file: see ranges.h. A zeroed one is all of them.
typedef struct {
    uint64_t from, to;  // In bytes; `to` is 0 at the file's end.
    int64_t lines;      // Before `from`.
} TextRange;

typedef struct {
    Str path;
    uint64_t size;
    InFile *pinned;    // If null, the reader opens the file in its turn, and closes it after.
    Values constants;  // For the columns that come FROM_FILE, in their types.
    int64_t modified_ns;
    atomic_uint_fast64_t *rows_read;  // If not null, the file's rows are added to it.
    uint64_t version;                 // As in `Entry`.
    TextRange range;
} TextFile;
typedef LIST(TextFile) TextFiles;

typedef enum {
    FROM_FIELD,   // Field `index`, from 0. In a row that lacks it, it is empty.
    FROM_HEADER,  // The field that each file's header calls by the column's name, in any case.
                  // Where there is none it is empty, with a warning.
    FROM_FILE,    // The file's constant `index`.
} OriginKind;

typedef struct {
    OriginKind kind;
    int index;
    const Value *if_empty;  // In the column's type: stands for an empty field. Null for null.
} ColumnOrigin;

enum { ANY_WIDTH = -1, HEADER_WIDTH = -2 };

typedef struct {
    Str path;
    int64_t line;
    Str column;  // Empty if the row's shape is at fault.
    Str reason;
    Str row;  // As in the file, in UTF-8 and with no row delimiter.
} Reject;

// More rejects than this, over all files, are E_TOO_MANY_REJECTS.
typedef struct {
    double most;
    // If not 0, `most` is a percentage, judged after every so many rows and after the last.
    int64_t sample_rows;
    const char *option;  // The name that the script knows `most` by, for messages.
    // Optional. Is given each reject in the input's order, one call at a time, from any thread.
    bool (*keep)(void *context, const Reject *reject, Diag *diag);
    // With `keep`: makes them durable, once the read has succeeded.
    bool (*finish)(void *context, Diag *diag);
    void *context;
} RejectLimit;

// The original systems read some unfit files without an error, so tarn only warns of them. Where
// it chose the columns itself, or loads the rows, it refuses them, skips rows that have only
// separators, and rejects a total.
typedef enum {
    READ_AS_DECLARED,
    READ_INFERRED,
    READ_SNIFFED,  // The dialect was taken from the files, so it is taken to fit them.
    READ_LOADED,
} ReadPurpose;

// What a survey found beside the rows.
typedef struct {
    uint64_t blank_lines, vacant_rows;  // A vacant row has only separators.
    const TextFile *totalled;           // The first whose last row seems to be a total.
} Oddments;

typedef struct {
    Store *store;
    TextFiles files;  // There may be none.
    TextDialect dialect;
    Columns columns;
    const ColumnOrigin *origins;  // One for each column. If null, column i is field i.
    // The fields that a row must have, ANY_WIDTH or HEADER_WIDTH; 0 is one for each column that
    // does not come FROM_FILE.
    int width;
    RejectLimit rejects;  // With the dialect's `rules`.
    ReadPurpose purpose;
    Oddments *survey;    // If not null, the read warns of nothing, and fills this.
    size_t chunk_bytes;  // For tests: cuts files this often, from 8 up, which changes no result.
    // Other processes read the other files. The source's `findings` stand in for its warnings, and
    // for its verdict on the rejects.
    bool is_share;
} TextInput;

static inline size_t input_chunk_bytes(const TextInput *input) {
    return input->chunk_bytes ? input->chunk_bytes : 256 << 10;  // With its index, it fits a cache.
}
static inline ColumnOrigin input_origin(const TextInput *input, size_t column) {
    return input->origins ? input->origins[column] : (ColumnOrigin){.index = (int)column};
}
// Fills the first rows of `out` with the value that a column FROM_FILE has in this file.
void input_add_constants(const TextInput *input, const TextFile *file, size_t column, Vector out,
                         size_t rows);

FileQueue *input_queue(Arena *arena, const TextInput *input);
// With a `queue`, `file` is one of the input's own.
MUST_USE bool input_open_file(const TextInput *input, FileQueue *queue, const TextFile *file,
                              Arena *arena, InFile **out, Diag *diag);
