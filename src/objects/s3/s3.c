// S3's requests.
#include <stdio.h>

#include "objects/digests.h"
#include "objects/markup.h"
#include "objects/s3/aws.h"

enum { MOST_DELETED_AT_ONCE = 1000, REGION_BYTES = 64 };
// One request can copy 5 GB, but parts are copied side by side.
#define MOST_COPIED_WHOLE_BYTES (UINT64_C(256) << 20)
#define S3_NAMESPACE "http://s3.amazonaws.com/doc/2006-03-01/"

typedef struct {
    Str name;
    Str custom_url;   // Empty for AWS itself.
    Str style;        // Of addressing, as the user has set it.
    bool is_in_host;  // The bucket's name is, and not in the path.
    Keyring *keyring;
    pthread_mutex_t lock;  // Guards the region, which a reply may correct.
    char region[REGION_BYTES];
} S3Bucket;

static bool set_region(S3Bucket *bucket, Str region) {
    TRY(region.len && region.len < REGION_BYTES && text_is_made_of(region, "-_"));
    pthread_mutex_lock(&bucket->lock);
    snprintf(bucket->region, REGION_BYTES, "%.*s", STR_ARG(region));
    pthread_mutex_unlock(&bucket->lock);
    return true;
}

static Str get_region(S3Bucket *bucket, Arena *arena) {
    pthread_mutex_lock(&bucket->lock);
    Str region = str_copy(arena, str_from(bucket->region));
    pthread_mutex_unlock(&bucket->lock);
    return region;
}

static bool locate(const S3Bucket *bucket, Str region, Arena *arena, Endpoint *out, Diag *diag) {
    Str host = aws_host(arena, "s3", region);
    Str rest = text_or(bucket->custom_url, str_format(arena, "https://%.*s", STR_ARG(host)));
    Str url = str_format(arena, "%.*s/%.*s", STR_ARG(rest), STR_ARG(bucket->name));
    if (bucket->is_in_host) {
        Str scheme = text_cut(&rest, ':');
        text_take(&rest, "//");
        url = str_format(arena, "%.*s://%.*s.%.*s", STR_ARG(scheme), STR_ARG(bucket->name),
                         STR_ARG(rest));
    }
    return endpoint_parse(arena, url, "S3's endpoint", out, diag);
}

static bool sign(Container *c, const Request *request, HttpRequest *out, Diag *diag) {
    S3Bucket *bucket = c->account;
    Arena *arena = request->arena;
    Credential keys;
    Str region = get_region(bucket, arena);
    *out = request_draft(request);
    TRY(locate(bucket, region, arena, &out->endpoint, diag));
    TRY(keyring_get(bucket->keyring, c, arena, &keys, diag));
    out->path = text_or(request_path(request, out->endpoint), STR("/"));
    if (request->source) {
        Str key = key_encoded(arena, request->source->key);
        pairs_add(arena, &out->headers, "x-amz-copy-source",
                  str_format(arena, "/%.*s/%.*s", STR_ARG(bucket->name), STR_ARG(key)));
        pairs_add(arena, &out->headers, "x-amz-copy-source-if-match", request->source->etag);
    }
    if (keys.id.len) aws_sign(out, keys, region, "s3", container_seconds(c), arena);
    return true;
}

// Only a region's name is taken from a redirect, and never a host.
static bool learn(Container *c, const Response *refusal, Arena *arena) {
    S3Bucket *bucket = c->account;
    if (words_contain("ExpiredToken TokenRefreshRequired", refusal->code, false))
        return keyring_discard(bucket->keyring);
    Str region = text_or(pairs_get(refusal->headers, "x-amz-bucket-region"),
                         markup_text(arena, refusal->body, "Region"));
    return (refusal->status / 100 == 3 || refusal->status == 400) && set_region(bucket, region);
}

static bool variables(Container *c, Arena *arena, Pairs *plain, Pairs *secret, Diag *diag) {
    S3Bucket *bucket = c->account;
    Credential keys;
    keyring_discard(bucket->keyring);
    TRY(keyring_get(bucket->keyring, c, arena, &keys, diag));
    pairs_add(arena, plain, "AWS_REGION", get_region(bucket, arena));
    pairs_add(arena, plain, "AWS_ENDPOINT_URL_S3", bucket->custom_url);
    pairs_add(arena, plain, "AWS_S3_ADDRESSING_STYLE", bucket->style);
    if (!keys.id.len) {
        pairs_add(arena, plain, "AWS_SKIP_SIGNATURE", STR("true"));
        return true;
    }
    pairs_add(arena, secret, "AWS_ACCESS_KEY_ID", keys.id);
    pairs_add(arena, secret, "AWS_SECRET_ACCESS_KEY", keys.secret);
    // Even an empty one, in place of the other machine's.
    APPEND(arena, secret, (Pair){STR("AWS_SESSION_TOKEN"), keys.token});
    return true;
}

static Str listed_key(Arena *arena, Str element, const char *name, bool encoded, Arena *scratch) {
    Str key = markup_text(scratch, element, name);
    if (!encoded) return str_copy(arena, key);
    for (char *at = (char *)key.ptr; at < key.ptr + key.len; at++) {
        if (*at == '+') *at = ' ';
    }
    return percent_decode(arena, key);
}

static void shape_list(Request *request) {
    request->root = STR("ListBucketResult");
    pairs_add(request->arena, &request->query, "list-type", STR("2"));
    pairs_add(request->arena, &request->query, "encoding-type", STR("url"));
}

static bool read_page(Str reply, Arena *scratch, Arena *arena, Blobs *out, Str *marker) {
    bool encoded = str_is(markup_text(scratch, reply, "EncodingType"), "url");
    for (Str rest = reply, item; markup_next(&rest, "Contents", &item);) {
        int64_t seconds = text_iso_seconds(markup_text(scratch, item, "LastModified"));
        APPEND(arena, out,
               (Blob){.key = listed_key(arena, item, "Key", encoded, scratch),
                      .exists = true,
                      .size = text_number(markup_text(scratch, item, "Size")),
                      .modified_ns = seconds_as_ns(seconds),
                      .etag = etag_quoted(arena, markup_text(scratch, item, "ETag"))});
    }
    for (Str rest = reply, item; markup_next(&rest, "CommonPrefixes", &item);)
        APPEND(arena, out,
               (Blob){listed_key(arena, item, "Prefix", encoded, scratch), .exists = true});
    bool has_more = str_is(markup_text(scratch, reply, "IsTruncated"), "true");
    *marker = has_more ? markup_text(arena, reply, "NextContinuationToken") : STR("");
    return !has_more || marker->len;
}

static bool fits_markup(Str key) {
    for (size_t i = 0; i < key.len; i++) TRY((uint8_t)key.ptr[i] >= ' ');
    return true;
}

// Adds those that must be tried on their own to `left`, where a refusal gets its message.
static bool remove_batch(Container *c, Strs keys, Arena *arena, Strs *left, Diag *diag) {
    Request request = request_for(arena, "POST", "remove objects from", STR(""));
    Builder body = {.arena = arena};
    Response response;
    builder_add(&body, STR("<Delete xmlns=\"" S3_NAMESPACE "\"><Quiet>true</Quiet>"));
    EACH (key, keys) {
        builder_add(&body, STR("<Object>"));
        markup_add(&body, "Key", *key);
        builder_add(&body, STR("</Object>"));
    }
    builder_add(&body, STR("</Delete>"));
    request.to_container = true;
    request.body = builder_str(&body);
    request.root = STR("DeleteResult");
    APPEND(arena, &request.query, (Pair){STR("delete"), STR("")});
    pairs_add(arena, &request.headers, "content-type", STR("application/xml"));
    pairs_add(arena, &request.headers, "content-md5",
              bytes_base64(arena, bytes_digest(arena, "MD5", request.body)));
    TRY(request_send(c, &request, &response, diag));
    Str error;
    if (response_ok(&response) && !markup_next(&response.body, "Error", &error)) return true;
    EACH (key, keys) APPEND(arena, left, *key);
    return true;
}

static bool remove_keys(Container *c, Strs keys, Arena *arena, Diag *diag) {
    Strs batched = {0}, left = {0};
    EACH (key, keys) {
        Strs *kind = keys.count > 1 && fits_markup(*key) ? &batched : &left;
        APPEND(arena, kind, *key);
    }
    for (size_t at = 0; at < batched.count; at += MOST_DELETED_AT_ONCE) {
        Strs batch = {batched.items + at, MIN(MOST_DELETED_AT_ONCE, batched.count - at), 0};
        TRY(remove_batch(c, batch, arena, &left, diag));
    }
    return objects_delete_singly(c, left, diag);
}

// An upload takes the same right as a write, and is abandoned with the arena.
static bool try_key(Container *c, Str key, Arena *arena, Diag *diag) {
    return upload_begin(c, key, arena, &(Upload *){NULL}, diag);
}

static void shape_put(Request *request) {
    pairs_add(request->arena, &request->headers, "content-type", STR("application/octet-stream"));
}

static bool begin(Upload *upload, Arena *arena, Diag *diag) {
    Request request = request_for(arena, "POST", "write", upload->key);
    Response response;
    request.root = STR("UploadId");
    APPEND(arena, &request.query, (Pair){STR("uploads"), STR("")});
    pairs_add(arena, &request.headers, "x-amz-meta-" WRITE_ID, upload->write_id);
    shape_put(&request);
    TRY(request_succeed(upload->container, &request, &response, diag));
    upload->id = markup_text(arena, response.body, "UploadId");
    return true;
}

static void shape_part(Request *request, const Upload *upload, UploadPart part) {
    Arena *arena = request->arena;
    pairs_add(arena, &request->query, "uploadId", upload->id);
    pairs_add(arena, &request->query, "partNumber", str_format(arena, "%zu", part.number + 1));
    if (!part.source) return;
    request->root = STR("CopyPartResult");
    // S3 takes no range of an object of up to 5 MB.
    if (part.size == part.source->size) return;
    pairs_add(arena, &request->headers, "x-amz-copy-source-range",
              request_range(arena, part.offset, part.size));
}

static void shape_finish(Request *request, const Upload *upload, size_t parts) {
    Builder body = {.arena = request->arena};
    builder_add(&body, STR("<CompleteMultipartUpload xmlns=\"" S3_NAMESPACE "\">"));
    for (size_t i = 0; i < parts; i++) {
        builder_format(&body, "<Part><PartNumber>%zu</PartNumber>", i + 1);
        markup_add(&body, "ETag", upload->etags.items[i]);
        builder_add(&body, STR("</Part>"));
    }
    builder_add(&body, STR("</CompleteMultipartUpload>"));
    request->method = "POST";
    request->body = builder_str(&body);
    request->root = STR("CompleteMultipartUploadResult");
    pairs_add(request->arena, &request->query, "uploadId", upload->id);
    pairs_add(request->arena, &request->headers, "content-type", STR("application/xml"));
}

static void abandon(Upload *upload, Arena *arena) {
    if (!upload->id.len) return;
    Request request = request_for(arena, "DELETE", "abandon", upload->key);
    pairs_add(arena, &request.query, "uploadId", upload->id);
    (void)!request_send(upload->container, &request, &(Response){0}, &(Diag){0});
}

static bool copy(Container *c, const Blob *from, Str to, Arena *arena, Written *out, Diag *diag) {
    if (from->size > MOST_COPIED_WHOLE_BYTES) return true;
    Request request = request_for(arena, "PUT", "write", to);
    Response response;
    request.source = from;
    request.root = STR("CopyObjectResult");
    // Or else the copy would bear its source's write id.
    pairs_add(arena, &request.headers, "x-amz-metadata-directive", STR("REPLACE"));
    shape_put(&request);
    TRY(request_send(c, &request, &response, diag));
    if (response_refuses_copy(&response)) return true;
    if (!response_ok(&response)) return pinned_refused(c, &request, from->key, &response, diag);
    *out = (Written){true, .etag = response_etag(&response, arena)};
    return true;
}

static const Service s3 = {
    .write_id_header = "x-amz-meta-" WRITE_ID,
    .credentials_hint =
        "Check the AWS_ variables or the profile. A lake needs s3:ListBucket and "
        "s3:GetObject, and for writing s3:PutObject and s3:DeleteObject.",
    .sign = sign,
    .learn = learn,
    .variables = variables,
    .marker_parameter = "continuation-token",
    .most_parameter = "max-keys",
    .shape_list = shape_list,
    .read_page = read_page,
    .remove = remove_keys,
    .try_key = try_key,
    .shape_put = shape_put,
    .shape_part = shape_part,
    .shape_finish = shape_finish,
    .begin = begin,
    .abandon = abandon,
    .copy = copy,
};

// A name with a dot would not match AWS's certificate.
static bool suits_host(Str name) {
    for (size_t i = 0; i < name.len; i++) TRY(name.ptr[i] < 'A' || name.ptr[i] > 'Z');
    return text_is_made_of(name, "-");
}

bool s3_open(Container *c, Arena *arena, Str authority, Diag *diag) {
    if (authority.len < 3 || !text_is_made_of(authority, ".-_"))
        return FAIL(diag, E_USAGE, NOWHERE, "an S3 URL must have the form s3://BUCKET/PATH");
    if (str_ends_with(authority, STR("--x-s3")))
        return fail_unsupported(diag, NOWHERE, "S3's directory buckets");
    AwsFiles files;
    AwsSource *source;
    TRY(aws_read_files(arena, &files, diag));
    S3Bucket *bucket = CLONE(arena, (S3Bucket){authority, aws_custom_endpoint(&files, "s3", arena),
                                               .lock = PTHREAD_MUTEX_INITIALIZER});
    while (str_ends_with(bucket->custom_url, STR("/"))) bucket->custom_url.len--;
    Str style = bucket->style =
        str_copy(arena, aws_setting(&files, "AWS_S3_ADDRESSING_STYLE", "s3.addressing_style"));
    bucket->is_in_host = suits_host(authority) && (bucket->custom_url.len ? str_is(style, "virtual")
                                                                          : !str_is(style, "path"));
    Str region = text_or(text_of_variable("AWS_REGION"),
                         aws_setting(&files, "AWS_DEFAULT_REGION", "region"));
    if (!set_region(bucket, text_or(region, STR("us-east-1"))))
        return FAIL(diag, E_USAGE, NOWHERE, "%s is not an AWS region", diag_show(region).text);
    region = get_region(bucket, arena);
    TRY(locate(bucket, region, arena, &(Endpoint){0}, diag));
    TRY(aws_choose_source(arena, &files, region, &source, diag));
    bucket->keyring = keyring_open(arena, aws_fetch_keys, source);
    c->service = &s3;
    c->account = bucket;
    c->url = str_format(arena, "s3://%.*s", STR_ARG(authority));
    c->ca_file = aws_setting(&files, "AWS_CA_BUNDLE", "ca_bundle");
    c->is_genuine = !bucket->custom_url.len;
    c->has_lax_if_match = !c->is_genuine;
    return true;
}
