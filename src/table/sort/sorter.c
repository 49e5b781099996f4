#include "table/sort/sorter.h"

#include "table/sort/sort.h"
#include "table/sort/spill.h"

enum {
    LARGEST_SLAB_BYTES = 8 << 20,
    LEAST_SPILLED_BIN_BYTES = 64 << 10,  // Smaller writes and reads cost more than they carry.
    MOST_SPILLED_BINS = 255,
};

// The rows that one worker has in memory.
typedef struct {
    Arena *arena;
    Buffer *slab;  // The one being filled.
    Pile pile;
    size_t reserved_bytes;  // Of the budget, for dealing the rows out later.
} Holding;

struct Sorter {
    Arena *arena;
    Runtime *runtime;
    Store *store;
    bool long_keys;
    Regroup *regroup;
    void *regroup_context;
    Holding *holdings;
    pthread_mutex_t lock;  // For opening `spill`.
    Spill *spill;          // Where the holdings overflow to.
    size_t load_bytes;     // What the spilled rows that are sorted at one time may cost.
    SortedRows *take;
    void *take_context;
};

// Rows may fill the budget this far. The rest is for encoding them, and for the sources.
static size_t high_water_bytes(const Sorter *s) { return s->runtime->budget.limit / 8 * 5; }

// A worker may hold this much even when others have used the budget up.
static size_t least_holding_bytes(const Sorter *s) {
    return MAX(s->runtime->budget.limit / 16 / s->runtime->threads, PARCEL_BYTES);
}

static size_t sorting_cost(size_t rows, size_t bytes) { return bytes + rows * DEALING_BYTES; }

static void return_reserve(Sorter *s, Holding *holding) {
    budget_return(&s->runtime->budget, holding->reserved_bytes);
    holding->reserved_bytes = 0;
}

static void empty_holding(Sorter *s, Holding *holding) {
    return_reserve(s, holding);
    if (holding->arena) arena_close(holding->arena);
    *holding = (Holding){0};
}

static void empty_holdings(void *sorter) {
    Sorter *s = sorter;
    for (int i = 0; i < s->runtime->threads; i++) empty_holding(s, &s->holdings[i]);
}

Sorter *sorter_open(Arena *arena, Runtime *runtime, Store *store, bool long_keys, Regroup *regroup,
                    void *context) {
    Sorter *s = CLONE(arena, (Sorter){.arena = arena_open(arena),
                                      .runtime = runtime,
                                      .store = store,
                                      .long_keys = long_keys,
                                      .regroup = regroup,
                                      .regroup_context = context,
                                      .holdings = NEW_ARRAY(arena, Holding, runtime->threads),
                                      .lock = PTHREAD_MUTEX_INITIALIZER});
    arena_defer(arena, empty_holdings, s);
    return s;
}

static bool slab_has_room(const Buffer *slab, size_t bytes) {
    return slab && slab->len + bytes + BUFFER_SLACK <= slab->capacity;
}

static RowRefs hold_parcel(Sorter *s, Holding *holding, size_t count, size_t bytes) {
    Budget *budget = &s->runtime->budget;
    if (!holding->arena) holding->arena = arena_open(NULL);
    if (!slab_has_room(holding->slab, bytes)) {
        size_t usual =
            MIN(4 * holding->pile.bytes, MIN(least_holding_bytes(s), LARGEST_SLAB_BYTES));
        holding->slab = NEW(holding->arena, Buffer);
        buffer_open(holding->slab, holding->arena, budget);
        buffer_grow(holding->slab, MAX(usual, bytes + BUFFER_SLACK));
    }
    size_t padding = -bytes % _Alignof(RowRef);
    RowRefs refs = {(RowRef *)(holding->slab->ptr + holding->slab->len), count};
    holding->slab->len += bytes + padding;
    pile_add(holding->arena, &holding->pile, (Parcel){.refs = refs, .bytes = bytes});
    holding->reserved_bytes += count * DEALING_BYTES;
    budget_force(budget, count * DEALING_BYTES);
    return refs;
}

static bool sample_within_budget(Sorter *s, const Pile *pile, size_t count, Arena *arena,
                                 RowRefs *out, Diag *diag) {
    size_t affordable = s->runtime->budget.limit / 8 / (pile->bytes / pile->rows) + 1;
    return pile_sample(pile, pile->file ? MIN(count, affordable) : count, arena, out, diag);
}

// Opens a spill in `arena`, with about `bins` bins that would share `pile` evenly.
static bool open_spill(Sorter *s, const Pile *pile, size_t bins, Arena *arena, Diag *diag) {
    Splitters splitters = {0};
    if (bins) {
        Arena *scratch = arena_open(arena);
        size_t wanted = MIN(bins, MOST_SPILLED_BINS) * SAMPLES_FOR_EACH_SPLITTER;
        RowRefs sample;
        TRY(sample_within_budget(s, pile, wanted, scratch, &sample, diag));
        if (s->regroup) s->regroup(s->regroup_context, sample);
        splitters = splitters_choose(arena, sample, s->long_keys);
        arena_close(scratch);
    }
    return spill_open(arena, s->runtime, s->store, splitters, &s->spill, diag);
}

// The first rows to overflow stand in for all that are still to come.
static bool spill_holding(void *sorter, size_t index, int worker, Diag *diag) {
    (void)worker;
    Sorter *s = sorter;
    Holding *holding = &s->holdings[index];
    if (!holding->pile.rows) return true;
    size_t bins = s->regroup ? 0 : holding->pile.bytes / LEAST_SPILLED_BIN_BYTES;
    pthread_mutex_lock(&s->lock);
    bool ok = s->spill || open_spill(s, &holding->pile, bins, s->arena, diag);
    pthread_mutex_unlock(&s->lock);
    return_reserve(s, holding);
    ok = ok && spill_add(s->spill, &holding->pile, diag);
    empty_holding(s, holding);
    return ok;
}

static bool make_room(Sorter *s, int worker, size_t bytes, Diag *diag) {
    const Holding *holding = &s->holdings[worker];
    bool fits = slab_has_room(holding->slab, bytes) ||
                holding->pile.bytes < least_holding_bytes(s) ||
                budget_used(&s->runtime->budget) + bytes < high_water_bytes(s);
    return fits || spill_holding(s, worker, worker, diag);
}

bool sorter_add(Sorter *s, int worker, size_t count, size_t row_bytes, RowRefs *out, Diag *diag) {
    size_t bytes = count * sizeof(RowRef) + row_bytes;
    TRY(make_room(s, worker, bytes, diag));
    *out = hold_parcel(s, &s->holdings[worker], count, bytes);
    return true;
}

bool sorter_seal(Sorter *s, Diag *diag) {
    return !s->spill || runtime_parallel(s->runtime, s->runtime->threads, spill_holding, s, diag);
}

static Pile held_rows(const Sorter *s, Arena *arena) {
    Pile all = {0};
    for (int i = 0; i < s->runtime->threads; i++) {
        EACH (parcel, s->holdings[i].pile.parcels) pile_add(arena, &all, *parcel);
    }
    return all;
}

bool sorter_sample(Sorter *s, size_t count, Arena *arena, RowRefs *out, Diag *diag) {
    assert(s->regroup);
    Pile all = s->spill ? s->spill->piles[0] : held_rows(s, arena);
    return sample_within_budget(s, &all, count, arena, out, diag);
}

static bool hand_over_holdings(Sorter *s, Diag *diag) {
    Arena *arena = arena_open(s->arena);
    Pile all = held_rows(s, arena);
    for (int i = 0; i < s->runtime->threads; i++) return_reserve(s, &s->holdings[i]);
    RowRefs sorted;
    bool ok = sort_pile(s->runtime, &all, s->long_keys, arena, &sorted, diag) &&
              s->take(s->take_context, sorted, diag);
    arena_close(arena);
    empty_holdings(s);
    return ok;
}

typedef struct {
    Sorter *sorter;
    const Pile *pile;
    bool may_spill;
} Loading;

// Brings a parcel into the holdings, unless it is there, and gives its rows their final groups.
static bool load_parcel(void *context, size_t index, int worker, Diag *diag) {
    const Loading *loading = context;
    Sorter *s = loading->sorter;
    const Parcel *parcel = &loading->pile->parcels.items[index];
    RowRefs refs = parcel->refs;
    if (loading->pile->file) {
        TRY(!loading->may_spill || make_room(s, worker, parcel->bytes, diag));
        refs = hold_parcel(s, &s->holdings[worker], refs.count, parcel->bytes);
        TRY(parcel_read(loading->pile->file, parcel, refs.items, diag));
    }
    if (s->regroup) s->regroup(s->regroup_context, refs);
    return true;
}

static bool load_pile(Sorter *s, const Pile *pile, bool may_spill, Diag *diag) {
    Loading loading = {s, pile, may_spill};
    return runtime_parallel(s->runtime, pile->parcels.count, load_parcel, &loading, diag);
}

// Sorts and hands over the parcels of `load`, and leaves it empty.
static bool drain_load(Sorter *s, Pile *load, Diag *diag) {
    if (!load->rows) return true;
    TRY(load_pile(s, load, false, diag));
    load->parcels.count = load->rows = load->bytes = 0;
    return hand_over_holdings(s, diag);
}

static bool drain_spill(Sorter *s, const Spill *spill, Diag *diag);

// Spills a pile that is too large to sort once more, into bins that are chosen from all of it.
static bool drain_large_pile(Sorter *s, const Pile *pile, Diag *diag) {
    size_t loads = sorting_cost(pile->rows, pile->bytes) / s->load_bytes + 1;
    size_t bins = MIN(8 * loads, s->load_bytes / s->runtime->threads / LEAST_SPILLED_BIN_BYTES + 2);
    Arena *arena = arena_open(s->arena);
    bool ok = open_spill(s, pile, bins, arena, diag) && load_pile(s, pile, true, diag) &&
              sorter_seal(s, diag);
    s->regroup = NULL;
    ok = ok && drain_spill(s, s->spill, diag);
    arena_close(arena);
    return ok;
}

static bool load_has_room(const Sorter *s, const Pile *load, size_t rows, size_t bytes) {
    return sorting_cost(load->rows + rows, load->bytes + bytes) <= s->load_bytes;
}

static bool drain_spill(Sorter *s, const Spill *spill, Diag *diag) {
    Pile load = {.file = spill->file};
    for (size_t bin = 0; bin < bin_count(&spill->splitters); bin++) {
        const Pile *pile = &spill->piles[bin];
        if (!load_has_room(s, &load, pile->rows, pile->bytes)) TRY(drain_load(s, &load, diag));
        if (!load_has_room(s, &load, pile->rows, pile->bytes) && !bin_is_uniform(bin)) {
            TRY(drain_large_pile(s, pile, diag));
            continue;
        }
        EACH (parcel, pile->parcels) {
            if (!load_has_room(s, &load, parcel->refs.count, parcel->bytes))
                TRY(drain_load(s, &load, diag));
            pile_add(spill->arena, &load, *parcel);
        }
    }
    return drain_load(s, &load, diag);
}

bool sorter_drain(Sorter *s, SortedRows *take, void *context, Diag *diag) {
    s->take = take;
    s->take_context = context;
    if (!s->spill) {
        Pile all = held_rows(s, s->arena);
        return (!s->regroup || load_pile(s, &all, false, diag)) && hand_over_holdings(s, diag);
    }
    size_t used = budget_used(&s->runtime->budget), high_water = high_water_bytes(s);
    s->load_bytes = MAX(high_water - MIN(used, high_water), high_water / 4);
    return drain_spill(s, s->spill, diag);
}
