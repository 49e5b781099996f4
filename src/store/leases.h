// How the processes that share a lake in an object store ask a vacuum to spare what they use. Each
// has one lease, which says from what time on it needs the lake. Times are the service's.
#pragma once

#include "store/store.h"

// Asks for the lake as it is from now on, or with `whole_past` as it ever was, until `arena`
// closes. A process that cannot write goes without.
void store_hold_lease(Store *s, bool whole_past, Arena *arena);
// The earliest time that a living process needs, or INT64_MAX. Removes the others' leases if
// `tidies`.
MUST_USE bool store_oldest_lease(Store *s, bool tidies, int64_t *since_us, Diag *diag);
// The time of the last reply, in whole seconds: no object that is written later is older.
int64_t store_lake_time_us(Store *s);

// Waits a random while that grows with `attempt`, from 0, before another try at what others want.
MUST_USE bool store_back_off(Runtime *runtime, int attempt, Diag *diag);
