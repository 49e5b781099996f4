// Objects that are made of parts: uploads, and copies.
#include "objects/service.h"

enum {
    // Up to here, a read and a write are quicker than the requests of a copy in parts.
    RELAYED_COPY_BYTES = 1 << 20,
    MOST_RELAYED_COPY_BYTES = 256 << 20,  // Where there is no other way.
    COPIED_PART_BYTES = 32 << 20,
    RELAYED_PART_BYTES = 8 << 20,
    RELAYS_AT_ONCE = 4,
};

static void close_upload(void *argument) {
    Upload *upload = argument;
    const Service *service = upload->container->service;
    if (!upload->finished && service->abandon) service->abandon(upload, upload->arena);
    arena_close(upload->arena);
}

bool upload_begin(Container *c, Str key, Arena *arena, Upload **out, Diag *diag) {
    Upload *upload = *out = CLONE(arena, (Upload){.container = c,
                                                  .key = str_copy(arena, key),
                                                  .write_id = random_uuid(arena),
                                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                                  .arena = arena_open(NULL)});
    arena_defer(arena, close_upload, upload);
    return !c->service->begin || c->service->begin(upload, upload->arena, diag);
}

static void keep_etag(Upload *upload, size_t number, const Response *response, Arena *arena) {
    Str etag = response_etag(response, arena);
    pthread_mutex_lock(&upload->lock);
    while (upload->etags.count <= number) *PUSH(upload->arena, &upload->etags) = STR("");
    upload->etags.items[number] = str_copy(upload->arena, etag);
    pthread_mutex_unlock(&upload->lock);
}

// Azurite can't copy a range, nor can Azure copy from behind some firewalls. If the refusal has
// another reason, bytes that pass through this machine meet it again.
bool response_refuses_copy(const Response *response) {
    int status = response->status;
    if (status == 404 || status == 408 || status == 412 || status == 429) return false;
    return status / 100 == 4 || status == 501 || str_is(response->code, "CannotVerifyCopySource");
}

// Azure adds no block to a file that was written through its Data Lake API, to an archived one, or
// to one with another program's blocks, whose ids have another length.
static bool takes_no_parts(const Response *response) {
    return words_contain("BlobOperationNotSupported BlobArchived InvalidBlobOrBlock",
                         response->code, false);
}

static bool send_part(Upload *upload, UploadPart part, Diag *diag) {
    Container *c = upload->container;
    if (part.number >= UPLOAD_PARTS_MAX) {
        return FAIL(diag, E_LIMIT, NOWHERE, "%s would have more than %d parts",
                    diag_show(upload->key).text, UPLOAD_PARTS_MAX);
    }
    Request request = request_for(arena_open(NULL), "PUT", "write", upload->key);
    Response response;
    request.body = part.bytes;
    request.source = part.source;
    request.is_bulk = true;
    c->service->shape_part(&request, upload, part);
    bool ok = request_send(c, &request, &response, diag);
    if (takes_no_parts(&response)) upload->target_takes_no_parts = true;
    if (ok && response_ok(&response)) {
        keep_etag(upload, part.number, &response, request.arena);
    } else if (ok && part.source) {
        if (response_refuses_copy(&response) && !takes_no_parts(&response)) c->relays_parts = true;
        ok = pinned_refused(c, &request, part.source->key, &response, diag);
    } else if (ok) {
        ok = request_refused(c, &request, &response, diag);
    }
    arena_close(request.arena);
    return ok;
}

bool upload_part(Upload *upload, size_t number, Str bytes, Diag *diag) {
    return send_part(upload, (UploadPart){.number = number, .bytes = bytes}, diag);
}

bool upload_commit(Upload *upload, size_t parts, Precondition condition, Arena *arena, Written *out,
                   Response *last, Diag *diag) {
    assert(parts && parts <= upload->etags.count);
    Request request = request_for(arena, "PUT", "write", upload->key);
    upload->container->service->shape_finish(&request, upload, parts);
    TRY(write_settled(upload->container, &request, upload->write_id, condition, out, last, diag));
    upload->finished = out->applied;
    return true;
}

bool upload_finish(Upload *upload, size_t parts, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Precondition none = {0};
    Written written;
    Response last;
    bool ok =
        parts ? upload_commit(upload, parts, none, arena, &written, &last, diag)
              : object_put(upload->container, upload->key, STR(""), none, arena, &written, diag);
    arena_close(arena);
    return ok;
}

typedef struct {
    Upload *upload;
    const Blob *from;
    uint64_t part_bytes;
    bool relayed;
} Copying;

static bool download(Container *c, const Blob *from, uint64_t offset, size_t size, Arena *arena,
                     Str *out, Diag *diag) {
    Span span = {offset, size, arena_alloc(arena, size)};
    *out = (Str){span.out, size};
    return object_read(c, from, &span, 1, diag);
}

static bool copy_part(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    Copying *copy = context;
    uint64_t offset = index * copy->part_bytes;
    uint64_t size = MIN(copy->part_bytes, copy->from->size - offset);
    if (!copy->relayed)
        return send_part(copy->upload, (UploadPart){index, {0}, copy->from, offset, size}, diag);
    Arena *arena = arena_open(NULL);
    Str bytes;
    bool ok = download(copy->upload->container, copy->from, offset, size, arena, &bytes, diag) &&
              upload_part(copy->upload, index, bytes, diag);
    arena_close(arena);
    return ok;
}

static bool copy_parts(Upload *upload, const Blob *from, size_t *parts, Diag *diag) {
    Container *c = upload->container;
    Copying copy = {upload, from, .relayed = c->relays_parts};
    uint64_t usual = copy.relayed ? RELAYED_PART_BYTES : COPIED_PART_BYTES;
    copy.part_bytes = MAX(usual, from->size / UPLOAD_PARTS_MAX + 1);
    *parts = (from->size + copy.part_bytes - 1) / copy.part_bytes;
    if (copy.relayed)
        return runtime_parallel(&(Runtime){.threads = RELAYS_AT_ONCE}, *parts, copy_part, &copy,
                                diag);
    return requests_parallel(*parts, copy_part, &copy, diag) ||
           (c->relays_parts && copy_parts(upload, from, parts, diag));
}

static bool relay_whole(Container *c, const Blob *from, Str to, Precondition condition,
                        Arena *arena, Written *out, Diag *diag) {
    Str bytes;
    return download(c, from, 0, from->size, arena, &bytes, diag) &&
           object_put(c, to, bytes, condition, arena, out, diag);
}

// Put Blob From URL, which replaces a blob at one stroke.
static bool copy_over(Container *c, const Blob *from, Str to, Precondition condition, Arena *arena,
                      Written *out, Diag *diag) {
    Request request = request_for(arena, "PUT", "write", to);
    Str write_id = random_uuid(arena);
    request.source = from;
    pairs_add(arena, &request.headers, c->service->write_id_header, write_id);
    c->service->shape_put(&request);
    Response last;
    return write_settled(c, &request, write_id, condition, out, &last, diag) ||
           (response_refuses_copy(&last) && from->size <= MOST_RELAYED_COPY_BYTES &&
            relay_whole(c, from, to, condition, arena, out, diag));
}

// A rival's write to the key may void the parts, on either service.
static bool copy_in_parts(Container *c, const Blob *from, Str to, Precondition condition,
                          Arena *arena, Written *out, Diag *diag) {
    for (int failures = 1;; failures++) {
        Upload *upload;
        Response last = {0};
        size_t parts;
        bool failed;
        TRY(condition_has_failed(c, to, condition, arena, &failed, diag));
        if (failed) return true;
        TRY(upload_begin(c, to, arena, &upload, diag));
        if (copy_parts(upload, from, &parts, diag) &&
            upload_commit(upload, parts, condition, arena, out, &last, diag))
            return true;
        if (upload->target_takes_no_parts || takes_no_parts(&last))
            return copy_over(c, from, to, condition, arena, out, diag);
        TRY(words_contain("ConditionalRequestConflict InvalidBlockList NoSuchUpload", last.code,
                          false));
        TRY(failures < c->attempts && request_back_off(c, failures, 0, diag));
    }
}

// Not every server honours a condition on a copy in one piece, so none is sent with one.
static bool copy(Container *c, Str from, Str to, Precondition condition, Arena *arena, Written *out,
                 Diag *diag) {
    Blob source;
    TRY(object_stat(c, from, arena, &source, diag));
    if (!source.exists) {
        return FAIL(diag, E_NOT_FOUND, NOWHERE, "there is no %s in %.*s to copy",
                    diag_show(from).text, STR_ARG(c->url));
    }
    if (!is_conditional(condition)) TRY(c->service->copy(c, &source, to, arena, out, diag));
    if (out->applied) return true;
    if (source.size <= RELAYED_COPY_BYTES)
        return relay_whole(c, &source, to, condition, arena, out, diag);
    if (is_conditional(condition)) TRY(conditions_check(c, to, WRITE_IN_PARTS, diag));
    return copy_in_parts(c, &source, to, condition, arena, out, diag);
}

bool object_copy(Container *c, Str from, Str to, Precondition condition, Arena *arena, Written *out,
                 Diag *diag) {
    Arena *scratch = arena_open(NULL);
    *out = (Written){0};
    bool ok = copy(c, from, to, condition, scratch, out, diag);
    out->etag = str_copy(arena, out->etag);
    arena_close(scratch);
    return ok;
}

bool object_check_copy(Container *c, Str from, uint64_t size, Str to, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = conditions_check(c, from, WRITE_WHOLE, diag) &&
              (size <= RELAYED_COPY_BYTES || conditions_check(c, from, WRITE_IN_PARTS, diag)) &&
              c->service->try_key(c, to, arena, diag);
    arena_close(arena);
    return ok;
}
