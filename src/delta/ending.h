// The commit that drops a table whose log cannot be moved away. It removes every file, and its
// protocol names a feature that no engine knows, so that none reads or writes the table. A table of
// the same name goes on with the next version, and so no file's name is ever used twice.
#pragma once

#include "delta/actions.h"

bool delta_protocol_ends_table(const json_t *protocol);
static inline bool delta_ends_table(const json_t *actions) {
    return delta_protocol_ends_table(delta_find_action(actions, "protocol"));
}
// The whole commit, which the arena owns. `latest` has no files if its log could not be replayed.
json_t *delta_ending(Arena *arena, const CommitInfo *info, const DeltaSnapshot *latest);
// The last version in the log, or NO_VERSION, and whether that leaves a table.
MUST_USE bool delta_find_end(const DeltaLog *log, Arena *arena, int64_t *version, bool *is_table,
                             Diag *diag);
// Lets a reader start from the ending at `version`, whatever becomes of the commits before it.
MUST_USE bool delta_checkpoint_ending(const DeltaLog *log, int64_t version, const json_t *actions,
                                      Arena *arena, Diag *diag);
