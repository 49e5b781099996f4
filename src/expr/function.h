// How a function is computed: by DuckDB from a SQL template, or by a kernel of tarn's own.
#pragma once

#include "base/diag.h"
#include "base/vector.h"

typedef struct Function Function;

// The texts that a kernel has built, and that are not yet in its result (expr/shelf.h).
typedef struct {
    uint16_t row, len;
} Shelved;
typedef struct {
    const Builder *user;  // The one builder that may lie here.
    char *start, *end;
    Shelved *texts;
    size_t count;
} Shelf;

// One call of a kernel, on up to BATCH_ROWS rows. Calls run on many threads at once.
typedef struct Call Call;
struct Call {
    const Function *function;
    const Vector *args;  // With their expressions' types.
    size_t arg_count, rows;
    Vector result;  // `valid` is always there. Rows with a null argument are already null.
    Arena *arena;   // Reset after the call.
    Diag *diag;     // The engine places a failure in the script.
    void (*keep_text)(Call *call, size_t row, Str text);
    Shelf shelf;
};

typedef bool Kernel(Call *call);

// How an aggregate of all rows follows from its values for several sets of them.
typedef enum {
    MERGES_NOT,
    MERGES_AGAIN,   // By the same aggregate of those values.
    MERGES_COUNTS,  // By their sum, which is 0 for none.
    MERGES_LEAST,   // These two pick their first argument by their second.
    MERGES_GREATEST,
} Merging;

struct Function {
    const char *name;  // For messages.
    // Use `sql` only where DuckDB gives exactly the language's answer and cannot fail. It names
    // each of $1 to $9 at most once; $* is all arguments, $T the result's type and $D an
    // aggregate's DISTINCT. Its value must have the result's type.
    const char *sql;
    Kernel *kernel;
    int variant;        // Tells a kernel that serves several functions which one this is.
    uint32_t required;  // Bit i: a null in argument i fails the call, before the kernel runs.
    bool sees_null;     // The kernel gets rows with null arguments too, and sets its own nulls.
    bool safe;          // The kernel never fails, so it may run on rows that a filter drops.
    bool varies;        // Equal arguments may give different results.
    bool quick;         // The kernel takes no longer than a search for repeated arguments.
    bool aggregate;     // Needs `sql`.
    Merging merges;     // Of an aggregate without DISTINCT.
    bool widens;        // A cast that keeps every value and its order.
    // As any one date or timestamp among its arguments grows, it moves only one way.
    bool monotone;
    // For a test of two arguments: the one that takes many second arguments, and is true if this
    // is for any. They are the same in each row, and not null.
    const Function *of_any;
    // Gives collation_match_key or collation_order_key of its one argument.
    bool match_key, order_key;
    // For a function that is made for one use: whether another with its kernel computes the same.
    bool (*same)(const Function *a, const Function *b);
    // For such a function, too: how to send it to another process (expr/wire.h), if that can be.
    const struct Portable *portable;
};

// The rows whose result is not null so far.
#define EACH_ROW(row, call)                         \
    for (size_t row = 0; row < (call)->rows; row++) \
        if (!vector_is_null(&(call)->result, row))

// ARG(call, 0, int32_t)[row]
#define ARG(call, index, type) ((const type *)(call)->args[index].data)
#define RESULT(call, type) ((type *)(call)->result.data)

static inline Str call_text(const Call *call, size_t index, size_t row) {
    return vector_text(&call->args[index], row);
}

// Copies `text` into the result. A string must be valid UTF-8.
static inline void call_set_text(Call *call, size_t row, Str text) {
    if (text.len <= CELL_INLINE_BYTES) {
        RESULT(call, Cell)[row] = cell_make(text);
    } else {
        call->keep_text(call, row, text);
    }
}
