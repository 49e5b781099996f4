// What the connections of one process share. Any thread may call these.
#pragma once

#include "engine/engine.h"
#include "exec/client.h"

// What a connection needs while it runs a request or has a transaction. Few do at any moment, so
// the same few caches serve all, and stay warm.
typedef struct {
    Engine *engine;
    Arena *cache_arena;
    CatalogCache *cache;
    double cache_birth_seconds;
} Seat;

Seat pool_take_seat(Pool *pool);
void pool_return_seat(Pool *pool, Seat seat);

// Sets the options' lake and mounts, and the runtime's share of the memory.
void pool_configure(Pool *pool, ConnectionOptions *options, Runtime *runtime);
// Gives the attendee its id.
Roster *pool_enter(Pool *pool, Attendee *attendee);
void pool_leave(Pool *pool, const Attendee *attendee);
