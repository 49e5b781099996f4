// The sink that sends a publication's rows.
#pragma once

#include "remote/internal.h"

typedef struct {
    Sink sink;
    Remote *remote;
    RemoteName table;
    Columns columns;  // Under the server's names.
    Ints key;
    bool by_changes;
    Ints zoned;  // The datetimeoffset columns whose offsets the server drops.

    pthread_mutex_t lock;  // Guards the rest.
    Columns key_columns;
    Ints key_places;  // 0, 1, ...
    Vector *key_vectors;
    bool writing, mismatched, failed;
    Act act;
    int64_t sent;
    Diag failure;
} Publisher;

// `shape` has the members before the lock, but for `sink`.
Publisher *publisher_open(Arena *arena, Publisher shape);
