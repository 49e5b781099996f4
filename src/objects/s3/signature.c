// AWS's Signature Version 4.
#include "objects/digests.h"
#include "objects/s3/aws.h"

enum { MOST_HASHED_BYTES = 1 << 20 };

static Str hash(Arena *arena, Str bytes) {
    return bytes_hex(arena, bytes_digest(arena, "SHA256", bytes));
}

static Str canonical_request(const HttpRequest *request, Str payload, Arena *arena, Str *names) {
    Builder text = {.arena = arena}, list = {.arena = arena};
    builder_format(&text, "%s\n%.*s\n%.*s\n", request->method, STR_ARG(request->path),
                   STR_ARG(request->query));
    Pairs headers = pairs_sorted(arena, request->headers);
    EACH (header, headers) {
        builder_format(&text, "%.*s:%.*s\n", STR_ARG(header->name), STR_ARG(header->value));
        builder_format(&list, "%s%.*s", list.len ? ";" : "", STR_ARG(header->name));
    }
    *names = builder_str(&list);
    builder_format(&text, "\n%.*s\n%.*s", STR_ARG(*names), STR_ARG(payload));
    return builder_str(&text);
}

void aws_sign(HttpRequest *request, Credential keys, Str region, const char *service,
              int64_t seconds, Arena *arena) {
    // TLS guards a large body already.
    bool skips_body = request->endpoint.secure && request->body.len > MOST_HASHED_BYTES;
    Str payload = skips_body ? STR("UNSIGNED-PAYLOAD") : hash(arena, request->body);
    Str time = text_of_time(arena, seconds, "%Y%m%dT%H%M%SZ"), names;
    pairs_add(arena, &request->headers, "host", request->endpoint.authority);
    pairs_add(arena, &request->headers, "x-amz-content-sha256", payload);
    pairs_add(arena, &request->headers, "x-amz-date", time);
    pairs_add(arena, &request->headers, "x-amz-security-token", keys.token);

    Str digest = hash(arena, canonical_request(request, payload, arena, &names));
    Str scope = str_format(arena, "%.8s/%.*s/%s/aws4_request", time.ptr, STR_ARG(region), service);
    Str key = str_format(arena, "AWS4%.*s", STR_ARG(keys.secret));
    for (Str rest = scope; rest.len;) key = bytes_hmac(arena, key, text_cut(&rest, '/'));
    Str text = str_format(arena, "AWS4-HMAC-SHA256\n%.*s\n%.*s\n%.*s", STR_ARG(time),
                          STR_ARG(scope), STR_ARG(digest));
    Str signature = bytes_hex(arena, bytes_hmac(arena, key, text));
    pairs_add(
        arena, &request->headers, "authorization",
        str_format(arena, "AWS4-HMAC-SHA256 Credential=%.*s/%.*s,SignedHeaders=%.*s,Signature=%.*s",
                   STR_ARG(keys.id), STR_ARG(scope), STR_ARG(names), STR_ARG(signature)));
    APPEND(arena, &request->secrets, keys.token);
    APPEND(arena, &request->secrets, signature);
}
