// Credentials that expire: asking for them, and sharing them among threads while they last.
#pragma once

#include "objects/service.h"

typedef struct {
    Str id, secret, token;
    int64_t expires;  // In seconds since 1970, or 0.
} Credential;

typedef bool FetchCredential(Container *c, const void *source, Arena *arena, Credential *out,
                             Diag *diag);

typedef struct Keyring Keyring;
Keyring *keyring_open(Arena *arena, FetchCredential *fetch, const void *source);
// Fetches one first, if none is held or its end is near.
MUST_USE bool keyring_get(Keyring *ring, Container *c, Arena *arena, Credential *out, Diag *diag);
// After a refusal. Gives whether the next one may differ.
bool keyring_discard(Keyring *ring);

// A POST to `path` under the endpoint, whose body will be a form.
HttpRequest form_post(Arena *arena, Endpoint endpoint, Str path);
// Reads a token that the platform keeps fresh in a file.
MUST_USE bool token_read(Arena *arena, Str path, Str *out, Diag *diag);
