// Locks on folders. Each has a handle of its own, so they hold between threads as between
// processes.
#include <errno.h>
#include <time.h>

#include "store/beacon.h"
#include "store/internal.h"

enum { CHECK_EVERY_US = 20000 };

typedef struct {
    Backend *backend;
    int handle;
    LockMode mode;
} Lock;

// The system's wait cannot be cancelled, so a thread of its own does it, and can be left behind.
typedef struct {
    Lock lock;
    Arena *arena;
    int error;
    atomic_bool over;  // Set by the first to end: the thread, or the caller that gives up.
} Wait;

static void release_lock(void *argument) {
    Lock *lock = argument;
    lock->backend->close(lock->backend, lock->handle);
}

static void *wait_in_line(void *argument) {
    Wait *wait = argument;
    Lock lock = wait->lock;
    wait->error = lock.backend->lock(lock.backend, lock.handle, lock.mode, true);
    if (!atomic_exchange(&wait->over, true)) return NULL;
    release_lock(&lock);
    arena_close(wait->arena);
    return NULL;
}

static bool ends_soon(pthread_t thread) {
    int64_t end_us = clock_now_us() + CHECK_EVERY_US;
    struct timespec end = {end_us / 1000000, end_us % 1000000 * 1000};
    return !pthread_timedjoin_np(thread, NULL, &end);
}

// After ECANCELED the handle is no longer the caller's to close.
static int await_lock(Lock lock, Runtime *runtime) {
    Arena *arena = arena_open(NULL);
    Wait *wait = CLONE(arena, (Wait){lock, .arena = arena});
    pthread_t thread;
    int error = pthread_create(&thread, NULL, wait_in_line, wait);
    while (!error && !ends_soon(thread)) {
        if (runtime_check(runtime, &(Diag){0}) || atomic_exchange(&wait->over, true)) continue;
        pthread_detach(thread);
        return ECANCELED;
    }
    error = error ? ENOLCK : wait->error;
    arena_close(arena);
    return error;
}

// The last holder may have removed the folder, and another process may have made it again.
static int check_still_named(Backend *b, const char *name, Entry opened) {
    Entry named;
    int error = b->stat(b, name, &named);
    return !error && named.identity != opened.identity ? ENOENT : error;
}

static int take_lock(Lock *lock, const char *name, Runtime *waiter) {
    Backend *b = lock->backend;
    Entry opened;
    int error = b->open(b, name, OPEN_READ, &lock->handle, &opened);
    if (error) return error;
    error = b->lock(b, lock->handle, lock->mode, false);
    if (error == EWOULDBLOCK && waiter) error = await_lock(*lock, waiter);
    if (!error) error = check_still_named(b, name, opened);
    if (error && error != ECANCELED) release_lock(lock);
    return error;
}

bool store_await_lock(Store *s, Str folder, LockMode mode, Runtime *waiter, Arena *arena,
                      LockResult *out, Diag *diag) {
    if (store_is_remote(s, folder)) return beacon_lock(s, folder, mode, waiter, arena, out, diag);
    const char *name;
    TRY(locate(s, folder, arena, &name, diag));
    Lock lock = {s->backend, .mode = mode};
    int error = take_lock(&lock, name, waiter);
    if (!error) arena_defer(arena, release_lock, CLONE(arena, lock));
    *out = !error ? LOCK_TAKEN : error == EWOULDBLOCK ? LOCK_BUSY : LOCK_NO_FOLDER;
    if (error == ECANCELED) return FAIL(diag, E_CANCELLED, NOWHERE, "interrupted");
    return error == EWOULDBLOCK || is_missing(error) || succeeded(error, "lock", folder, diag);
}

bool store_lock(Store *s, Str folder, LockMode mode, Arena *arena, LockResult *out, Diag *diag) {
    return store_await_lock(s, folder, mode, NULL, arena, out, diag);
}
