// The driver's Python source, which the program carries.
#pragma once

#include "base/diag.h"

// Changes whenever the source does.
Str code_release(Arena *arena);
// It starts at main.py.
MUST_USE bool code_write(Arena *arena, const char *folder, Diag *diag);
