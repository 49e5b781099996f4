// The full name of a database, a schema, or what a schema holds.
#pragma once

#include "base/str.h"

// Trailing parts are empty to name a database or a schema.
typedef struct {
    Str database, schema, table;
} ObjectName;

typedef enum {
    LEVEL_LAKE,
    LEVEL_DATABASE,
    LEVEL_SCHEMA,
    LEVEL_TABLE,
    LEVEL_DEFINITION
} ObjectLevel;

Str *object_name_part(ObjectName *name, ObjectLevel level);
ObjectName object_name_copy(Arena *arena, ObjectName name);
bool object_name_equal(ObjectName a, ObjectName b);  // Spelled exactly alike.
// The name's parts, with dots between them. A table that is not the catalog's has only its last.
Str object_text(Arena *arena, ObjectName name);
