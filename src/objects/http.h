// One HTTP exchange, through libcurl. Owns the connections, which any thread may reuse.
// Invariants:
//   1. Certificates are verified, and no redirect is followed.
//   2. libcurl resends a request when a reused connection dies, so even one call may land twice.
#pragma once

#include "objects/pairs.h"
#include "objects/wording.h"

// Where a service is.
typedef struct {
    Str origin;     // "https://host:port"
    Str authority;  // "host:port"
    Str path;       // Empty, or with a '/' at its start and none at its end.
    bool secure, loopback;
} Endpoint;
// `setting` names where the URL came from. The URL itself is never shown.
MUST_USE bool endpoint_parse(Arena *arena, Str url, const char *setting, Endpoint *out, Diag *diag);
// For one that is sent what anyone could use again, such as a token.
MUST_USE bool endpoint_require_private(Endpoint endpoint, const char *setting, Diag *diag);

typedef struct {
    const char *method;
    Endpoint endpoint;
    Str path, query;  // Encoded. The path includes the endpoint's.
    Pairs headers;    // With names in lower case.
    Str body;
    Strs secrets;  // What the reply must not bring into a message.
} HttpRequest;

typedef struct {
    int status;  // 0 if no whole reply came.
    Pairs headers;
    Str body;
    Str failure;   // Why none came,
    bool lasting;  // and whether it would be so again.
} HttpReply;

typedef struct {
    void *place;  // If not null, the body of a success goes here, and must fit.
    size_t size;
    Arena *arena;  // Otherwise, here.
    bool (*gives_up)(void *context);
    void *context;
    bool is_bulk;  // It may have to wait its turn.
} HttpReceiver;

typedef struct Http Http;
// `ca_file` may be empty. A transfer fails when no byte has moved for `stall_seconds`.
MUST_USE bool http_open(Arena *arena, Str ca_file, int stall_seconds, Http **out, Diag *diag);
HttpReply http_exchange(Http *http, const HttpRequest *request, HttpReceiver receiver,
                        Arena *arena);

// Of "Sun, 06 Nov 1994 08:49:37 GMT", in seconds since 1970; negative if it is no such thing.
int64_t http_parse_date(Arena *arena, Str text);
