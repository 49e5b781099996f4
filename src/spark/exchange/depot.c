// Parcels in a spill file, which is mapped once they have all come.
#include <pthread.h>

#include "spark/exchange/exchange.h"

enum { PADDING_BYTES = 16 };

typedef struct {
    uint64_t offset, size;
} Extent;

typedef struct {
    Post post;
    Store *store;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    SpillFile *file;
    LIST(Extent) extents;
} Depot;

static bool keep_parcel(Post *post, Str parcel, Diag *diag) {
    Depot *s = (Depot *)post;
    pthread_mutex_lock(&s->lock);
    Extent *extent = PUSH(s->arena, &s->extents);
    extent->size = parcel.len;
    bool ok = (s->file || store_new_spill(s->store, s->arena, &s->file, diag)) &&
              spill_append(s->file, parcel, &extent->offset, diag);
    pthread_mutex_unlock(&s->lock);
    return ok;
}

Post *depot_open(Arena *arena, Store *store) {
    return &CLONE(arena,
                  (Depot){
                      {keep_parcel}, store, PTHREAD_MUTEX_INITIALIZER, .arena = arena_open(arena)})
                ->post;
}

bool depot_parcels(Post *depot, Strs *out, Diag *diag) {
    static const char padding[PADDING_BYTES];
    Depot *s = (Depot *)depot;
    Str all;
    *out = (Strs){0};
    if (!s->file) return true;
    TRY(spill_append(s->file, (Str){padding, sizeof padding}, &(uint64_t){0}, diag) &&
        spill_map(s->file, s->arena, &all, diag));
    EACH (extent, s->extents) APPEND(s->arena, out, (Str){all.ptr + extent->offset, extent->size});
    return true;
}
