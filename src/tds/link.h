// A client's socket, in the clear or through TLS, with limits on waiting.
// Invariant: after one failure, every call fails.
#pragma once

#include "tds/tls.h"

enum { LINK_BUFFER_BYTES = 32 << 10 };

typedef struct {
    int socket;  // It does not block.
    int stall_seconds;
    double deadline;  // By `clock_seconds`, for all calls together; 0 is none.
    Tls *tls;         // Null while bytes go in the clear.
    _Atomic bool broken;
    const char *fault;  // What the client did wrong, if it did not just leave.
    Str unread;         // In `input`.
    char input[LINK_BUFFER_BYTES];
} Link;

// Always false. The first fault is kept.
bool link_break(Link *link, const char *fault);

// Waits until `unread` has a byte. Only the deadline limits that: an idle client has not stalled.
MUST_USE bool link_await(Link *link);
MUST_USE bool link_read(Link *link, void *out, size_t size);
// Under TLS each piece is a record of its own, as drivers expect of a packet.
MUST_USE bool link_write(Link *link, Str bytes, size_t piece_size);
// Whether it has taken more from the socket than was read.
bool link_has_input(const Link *link);
// False if the socket is shut down first.
MUST_USE bool link_pause(Link *link, int milliseconds);

// From now on bytes go through `tls`, which finishes its handshake if it has not yet.
MUST_USE bool link_encrypt(Link *link, Tls *tls);
