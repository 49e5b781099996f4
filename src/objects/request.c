// Sending a request until it is answered: retries, cancellation, and what a refusal says.
#include <stdlib.h>
#include <unistd.h>

#include "objects/markup.h"
#include "objects/service.h"

enum {
    REQUESTS_AT_ONCE = 16,
    // A store that has never answered is more likely misnamed than busy.
    ATTEMPTS_AT_A_STRANGER = 5,
    MOST_LESSONS = 2,
    FIRST_PAUSE_MS = 50,
    LONGEST_PAUSE_MS = 10000,
    LONGEST_RETRY_AFTER_SECONDS = 60,
    SKEW_SECONDS = 240,
};
#define GRACE_SECONDS 1.0

Request request_for(Arena *arena, const char *method, const char *doing, Str key) {
    return (Request){.arena = arena, .method = method, .doing = doing, .key = key};
}

HttpRequest request_draft(const Request *request) {
    return (HttpRequest){.method = request->method,
                         .query = pairs_query(request->arena, request->query),
                         .headers = pairs_sorted(request->arena, request->headers),
                         .body = request->body};
}

Str request_path(const Request *request, Endpoint container) {
    if (request->to_container) return container.path;
    Str key = key_encoded(request->arena, request->key);
    return str_format(request->arena, "%.*s/%.*s", STR_ARG(container.path), STR_ARG(key));
}

Str request_range(Arena *arena, uint64_t offset, uint64_t size) {
    return str_format(arena, "bytes=%ju-%ju", (uintmax_t)offset, (uintmax_t)(offset + size - 1));
}

Str etag_quoted(Arena *arena, Str etag) {
    if (!etag.len || str_ends_with(etag, STR("\""))) return str_copy(arena, etag);
    return str_format(arena, "\"%.*s\"", STR_ARG(etag));
}

Str response_etag(const Response *response, Arena *arena) {
    Str in_body = markup_text(arena, response->body, "ETag");
    return etag_quoted(arena, text_or(in_body, pairs_get(response->headers, "etag")));
}

bool response_is_missing(const Response *response) {
    return response->status == 404 &&
           !words_contain("NoSuchBucket ContainerNotFound", response->code, false);
}

bool requests_parallel(size_t count, Task *task, void *context, Diag *diag) {
    return runtime_parallel(&(Runtime){.threads = REQUESTS_AT_ONCE}, count, task, context, diag);
}

bool request_back_off(Container *c, int failures, double least_seconds, Diag *diag) {
    uint32_t most_ms = MIN(FIRST_PAUSE_MS << MIN(failures - 1, 16), LONGEST_PAUSE_MS);
    uint32_t pause_ms = most_ms / 2 + arc4random_uniform(most_ms / 2);
    double until = clock_seconds() + least_seconds + pause_ms / 1000.0;
    while (runtime_check(c->runtime, diag)) {
        if (clock_seconds() >= until) return true;
        usleep(10000);
    }
    return false;
}

static bool fail_request(Container *c, const Request *request, Str why, Diag *diag) {
    Str place = request->foreign ? request->foreign->endpoint.origin : c->url;
    Str url = str_format(request->arena, "%.*s%s%.*s", STR_ARG(place), request->key.len ? "/" : "",
                         STR_ARG(request->key));
    return FAIL(diag, E_STORAGE, NOWHERE, "cannot %s %s: %.*s", request->doing, diag_show(url).text,
                STR_ARG(why));
}

static Str describe(const Response *response, Arena *arena) {
    if (!response->status) return response->message;
    return str_format(arena, "HTTP %d%s%.*s%s%.*s", response->status, response->code.len ? " " : "",
                      STR_ARG(response->code), response->message.len ? ": " : "",
                      STR_ARG(response->message));
}

bool request_refused(Container *c, const Request *request, const Response *response, Diag *diag) {
    fail_request(c, request, describe(response, request->arena), diag);
    if (response->status / 100 == 3) {
        diag_hint(diag, "tarn follows no redirects. Check the endpoint and the region.");
    } else if (request->foreign) {
        return false;
    } else if (response->status == 401 || response->status == 403) {
        diag_hint(diag, "%s", c->service->credentials_hint);
    } else if (response->status == 404 && !response_is_missing(response)) {
        diag_hint(diag, "tarn does not create buckets or containers.");
    }
    return false;
}

// The first line of a server's words, fit to print.
static Str cleaned(Arena *arena, Str text, Strs secrets) {
    enum { MOST_BYTES = 400 };
    Builder out = {.arena = arena};
    while (text.len && text.ptr[0] != '\n' && text.ptr[0] != '\r' && out.len < MOST_BYTES) {
        size_t hidden = 0;
        EACH (secret, secrets) {
            if (str_starts_with(text, *secret)) hidden = MAX(hidden, secret->len);
        }
        bool plain = text.ptr[0] >= ' ' && text.ptr[0] < 0x7F;
        builder_add(&out, hidden ? STR("***") : plain ? (Str){text.ptr, 1} : STR("?"));
        text = str_slice(text, MAX(hidden, 1), text.len);
    }
    if (str_ends_with(builder_str(&out), STR("."))) out.len--;
    return builder_str(&out);
}

static Response interpret(const Request *request, const HttpRequest *sent, HttpReply reply) {
    Arena *arena = request->arena;
    Response response = {reply.status, reply.headers, reply.body, .message = reply.failure};
    // S3 sends its 200 before a long copy has ended, and may then send an error, or nothing.
    Str rest = reply.body, content;
    if (response_ok(&response) && request->root.len &&
        !markup_next(&rest, request->root.ptr, &content)) {
        response.status = 500;
        response.message = STR("its reply is not of the kind that was asked for");
    }
    if (response_ok(&response)) return response;
    Str code =
        text_or(markup_text(arena, reply.body, "Code"), member_text(arena, reply.body, "error"));
    Str message = text_or(markup_text(arena, reply.body, "Message"),
                          member_text(arena, reply.body, "error_description"));
    response.code =
        cleaned(arena, text_or(code, pairs_get(reply.headers, "x-ms-error-code")), sent->secrets);
    response.message = cleaned(arena, text_or(message, response.message), sent->secrets);
    if (reply.status == 200 && str_is(code, "PreconditionFailed")) response.status = 412;
    if (reply.status == 200 && str_is(code, "ConditionalRequestConflict")) response.status = 409;
    return response;
}

static bool is_passing(const Request *request, const Response *response) {
    int status = response->status;
    if (!status || status == 408 || status == 429) return true;
    if (str_is(response->code, "CannotVerifyCopySource")) return false;  // There is another way.
    if (status >= 500) return status != 501 && status != 505;
    // After this conflict, an upload in parts must be begun anew.
    if (str_is(response->code, "ConditionalRequestConflict"))
        return strcmp(request->method, "POST") != 0;
    return words_contain(
        "RequestTimeout IncompleteBody OperationAborted Throttling "
        "IDPCommunicationError",
        response->code, false);
}

static double retry_after_seconds(Container *c, const Response *response, Arena *arena) {
    Str text = pairs_get(response->headers, "retry-after");
    int64_t seconds = (int64_t)text_number(text);
    if (text.len && !seconds) seconds = http_parse_date(arena, text) - container_seconds(c);
    return (double)MAX(0, MIN(seconds, LONGEST_RETRY_AFTER_SECONDS));
}

// Gives whether the request was signed with a time far from the service's. The header has whole
// seconds and is from some time since `began`, so each reply only bounds the service's clock.
static bool set_clock(Container *c, const Response *response, double began, int64_t signed_seconds,
                      Arena *arena) {
    int64_t seconds = http_parse_date(arena, pairs_get(response->headers, "date"));
    if (seconds <= 0 || seconds > INT64_MAX / 2000000000) return false;
    int64_t least_ms = seconds * 1000 - (int64_t)(clock_seconds() * 1000) - 1;
    int64_t most_ms = (seconds + 1) * 1000 - (int64_t)(began * 1000);
    int64_t known_ms = c->clock_ahead_ms;
    if (known_ms < least_ms || known_ms > most_ms) c->clock_ahead_ms = least_ms;
    return llabs(seconds - signed_seconds) > SKEW_SECONDS;
}

typedef struct {
    Container *container;
    bool is_bulk;
    double began;
} Patience;

static bool gives_up(void *argument) {
    Patience *p = argument;
    Container *c = p->container;
    if (!c->runtime->cancelled) {
        c->gave_up = false;
        return false;
    }
    if (!p->is_bulk && clock_seconds() - p->began > GRACE_SECONDS) c->gave_up = true;
    return p->is_bulk || c->gave_up;
}

// A server on the way might resolve "..", and Azure takes '\' for '/'.
static bool check_key(Container *c, const Request *request, Diag *diag) {
    bool splits = c->splits_at_backslash;
    // With no key, a request would be for the container itself.
    if (!request->key.len && !request->to_container && !request->foreign)
        return fail_request(c, request, STR("it is a container, and not an object"), diag);
    for (Str rest = request->key; rest.len && !request->to_container;) {
        Str step = text_cut(&rest, '/');
        if (str_is(step, ".") || str_is(step, "..") || (splits && memchr(step.ptr, '\\', step.len)))
            return fail_request(c, request, STR("the service cannot keep such a name"), diag);
    }
    return true;
}

bool request_send(Container *c, const Request *request, Response *out, Diag *diag) {
    Arena *arena = request->arena;
    *out = (Response){0};
    TRY(check_key(c, request, diag));
    for (int failures = 0, lessons = 0;;) {
        Patience patience = {c, request->is_bulk, clock_seconds()};
        if (gives_up(&patience) && !runtime_check(c->runtime, diag)) return false;
        int64_t signed_seconds = container_seconds(c);
        HttpRequest sent = request->foreign ? *request->foreign : (HttpRequest){0};
        TRY(request->foreign || c->service->sign(c, request, &sent, diag));
        HttpReceiver receiver = {
            request->into.out, request->into.size, request->body_arena ?: arena,
            gives_up,          &patience,          request->is_bulk};
        HttpReply reply = http_exchange(c->http, &sent, receiver, arena);
        bool doubtful = out->doubtful;
        *out = interpret(request, &sent, reply);
        out->doubtful = doubtful || (!out->status && !reply.lasting) || out->status >= 500;
        bool skewed = !request->foreign && set_clock(c, out, patience.began, signed_seconds, arena);
        if (response_ok(out)) return true;
        if (!is_passing(request, out)) {
            if (request->foreign || lessons++ == MOST_LESSONS) return true;
            if ((skewed && out->status == 403) || c->service->learn(c, out, arena)) continue;
            return true;
        }
        TRY(runtime_check(c->runtime, diag));
        bool is_stranger = !out->status && !c->clock_ahead_ms;
        failures++;
        if (reply.lasting || failures >= c->attempts ||
            (is_stranger && failures >= ATTEMPTS_AT_A_STRANGER)) {
            Str why = describe(out, arena);
            if (failures > 1) why = str_format(arena, "%.*s (%d attempts)", STR_ARG(why), failures);
            return fail_request(c, request, why, diag);
        }
        TRY(request_back_off(c, failures, retry_after_seconds(c, out, arena), diag));
    }
}

bool request_succeed(Container *c, const Request *request, Response *out, Diag *diag) {
    TRY(request_send(c, request, out, diag));
    return response_ok(out) || request_refused(c, request, out, diag);
}
