#include "catalog/object_name.h"

Str *object_name_part(ObjectName *name, ObjectLevel level) {
    return level == LEVEL_DATABASE ? &name->database
           : level == LEVEL_SCHEMA ? &name->schema
                                   : &name->table;
}

ObjectName object_name_copy(Arena *arena, ObjectName name) {
    return (ObjectName){str_copy(arena, name.database), str_copy(arena, name.schema),
                        str_copy(arena, name.table)};
}

bool object_name_equal(ObjectName a, ObjectName b) {
    return str_equal(a.table, b.table) && str_equal(a.schema, b.schema) &&
           str_equal(a.database, b.database);
}

Str object_text(Arena *arena, ObjectName name) {
    if (!name.database.len) return name.table;
    Builder text = {.arena = arena};
    for (ObjectLevel level = LEVEL_DATABASE; level <= LEVEL_TABLE; level++) {
        Str part = *object_name_part(&name, level);
        if (!part.len) break;
        builder_format(&text, "%s%.*s", text.len ? "." : "", STR_ARG(part));
    }
    return builder_str(&text);
}
