// Small files that several processes read and replace, in a folder or in an object store.
#pragma once

#include "store/store.h"

typedef struct {
    bool exists;
    Str bytes;
    Str etag;  // Only in an object store.
    int64_t modified_ns;
} Fetched;

// One request. A missing file is no failure.
MUST_USE bool store_fetch(Store *s, Str path, Arena *arena, Fetched *out, Diag *diag);
// All at once, where they lie in an object store.
MUST_USE bool store_fetch_all(Store *s, Strs paths, Arena *arena, Fetched *out, Diag *diag);
// Replaces the file if it is still as it was `seen`. In a folder the caller's lock sees to that.
// S3's ETag is a hash, so no two callers may write the same bytes unless either will do.
MUST_USE bool store_swap(Store *s, Str path, const Fetched *seen, Str bytes, bool *swapped,
                         Diag *diag);
