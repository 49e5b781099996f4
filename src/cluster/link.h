// A connection to the driver, for one request. It carries 64-bit numbers, and bytes after their
// number; driver/session.py is the other end.
// Invariant: after a failure every call does nothing, and `diag` says what went wrong.
#pragma once

#include "base/buffer.h"

typedef struct {
    int socket;
    Runtime *runtime;
    Diag *diag;
    bool failed;
    Builder unsent;
    Buffer received;
} Link;

// Gives -1 and sets errno if no process of this user's listens there.
int connect_privately(const char *path);
// Takes the socket over. Closing `arena` cancels the request, and waits for the driver to stop it.
Link *link_open(Arena *arena, Runtime *runtime, int socket, Diag *diag);

void link_put_number(Link *link, int64_t number);
void link_put_bytes(Link *link, Str bytes);
// These first send what was put. Bytes last until the next call.
int64_t link_get_number(Link *link);
Str link_get_bytes(Link *link);
