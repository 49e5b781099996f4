// Shared Key signatures, and the SAS that lets the service read the source of a copy.
#include "objects/azure/account.h"
#include "objects/digests.h"

Str azure_signed_text(const HttpRequest *request, Pairs query, Str account, Arena *arena) {
    static const char *const standard[] = {"content-encoding",
                                           "content-language",
                                           "content-length",
                                           "content-md5",
                                           "content-type",
                                           "date",
                                           "if-modified-since",
                                           "if-match",
                                           "if-none-match",
                                           "if-unmodified-since",
                                           "range"};
    Builder text = {.arena = arena};
    Pairs headers = pairs_sorted(arena, request->headers);
    if (request->body.len)
        pairs_add(arena, &headers, "content-length", str_format(arena, "%zu", request->body.len));
    builder_format(&text, "%s\n", request->method);
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        builder_add(&text, pairs_get(headers, standard[i]));
        builder_char(&text, '\n');
    }
    EACH (header, headers) {
        if (str_starts_with(header->name, STR("x-ms-")))
            builder_format(&text, "%.*s:%.*s\n", STR_ARG(header->name), STR_ARG(header->value));
    }
    builder_format(&text, "/%.*s%.*s", STR_ARG(account), STR_ARG(request->path));
    query = pairs_sorted(arena, query);
    EACH (pair, query)
        builder_format(&text, "\n%.*s:%.*s", STR_ARG(pair->name), STR_ARG(pair->value));
    return builder_str(&text);
}

Str azure_signature(Str key, Str text, Arena *arena) {
    return bytes_base64(arena, bytes_hmac(arena, key, text));
}

Str azure_reading_sas(const AzureAccount *account, Str key, int64_t expires, Arena *arena) {
    Str expiry = text_of_time(arena, expires, "%Y-%m-%dT%H:%M:%SZ");
    // Permissions, start, expiry, resource, policy, addresses, protocol, version, kind of resource,
    // snapshot, encryption scope, and five headers of the reply.
    Str text = str_format(
        arena, "r\n\n%.*s\n/blob/%.*s/%.*s/%.*s\n\n\n\n" AZURE_VERSION "\nb\n\n\n\n\n\n\n",
        STR_ARG(expiry), STR_ARG(account->name), STR_ARG(account->container), STR_ARG(key));
    Pairs query = {0};
    pairs_add(arena, &query, "sp", STR("r"));
    pairs_add(arena, &query, "se", expiry);
    pairs_add(arena, &query, "sv", STR(AZURE_VERSION));
    pairs_add(arena, &query, "sr", STR("b"));
    pairs_add(arena, &query, "sig", azure_signature(account->key, text, arena));
    return pairs_query(arena, query);
}
