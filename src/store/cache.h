// Files on this machine that are made from objects, for DuckDB, which cannot read those itself.
// A query *holds* each one under a name of its own, and the cache *keeps* it under a second name,
// which is a hash of the object's URL and ETag.
// Invariants:
//   1. A kept file is whole, and never changes. None is found again after the machine restarts, so
//      none needs a sync.
//   2. The kept files, with those that this process is writing, stay within the limit. Those that
//      are held are evicted last, which does not disturb their holders.
//   3. Only this user can read the folder.
#pragma once

#include "store/store.h"

#define CACHE_SIZE_VARIABLE "TARN_CACHE_SIZE"

// Threads may share one.
typedef struct Cache Cache;
// Closing `arena` lets go of all that it holds.
MUST_USE bool cache_open(Store *s, Arena *arena, Cache **out, Diag *diag);
// One that lets go of its own files when `arena` closes, which must be before `outer` does.
MUST_USE bool cache_open_inner(Cache *outer, Arena *arena, Cache **out, Diag *diag);
// The name on this machine of the folder that all held files are under.
Str cache_held_folder(Store *s, Arena *arena);

// The scans of one process may reserve three quarters of the limit, until they let go. The rest is
// spare, for those that hold only a little at a time.
// False if it does not fit, and from then on for this `cache`.
MUST_USE bool cache_reserve(Cache *cache, uint64_t bytes);
uint64_t cache_spare_bytes(const Cache *cache);
// What a file of this size takes.
uint64_t cache_disk_bytes(uint64_t size);

// `part` tells apart the files that are made from one object. The paths are lake paths.
// Holds the kept file, if there is one.
bool cache_find(Cache *cache, const InFile *object, Str part, Arena *arena, Str *path);
// Where to write one that is then held.
Str cache_new_path(Cache *cache, const InFile *object, Arena *arena);
// Evicts for a file that is being written until `arena` closes.
MUST_USE bool cache_make_room(Cache *cache, uint64_t bytes, Arena *arena, Diag *diag);
// Keeps the finished file in place of any earlier one, unless it is larger than the limit.
MUST_USE bool cache_keep(Cache *cache, const InFile *object, Str part, Str path, Diag *diag);

// The name on this machine of a file, or of a whole copy that lasts until `arena` closes.
MUST_USE bool store_local_copy(Store *s, Str path, Arena *arena, Str *name, Diag *diag);
