// Works out one key at a time: what the tables have of it, what the batch brings, and so which rows
// they must have.
#pragma once

#include "expr/twins.h"
#include "load/internal.h"

typedef struct {
    Value *cells;  // One for each slot.
    bool kept;     // Of a stored row: it stays, or another takes its place.
} Row;
typedef LIST(Row *) RowList;

// What a key's rows go to.
typedef struct Outbox Outbox;

typedef struct {
    Load *load;
    Arena *arena;  // Reset for each key.
    Outbox *outbox;
    Diag *diag;
    RowList rows[PARTS + 1];  // By origin.
    const Row *streamed;      // A row of the batch that went straight to the target.
    bool differs;             // Its visible rows change in more than their sequence.
    bool stands;              // Its stored row is its newest change.
} KeyWork;

static inline int64_t cell_of(const Row *row, int slot) {
    return row->cells[slot].null ? 0 : (int64_t)row->cells[slot].integer;
}
static inline bool is_null(const Row *row, int slot) { return row->cells[slot].null; }
static inline void set_cell(Row *row, int slot, int64_t n) {
    row->cells[slot].null = false;
    row->cells[slot].integer = n;
}
static inline bool cells_differ(const Row *a, const Row *b, int slot) {
    return value_compare(&a->cells[slot], &b->cells[slot]);
}

// rows.c
// A null `row` gives a row of nulls.
Row *row_copy(KeyWork *k, const Row *row);
// By T-SQL's order of these slots.
int rows_compare(const Row *a, const Row *b, Ints slots);
// Sorts changes by their sequence, and a delete after a row; or versions by their start.
void sort_changes(const Load *l, RowList changes);
void sort_versions(const Load *l, RowList versions);
int compare_changes(const Load *l, const Row *a, const Row *b);
// As T-SQL would print it, but text in quotes.
Str value_shown(Arena *arena, Value value);
const char *key_text(Arena *arena, Values key);
const char *row_key_text(KeyWork *k, const Row *row);

// outbox.c
Outbox *outbox_open(Arena *arena, Load *l, Sink **changers);
void outbox_use_worker(Outbox *outbox, int worker);
// Puts `row` in the place of `old`, which may be null, unless they are equal.
MUST_USE bool put_row(KeyWork *k, Part part, const Row *row, Row *old);
MUST_USE bool remove_row(KeyWork *k, Part part, const Row *old);
// Deletes the part's rows that are not kept.
MUST_USE bool sweep(KeyWork *k, Part part);
MUST_USE bool outbox_finish(Outbox *outbox, Sink *totals, Diag *diag);

// doubts.c
// Takes out of the stored rows the columns that are only compared, if there is a way to do that
// later.
void leave_unread(Load *l, Stream *target);
// Updates that are counted as unchanged, but may differ in an unread column.
typedef struct Doubts Doubts;
Doubts *doubts_open(Arena *arena, Load *l, Sink *changer);
// Copies a batch for the target's changer. `sent` tells the rows that it has had already.
MUST_USE bool doubts_add(Doubts *d, int worker, const Batch *batch, const bool *sent, Diag *diag);
// Sends those that differ, and corrects the counts.
MUST_USE bool doubts_settle(Doubts *d, int worker, Diag *diag);

// timeline.c

// A row of the target as the changes so far make it.
typedef struct {
    Row *row;
    Row *old;  // The stored row that it continues, or null.
    const Row *opener;
    int generation;  // Of the columns that it has been given.
} Version;

typedef struct {
    LIST(Version) versions;
    Row *shared;  // The values that every version shows.
    const Row *newest;
    int generation;
    bool removed;  // Type 4: the last delete takes the target's row away.
} Timeline;

// Starts from stored rows, which are in order, where the changes that made them are not kept.
void timeline_resume(KeyWork *k, Timeline *t, RowList versions, int generation);
// `old` is the stored version that the change opened, or null.
void timeline_apply(KeyWork *k, Timeline *t, const Row *change, Row *old);
// Gives every version the shared and generated values.
void timeline_finish(KeyWork *k, Timeline *t);

// changes.c
// Of spellings of the key that tie, the first in binary order wins.
void take_first_spelling(const Load *l, Row *kept, const Row *other);
// Parks, drops and collapses the incoming rows, and gives those that are to be loaded, in order.
MUST_USE bool take_incoming(KeyWork *k, RowList *out);
// Applies them, after or among what is stored, and updates the stored changes.
MUST_USE bool replay(KeyWork *k, RowList incoming, RowList versions, Timeline *out);

// key.c
MUST_USE bool reduce_key(KeyWork *k);
MUST_USE bool add_fixed_rows(KeyWork *k);

// reducer.c
// A set of the target's rows that a snapshot brings unchanged, which so never reach the reducer.
typedef struct Unchanged Unchanged;
// The test's tags are the rows' ids, which it adds to the set.
TwinTest note_unchanged(Load *l, Unchanged **out);
// `sorted` is in the order of the key. `unchanged` may be null.
MUST_USE bool add_reducer(Load *l, Stream sorted, Unchanged *unchanged, const Reducer **out);

// spread.c
// All that a reducer needs of its load.
void wire_load(Wire *w, Load *l);
// As a reducer's `add_up`. Every vertex gave out numbers from `first_number` on.
void add_up_load(Wire *w, Load *l, int64_t first_number);
// If the reducer ran on vertices: checks what they found, and changes the tables.
MUST_USE bool apply_spools(Load *l, const Reducer *reducer, int64_t first_number);
