// Paths as text. Nothing here touches storage.
#pragma once

#include "convert/percent.h"

Str path_join(Arena *arena, Str folder, Str name);
// A new name in `folder` that Delta readers and file listings pass over.
#define TEMPORARY_PREFIX ".tarn-"
Str path_temporary(Arena *arena, Str folder);
Str path_parent(Str path);  // The root is its own parent.
Str path_name(Str path);
// Whether `path` is `folder` or lies under it.
bool path_within(Str path, Str folder);
// Takes the text up to the next '/' off the front of `rest`.
Str path_next_step(Str *rest);
// Drops empty and "." steps and applies "..". False if that climbs above the root.
MUST_USE bool path_normalize(Arena *arena, Str path, Str *out);
