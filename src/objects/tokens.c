#include "objects/tokens.h"

enum { EARLY_SECONDS = 300 };

struct Keyring {
    FetchCredential *fetch;
    const void *source;
    pthread_mutex_t lock;  // Guards the rest, and is held through a fetch.
    Arena *arena;          // Null before the first.
    Credential held;
    int64_t renew_at;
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

static bool renew(Keyring *ring, Container *c, int64_t now, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Credential fresh;
    if (!ring->fetch(c, ring->source, arena, &fresh, diag)) {
        arena_close(arena);
        // The old one will do while it lasts.
        TRY(ring->renew_at && now < ring->held.expires && diag->code != E_CANCELLED);
        ring->renew_at = (now + ring->held.expires) / 2;
        return true;
    }
    close_keyring(ring);
    ring->arena = arena;
    ring->held = fresh;
    int64_t early = MIN(EARLY_SECONDS, (fresh.expires - now) / 2);
    ring->renew_at = fresh.expires ? fresh.expires - early : INT64_MAX;
    return true;
}

bool keyring_get(Keyring *ring, Container *c, Arena *arena, Credential *out, Diag *diag) {
    pthread_mutex_lock(&ring->lock);
    int64_t now = container_now_ns(c) / 1000000000;
    bool ok = now < ring->renew_at || renew(ring, c, now, diag);
    *out = (Credential){str_copy(arena, ring->held.id), str_copy(arena, ring->held.secret),
                        str_copy(arena, ring->held.token), ring->held.expires};
    pthread_mutex_unlock(&ring->lock);
    return ok;
}

bool keyring_discard(Keyring *ring) {
    pthread_mutex_lock(&ring->lock);
    bool expires = ring->held.expires;
    if (expires) ring->renew_at = 0;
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
