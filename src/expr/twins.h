// A filter that drops the pairs of a join whose two rows are twins: their values are the same,
// byte for byte. It tells its maker of each pair. Above a full join, the join applies it too.
#pragma once

#include "expr/expr.h"

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    // Gets a tag for each pair that is dropped. Threads may call it at once.
    void (*note)(void *context, const int64_t *tags, size_t count);
    void *context;
} TwinTest;

// False for twins. `values` has a value of the left row and one of the right, of one type, and so
// on in turn. `tag` is a 64-bit integer of the right row, and is not null for twins.
const Expr *expr_differ(Arena *arena, TwinTest test, Exprs values, const Expr *tag, Pos pos);
// Null unless `e` is such a call. Its arguments are the values and then the tag.
const TwinTest *twin_test_of(const Expr *e);
