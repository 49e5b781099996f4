// Data files and metadata, to and from the actions of a commit. Results are new references.
#pragma once

#include "delta/data_file.h"
#include "delta/log.h"
#include "delta/schema.h"

// The file that the body of an `add` describes. It borrows from `add`. `table` is for messages.
MUST_USE bool delta_read_add(Arena *arena, const DeltaSchema *schema, json_t *add, Str table,
                             DataFile *out, Diag *diag);

// These two give the body of an `add`. A copy has no deletion vector.
json_t *delta_new_add(Arena *arena, const DeltaSchema *schema, const DataFile *file);
json_t *delta_copy_add(const json_t *add);
void delta_set_path(Arena *arena, json_t *add, Str path);
void delta_set_range(json_t *add, Str range);
// Gives `file->add` a deletion vector, whose reference it takes, and statistics that allow for it.
void delta_mask_add(Arena *arena, const DeltaSchema *schema, DataFile *file, json_t *vector);
// Takes away what the body of an `add` gave.
json_t *delta_remove_action(const json_t *add);
// The body of a `metaData` with no columns yet. It keeps the id of `replaced`, which may be null,
// so that other engines' open handles go on working.
json_t *delta_new_metadata(Arena *arena, const json_t *replaced);

typedef struct {
    const char *operation;
    Str job;  // Tells the commit from every other.
    int64_t lake_commit;
    bool blind_append;
} CommitInfo;
json_t *delta_commit_info_action(const CommitInfo *info);
bool delta_is_commit_of(const json_t *actions, Str job);

// The actions that take a table back to `before`, the version that `actions` followed.
json_t *delta_undo_actions(Arena *arena, const DeltaSnapshot *before, const json_t *actions);
// Adds the actions that leave a table with just the metadata domains of `wanted`. Either snapshot
// may be null.
void delta_replace_domains(const DeltaSnapshot *latest, const DeltaSnapshot *wanted,
                           json_t *actions);
