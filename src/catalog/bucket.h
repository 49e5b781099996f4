// Which bucket a key belongs to. This is part of the stored format.
#pragma once

#include "base/vector.h"
#include "catalog/layout.h"

// Equal for two layouts exactly when equal keys get equal bucket numbers in both, whatever the
// columns' names and places. Never 0.
uint64_t layout_id(const Layout *layout, Columns columns);

// The bucket of one key, given in the key columns' types. The layout is settled and has a key.
int bucket_of_key(const Layout *layout, Values key);

// The hash of a key's canonical form, which src/table/README.md defines.
uint64_t bucket_hash(Values key);

// The buckets of the chosen `rows` of a batch that has all of the table's columns. The layout is
// settled and has a key.
void buckets_of_rows(const Layout *layout, const Vector *columns, const uint16_t *rows,
                     size_t count, uint16_t *buckets);

// Orders two values of `key` as a sort by it does.
int key_compare(Key key, const Value *a, const Value *b);
