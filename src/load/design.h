// What the first load fixes about a target, and what each run hands to the next.
#pragma once

#include "bind/tables/loaded.h"
#include "syntax/load.h"

// A column that the source or a lookup gives.
typedef struct {
    Str name;
    Type type;  // The target's, nullable.
    int scd;
    int generation;  // How many times columns had been added when it came.
    bool is_key, is_sequence, is_lookup;
    int slot, previous_slot, current_slot;  // The last two are 0 if it has none.
} LoadColumn;
typedef LIST(LoadColumn) LoadColumns;

typedef struct {
    LoadColumns columns;
    Strs key, sequence;
    Str watermark, surrogate;
    int scd;
    bool is_calendar;  // Its source gives its surrogate key.
    bool parks;        // It has had a table of parked rows.
    int generation;

    int64_t runs;  // 0 also after TRUNCATE.
    int64_t last_us, next_number;
    // The target's fingerprint when it last had each key once, and no number from `next_number` on.
    int64_t surveyed;
    Str reached;  // The watermark's value; `ptr` is null if it has none.
} Design;

// Null if it has none.
LoadColumn *design_column(const Design *design, Str name);
// Whether it keeps versions, in the target or in its history table.
static inline bool design_has_versions(const Design *d) {
    return d->scd == 2 || d->scd == 4 || d->scd == 6;
}
// Whether a row holds the newest change and nothing else.
bool design_is_plain(const Design *design);
static inline bool design_counts_keys(const Design *d) {
    return d->surrogate.len && !d->is_calendar;
}

// `*out` is null if no load keeps the table.
MUST_USE bool design_read(Binder *b, const Table *table, Design **out);
MUST_USE bool design_write(Binder *b, Str load_id, const Design *design);
bool design_has_key_of(const Design *a, const Design *b);
// The first clause in which the two differ, as the stored one has it; or null.
const char *design_conflict(Arena *arena, const Design *stored, const Design *stated);

// clauses.c
MUST_USE bool design_check_clauses(Binder *b, const Statement *s);
// Says which of the query's columns the statement stores, and how.
MUST_USE bool design_state(Binder *b, const Statement *s, Fields source, const Expr *is_delete,
                           Design *out);
