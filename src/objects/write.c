// Writing and removing whole objects, and the conditions on that.
#include "objects/service.h"

// Azure answers 409 where a blob should be absent, and S3 404 where an object should match.
static bool condition_failed(Precondition condition, const Response *response) {
    if (!is_conditional(condition)) return false;
    if (response->status == 412)
        return !str_starts_with(response->code, STR("Lease")) &&
               !str_starts_with(response->code, STR("Source"));
    if (condition.absent) return str_is(response->code, "BlobAlreadyExists");
    return response_is_missing(response) && !str_is(response->code, "NoSuchUpload");
}

bool write_settled(Container *c, Request *request, Str write_id, Precondition condition,
                   Written *out, Response *last, Diag *diag) {
    Arena *arena = request->arena;
    if (condition.absent) pairs_add(arena, &request->headers, "if-none-match", STR("*"));
    pairs_add(arena, &request->headers, "if-match", condition.etag);
    *out = (Written){0};
    bool answered = request_send(c, request, last, diag);
    if (answered && response_ok(last)) {
        *out = (Written){true, .etag = response_etag(last, arena)};
        return true;
    }
    bool lost_race = answered && condition_failed(condition, last);
    if (answered && !lost_race) request_refused(c, request, last, diag);
    if (!write_id.len) return lost_race;
    out->doubtful = last->doubtful || lost_race;
    if (!last->doubtful && (!answered || last->status == 401 || last->status == 403)) return false;
    // What stood in the way may be an earlier attempt, whose reply was lost.
    Response found;
    Diag second = {0};
    if (!object_head(c, request->key, arena, &found, lost_race ? diag : &second)) return false;
    if (!str_equal(pairs_get(found.headers, c->service->write_id_header), write_id))
        return lost_race;
    *out = (Written){true, .etag = etag_quoted(arena, pairs_get(found.headers, "etag"))};
    return true;
}

static bool put(Container *c, Str key, Str bytes, Str write_id, Precondition condition,
                Arena *arena, Written *out, Diag *diag) {
    Request request = request_for(arena, "PUT", "write", key);
    Response response;
    request.body = bytes;
    pairs_add(arena, &request.headers, c->service->write_id_header, write_id);
    c->service->shape_put(&request);
    return write_settled(c, &request, write_id, condition, out, &response, diag);
}

static bool overwrites(Container *c, Str key, WriteKind kind, Precondition condition, Arena *arena,
                       bool *out, Diag *diag) {
    Written written;
    if (kind == WRITE_WHOLE) {
        TRY(put(c, key, STR("2"), STR(""), condition, arena, &written, diag));
    } else {
        Upload *upload;
        Response last;
        TRY(upload_begin(c, key, arena, &upload, diag) && upload_part(upload, 0, STR("2"), diag));
        TRY(upload_commit(upload, 1, condition, arena, &written, &last, diag));
    }
    *out = written.applied;
    return true;
}

static bool probe(Container *c, Str key, WriteKind kind, Arena *arena, Diag *diag) {
    Written first;
    Response found;
    TRY(put(c, key, STR("1"), random_uuid(arena), (Precondition){0}, arena, &first, diag));
    TRY(object_head(c, key, arena, &found, diag));
    if (!pairs_get(found.headers, c->service->write_id_header).len) {
        return FAIL(diag, E_STORAGE, NOWHERE,
                    "the store at %.*s does not give back an object's metadata at once, so a write "
                    "whose reply was lost could not be resolved",
                    STR_ARG(c->url));
    }
    // Another ETag of the same form.
    char *other = (char *)str_to_c(arena, first.etag.len > 2 ? first.etag : STR("\"0\""));
    char *digit = other + strlen(other) - 2;
    *digit = *digit == '0' ? '1' : '0';
    Precondition conditions[] = {{.absent = true}, {.etag = str_from(other)}};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        bool ignored;
        TRY(overwrites(c, key, kind, conditions[i], arena, &ignored, diag));
        if (!ignored) continue;
        diag_set(diag, E_STORAGE, NOWHERE, "the store at %.*s ignores the condition %s on %s",
                 STR_ARG(c->url), conditions[i].absent ? "If-None-Match" : "If-Match",
                 kind == WRITE_WHOLE ? "a write" : "an upload in parts");
        diag_hint(diag,
                  "Writers could overwrite one another's commits, so tarn does not write "
                  "there. Use a server, and proxies, that honour conditional writes.");
        return false;
    }
    return true;
}

static bool probe_beside(Container *c, Str key, WriteKind kind, Diag *diag) {
    Arena *arena = arena_open(NULL);
    while (key.len && key.ptr[key.len - 1] != '/') key.len--;
    Str id = random_uuid(arena);
    key = str_format(arena, "%.*s" PROBE_PREFIX "%.*s", STR_ARG(key), STR_ARG(id));
    bool ok = probe(c, key, kind, arena, diag);
    // Credentials that may write need not be allowed to delete.
    (void)!object_delete(c, key, STR(""), &(Diag){0});
    arena_close(arena);
    return ok;
}

bool conditions_check(Container *c, Str key, WriteKind kind, Diag *diag) {
    if (c->is_genuine) return true;
    pthread_mutex_lock(&c->probe_lock);
    bool ok = c->honours_conditions[kind] || probe_beside(c, key, kind, diag);
    c->honours_conditions[kind] = ok;
    pthread_mutex_unlock(&c->probe_lock);
    return ok;
}

bool condition_has_failed(Container *c, Str key, Precondition condition, Arena *arena, bool *out,
                          Diag *diag) {
    Blob now;
    *out = false;
    if (!is_conditional(condition)) return true;
    TRY(object_stat(c, key, arena, &now, diag));
    *out = condition.absent ? now.exists : !str_equal(now.etag, condition.etag);
    return true;
}

// MinIO ignores If-Match on a delete, and on a write of a key that is missing.
static bool has_changed(Container *c, Str key, Str etag, Arena *arena, bool *out, Diag *diag) {
    Precondition checked = {.etag = c->has_lax_if_match ? etag : STR("")};
    return condition_has_failed(c, key, checked, arena, out, diag);
}

bool object_put(Container *c, Str key, Str bytes, Precondition condition, Arena *arena,
                Written *out, Diag *diag) {
    Arena *scratch = arena_open(NULL);
    bool changed;
    *out = (Written){0};
    bool ok = (!is_conditional(condition) || conditions_check(c, key, WRITE_WHOLE, diag)) &&
              has_changed(c, key, condition.etag, scratch, &changed, diag) &&
              (changed || put(c, key, bytes, random_uuid(scratch), condition, scratch, out, diag));
    out->etag = str_copy(arena, out->etag);
    arena_close(scratch);
    return ok;
}

static bool remove_one(Container *c, Str key, Str etag, Arena *arena, Diag *diag) {
    Request request = request_for(arena, "DELETE", "remove", key);
    Response response;
    bool changed;
    TRY(has_changed(c, key, etag, arena, &changed, diag));
    if (changed) return true;
    pairs_add(arena, &request.headers, "if-match", etag);
    TRY(request_send(c, &request, &response, diag));
    if (response.status == 501 && etag.len && c->has_lax_if_match)
        return remove_one(c, key, STR(""), arena, diag);
    // A directory of a hierarchical namespace is no object, and may stay.
    return response_ok(&response) || response_is_missing(&response) ||
           words_contain("DirectoryIsNotEmpty OperationNotSupportedOnDirectory", response.code,
                         false) ||
           condition_failed((Precondition){.etag = etag}, &response) ||
           request_refused(c, &request, &response, diag);
}

bool object_delete(Container *c, Str key, Str etag, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = remove_one(c, key, etag, arena, diag);
    arena_close(arena);
    return ok;
}

typedef struct {
    Container *container;
    Strs keys;
} Removal;

static bool remove_nth(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    Removal *r = context;
    return object_delete(r->container, r->keys.items[index], STR(""), diag);
}

bool objects_delete_singly(Container *c, Strs keys, Diag *diag) {
    return requests_parallel(keys.count, remove_nth, &(Removal){c, keys}, diag);
}

bool objects_delete(Container *c, Strs keys, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = c->service->remove(c, keys, arena, diag);
    arena_close(arena);
    return ok;
}
