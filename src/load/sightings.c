#include "load/sightings.h"

#include <pthread.h>

#include "base/buffer.h"
#include "catalog/bucket.h"

enum { FIRST_BITS = 16, SHARE_OF_MEMORY = 8, PREFETCHED = 16 };

// Open addressing by a hash's high bits, so that growing moves the hashes in order. 0 is free.
typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    size_t most_bytes;
    pthread_mutex_t lock;  // Guards the rest.
    Buffer buffers[2];     // Taken in turn.
    uint64_t *hashes;
    int bits;
    size_t count;
} Sightings;

static size_t home_of(const Sightings *s, uint64_t hash) { return hash >> (64 - s->bits); }

static uint64_t *place_for(const Sightings *s, uint64_t hash) {
    size_t at = home_of(s, hash), mask = ((size_t)1 << s->bits) - 1;
    while (s->hashes[at] && s->hashes[at] != hash) at = (at + 1) & mask;
    return &s->hashes[at];
}

static void resize(Sightings *s, int bits) {
    Buffer *old = &s->buffers[s->bits % 2];
    size_t bytes = sizeof(uint64_t) << bits;
    s->bits = bits;
    s->hashes = memset(buffer_reuse(&s->buffers[bits % 2], bytes), 0, bytes);
    const uint64_t *kept = (const uint64_t *)old->ptr;
    for (size_t i = 0; i < old->len / sizeof *kept; i++) {
        if (kept[i]) *place_for(s, kept[i]) = kept[i];
    }
    buffer_release(old);
}

static bool make_room(Sightings *s, size_t more) {
    if (s->count + more <= (size_t)3 << (s->bits - 2)) return true;
    TRY(sizeof(uint64_t) << (s->bits + 1) <= s->most_bytes);
    resize(s, s->bits + 1);
    return true;
}

static bool note_keys(Call *call) {
    Sightings *s = (Sightings *)call->function;
    uint64_t hashes[BATCH_ROWS + PREFETCHED] = {0};
    Values key = {NEW_ARRAY(call->arena, Value, call->arg_count), call->arg_count, 0};
    for (size_t row = 0; row < call->rows; row++) {
        for (size_t i = 0; i < key.count; i++) key.items[i] = vector_get(&call->args[i], row);
        hashes[row] = bucket_hash(key) | 1;
    }
    memset(call->result.data, false, call->rows);
    pthread_mutex_lock(&s->lock);
    size_t rows = make_room(s, call->rows) ? call->rows : 0;
    for (size_t row = 0; row < rows; row++) {
        __builtin_prefetch(&s->hashes[home_of(s, hashes[row + PREFETCHED])]);
        uint64_t *place = place_for(s, hashes[row]);
        s->count += RESULT(call, bool)[row] = !*place;
        *place = hashes[row];
    }
    pthread_mutex_unlock(&s->lock);
    return true;
}

const Function *sightings_open(Arena *arena, Runtime *runtime) {
    Sightings *s = NEW(arena, Sightings);
    *s = (Sightings){{.name = "LOAD INTO", .kernel = note_keys, .sees_null = true, .varies = true},
                     runtime->memory_bytes / SHARE_OF_MEMORY,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .bits = FIRST_BITS - 1};
    for (size_t i = 0; i < COUNT_OF(s->buffers); i++)
        buffer_open(&s->buffers[i], arena, &runtime->budget);
    resize(s, FIRST_BITS);
    return &s->function;
}
