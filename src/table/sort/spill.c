#include "table/sort/spill.h"

enum { PREFETCHED_ROWS = 16 };

bool spill_open(Arena *arena, Runtime *runtime, Store *store, Splitters splitters, Spill **out,
                Diag *diag) {
    Spill *spill = CLONE(arena, (Spill){.arena = arena,
                                        .runtime = runtime,
                                        .splitters = splitters,
                                        .lock = PTHREAD_MUTEX_INITIALIZER,
                                        .piles = NEW_ARRAY(arena, Pile, bin_count(&splitters))});
    TRY(store_new_spill(store, arena, &spill->file, diag));
    for (size_t bin = 0; bin < bin_count(&splitters); bin++) spill->piles[bin].file = spill->file;
    *out = spill;
    return true;
}

// Copies the first of `rows` into one parcel.
static Parcel wrap_parcel(RowRefs rows, Buffer *space) {
    size_t count = 0, bytes = 0;
    while (count < rows.count && bytes < PARCEL_BYTES)
        bytes += sizeof(RowRef) + rows.items[count++].size;
    RowRef *refs = buffer_reuse(space, bytes);
    for (size_t i = 0, offset = count * sizeof *refs; i < count; offset += refs[i++].size) {
        const RowRef *ahead = &rows.items[MIN(i + PREFETCHED_ROWS, rows.count - 1)];
        __builtin_prefetch(ahead->row);
        __builtin_prefetch(ahead->row + ahead->size / 2);
        __builtin_prefetch(ahead->row + ahead->size - 1);
        refs[i] = rows.items[i];
        copy_with_slack(space->ptr + offset, refs[i].row, refs[i].size);
        refs[i].offset = offset;
    }
    return (Parcel){.refs.count = count, .bytes = bytes};
}

static bool write_bin(Spill *spill, size_t bin, RowRefs rows, Buffer *space, Diag *diag) {
    while (rows.count) {
        Parcel parcel = wrap_parcel(rows, space);
        TRY(runtime_check(spill->runtime, diag));
        TRY(spill_append(spill->file, buffer_str(space), &parcel.offset, diag));
        pthread_mutex_lock(&spill->lock);
        pile_add(spill->arena, &spill->piles[bin], parcel);
        pthread_mutex_unlock(&spill->lock);
        rows = (RowRefs){rows.items + parcel.refs.count, rows.count - parcel.refs.count};
    }
    return true;
}

bool spill_add(Spill *spill, const Pile *pile, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Buffer space;
    buffer_open(&space, arena, &spill->runtime->budget);
    Bins bins;
    bool ok = deal_rows(spill->runtime, 1, &spill->splitters, pile, arena, &bins, diag);
    for (size_t bin = 0; ok && bin < bin_count(&spill->splitters); bin++)
        ok = write_bin(spill, bin, bin_rows(bins, bin), &space, diag);
    arena_close(arena);
    return ok;
}
