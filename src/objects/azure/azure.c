// The Blob service's requests. They also reach an account with a hierarchical namespace.
#include <stdlib.h>

#include "objects/azure/account.h"
#include "objects/digests.h"
#include "objects/markup.h"

enum { SOURCE_SAS_SECONDS = 3600 };

static void add_sas(HttpRequest *request, Str *query, Str sas, Arena *arena) {
    *query = str_format(arena, "%.*s%s%.*s", STR_ARG(*query), query->len && sas.len ? "&" : "",
                        STR_ARG(sas));
    while (sas.len) {
        Str field = text_cut(&sas, '&');
        if (!text_take(&field, "sig=")) continue;
        APPEND(arena, &request->secrets, field);
        APPEND(arena, &request->secrets, percent_decode(arena, field));
    }
}

// Copy Blob reads its source as the caller. Put Block or Blob From URL reads it as a stranger.
static void name_source(Container *c, const Request *request, Str bearer, HttpRequest *out) {
    const AzureAccount *account = c->account;
    Arena *arena = request->arena;
    const Blob *source = request->source;
    bool as_stranger = request->query.count || pairs_get(request->headers, "x-ms-blob-type").len;
    Str sas = account->sas, query = STR(""), key = key_encoded(arena, source->key);
    if (as_stranger && account->key.len) {
        int64_t expires = container_seconds(c) + SOURCE_SAS_SECONDS;
        sas = azure_reading_sas(account, source->key, expires, arena);
    }
    add_sas(out, &query, sas, arena);
    pairs_add(arena, &out->headers, "x-ms-copy-source",
              str_format(arena, "%.*s%.*s/%.*s%s%.*s", STR_ARG(account->endpoint.origin),
                         STR_ARG(account->endpoint.path), STR_ARG(key), query.len ? "?" : "",
                         STR_ARG(query)));
    pairs_add(arena, &out->headers, "x-ms-source-if-match", source->etag);
    if (as_stranger) pairs_add(arena, &out->headers, "x-ms-copy-source-authorization", bearer);
}

static bool sign(Container *c, const Request *request, HttpRequest *out, Diag *diag) {
    const AzureAccount *account = c->account;
    Arena *arena = request->arena;
    Str authorization = {0};
    *out = request_draft(request);
    out->endpoint = account->endpoint;
    out->path = request_path(request, account->endpoint);
    if (account->keyring) {
        Credential credential;
        TRY(keyring_get(account->keyring, c, arena, &credential, diag));
        authorization = str_format(arena, "Bearer %.*s", STR_ARG(credential.token));
        APPEND(arena, &out->secrets, credential.token);
    }
    if (request->source) name_source(c, request, authorization, out);
    pairs_add(arena, &out->headers, "x-ms-version", STR(AZURE_VERSION));
    pairs_add(arena, &out->headers, "x-ms-date", text_of_time(arena, container_seconds(c), NULL));
    add_sas(out, &out->query, account->sas, arena);
    if (account->key.len) {
        Str text = azure_signed_text(out, request->query, account->name, arena);
        Str signature = azure_signature(account->key, text, arena);
        authorization =
            str_format(arena, "SharedKey %.*s:%.*s", STR_ARG(account->name), STR_ARG(signature));
        APPEND(arena, &out->secrets, signature);
    }
    pairs_add(arena, &out->headers, "authorization", authorization);
    return true;
}

static bool learn(Container *c, const Response *refusal, Arena *arena) {
    (void)arena;
    const AzureAccount *account = c->account;
    return refusal->status == 401 && account->keyring && keyring_discard(account->keyring);
}

static bool variables(Container *c, Arena *arena, Pairs *plain, Pairs *secret, Diag *diag) {
    const AzureAccount *account = c->account;
    *plain = account->plain_variables;
    *secret = pairs_sorted(arena, account->secret_variables);
    return !account->principal ||
           azure_principal_variables(account->principal, arena, secret, diag);
}

// A name that XML can't hold is percent-encoded, and marked so.
static Str listed_name(Str item, Arena *arena) {
    Str name = markup_text(arena, item, "Name"), mark = STR("<Name Encoded=\"true\"");
    return memmem(item.ptr, item.len, mark.ptr, mark.len) ? percent_decode(arena, name) : name;
}

static Blob listed_blob(Str item, Arena *arena, Arena *scratch) {
    Str name = listed_name(item, scratch), rest = item, properties = STR("");
    markup_next(&rest, "Properties", &properties);
    bool is_folder = str_is(markup_text(scratch, properties, "ResourceType"), "directory") ||
                     str_equal_fold(markup_text(scratch, item, "hdi_isfolder"), STR("true"));
    int64_t seconds = http_parse_date(scratch, markup_text(scratch, properties, "Last-Modified"));
    return (Blob){.key = is_folder && !str_ends_with(name, STR("/"))
                             ? str_format(arena, "%.*s/", STR_ARG(name))
                             : str_copy(arena, name),
                  .exists = true,
                  .size = text_number(markup_text(scratch, properties, "Content-Length")),
                  .modified_ns = seconds_as_ns(seconds),
                  .etag = etag_quoted(arena, markup_text(scratch, properties, "Etag"))};
}

static void shape_list(Request *request) {
    request->root = STR("EnumerationResults");
    pairs_add(request->arena, &request->query, "restype", STR("container"));
    pairs_add(request->arena, &request->query, "comp", STR("list"));
    pairs_add(request->arena, &request->query, "include", STR("metadata"));
}

static bool read_page(Str reply, Arena *scratch, Arena *arena, Blobs *out, Str *marker) {
    // Users' metadata are elements too, of any name, so the marker is sought past all of them.
    Str tail = reply, metadata;
    Builder plain = {.arena = scratch};
    for (Str rest = tail; markup_next(&rest, "Metadata", &metadata); tail = rest) {
        builder_add(&plain, (Str){tail.ptr, (size_t)(metadata.ptr - tail.ptr)});
        markup_add(&plain, "hdi_isfolder", markup_text(scratch, metadata, "hdi_isfolder"));
    }
    builder_add(&plain, tail);
    for (Str rest = builder_str(&plain), item; markup_next(&rest, "Blob", &item);)
        APPEND(arena, out, listed_blob(item, arena, scratch));
    for (Str rest = builder_str(&plain), item; markup_next(&rest, "BlobPrefix", &item);)
        APPEND(arena, out, (Blob){.key = listed_name(item, arena), .exists = true});
    *marker = markup_text(arena, tail, "NextMarker");
    return true;
}

// A directory is a blob without the '/'.
static bool remove_folder(Container *c, Str key, Arena *arena, Diag *diag) {
    Str bare = str_slice(key, 0, key.len - 1);
    Response response;
    TRY(object_head(c, bare, arena, &response, diag));
    if (response_is_folder(&response)) return object_delete(c, bare, STR(""), diag);
    // A hierarchical namespace has no name that ends in '/', and may refuse one, or take it for
    // the name without. A listing tells whether this container has it.
    Blobs first = {0};
    TRY(list_pages(c, key, true, 1, arena, &first, diag));
    return !first.items || !str_equal(first.items[0].key, key) ||
           object_delete(c, key, STR(""), diag);
}

static int compare_backwards(const void *a, const void *b) {
    return str_compare(*(const Str *)b, *(const Str *)a);
}

static bool remove_keys(Container *c, Strs keys, Arena *arena, Diag *diag) {
    Strs files = {0}, folders = {0};
    EACH (key, keys) {
        Strs *kind = str_ends_with(*key, STR("/")) ? &folders : &files;
        APPEND(arena, kind, *key);
    }
    TRY(objects_delete_singly(c, files, diag));
    if (folders.count) qsort(folders.items, folders.count, sizeof(Str), compare_backwards);
    EACH (folder, folders) TRY(remove_folder(c, *folder, arena, diag));
    return true;
}

// Null if nothing in a blob's properties keeps it from being replaced.
static const char *obstacle_to_writing(const Response *found) {
    Pairs headers = found->headers;
    if (response_is_folder(found)) return "it is a folder";
    Str type = pairs_get(headers, "x-ms-blob-type");
    if (type.len && !str_is(type, "BlockBlob")) return "it is not a block blob";
    if (str_is(pairs_get(headers, "x-ms-lease-status"), "locked")) return "it is leased";
    return str_is(pairs_get(headers, "x-ms-legal-hold"), "true") ? "it is under a legal hold"
                                                                 : NULL;
}

// Rights are looked at before conditions, and no blob has this ETag.
static bool try_key(Container *c, Str key, Arena *arena, Diag *diag) {
    Response found;
    Written written;
    TRY(object_head(c, key, arena, &found, diag));
    const char *obstacle = obstacle_to_writing(&found);
    if (obstacle) {
        Str url = str_format(arena, "%.*s/%.*s", STR_ARG(c->url), STR_ARG(key));
        return FAIL(diag, E_STORAGE, NOWHERE, "cannot write %s: %s", diag_show(url).text, obstacle);
    }
    Precondition never = {.etag = STR("\"0x8D0000000000000\"")};
    TRY(object_put(c, key, STR(""), never, arena, &written, diag));
    // The probe does not find out a server that ignores If-Match only where there is no blob.
    return !written.applied || object_delete(c, key, written.etag, diag);
}

static void shape_put(Request *request) {
    pairs_add(request->arena, &request->headers, "x-ms-blob-type", STR("BlockBlob"));
}

// All of a blob's ids must be equally long. Rival uploads to one key get different ones.
static Str block_id(const Upload *upload, size_t number, Arena *arena) {
    return bytes_base64(arena, str_format(arena, "%.*s-%05zu", STR_ARG(upload->write_id), number));
}

static void shape_part(Request *request, const Upload *upload, UploadPart part) {
    Arena *arena = request->arena;
    pairs_add(arena, &request->query, "comp", STR("block"));
    pairs_add(arena, &request->query, "blockid", block_id(upload, part.number, arena));
    if (!part.source) return;
    pairs_add(arena, &request->headers, "x-ms-source-range",
              request_range(arena, part.offset, part.size));
}

static void shape_finish(Request *request, const Upload *upload, size_t parts) {
    Arena *arena = request->arena;
    Builder body = {.arena = arena};
    builder_add(&body, STR("<?xml version=\"1.0\" encoding=\"utf-8\"?><BlockList>"));
    for (size_t i = 0; i < parts; i++) markup_add(&body, "Latest", block_id(upload, i, arena));
    builder_add(&body, STR("</BlockList>"));
    request->body = builder_str(&body);
    pairs_add(arena, &request->query, "comp", STR("blocklist"));
    pairs_add(arena, &request->headers, "content-type", STR("application/xml"));
    pairs_add(arena, &request->headers, "x-ms-meta-" WRITE_ID, upload->write_id);
}

static bool await_copy(Container *c, const Request *request, Response *response, Diag *diag) {
    for (int polls = 1;; polls++) {
        Str status = pairs_get(response->headers, "x-ms-copy-status");
        if (str_is(status, "success") || (response_ok(response) && !status.len)) return true;
        if (response_ok(response) && !str_is(status, "pending")) break;
        if (response->status == 404) break;
        if (status.len) TRY(request_back_off(c, MIN(polls, 6), 0, diag));
        TRY(object_head(c, request->key, request->arena, response, diag));
    }
    response->message = STR("the service gave up the copy");
    return request_refused(c, request, response, diag);
}

// Copy Blob may go on after its reply, and empties its target first, so it only makes new blobs.
static bool copy(Container *c, const Blob *from, Str to, Arena *arena, Written *out, Diag *diag) {
    Request request = request_for(arena, "PUT", "write", to);
    Response response;
    Str write_id = random_uuid(arena);
    request.source = from;
    pairs_add(arena, &request.headers, "x-ms-meta-" WRITE_ID, write_id);
    if (!write_settled(c, &request, write_id, (Precondition){.absent = true}, out, &response,
                       diag)) {
        bool blames_source = response.status == 404 || response.status == 412;
        return blames_source ? pinned_refused(c, &request, from->key, &response, diag)
                             : response_refuses_copy(&response);
    }
    if (!out->applied) return true;
    if (!await_copy(c, &request, &response, diag)) {
        (void)!object_delete(c, to, STR(""), &(Diag){0});
        return false;
    }
    out->etag = response_etag(&response, arena);
    return true;
}

static const Service azure = {
    .write_id_header = "x-ms-meta-" WRITE_ID,
    .credentials_hint =
        "Check the AZURE_ variables. A SAS needs the permissions rl, and for "
        "writing rcwdl. A service principal needs the role Storage Blob Data "
        "Reader or Contributor.",
    .sign = sign,
    .learn = learn,
    .variables = variables,
    .marker_parameter = "marker",
    .most_parameter = "maxresults",
    .shape_list = shape_list,
    .read_page = read_page,
    .remove = remove_keys,
    .try_key = try_key,
    .shape_put = shape_put,
    .shape_part = shape_part,
    .shape_finish = shape_finish,
    .copy = copy,
};

bool azure_open(Container *c, Arena *arena, Str authority, Diag *diag) {
    AzureAccount *account = NEW(arena, AzureAccount);
    TRY(azure_find_account(arena, authority, account, diag));
    c->service = &azure;
    c->account = account;
    c->url =
        str_format(arena, "abfss://%.*s@%.*s", STR_ARG(account->container), STR_ARG(account->host));
    c->is_genuine = account->is_genuine;
    c->splits_at_backslash = true;
    return true;
}
