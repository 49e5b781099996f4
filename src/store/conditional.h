// What an object store has in place of renames and locks: ETags, conditions and its own clock.
// Paths are lake paths. Unless a comment says otherwise, they must lie in an object store.
#pragma once

#include "objects/objects.h"
#include "store/store.h"

// The service's clock, as of its last reply.
int64_t store_now_ns(Store *s, Str path);

// One request each. A missing object is no failure. `key` is the lake path.
MUST_USE bool store_head(Store *s, Str path, Arena *arena, Blob *out, Diag *diag);
MUST_USE bool store_get(Store *s, Str path, Arena *arena, Blob *out, Str *bytes, Diag *diag);
// All objects under `folder`, at any depth, in byte order. Each `key` is a lake path.
MUST_USE bool store_list_objects(Store *s, Str folder, Arena *arena, Blobs *out, Diag *diag);

MUST_USE bool store_put_if(Store *s, Str path, Str bytes, Precondition condition, Arena *arena,
                           Written *out, Diag *diag);
// Within one container, and so with no download.
MUST_USE bool store_copy_if(Store *s, Str from, Str to, Precondition condition, Arena *arena,
                            Written *out, Diag *diag);
// Fails if such a copy of `size` bytes would be refused, as far as that shows without one.
MUST_USE bool store_check_copy(Store *s, Str from, uint64_t size, Str to, Arena *arena, Diag *diag);
// Removes one object, if it is there and, with an `etag`, unchanged.
MUST_USE bool store_remove_if(Store *s, Str path, Str etag, Diag *diag);
