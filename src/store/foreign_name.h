// From the absolute names and URLs that other programs write back to lake paths.
#pragma once

#include "store/store.h"

// The lake path of `name`: a URL, or a path as a program that works in `folder` would mean it.
// E_BAD_PATH unless, with its links followed, it lies in the lake or in a mount.
MUST_USE bool store_path_of_name(Store *s, Str folder, Str name, Arena *arena, Str *path,
                                 Diag *diag);
