// Reads parcels as a source. Each lane takes one parcel after another.
#include <stdlib.h>

#include "spark/exchange/block.h"
#include "spark/exchange/exchange.h"

enum { LANE_BYTES = 1 << 20 };

typedef struct {
    Label label;
    size_t arrival;
    Str blocks;
} Arrived;

typedef struct {
    Source source;
    Arena *arena;
    LIST(Arrived) parcels;
    bool in_order;
    atomic_size_t taken;
} Receiver;

typedef struct {
    Ints wanted;
    Vector **targets;  // By column.
    const char *next, *end;
    int64_t split;
} Lane;

// `Lanes` opens one at a time.
static void *open_lane(Source *source, Ints wanted) {
    Arena *arena = ((Receiver *)source)->arena;
    return CLONE(arena,
                 (Lane){wanted, .targets = NEW_ARRAY(arena, Vector *, source->columns.count)});
}

static bool take_parcel(Receiver *r, Lane *lane) {
    size_t place = r->taken++;
    TRY(place < r->parcels.count);
    Str blocks = r->parcels.items[place].blocks;
    lane->next = blocks.ptr;
    lane->end = blocks.ptr + blocks.len;
    lane->split = r->in_order ? 0 : (int64_t)place;
    return true;
}

static bool read_rows(Source *source, void *state, Batch *batch, int64_t *split, Diag *diag) {
    (void)diag;
    Lane *lane = state;
    batch->rows = 0;
    if (lane->next == lane->end && !take_parcel((Receiver *)source, lane)) return true;
    for (size_t i = 0; i < lane->wanted.count; i++)
        lane->targets[lane->wanted.items[i]] = &batch->columns[i];
    while (lane->next < lane->end && batch->rows + block_rows(lane->next) <= BATCH_ROWS) {
        size_t rows = block_rows(lane->next);
        lane->next = block_read(lane->next, source->columns, lane->targets, batch->rows);
        batch->rows += rows;
    }
    *split = lane->split;
    return true;
}

static bool finish(Source *source, Diag *diag) {
    (void)source, (void)diag;
    return true;
}

static int compare_parcels(const void *a, const void *b) {
    const Arrived *left = a, *right = b;
    if (left->label.sender != right->label.sender) return left->label.sender - right->label.sender;
    if (left->label.split != right->label.split)
        return left->label.split < right->label.split ? -1 : 1;
    return left->arrival < right->arrival ? -1 : 1;
}

Source *receiver_open(Arena *arena, Columns columns, Strs parcels, bool in_order) {
    Receiver *r = CLONE(
        arena, (Receiver){{columns, .open_lane = open_lane, .read = read_rows, .finish = finish},
                          arena_open(arena),
                          .in_order = in_order});
    size_t bytes = 0;
    EACH (parcel, parcels) {
        Label label = parcel_label(*parcel);
        APPEND(arena, &r->parcels,
               (Arrived){label, r->parcels.count, str_slice(*parcel, sizeof label, parcel->len)});
        r->source.estimated_rows += label.rows;
        bytes += parcel->len;
    }
    if (r->parcels.items)
        qsort(r->parcels.items, r->parcels.count, sizeof(Arrived), compare_parcels);
    r->source.most_lanes = in_order ? 1 : 1 + bytes / LANE_BYTES;
    return &r->source;
}
