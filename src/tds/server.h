// tds: serves a lake to SQL Server's drivers, over TDS 7.3, 7.4 and 8. README.md has the plan.
// Invariants:
//   1. Nothing runs for a client before it has given a password.
//   2. What one client sends, or fails to send, ends at most its own connection, which rolls back.
#pragma once

#include "exec/connection.h"
#include "tds/gate.h"

typedef struct {
    const char *host;
    int port;  // 0 picks a free one.
    Accounts accounts;
    const char *certificate_path, *key_path;  // Null for a certificate that is made at start.
    size_t most_connections;
    int stall_seconds;
    Strs allowed_sources;  // The other databases that clients may reach.
    ConnectionOptions
        connection;  // Gives the lake, its mounts, the default database and the clock.
} ServerOptions;

typedef struct Server Server;

// Starts to listen. Notes on clients go to the runtime's `warn`.
MUST_USE bool server_open(Arena *arena, Runtime *runtime, const ServerOptions *options,
                          Server **out, Diag *diag);
Address server_address(const Server *server);
// Returns once it is stopped and every connection has ended.
void server_run(Server *server);
// From any thread.
void server_stop(Server *server);
