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

// Whether it starts with abfss://, abfs://, az:// or s3://.
bool is_object_url(Str text);
// Sends nothing. `prefix` is the URL's path, with no '/' at either end.
MUST_USE bool container_open(Arena *arena, Str url, Container **out, Str *prefix, Diag *diag);
// One spelling for each container, with no secret and no '/' at its end.
Str container_url(const Container *c);

typedef struct {
    Str key;  // Of a listed folder, it ends with '/'.
    bool exists;
    uint64_t size;
    int64_t modified_ns;  // By the service's clock.
    Str etag;
} Blob;
typedef LIST(Blob) Blobs;

// The zero value asks for nothing.
typedef struct {
    bool absent;
    Str etag;
} Precondition;

// The service's clock, as of its last reply.
int64_t container_now_ns(Container *c);

// A missing object is no failure for these two.
MUST_USE bool object_stat(Container *c, Str key, Arena *arena, Blob *out, Diag *diag);
MUST_USE bool object_get(Container *c, Str key, Arena *arena, Blob *out, Str *bytes, Diag *diag);

typedef struct {
    uint64_t offset;
    size_t size;
    void *out;
} Span;
// Fetches the spans in parallel, and large ones in pieces. Fails if the object's ETag has changed.
MUST_USE bool object_read(Container *c, const Blob *object, const Span *spans, size_t count,
                          Diag *diag);

// The keys that start with `prefix`, in byte order. Unless `deep`, those with a further '/' are
// given as one folder.
MUST_USE bool objects_list(Container *c, Str prefix, bool deep, Arena *arena, Blobs *out,
                           Diag *diag);

typedef struct {
    bool applied;  // False if the precondition did not hold.
    Str etag;
} Written;
MUST_USE bool object_put(Container *c, Str key, Str bytes, Precondition condition, Arena *arena,
                         Written *out, Diag *diag);
// Within the service, at any size. `from` is a missing object if that gives E_NOT_FOUND.
MUST_USE bool object_copy(Container *c, Str from, Str to, Precondition condition, Arena *arena,
                          Written *out, Diag *diag);
// Removes it if it is there and, with an `etag`, unchanged.
MUST_USE bool object_delete(Container *c, Str key, Str etag, Diag *diag);
MUST_USE bool objects_delete(Container *c, Strs keys, Diag *diag);

// An object that is sent in blocks or parts. Closing `arena` abandons it unless it was finished.
typedef struct Upload Upload;
enum { UPLOAD_PART_MIN_BYTES = 5 << 20, UPLOAD_PARTS_MAX = 10000 };
MUST_USE bool upload_begin(Container *c, Str key, Arena *arena, Upload **out, Diag *diag);
// Parts count from 0. Threads may send them at once, in any order. Only the last may be short.
MUST_USE bool upload_part(Upload *upload, size_t number, Str bytes, Diag *diag);
MUST_USE bool upload_finish(Upload *upload, size_t parts, Diag *diag);
