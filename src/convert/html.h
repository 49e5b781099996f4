// The named characters of HTML 4, and `apos`.
#pragma once

#include "base/str.h"

// -1 if there is none of this name.
int32_t html_entity(Str name);
