// Cuts the order of rows into bins at sampled splitters, and deals rows out to them.
// Bin 2i holds the rows between splitters i - 1 and i, and bin 2i + 1 those equal to splitter i.
// So the odd bins need no sorting, and an even one is always smaller than the whole.
#pragma once

#include "table/sort/pile.h"

enum { MOST_SPLITTERS = 511, SAMPLES_FOR_EACH_SPLITTER = 16 };

// What `deal_rows` needs for each row.
enum { DEALING_BYTES = sizeof(RowRef) + sizeof(uint16_t) };

// A zeroed one has a single bin.
typedef struct {
    bool long_keys;
    RowRefs rows;  // Ascending and distinct.
    int levels;
    UInt128 *prefixes;  // The rows', padded to 2^levels.
} Splitters;

static inline size_t bin_count(const Splitters *splitters) { return 2 * splitters->rows.count + 1; }
static inline bool bin_is_uniform(size_t bin) { return bin % 2; }

// Sorts the sample, and copies the rows that it picks into `arena`.
Splitters splitters_choose(Arena *arena, RowRefs sample, bool long_keys);

typedef struct {
    RowRef *refs;
    size_t *starts;  // One for each bin, and the end.
} Bins;

static inline RowRefs bin_rows(Bins bins, size_t bin) {
    return (RowRefs){bins.refs + bins.starts[bin], bins.starts[bin + 1] - bins.starts[bin]};
}

// Deals out a pile that is in memory, on at most `threads` threads. A bin keeps the pile's order.
MUST_USE bool deal_rows(Runtime *runtime, int threads, const Splitters *splitters, const Pile *pile,
                        Arena *arena, Bins *out, Diag *diag);
