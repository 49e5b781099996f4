// The server's side of TLS, between buffers: the caller moves the bytes, since TDS 7 wraps the
// handshake in its own packets.
#pragma once

#include <sys/types.h>

#include "base/diag.h"

typedef struct TlsIdentity TlsIdentity;
typedef struct Tls Tls;

// The paths name PEM files. If they are null, it makes a certificate and signs it itself.
MUST_USE bool tls_identity_open(Arena *arena, const char *certificate_path, const char *key_path,
                                TlsIdentity **out, Diag *diag);

// Null if there is no memory for it. A handshake inside packets cannot be that of TLS 1.3.
Tls *tls_open(Arena *arena, TlsIdentity *identity, bool inside_packets);
// Bytes from the client, and bytes for it.
MUST_USE bool tls_feed(Tls *tls, Str bytes);
size_t tls_drain(Tls *tls, char *out, size_t room);

// These give 0 if they must be fed first, and less after a failure.
int tls_handshake(Tls *tls);
ssize_t tls_decrypt(Tls *tls, char *out, size_t room);

MUST_USE bool tls_encrypt(Tls *tls, Str bytes);
// Whether it holds input that `tls_decrypt` has not given.
bool tls_has_input(Tls *tls);
