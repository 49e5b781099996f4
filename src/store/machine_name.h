// From the absolute names that other programs write back to lake paths.
#pragma once

#include "store/store.h"

// The lake path of an absolute name on this machine. E_BAD_PATH unless, with its links followed, it
// lies in the lake or in a mount.
MUST_USE bool store_path_of_name(Store *s, Str name, Arena *arena, Str *path, Diag *diag);
