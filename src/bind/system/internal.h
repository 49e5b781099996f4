// What the files of `bind/system` share.
#pragma once

#include "bind/system/system.h"
#include "tsql/types.h"

#define SYSNAME ((Type){.kind = TYPE_STRING, .nullable = true, .length = 128})

#define SERVICE_OBJECTIVE "DW100c"  // The smallest, which has one node.

// inventory.c

// An object in a schema.
typedef struct {
    ObjectName name;
    int32_t schema_id;
    const char *type;  // As in sys.objects.
    Stamp stamp;
    const Table *table;  // It is one of these two.
    const Definition *definition;
} CatalogEntry;
typedef LIST(CatalogEntry) CatalogEntries;

// Adds the objects whose names match. An empty part matches all, and only tempdb's own name it.
MUST_USE bool list_objects(Binder *b, ObjectName wanted, CatalogEntries *out);

// A named default or a key, which is an object of its table's schema.
typedef struct {
    Str name;
    const char *type;  // As in sys.objects.
    int32_t id;
    int place;  // From 1: the default's column_id, or the key's index_id.
} Constraint;
typedef LIST(Constraint) Constraints;
Constraints list_constraints(Arena *arena, const Table *table);
int32_t default_id(int32_t table_id, int column_id);

// connection.c: an @@ name, a function of no argument, or a colon and a name of SERVERPROPERTY's.
bool find_connection_fact(const Binder *b, Str name, Value *out);

// load_views.c. `*out` is null if there is no such view.
MUST_USE bool bind_load_view(Binder *b, Str database, Name name, Rel **out);

// The views that are written in T-SQL. Each list ends with an empty row.
typedef struct {
    const char *names, *query;
} SystemView;
extern const SystemView object_views[], storage_views[], activity_views[], driver_views[],
    standard_views[];

// object_id.c: OBJECT_ID(name [, type]). The arguments are strings.
MUST_USE bool bind_object_id(Binder *b, Exprs arguments, Pos pos, const Expr **out);

// message.c
MUST_USE bool bind_format_message(Binder *b, Exprs arguments, Pos pos, const Expr **out);

// access.c: whether it has a permission, as GRANT would name it.
bool login_may(const Login *login, Str permission);
