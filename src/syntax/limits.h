// The limit on columns, which parsers and `bind` both check.
#pragma once

#include "base/diag.h"

enum { MOST_ROW_COLUMNS = 8192 };  // Synapse allows 1,024 in a table and 4,096 in a select list.

static inline MUST_USE bool check_column_count(size_t count, Pos pos, Diag *diag) {
    return count <= MOST_ROW_COLUMNS ||
           FAIL(diag, E_LIMIT, pos, "a row cannot have more than %d columns", MOST_ROW_COLUMNS);
}
