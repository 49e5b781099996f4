#include "store/beacon.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "store/conditional.h"
#include "store/leases.h"

#define LOCKS_FOLDER SYSTEM_FOLDER "/locks"

enum { DEFAULT_SECONDS = 30, MOST_SECONDS = 24 * 3600, SECOND_NS = 1000000000 };

int beacon_seconds(void) {
    long seconds = strtol(getenv("TARN_LEASE_SECONDS") ?: "", NULL, 10);
    return seconds > 0 ? (int)MIN(seconds, MOST_SECONDS) : DEFAULT_SECONDS;
}

// The same for processes that can see each other's ids; 0 if the system does not tell.
static int64_t process_space(void) {
    char boot[64];
    struct stat space;
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file) return 0;
    size_t size = fread(boot, 1, sizeof boot, file);
    fclose(file);
    if (stat("/proc/self/ns/pid", &space)) return 0;
    return (int64_t)(XXH3_64bits_withSeed(boot, size, space.st_ino) >> 1);
}

// beacon = note seconds space process uuid
enum { NOTE, SECONDS, SPACE, PROCESS, FIELDS };

Str beacon_text(Arena *arena, int64_t note) {
    Str unique = random_uuid(arena);
    return str_format(arena, "%" PRId64 " %d %" PRId64 " %d %.*s\n", note, beacon_seconds(),
                      process_space(), getpid(), STR_ARG(unique));
}

static void read_fields(Arena *arena, const Fetched *beacon, int64_t out[FIELDS]) {
    char *rest = (char *)str_to_c(arena, beacon->bytes);
    for (int i = 0; i < FIELDS; i++) out[i] = strtoll(rest, &rest, 10);
}

int64_t beacon_note(Arena *arena, const Fetched *beacon) {
    int64_t fields[FIELDS];
    read_fields(arena, beacon, fields);
    return fields[NOTE];
}

bool beacon_is_lit(Store *s, Str path, const Fetched *beacon) {
    TRY(beacon->exists);
    int64_t fields[FIELDS];
    Arena *arena = arena_open(NULL);
    read_fields(arena, beacon, fields);
    arena_close(arena);
    int64_t age_seconds = (store_now_ns(s, path) - beacon->modified_ns) / SECOND_NS;
    bool is_near = fields[SPACE] && fields[SPACE] == process_space() && fields[PROCESS] > 0;
    return age_seconds <= MIN(fields[SECONDS], MOST_SECONDS) &&
           !(is_near && kill((pid_t)fields[PROCESS], 0) && errno == ESRCH);
}

static void *keep_beating(void *argument) {
    Heart *heart = argument;
    pthread_mutex_lock(&heart->mutex);
    while (heart->running) {
        int64_t next_us = clock_now_us() + (int64_t)beacon_seconds() * 1000000 / 3;
        struct timespec next = {next_us / 1000000, next_us % 1000000 * 1000};
        if (pthread_cond_timedwait(&heart->wake, &heart->mutex, &next) && heart->running)
            heart->beat(heart->context);
    }
    pthread_mutex_unlock(&heart->mutex);
    return NULL;
}

// Without a thread the beacon lapses, as that of a paused process does.
void heart_start(Heart *heart, void (*beat)(void *context), void *context) {
    *heart = (Heart){beat, .context = context};
    pthread_mutex_init(&heart->mutex, NULL);
    pthread_cond_init(&heart->wake, NULL);
    pthread_mutex_lock(&heart->mutex);
    heart->running = !pthread_create(&heart->thread, NULL, keep_beating, heart);
    pthread_mutex_unlock(&heart->mutex);
}

void heart_stop(Heart *heart) {
    pthread_mutex_lock(&heart->mutex);
    bool was_running = heart->running;
    heart->running = false;
    pthread_cond_signal(&heart->wake);
    pthread_mutex_unlock(&heart->mutex);
    if (was_running) pthread_join(heart->thread, NULL);
}

typedef struct {
    Store *store;
    Arena *arena;  // Holds `etag`.
    Str path, etag;
    bool lost;
    Heart heart;
} HeldLock;

static MUST_USE bool write_lock(HeldLock *lock, Precondition condition, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Written written;
    bool ok = store_put_if(lock->store, lock->path, beacon_text(arena, 0), condition, arena,
                           &written, diag);
    if (ok) {
        lock->lost = !written.applied;
        arena_reset(lock->arena);
        lock->etag = str_copy(lock->arena, written.etag);
    }
    arena_close(arena);
    return ok;
}

static void renew_lock(void *argument) {
    HeldLock *lock = argument;
    if (!lock->lost) (void)!write_lock(lock, (Precondition){.etag = lock->etag}, &(Diag){0});
}

static void release_lock(void *argument) {
    HeldLock *lock = argument;
    heart_stop(&lock->heart);
    if (!lock->lost) (void)!store_remove_if(lock->store, lock->path, (Str){0}, &(Diag){0});
}

// A shared lock only looks that no one has the exclusive one.
static MUST_USE bool try_lock(HeldLock *lock, LockMode mode, bool looks_first, Arena *scratch,
                              bool *taken, Diag *diag) {
    Fetched seen = {0};
    if (looks_first) TRY(store_fetch(lock->store, lock->path, scratch, &seen, diag));
    *taken = !beacon_is_lit(lock->store, lock->path, &seen);
    if (!*taken || mode == LOCK_SHARED) return true;
    TRY(write_lock(lock, (Precondition){!seen.exists, seen.etag}, diag));
    *taken = !lock->lost;
    return true;
}

bool beacon_lock(Store *s, Str path, LockMode mode, Runtime *waiter, Arena *arena, LockResult *out,
                 Diag *diag) {
    Str name = str_format(arena, LOCKS_FOLDER "/%016" PRIx64, XXH3_64bits(path.ptr, path.len));
    HeldLock *lock = CLONE(arena, (HeldLock){s, arena_open_deferred(arena), .path = name});
    Arena *scratch = arena_open(arena);
    bool taken;
    for (int attempt = 0;; attempt++, arena_reset(scratch)) {
        bool looks_first = attempt || mode == LOCK_SHARED;
        TRY(try_lock(lock, mode, looks_first, scratch, &taken, diag));
        if (taken || (looks_first && !waiter)) break;
        if (looks_first) TRY(store_back_off(waiter, attempt, diag));
    }
    arena_close(scratch);
    *out = taken ? LOCK_TAKEN : LOCK_BUSY;
    if (!taken || mode == LOCK_SHARED) return true;
    heart_start(&lock->heart, renew_lock, lock);
    arena_defer(arena, release_lock, lock);
    return true;
}
