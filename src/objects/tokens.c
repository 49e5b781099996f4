#include "objects/tokens.h"

#include <math.h>

enum { EARLY_SECONDS = 300 };

struct Keyring {
    FetchCredential *fetch;
    const void *source;
    pthread_mutex_t lock;  // Guards the rest, and is held through a fetch.
    Arena *arena;          // Null before the first.
    Credential held;
    double renew_at, ends_at;  // By the monotonic clock, which no reply corrects.
};

static void close_keyring(void *argument) {
    Keyring *ring = argument;
    if (ring->arena) arena_close(ring->arena);
}

Keyring *keyring_open(Arena *arena, FetchCredential *fetch, const void *source) {
    Keyring *ring = CLONE(arena, (Keyring){fetch, source, .lock = PTHREAD_MUTEX_INITIALIZER});
    arena_defer(arena, close_keyring, ring);
    return ring;
}

static bool renew(Keyring *ring, Container *c, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Credential fresh;
    bool fetched = ring->fetch(c, ring->source, arena, &fresh, diag);
    double now = clock_seconds();
    if (!fetched) {
        arena_close(arena);
        // The old one will do while it lasts.
        TRY(now < ring->ends_at && diag->code != E_CANCELLED);
        ring->renew_at = (now + ring->ends_at) / 2;
        return true;
    }
    close_keyring(ring);
    ring->arena = arena;
    ring->held = fresh;
    double lifetime = fresh.expires ? (double)(fresh.expires - container_seconds(c)) : INFINITY;
    ring->ends_at = now + lifetime;
    ring->renew_at = ring->ends_at - MIN(EARLY_SECONDS, lifetime / 2);
    return true;
}

bool keyring_get(Keyring *ring, Container *c, Arena *arena, Credential *out, Diag *diag) {
    pthread_mutex_lock(&ring->lock);
    bool ok = clock_seconds() < ring->renew_at || renew(ring, c, diag);
    *out = (Credential){str_copy(arena, ring->held.id), str_copy(arena, ring->held.secret),
                        str_copy(arena, ring->held.token), ring->held.expires};
    pthread_mutex_unlock(&ring->lock);
    return ok;
}

bool keyring_discard(Keyring *ring) {
    pthread_mutex_lock(&ring->lock);
    bool expires = ring->held.expires;
    if (expires) ring->renew_at = ring->ends_at = 0;
    pthread_mutex_unlock(&ring->lock);
    return expires;
}

HttpRequest form_post(Arena *arena, Endpoint endpoint, Str path) {
    path = str_format(arena, "%.*s%.*s", STR_ARG(endpoint.path), STR_ARG(path));
    HttpRequest request = {.method = "POST", .endpoint = endpoint, .path = path};
    pairs_add(arena, &request.headers, "content-type", STR("application/x-www-form-urlencoded"));
    return request;
}

bool token_read(Arena *arena, Str path, Str *out, Diag *diag) {
    // The path is not shown, in case the token itself was given in its place.
    return text_of_file(arena, path, out) ||
           FAIL(diag, E_STORAGE, NOWHERE, "cannot read the file of the identity's token: %m");
}
