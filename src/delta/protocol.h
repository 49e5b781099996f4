// Which of Delta's versions and features tarn can honour.
#pragma once

#include "delta/log.h"

typedef enum {
    ACCESS_READ,
    ACCESS_LOG,     // Any commit or checkpoint.
    ACCESS_ADD,     // New rows.
    ACCESS_REMOVE,  // Taking rows away.
} Access;

// Fails with E_UNSUPPORTED, naming the feature and `table`, unless tarn can do this properly.
MUST_USE bool delta_check_access(const DeltaSnapshot *snapshot, Access access, Str table,
                                 Diag *diag);
// The body of a new table's `protocol` action, as a new reference.
json_t *delta_new_protocol(void);
