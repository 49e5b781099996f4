// An object that a process rewrites now and then, to show that it lives. It stands in for a lock
// where there are none.
// Invariants:
//   1. Only the service's clock says whether one has lapsed.
//   2. Its process may have been paused, and go on after that. So nothing is correct only because
//      of a beacon.
#pragma once

#include <pthread.h>

#include "store/swap.h"

// How long a beacon lasts unless it is rewritten: TARN_LEASE_SECONDS, or 30.
int beacon_seconds(void);
// Never the same twice. `note` is the owner's own.
Str beacon_text(Arena *arena, int64_t note);
int64_t beacon_note(Arena *arena, const Fetched *beacon);
// False if it is missing or has lapsed, or its process ran on this machine and has ended.
bool beacon_is_lit(Store *s, Str path, const Fetched *beacon);

// Calls `beat` on a thread of its own, with `mutex` held, thrice in a beacon's time.
typedef struct {
    void (*beat)(void *context);
    void *context;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    pthread_t thread;
    bool running;
} Heart;
void heart_start(Heart *heart, void (*beat)(void *context), void *context);
void heart_stop(Heart *heart);

// `store_await_lock` for a path in an object store.
MUST_USE bool beacon_lock(Store *s, Str path, LockMode mode, Runtime *waiter, Arena *arena,
                          LockResult *out, Diag *diag);
