// Binds MERGE as one join of the source and the target, of the narrowest kind that will do.
#pragma once

#include "bind/change/change.h"

BindStatement bind_merge;
