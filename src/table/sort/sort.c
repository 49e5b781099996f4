#include "table/sort/sort.h"

#include <stdlib.h>

#include "table/sort/radix.h"
#include "table/sort/split.h"

// The references of a bin this large, and their spare copy, are sorted within the cache.
enum { BIN_ROWS = 16 << 10 };

typedef struct {
    bool long_keys;
    Bins bins;
    Buffer *spares;  // One for each worker.
} Sorting;

static int compare_first_rows(const void *a, const void *b, void *long_keys) {
    return row_compare_r(((const Parcel *)a)->refs.items, ((const Parcel *)b)->refs.items,
                         long_keys);
}

static bool sort_bin(void *context, size_t index, int worker, Diag *diag) {
    (void)diag;
    Sorting *sorting = context;
    RowRefs rows = bin_rows(sorting->bins, 2 * index);
    radix_sort(rows, buffer_reuse(&sorting->spares[worker], rows.count * sizeof(RowRef)),
               sorting->long_keys);
    return true;
}

bool sort_pile(Runtime *runtime, Pile *pile, bool long_keys, Arena *arena, RowRefs *out,
               Diag *diag) {
    // Input that was in order until workers shared it out is then in order again.
    qsort_r(pile->parcels.items, pile->parcels.count, sizeof(Parcel), compare_first_rows,
            &long_keys);
    Splitters splitters = {0};
    if (pile->rows > BIN_ROWS) {
        size_t wanted = MIN(pile->rows / BIN_ROWS, MOST_SPLITTERS) * SAMPLES_FOR_EACH_SPLITTER;
        RowRefs sample;
        TRY(pile_sample(pile, wanted, arena, &sample, diag));
        splitters = splitters_choose(arena, sample, long_keys);
    }
    Sorting sorting = {long_keys, .spares = NEW_ARRAY(arena, Buffer, runtime->threads)};
    for (int i = 0; i < runtime->threads; i++)
        buffer_open(&sorting.spares[i], arena, &runtime->budget);
    TRY(deal_rows(runtime, runtime->threads, &splitters, pile, arena, &sorting.bins, diag));
    *out = (RowRefs){sorting.bins.refs, pile->rows};
    return runtime_parallel(runtime, splitters.rows.count + 1, sort_bin, &sorting, diag);
}
