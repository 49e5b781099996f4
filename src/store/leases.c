#include "store/leases.h"

#include <unistd.h>

#include "store/beacon.h"
#include "store/conditional.h"
#include "store/internal.h"

#define LEASES_FOLDER SYSTEM_FOLDER "/leases"
#define NOTHING_NEEDED INT64_MAX

// A lease's note is a time, or one of these.
enum { SINCE_IT_WAS_WRITTEN, SINCE_EVER };
enum { SECOND_US = 1000000 };

typedef struct Leases Lease;
typedef struct Holder Holder;
struct Holder {
    Lease *lease;
    int64_t since_us;
    Holder *next, **place;
};

// Statements come and go between two beats with no request, as an earlier time covers a later one.
struct Leases {
    Store *store;
    Str path;
    Heart heart;  // Its mutex guards the rest.
    Holder *holders;
    bool written, covers_past;
    double tried_seconds;  // When it was last written, or refused; 0 after its removal.
};

int64_t store_lake_time_us(Store *s) {
    return store_now_ns(s, STR(SYSTEM_FOLDER)) / 1000 / SECOND_US * SECOND_US;
}

static int64_t earliest_need(const Lease *lease) {
    int64_t since_us = NOTHING_NEEDED;
    for (const Holder *holder = lease->holders; holder; holder = holder->next)
        since_us = MIN(since_us, holder->since_us);
    return since_us;
}

static void write_lease(Lease *lease, int64_t note) {
    Arena *arena = arena_open(NULL);
    lease->tried_seconds = clock_seconds();
    lease->covers_past = note == SINCE_EVER;
    lease->written |= store_put_if(lease->store, lease->path, beacon_text(arena, note),
                                   (Precondition){0}, arena, &(Written){0}, &(Diag){0});
    arena_close(arena);
}

static void renew(void *argument) {
    Lease *lease = argument;
    if (lease->holders) {
        write_lease(lease, earliest_need(lease));
    } else if (lease->written) {
        (void)!store_remove_if(lease->store, lease->path, (Str){0}, &(Diag){0});
        lease->written = false;
        lease->tried_seconds = 0;
    }
}

static void end_lease(void *argument) {
    Lease *lease = argument;
    heart_stop(&lease->heart);
    lease->holders = NULL;
    renew(lease);
}

static Lease *lease_of(Store *s) {
    pthread_mutex_lock(&s->mutex);
    if (!s->leases) {
        Str path = path_join(s->arena, STR(LEASES_FOLDER), random_uuid(s->arena));
        s->leases = CLONE(s->arena, (Lease){s, .path = path});
        heart_start(&s->leases->heart, renew, s->leases);
        arena_defer(s->arena, end_lease, s->leases);
    }
    pthread_mutex_unlock(&s->mutex);
    return s->leases;
}

static void let_go(void *argument) {
    Holder *holder = argument;
    pthread_mutex_lock(&holder->lease->heart.mutex);
    *holder->place = holder->next;
    if (holder->next) holder->next->place = holder->place;
    pthread_mutex_unlock(&holder->lease->heart.mutex);
}

void store_hold_lease(Store *s, bool whole_past, Arena *arena) {
    Lease *lease = lease_of(s);
    pthread_mutex_lock(&lease->heart.mutex);
    bool is_fresh = lease->tried_seconds &&
                    clock_seconds() - lease->tried_seconds < (double)beacon_seconds() / 2;
    if (!is_fresh || (whole_past && !lease->covers_past)) {
        write_lease(lease, whole_past       ? SINCE_EVER
                           : lease->holders ? earliest_need(lease)
                                            : SINCE_IT_WAS_WRITTEN);
    }
    int64_t since_us = whole_past ? SINCE_EVER : MAX(store_lake_time_us(s), SINCE_EVER);
    Holder *holder = CLONE(arena, (Holder){lease, since_us, lease->holders, &lease->holders});
    if (holder->next) holder->next->place = &holder->next;
    lease->holders = holder;
    pthread_mutex_unlock(&lease->heart.mutex);
    arena_defer(arena, let_go, holder);
}

static MUST_USE bool read_leases(Store *s, Str own, bool tidies, Arena *arena, int64_t *since_us,
                                 Diag *diag) {
    Blobs objects;
    Strs paths = {0}, lapsed = {0};
    TRY(store_list_objects(s, STR(LEASES_FOLDER), arena, &objects, diag));
    EACH (object, objects) {
        if (!str_equal(object->key, own) && object->size) APPEND(arena, &paths, object->key);
    }
    Fetched *leases = NEW_ARRAY(arena, Fetched, paths.count);
    TRY(store_fetch_all(s, paths, arena, leases, diag));
    for (size_t i = 0; i < paths.count; i++) {
        if (!beacon_is_lit(s, paths.items[i], &leases[i])) {
            APPEND(arena, &lapsed, paths.items[i]);
            continue;
        }
        int64_t note = beacon_note(arena, &leases[i]);
        if (note == SINCE_IT_WAS_WRITTEN) note = leases[i].modified_ns / 1000;
        *since_us = MIN(*since_us, note / SECOND_US * SECOND_US);
    }
    return !tidies || store_remove_files(s, lapsed, diag);
}

bool store_oldest_lease(Store *s, bool tidies, int64_t *since_us, Diag *diag) {
    Lease *lease = lease_of(s);
    pthread_mutex_lock(&lease->heart.mutex);
    *since_us = earliest_need(lease);
    pthread_mutex_unlock(&lease->heart.mutex);
    Arena *arena = arena_open(NULL);
    bool ok = read_leases(s, lease->path, tidies, arena, since_us, diag);
    arena_close(arena);
    return ok;
}

bool store_back_off(Runtime *runtime, int attempt, Diag *diag) {
    enum { FIRST_US = 10000, MOST_DOUBLINGS = 5 };
    uint32_t random;
    random_bytes(&random, sizeof random);
    usleep(random % ((uint32_t)FIRST_US << MIN(attempt, MOST_DOUBLINGS)));
    return runtime_check(runtime, diag);
}
