// What the services share, and the table of what each does in its own way.
#pragma once

#include <pthread.h>

#include "objects/http.h"
#include "objects/objects.h"

// The metadata that tells one write from all others.
#define WRITE_ID "tarnwrite"
// Starts the name of an object that tries a store's conditions. Listings leave it out.
#define PROBE_PREFIX ".tarn-probe-"

// A request before it is addressed and signed, as it is anew for each attempt.
typedef struct Request Request;
struct Request {
    Arena *arena;
    const char *method;
    const char *doing;  // For messages: "cannot `doing` URL".
    Str key;
    bool to_container;  // Then `key` is only for messages.
    Pairs query, headers;
    Str body;
    const Blob *source;  // Of a copy.
    Span into;           // Where the body of a success goes, if not to
    Arena *body_arena;   // this, or else to `arena`.
    bool is_bulk;        // No clean-up needs it.
    Str root;            // An element that the body of a success has, or else it failed late.
    // If not null, this is sent in its place, to another service.
    const HttpRequest *foreign;
};

typedef struct {
    int status;
    Pairs headers;
    Str body;
    Str code, message;  // Of an error.
    bool doubtful;      // An attempt got no answer, or none that says what it did.
} Response;
static inline bool response_ok(const Response *r) { return r->status / 100 == 2; }

struct Upload {
    Container *container;
    Str key, write_id;
    Str id;  // S3's.
    bool finished;
    atomic_bool target_takes_no_parts;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    Strs etags;
};

// Bytes to send, or a range of an object.
typedef struct {
    size_t number;
    Str bytes;
    const Blob *source;
    uint64_t offset, size;
} UploadPart;

typedef struct {
    const char *write_id_header;
    const char *credentials_hint;
    MUST_USE bool (*sign)(Container *c, const Request *request, HttpRequest *out, Diag *diag);
    // Whether a refusal has taught it what makes another attempt worthwhile.
    bool (*learn)(Container *c, const Response *refusal, Arena *arena);
    MUST_USE bool (*variables)(Container *c, Arena *arena, Pairs *plain, Pairs *secret, Diag *diag);
    const char *marker_parameter, *most_parameter;  // Of a listing.
    void (*shape_list)(Request *request);
    // Adds a page's objects to `out`, and gives the next page's marker: empty after the last.
    // False if the reply has neither that nor an end.
    MUST_USE bool (*read_page)(Str reply, Arena *scratch, Arena *arena, Blobs *out, Str *marker);
    MUST_USE bool (*remove)(Container *c, Strs keys, Arena *arena, Diag *diag);
    // Fails if a write of the key would be refused. It changes nothing.
    MUST_USE bool (*try_key)(Container *c, Str key, Arena *arena, Diag *diag);
    // These three complete a PUT of the object's key.
    void (*shape_put)(Request *request);
    void (*shape_part)(Request *request, const Upload *upload, UploadPart part);
    void (*shape_finish)(Request *request, const Upload *upload, size_t parts);
    // These two may be null.
    MUST_USE bool (*begin)(Upload *upload, Arena *arena, Diag *diag);
    void (*abandon)(Upload *upload, Arena *arena);
    // Copies in one piece, with no condition, or leaves `out` unapplied for another way.
    MUST_USE bool (*copy)(Container *c, const Blob *from, Str to, Arena *arena, Written *out,
                          Diag *diag);
} Service;

typedef enum { WRITE_WHOLE, WRITE_IN_PARTS, WRITE_KINDS } WriteKind;

struct Container {
    const Service *service;
    void *account;  // The service's own state.
    Str url;
    Str ca_file;
    bool is_genuine;  // The service itself, and not a server that speaks its protocol.
    bool has_lax_if_match;
    bool splits_at_backslash;
    Http *http;
    int attempts;
    Runtime *runtime;
    atomic_bool gave_up;             // On a request, since the runtime was cancelled.
    atomic_bool relays_parts;        // It can't copy a range by itself.
    _Atomic int64_t clock_ahead_ms;  // Of the monotonic clock. 0 before the first reply.
    pthread_mutex_t probe_lock;      // Guards the rest.
    bool honours_conditions[WRITE_KINDS];
};

static inline int64_t container_seconds(Container *c) { return container_now_ns(c) / 1000000000; }

// request.c

Request request_for(Arena *arena, const char *method, const char *doing, Str key);
// All but its endpoint, path and signature.
HttpRequest request_draft(const Request *request);
Str request_path(const Request *request, Endpoint container);
static inline Str key_encoded(Arena *arena, Str key) { return percent_encode(arena, key, "-_.~/"); }
// "bytes=FIRST-LAST"
Str request_range(Arena *arena, uint64_t offset, uint64_t size);
// Tries until the answer is one that another attempt would not change. It may be a refusal.
MUST_USE bool request_send(Container *c, const Request *request, Response *out, Diag *diag);
// Reports a refusal, and gives false.
bool request_refused(Container *c, const Request *request, const Response *response, Diag *diag);
// Both of those.
MUST_USE bool request_succeed(Container *c, const Request *request, Response *out, Diag *diag);
// Waits, for longer after more failures, unless it is cancelled.
MUST_USE bool request_back_off(Container *c, int failures, double least_seconds, Diag *diag);
// Runs tasks that each wait for a request.
MUST_USE bool requests_parallel(size_t count, Task *task, void *context, Diag *diag);
// Whether it says that there is no such object, in a container that is there.
bool response_is_missing(const Response *response);
// From a header or from XML, in the one spelling.
Str etag_quoted(Arena *arena, Str etag);
// Of what a write has written.
Str response_etag(const Response *response, Arena *arena);

// read.c

// With no body. `out->status` is 404 for a missing object.
MUST_USE bool object_head(Container *c, Str key, Arena *arena, Response *out, Diag *diag);
bool response_is_folder(const Response *response);
// Adds to `out` in the service's order. With `most` other than 0, it ends once there are any.
MUST_USE bool list_pages(Container *c, Str prefix, bool deep, int most, Arena *arena, Blobs *out,
                         Diag *diag);
// Reports that an object which was pinned has changed or gone, or any other refusal.
bool pinned_refused(Container *c, const Request *request, Str key, const Response *response,
                    Diag *diag);

// write.c

static inline bool is_conditional(Precondition p) { return p.absent || p.etag.len; }

// Sends a request that writes an object marked with `write_id`, and finds out whether it did.
// With no id, it does not read back. `last` is the answer, with status 0 if none came.
MUST_USE bool write_settled(Container *c, Request *request, Str write_id, Precondition condition,
                            Written *out, Response *last, Diag *diag);
// Refuses a store that ignores conditions. It tries them beside `key`, once.
MUST_USE bool conditions_check(Container *c, Str key, WriteKind kind, Diag *diag);
// Whether the condition is already known not to hold.
MUST_USE bool condition_has_failed(Container *c, Str key, Precondition condition, Arena *arena,
                                   bool *out, Diag *diag);
// Each on its own.
MUST_USE bool objects_delete_singly(Container *c, Strs keys, Diag *diag);

// upload.c

bool response_refuses_copy(const Response *response);
MUST_USE bool upload_commit(Upload *upload, size_t parts, Precondition condition, Arena *arena,
                            Written *out, Response *last, Diag *diag);

// Each service fills in the container, from what stands between its URL's "//" and path.
MUST_USE bool s3_open(Container *c, Arena *arena, Str authority, Diag *diag);
MUST_USE bool azure_open(Container *c, Arena *arena, Str authority, Diag *diag);
