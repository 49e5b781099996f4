#include "load/sightings.h"

#include <pthread.h>

#include "base/buffer.h"
#include "catalog/bucket.h"

enum { FIRST_BITS = 16, CACHED_BITS = 20, SHARE_OF_MEMORY = 8, PREFETCHED = 16 };
// An entry is the high bits of a hash, and a bit for each of the keys that share them. Whole
// numbers share with their neighbours, so that keys which were counted out take little room.
enum { NEIGHBOURS = 16 };

// Open addressing by a hash's high bits, so that growing moves the entries in order. 0 is free.
typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    size_t most_bytes;
    pthread_mutex_t lock;  // Guards the rest.
    Buffer buffers[2];     // Taken in turn.
    uint64_t *entries;
    int bits;
    size_t count;
} Sightings;

static size_t home_of(const Sightings *s, uint64_t hash) { return hash >> (64 - s->bits); }

static uint64_t *place_for(const Sightings *s, uint64_t entry) {
    size_t at = home_of(s, entry), mask = ((size_t)1 << s->bits) - 1;
    while (s->entries[at] && (s->entries[at] ^ entry) >> NEIGHBOURS) at = (at + 1) & mask;
    return &s->entries[at];
}

static void resize(Sightings *s, int bits) {
    Buffer *old = &s->buffers[s->bits % 2];
    size_t bytes = sizeof(uint64_t) << bits;
    s->bits = bits;
    s->entries = memset(buffer_reuse(&s->buffers[bits % 2], bytes), 0, bytes);
    const uint64_t *kept = (const uint64_t *)old->ptr;
    for (size_t i = 0; i < old->len / sizeof *kept; i++) {
        if (kept[i]) *place_for(s, kept[i]) = kept[i];
    }
    buffer_release(old);
}

static bool make_room(Sightings *s, size_t more) {
    bool can_grow = sizeof(uint64_t) << (s->bits + 1) <= s->most_bytes;
    // Searches are shorter in an emptier set, which pays while it fits the cache.
    size_t eighths = can_grow && s->bits < CACHED_BITS ? 3 : 6;
    if (s->count + more <= eighths << (s->bits - 3)) return true;
    if (can_grow) resize(s, s->bits + 1);
    return can_grow;
}

static uint64_t entry_for(uint64_t hash, uint64_t number) {
    return hash >> NEIGHBOURS << NEIGHBOURS | 1U << number % NEIGHBOURS;
}

static uint64_t scatter(uint64_t n) {
    n = (n ^ n >> 32) * 0x9E3779B97F4A7C15;
    return (n ^ n >> 32) * 0xD6E8FEB86659FD93;
}

static void make_entries(const Call *call, uint64_t *entries) {
    const Vector *last = &call->args[call->arg_count - 1];
    bool ends_in_number = type_is_integer(last->type);
    Values key = {NEW_ARRAY(call->arena, Value, call->arg_count), call->arg_count - ends_in_number,
                  0};
    for (size_t row = 0; row < call->rows; row++) {
        for (size_t i = 0; i < key.count; i++) key.items[i] = vector_get(&call->args[i], row);
        uint64_t hash = key.count ? bucket_hash(key) : 0, number = hash;
        if (ends_in_number) {
            number = vector_is_null(last, row) ? 0 : (uint64_t)vector_integer(last, row);
            hash = scatter(hash + number / NEIGHBOURS);
        }
        entries[row] = entry_for(hash, number);
    }
}

static bool note_keys(Call *call) {
    Sightings *s = (Sightings *)call->function;
    uint64_t entries[BATCH_ROWS + PREFETCHED] = {0};
    make_entries(call, entries);
    memset(call->result.data, false, call->rows);
    pthread_mutex_lock(&s->lock);
    size_t rows = make_room(s, call->rows) ? call->rows : 0;
    for (size_t row = 0; row < rows; row++) {
        __builtin_prefetch(&s->entries[home_of(s, entries[row + PREFETCHED])]);
        uint64_t *place = place_for(s, entries[row]), before = *place;
        *place |= entries[row];
        s->count += !before;
        RESULT(call, bool)[row] = *place != before;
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
