// Which bucket a key belongs to. This is part of the stored format.
#pragma once

#include "base/vector.h"
#include "catalog/layout.h"

// Equal for two layouts exactly when equal keys get equal bucket numbers in both, whatever the
// columns' names and places. Never 0.
uint64_t layout_id(const Layout *layout, Columns columns);

// The bucket of one key, given in the key columns' types. The layout is settled and has a key.
int bucket_of_key(const Layout *layout, Values key);
