// T-SQL has no arrays or maps, and sees a table's as JSON text.
#pragma once

#include "base/type.h"

void nested_add_json(Builder *out, Str packed, Type type);
