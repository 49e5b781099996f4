// T-SQL has no arrays or maps, and no language has structs. A table's are seen as JSON text.
#pragma once

#include "base/type.h"

void nested_add_json(Builder *out, Str packed, Type type);
