#include "table/sort/split.h"

#include <stdlib.h>

enum { SEARCHED_TOGETHER = 8, LEAST_STRIPE_ROWS = 32 << 10 };

Splitters splitters_choose(Arena *arena, RowRefs sample, bool long_keys) {
    qsort_r(sample.items, sample.count, sizeof *sample.items, row_compare_r, &long_keys);
    size_t wanted = MIN(MAX(sample.count / SAMPLES_FOR_EACH_SPLITTER, 1), MOST_SPLITTERS);
    RowRefs rows = {NEW_ARRAY(arena, RowRef, wanted), 0};
    for (size_t i = 1; i <= wanted; i++) {
        RowRef picked = sample.items[i * sample.count / (wanted + 1)];
        if (rows.count && !row_compare(&rows.items[rows.count - 1], &picked, long_keys)) continue;
        if (long_keys) {
            Str key = row_long_key(&picked);
            picked.size = (uint32_t)(key.len + LENGTH_BYTES);
            picked.row = arena_copy(arena, key.ptr, picked.size);
        }
        rows.items[rows.count++] = picked;
    }
    int levels = 64 - __builtin_clzll(rows.count);
    UInt128 *prefixes = NEW_ARRAY(arena, UInt128, (size_t)1 << levels);
    for (size_t i = 0; i < (size_t)1 << levels; i++)
        prefixes[i] = i < rows.count ? row_prefix(&rows.items[i]) : ~(UInt128)0;
    return (Splitters){long_keys, rows, levels, prefixes};
}

// The row has the same prefix as splitter `low`.
static size_t bin_by_long_key(const Splitters *splitters, const RowRef *ref, size_t low) {
    for (size_t high = splitters->rows.count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = row_compare(ref, &splitters->rows.items[middle], true);
        if (!order) return 2 * middle + 1;
        if (order > 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return 2 * low;
}

// Several binary searches without branches, in step, so that their loads overlap.
SPECIALIZED void find_bins(const Splitters *splitters, const RowRef *refs, size_t count,
                           uint16_t *bins) {
    const UInt128 *prefixes = splitters->prefixes;
    size_t below[SEARCHED_TOGETHER] = {0};
    for (size_t step = (size_t)1 << splitters->levels >> 1; step; step /= 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            below[i] += step & -(size_t)(prefixes[below[i] + step - 1] < row_prefix(&refs[i]));
    }
    for (size_t i = 0; i < count; i++) {
        bool tied = prefixes && prefixes[below[i]] == row_prefix(&refs[i]);
        bins[i] =
            (uint16_t)(tied && splitters->long_keys ? bin_by_long_key(splitters, &refs[i], below[i])
                                                    : 2 * below[i] + tied);
    }
}

// One thread's run of parcels.
typedef struct {
    const Parcel *first, *end;
    uint16_t *bins;  // One for each row.
    size_t *places;  // One for each bin: its rows here, and later where the next goes.
} Stripe;

typedef struct {
    const Splitters *splitters;
    LIST(Stripe) stripes;
    RowRef *dealt;
} Dealing;

static bool count_stripe(void *context, size_t index, int worker, Diag *diag) {
    (void)worker, (void)diag;
    const Dealing *dealing = context;
    const Stripe *stripe = &dealing->stripes.items[index];
    uint16_t *bins = stripe->bins;
    for (const Parcel *parcel = stripe->first; parcel < stripe->end; parcel++) {
        RowRefs refs = parcel->refs;
        size_t i = 0;
        for (; i + SEARCHED_TOGETHER <= refs.count; i += SEARCHED_TOGETHER)
            find_bins(dealing->splitters, refs.items + i, SEARCHED_TOGETHER, bins + i);
        for (; i < refs.count; i++) find_bins(dealing->splitters, refs.items + i, 1, bins + i);
        for (i = 0; i < refs.count; i++) stripe->places[*bins++]++;
    }
    return true;
}

static bool deal_stripe(void *context, size_t index, int worker, Diag *diag) {
    (void)worker, (void)diag;
    const Dealing *dealing = context;
    const Stripe stripe = dealing->stripes.items[index];
    const uint16_t *bins = stripe.bins;
    RowRef *dealt = dealing->dealt;
    for (const Parcel *parcel = stripe.first; parcel < stripe.end; parcel++) {
        RowRefs refs = parcel->refs;
        for (size_t i = 0; i < refs.count; i++) dealt[stripe.places[*bins++]++] = refs.items[i];
    }
    return true;
}

static void cut_stripes(Arena *arena, Dealing *dealing, const Pile *pile, int threads,
                        uint16_t *bins) {
    size_t share = MAX(pile->rows / threads + 1, LEAST_STRIPE_ROWS), rows = share;
    Stripe *stripe = NULL;
    EACH (parcel, pile->parcels) {
        if (!stripe || rows >= share) {
            stripe = PUSH(arena, &dealing->stripes);
            *stripe = (Stripe){.first = parcel,
                               .bins = bins,
                               .places = NEW_ARRAY(arena, size_t, bin_count(dealing->splitters))};
            rows = 0;
        }
        stripe->end = parcel + 1;
        rows += parcel->refs.count;
        bins += parcel->refs.count;
    }
}

bool deal_rows(Runtime *runtime, int threads, const Splitters *splitters, const Pile *pile,
               Arena *arena, Bins *out, Diag *diag) {
    Buffer *space = NEW(arena, Buffer);
    buffer_open(space, arena, &runtime->budget);
    *out = (Bins){buffer_extend(space, pile->rows * DEALING_BYTES),
                  NEW_ARRAY(arena, size_t, bin_count(splitters) + 1)};
    Dealing dealing = {.splitters = splitters, .dealt = out->refs};
    cut_stripes(arena, &dealing, pile, threads, (uint16_t *)(out->refs + pile->rows));
    TRY(runtime_parallel(runtime, dealing.stripes.count, count_stripe, &dealing, diag));
    for (size_t bin = 0, next = 0; bin < bin_count(splitters); out->starts[++bin] = next) {
        EACH (stripe, dealing.stripes) {
            size_t rows = stripe->places[bin];
            stripe->places[bin] = next;
            next += rows;
        }
    }
    return runtime_parallel(runtime, dealing.stripes.count, deal_stripe, &dealing, diag);
}
