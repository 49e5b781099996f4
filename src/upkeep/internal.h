// What the commands of `upkeep` share.
#pragma once

#include "base/amounts.h"
#include "bind/binder.h"
#include "exec/internal.h"
#include "upkeep/upkeep.h"

// names.c
Lake upkeep_lake(const Connection *c);
// A mistyped --lake must not pass for a lake in good order.
MUST_USE bool upkeep_check_lake(const Connection *c, Diag *diag);
Binder *upkeep_binder(Work *work, Diag *diag);
MUST_USE bool upkeep_find_table(Binder *b, Str text, ObjectName *out);
// The same for one that may have been dropped.
MUST_USE bool upkeep_find_past(Binder *b, Str text, When when, PastTable *out);
// Spells the parts of `name` that exist as the catalog does. `*out` is the level of the last one.
MUST_USE bool upkeep_spell(Binder *b, ObjectName *name, ObjectLevel *out);

// listing.c: a result set that is made row by row
#define UNKNOWN_NUMBER INT64_MIN
typedef struct {
    Arena *arena;
    Columns columns;
    Values cells;
} Listing;
// `columns` has their names, with blanks between. A number's starts with '#', and a time's with
// '@'.
Listing listing_open(Arena *arena, const char *columns);
// These add the next cell. Empty text and UNKNOWN_NUMBER are null.
void listing_text(Listing *listing, Str text);
void listing_number(Listing *listing, int64_t number);
MUST_USE bool listing_show(Connection *c, const Listing *listing, Diag *diag);

// The rows that count in these files, or UNKNOWN_NUMBER if one does not say.
int64_t live_rows(DataFiles files);

// restore_load.c: restores the table together with what a load keeps beside it
MUST_USE bool restore_with_load(Binder *b, ObjectName name, PastTable *past, When when);
