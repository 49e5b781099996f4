// Which of Delta's versions and features tarn can honour.
#pragma once

#include "delta/log.h"

typedef enum {
    ACCESS_READ,
    ACCESS_LOG,     // Any commit or checkpoint.
    ACCESS_COPY,    // New files of rows that the table had.
    ACCESS_ADD,     // New rows.
    ACCESS_REMOVE,  // Taking rows away.
} DeltaAccess;

// Fails with E_UNSUPPORTED, naming the feature and `table`, unless tarn can do this properly.
MUST_USE bool delta_check_access(const DeltaSnapshot *snapshot, DeltaAccess access, Str table,
                                 Diag *diag);
// The body of a new table's `protocol` action, as a new reference.
json_t *delta_new_protocol(void);
// These give a protocol with the features of both, or with one more. It is the first one
// itself if that has them.
json_t *delta_join_protocols(Arena *arena, json_t *a, json_t *b);
json_t *delta_allow_vectors(Arena *arena, json_t *protocol);
json_t *delta_allow_change_feed(Arena *arena, json_t *protocol);
