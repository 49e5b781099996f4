// How scripts name another database, and a table in it.
#pragma once

#include "base/diag.h"

typedef struct {
    Str location;        // A URL with no password, so messages may show it.
    Str user, password;  // Where one is empty, the driver looks in its own places.
} RemoteServer;

// Leading parts are empty if they were left out.
typedef struct {
    Str database, schema, table;
} RemoteName;

// Whether it is a postgresql:// or odbc:// URL.
bool location_is_remote(Str url);
bool location_is_odbc(Str url);
// Takes the password out of such a URL.
MUST_USE bool location_parse(Arena *arena, Str url, RemoteServer *out, Diag *diag);
Str location_dsn(Arena *arena, Str url);

// One to three parts with dots between them. A part may be in [brackets] or "quotes".
MUST_USE bool remote_name_parse(Arena *arena, Str text, RemoteName *out, Diag *diag);
Str remote_name_text(Arena *arena, RemoteName name);
