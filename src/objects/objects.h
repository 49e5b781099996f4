// objects: requests to one S3 bucket or Azure container. Owns credentials, signing, paging and
// retries. Knows nothing of lakes or folders. Keys are unescaped, and do not start with '/'.
// Every function may be called from any thread, each thread with its own arena.
// Invariants:
//   1. A reader sees all of an object or none of it.
//   2. Of several callers that race to write one key under one condition, at most one gets
//      `applied`, and that one gets it even if its reply was lost. A store that ignores a
//      condition is refused before anything rests on it.
//   3. A write that reports success is durable. One that reports failure may still have landed.
//   4. No diagnostic holds a secret.
#pragma once

#include "base/runtime.h"

typedef struct Container Container;

// Whether it starts with abfss://, abfs://, wasbs://, wasb://, az://, s3:// or s3a://.
bool is_object_url(Str text);
// Sends nothing. `prefix` is the URL's path as it is spelled, with no '/' at either end.
MUST_USE bool container_open(Arena *arena, Str url, Container **out, Str *prefix, Diag *diag);
// One spelling for each container, with no secret and no '/' at its end.
Str container_url(const Container *c);
// Call it before any request. Once `runtime` is cancelled nothing is retried, ranges and parts
// stop at once, and other requests have a second to end, so that clean-ups still work.
void container_watch(Container *c, Runtime *runtime);

// Appends the NAME=VALUE variables with which a process on another machine reaches the container
// as the same identity. Keys that expire are fetched anew, and that process can't renew them.
MUST_USE bool container_variables(Container *c, Arena *arena, Strs *plain, Strs *secret,
                                  Diag *diag);

typedef struct {
    Str key;  // Of a listed folder or folder's marker, it ends with '/'.
    bool exists;
    uint64_t size;
    int64_t modified_ns;  // By the service's clock, in whole seconds.
    Str etag;             // On S3, equal bytes may have equal ETags.
} Blob;
typedef LIST(Blob) Blobs;

// The zero value asks for nothing.
typedef struct {
    bool absent;
    Str etag;
} Precondition;

// The service's clock, as of its last reply.
int64_t container_now_ns(Container *c);

// A missing object is no failure for these three. A folder's marker is missing.
MUST_USE bool object_stat(Container *c, Str key, Arena *arena, Blob *out, Diag *diag);
MUST_USE bool object_get(Container *c, Str key, Arena *arena, Blob *out, Str *bytes, Diag *diag);
// In one request, what there is of a range. `out` tells of the whole object.
MUST_USE bool object_get_range(Container *c, Str key, uint64_t offset, size_t size, Arena *arena,
                               Blob *out, Str *bytes, Diag *diag);

typedef struct {
    uint64_t offset;
    size_t size;
    void *out;
} Span;
// Fetches the spans in parallel, and large ones in pieces. Gives E_CONFLICT if the object's ETag
// has changed, and E_NOT_FOUND if it has gone.
MUST_USE bool object_read(Container *c, const Blob *object, const Span *spans, size_t count,
                          Diag *diag);

// The keys that start with `prefix`, in byte order. Unless `deep`, those with a further '/' are
// given as one folder. `prefix` itself is left out if it is a folder's marker.
MUST_USE bool objects_list(Container *c, Str prefix, bool deep, Arena *arena, Blobs *out,
                           Diag *diag);
MUST_USE bool objects_any(Container *c, Str prefix, bool *out, Diag *diag);

typedef struct {
    bool applied;   // False if the precondition did not hold, or the write was at once replaced.
    bool doubtful;  // After a failure: it may have landed.
    Str etag;
} Written;
MUST_USE bool object_put(Container *c, Str key, Str bytes, Precondition condition, Arena *arena,
                         Written *out, Diag *diag);
// At any size. A missing `from` gives E_NOT_FOUND. On Azure, a new `to` with no condition may be
// seen empty until the call returns.
MUST_USE bool object_copy(Container *c, Str from, Str to, Precondition condition, Arena *arena,
                          Written *out, Diag *diag);
// Fails if a conditional copy of `size` bytes would be refused, as far as that shows without one.
MUST_USE bool object_check_copy(Container *c, Str from, uint64_t size, Str to, Diag *diag);
// Removes it if it is there and, with an `etag`, unchanged. Some S3 servers ignore that
// condition, and there it is only checked beforehand: to exclude a rival, use `object_put`.
MUST_USE bool object_delete(Container *c, Str key, Str etag, Diag *diag);
// Takes a deep listing's keys, its markers included.
MUST_USE bool objects_delete(Container *c, Strs keys, Diag *diag);

// An object that is sent in blocks or parts. Closing `arena` abandons it unless it was finished.
typedef struct Upload Upload;
enum { UPLOAD_PART_MIN_BYTES = 5 << 20, UPLOAD_PARTS_MAX = 10000 };
MUST_USE bool upload_begin(Container *c, Str key, Arena *arena, Upload **out, Diag *diag);
// Parts count from 0. Threads may send them at once, in any order. Only the last may be short.
MUST_USE bool upload_part(Upload *upload, size_t number, Str bytes, Diag *diag);
MUST_USE bool upload_finish(Upload *upload, size_t parts, Diag *diag);
