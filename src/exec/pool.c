#include "exec/pool.h"

enum {
    FIRST_SESSION_ID = 51,  // Tools take lower ones for the server's own.
    MOST_IDLE_CACHES = 16,
    CACHE_LIFE_SECONDS = 600,  // A cache never forgets a table, even one that was dropped.
};

struct Pool {
    Runtime *runtime;
    Str lake;
    Strs mounts;
    Database *database;
    Roster roster;  // Its lock also guards the rest.
    Arena *arena;
    LIST(Seat) idle;  // The latest used is last.
};

// DuckDB's limit cannot follow each query as it does for one connection, so each side has half.
static size_t half_memory(const Runtime *runtime) { return runtime->memory_bytes / 2; }

static void drop_cache(Seat *seat) {
    if (seat->cache) arena_close(seat->cache_arena);
    seat->cache = NULL;
}

static void drop_caches(void *argument) {
    EACH (seat, ((Pool *)argument)->idle) drop_cache(seat);
}

bool pool_open(Arena *arena, Runtime *runtime, Str lake, Strs mounts, Pool **out, Diag *diag) {
    Store *store;
    TRY(store_open(arena, lake, mounts, &store, diag));
    arena = arena_open(arena);
    Pool *pool = *out = CLONE(
        arena,
        (Pool){runtime, lake, mounts, .roster.lock = PTHREAD_MUTEX_INITIALIZER, .arena = arena});
    arena_defer(arena, drop_caches, pool);
    return database_open(arena, runtime, store, half_memory(runtime), &pool->database, diag);
}

void pool_configure(Pool *pool, ConnectionOptions *options, Runtime *runtime) {
    options->lake = pool->lake;
    options->mounts = pool->mounts;
    runtime->budget.limit = runtime->memory_bytes = half_memory(pool->runtime);
    runtime->budget.shared = &pool->runtime->budget;
}

Seat pool_take_seat(Pool *pool) {
    pthread_mutex_lock(&pool->roster.lock);
    Seat seat = pool->idle.count ? pool->idle.items[--pool->idle.count]
                                 : (Seat){.engine = engine_join(pool->arena, pool->database)};
    pthread_mutex_unlock(&pool->roster.lock);
    if (clock_seconds() - seat.cache_birth_seconds > CACHE_LIFE_SECONDS) drop_cache(&seat);
    if (seat.cache) return seat;
    seat.cache_arena = arena_open(NULL);
    seat.cache = catalog_cache_open(seat.cache_arena);
    seat.cache_birth_seconds = clock_seconds();
    return seat;
}

void pool_return_seat(Pool *pool, Seat seat) {
    Seat cold = {0};
    engine_lend(seat.engine, NULL, NULL);
    pthread_mutex_lock(&pool->roster.lock);
    APPEND(pool->arena, &pool->idle, seat);
    if (pool->idle.count > MOST_IDLE_CACHES) {
        Seat *deep = &pool->idle.items[pool->idle.count - MOST_IDLE_CACHES - 1];
        cold = *deep;
        deep->cache = NULL;
    }
    pthread_mutex_unlock(&pool->roster.lock);
    drop_cache(&cold);
}

Roster *pool_enter(Pool *pool, Attendee *attendee) {
    Roster *roster = &pool->roster;
    pthread_mutex_lock(&roster->lock);
    size_t place = 0;
    while (place < roster->attendees.count && roster->attendees.items[place]) place++;
    if (place == roster->attendees.count) PUSH(pool->arena, &roster->attendees);
    roster->attendees.items[place] = attendee;
    attendee->id = FIRST_SESSION_ID + (int)place;
    pthread_mutex_unlock(&roster->lock);
    return roster;
}

void pool_leave(Pool *pool, const Attendee *attendee) {
    pthread_mutex_lock(&pool->roster.lock);
    pool->roster.attendees.items[attendee->id - FIRST_SESSION_ID] = NULL;
    pthread_mutex_unlock(&pool->roster.lock);
}
