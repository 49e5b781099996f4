// How a connection starts: PRELOGIN, TLS and LOGIN7 (MS-TDS 2.2.6.4, 2.2.6.5).
// Invariant: from another machine, no login is read in the clear, and nothing after it.
#pragma once

#include "tds/reply.h"

typedef struct {
    uint32_t version;  // Of TDS.
    size_t packet_bytes;
    Str user, password, database, host, program;
    bool has_utf8;
    const char *refusal;  // Why it cannot be served, whatever its password; or null.
} LoginRequest;

// Agrees on encryption and reads the login. A failure breaks the link.
MUST_USE bool greeting_receive(Arena *arena, Channel *channel, TlsIdentity *identity, bool is_local,
                               LoginRequest *out);
// Tells the client that it is in.
MUST_USE bool greeting_accept(Reply *reply, const LoginRequest *login, ClientState state);
