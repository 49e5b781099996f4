// Reading objects and listing them.
#include <stdlib.h>

#include "objects/service.h"

enum { PIECE_BYTES = 4 << 20 };

bool response_is_folder(const Response *response) {
    return str_equal_fold(pairs_get(response->headers, "x-ms-meta-hdi_isfolder"), STR("true")) ||
           str_is(pairs_get(response->headers, "x-ms-resource-type"), "directory");
}

static Blob blob_of(Str key, const Response *response, Arena *arena, Arena *scratch) {
    if (!response_ok(response) || response_is_folder(response)) return (Blob){.key = key};
    Str total = pairs_get(response->headers, "content-range");
    text_cut(&total, '/');
    int64_t seconds = http_parse_date(scratch, pairs_get(response->headers, "last-modified"));
    return (Blob){
        .key = key,
        .exists = true,
        .size = text_number(text_or(total, pairs_get(response->headers, "content-length"))),
        .modified_ns = seconds_as_ns(seconds),
        .etag = etag_quoted(arena, pairs_get(response->headers, "etag")),
    };
}

bool object_head(Container *c, Str key, Arena *arena, Response *out, Diag *diag) {
    Request request = request_for(arena, "HEAD", "read", key);
    TRY(request_send(c, &request, out, diag));
    if (!response_ok(out) && out->status != 404 && !out->code.len) {
        // S3 gives its reason only in a body.
        request.method = "GET";
        pairs_add(arena, &request.headers, "range", request_range(arena, 0, 1));
        TRY(request_send(c, &request, out, diag));
        request = request_for(arena, "HEAD", "read", key);
        if (out->status == 416) TRY(request_send(c, &request, out, diag));
    }
    return response_ok(out) || response_is_missing(out) || request_refused(c, &request, out, diag);
}

bool object_stat(Container *c, Str key, Arena *arena, Blob *out, Diag *diag) {
    Arena *scratch = arena_open(NULL);
    Response response;
    bool ok = object_head(c, key, scratch, &response, diag);
    if (ok) *out = blob_of(key, &response, arena, scratch);
    arena_close(scratch);
    return ok;
}

static bool get(Container *c, Request *request, Arena *arena, Blob *out, Response *response,
                Diag *diag) {
    request->body_arena = arena;
    TRY(request_send(c, request, response, diag));
    *out = blob_of(request->key, response, arena, request->arena);
    if (response->status == 200 && out->exists) out->size = response->body.len;
    if (!out->exists) response->body = STR("");
    return response_ok(response) || response_is_missing(response) || response->status == 416 ||
           request_refused(c, request, response, diag);
}

bool object_get(Container *c, Str key, Arena *arena, Blob *out, Str *bytes, Diag *diag) {
    Request request = request_for(arena_open(NULL), "GET", "read", key);
    Response response;
    bool ok = get(c, &request, arena, out, &response, diag);
    *bytes = response.body;
    arena_close(request.arena);
    return ok;
}

static bool check_range(Container *c, const Request *request, Response *response, uint64_t offset,
                        uint64_t size, Diag *diag) {
    Str range = pairs_get(response->headers, "content-range");
    text_cut(&range, ' ');
    if (text_number(text_cut(&range, '-')) == offset && response->body.len == size) return true;
    response->message = STR("it sent other bytes than the range that was asked for");
    return request_refused(c, request, response, diag);
}

static bool get_range(Container *c, Request *request, uint64_t offset, size_t size, Arena *arena,
                      Blob *out, Str *bytes, Diag *diag) {
    Response response;
    pairs_add(request->arena, &request->headers, "range",
              request_range(request->arena, offset, size));
    for (int attempt = 1;; attempt++) {
        TRY(get(c, request, arena, out, &response, diag));
        *bytes = response.body;
        if (response.status != 416) break;
        TRY(object_stat(c, request->key, arena, out, diag));
        if (out->size <= offset) return true;
        // A longer one has taken its place.
        if (attempt == c->attempts) return request_refused(c, request, &response, diag);
    }
    if (!out->exists || (!bytes->len && out->size <= offset)) return true;
    return check_range(c, request, &response, offset, MIN(size, out->size - offset), diag);
}

bool object_get_range(Container *c, Str key, uint64_t offset, size_t size, Arena *arena, Blob *out,
                      Str *bytes, Diag *diag) {
    *bytes = STR("");
    if (!size) return object_stat(c, key, arena, out, diag);
    Request request = request_for(arena_open(NULL), "GET", "read", key);
    bool ok = get_range(c, &request, offset, size, arena, out, bytes, diag);
    arena_close(request.arena);
    return ok;
}

bool pinned_refused(Container *c, const Request *request, Str key, const Response *response,
                    Diag *diag) {
    bool gone = response_is_missing(response) && !str_is(response->code, "NoSuchUpload");
    if (!gone && response->status != 412) return request_refused(c, request, response, diag);
    // To Azure, a blob that has gone is one more that does not match.
    Blob now = {0};
    TRY(gone || object_stat(c, key, request->arena, &now, diag));
    gone = !now.exists;
    Str url = str_format(request->arena, "%.*s/%.*s", STR_ARG(c->url), STR_ARG(key));
    return FAIL(diag, gone ? E_NOT_FOUND : E_CONFLICT, NOWHERE, "%s was %s while it was being read",
                diag_show(url).text, gone ? "removed" : "replaced");
}

typedef struct {
    Container *container;
    const Blob *object;
    LIST(Span) pieces;
} Reading;

static bool fetch_piece(Container *c, const Blob *object, Span piece, Arena *arena, Diag *diag) {
    Request request = request_for(arena, "GET", "read", object->key);
    Response response;
    request.into = piece;
    request.is_bulk = true;
    pairs_add(arena, &request.headers, "range", request_range(arena, piece.offset, piece.size));
    pairs_add(arena, &request.headers, "if-match", object->etag);
    TRY(request_send(c, &request, &response, diag));
    // The store may have ignored the condition, or looked at the range first.
    Str etag = etag_quoted(arena, pairs_get(response.headers, "etag"));
    bool differs = response_ok(&response) && object->etag.len && !str_equal(etag, object->etag);
    if (differs || response.status == 416) response.status = 412;
    if (!response_ok(&response)) return pinned_refused(c, &request, object->key, &response, diag);
    return check_range(c, &request, &response, piece.offset, piece.size, diag);
}

static bool read_piece(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    Reading *r = context;
    Arena *arena = arena_open(NULL);
    bool ok = fetch_piece(r->container, r->object, r->pieces.items[index], arena, diag);
    arena_close(arena);
    return ok;
}

bool object_read(Container *c, const Blob *object, const Span *spans, size_t count, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Reading reading = {.container = c, .object = object};
    for (const Span *span = spans; span < spans + count; span++) {
        for (size_t at = 0; at < span->size; at += PIECE_BYTES) {
            *PUSH(arena, &reading.pieces) = (Span){
                span->offset + at, MIN(PIECE_BYTES, span->size - at), (char *)span->out + at};
        }
    }
    bool ok = requests_parallel(reading.pieces.count, read_piece, &reading, diag);
    arena_close(arena);
    return ok;
}

static bool list_page(Container *c, Request *request, Str *marker, Arena *arena, Blobs *out,
                      Diag *diag) {
    Response response;
    request->to_container = true;
    request->is_bulk = marker->len;
    pairs_add(request->arena, &request->query, "prefix", request->key);
    pairs_add(request->arena, &request->query, c->service->marker_parameter, *marker);
    c->service->shape_list(request);
    TRY(request_succeed(c, request, &response, diag));
    if (c->service->read_page(response.body, request->arena, arena, out, marker)) return true;
    response.message = STR("it cut the listing short, and did not say how to go on");
    return request_refused(c, request, &response, diag);
}

// Pages may be empty, so even one name may take several.
bool list_pages(Container *c, Str prefix, bool deep, int most, Arena *arena, Blobs *out,
                Diag *diag) {
    Str marker = {0};
    bool ok;
    do {
        Arena *scratch = arena_open(NULL);
        Request request = request_for(scratch, "GET", "list", prefix);
        if (!deep) pairs_add(scratch, &request.query, "delimiter", STR("/"));
        if (most)
            pairs_add(scratch, &request.query, c->service->most_parameter,
                      str_format(scratch, "%d", most));
        ok = list_page(c, &request, &marker, arena, out, diag);
        arena_close(scratch);
    } while (ok && marker.len && !(most && out->count));
    return ok;
}

static int compare_keys(const void *a, const void *b) {
    return str_compare(((const Blob *)a)->key, ((const Blob *)b)->key);
}

static bool is_probe(Str key) {
    const char *slash = memrchr(key.ptr, '/', key.len);
    return str_starts_with(str_slice(key, slash ? (size_t)(slash + 1 - key.ptr) : 0, key.len),
                           STR(PROBE_PREFIX));
}

bool objects_list(Container *c, Str prefix, bool deep, Arena *arena, Blobs *out, Diag *diag) {
    Blobs all = {0};
    TRY(list_pages(c, prefix, deep, 0, arena, &all, diag));
    // Folders come apart from objects, and a hierarchical namespace has an order of its own.
    if (all.count) qsort(all.items, all.count, sizeof(Blob), compare_keys);
    *out = (Blobs){all.items, 0, all.capacity};
    EACH (blob, all) {
        bool is_own_marker = str_equal(blob->key, prefix) && str_ends_with(prefix, STR("/"));
        bool repeats = out->count && str_equal(blob->key, out->items[out->count - 1].key);
        if (!is_own_marker && !repeats && !is_probe(blob->key)) out->items[out->count++] = *blob;
    }
    return true;
}

bool objects_any(Container *c, Str prefix, bool *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Blobs found = {0};
    bool ok = list_pages(c, prefix, true, 1, arena, &found, diag);
    *out = found.count;
    arena_close(arena);
    return ok;
}
