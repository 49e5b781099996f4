// Where the paths in a log lead. None leads outside the lake and its mounts.
#pragma once

#include "delta/json_tree.h"
#include "store/store.h"

// A URI from a log, decoded, and without a file: scheme.
Str delta_decode_uri(Arena *arena, Str uri);
// False unless `uri` is relative and stays in its folder. Gives it decoded and normal.
MUST_USE bool delta_inner_path(Arena *arena, Str uri, Str *out);
// The lake path of a URI: one relative to `folder`, a name on this machine, or a storage URL.
MUST_USE bool delta_resolve_uri(Store *store, Str folder, Str uri, Arena *arena, Str *out,
                                Diag *diag);
// The lake path of the file that the body of an `add`, `remove` or `cdc` names.
MUST_USE bool delta_file_path(Store *store, Str table_folder, const json_t *action, Arena *arena,
                              Str *out, Diag *diag);
// That of the file of its deletion vector; empty if it has none, or an inline one.
MUST_USE bool delta_vector_path(Store *store, Str table_folder, const json_t *action, Arena *arena,
                                Str *out, Diag *diag);
