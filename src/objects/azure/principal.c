// A service principal's tokens, from Microsoft Entra ID.
#include "objects/azure/account.h"
#include "objects/markup.h"

struct Principal {
    Endpoint authority;
    Str tenant, client, secret;
    Str assertion, token_file;  // A federated token, or where one is kept fresh.
};

static bool find_assertion(const Principal *p, Arena *arena, Str *out, Diag *diag) {
    *out = p->assertion;
    return out->len || token_read(arena, p->token_file, out, diag);
}

bool azure_fetch_token(Container *c, const void *principal, Arena *arena, Credential *out,
                       Diag *diag) {
    const Principal *p = principal;
    HttpRequest call = form_post(arena, p->authority,
                                 str_format(arena, "/%.*s/oauth2/v2.0/token", STR_ARG(p->tenant)));
    Pairs form = {0};
    Str proof = p->secret;
    pairs_add(arena, &form, "grant_type", STR("client_credentials"));
    pairs_add(arena, &form, "scope", STR("https://storage.azure.com/.default"));
    pairs_add(arena, &form, "client_id", p->client);
    pairs_add(arena, &form, "client_secret", p->secret);
    if (!p->secret.len) {
        TRY(find_assertion(p, arena, &proof, diag));
        pairs_add(arena, &form, "client_assertion", proof);
        pairs_add(arena, &form, "client_assertion_type",
                  STR("urn:ietf:params:oauth:client-assertion-type:jwt-bearer"));
    }
    call.body = pairs_query(arena, form);
    APPEND(arena, &call.secrets, proof);
    APPEND(arena, &call.secrets, percent_encode(arena, proof, "-_.~"));

    Request request = {arena, "POST", "sign in at", .foreign = &call};
    Response response;
    TRY(request_succeed(c, &request, &response, diag));
    int64_t seconds = (int64_t)text_number(member_text(arena, response.body, "expires_in"));
    *out = (Credential){.token = member_text(arena, response.body, "access_token"),
                        .expires = container_seconds(c) + seconds};
    response.message = STR("its reply has no access_token");
    return out->token.len || request_refused(c, &request, &response, diag);
}

static Str usual_authority(Str host) {
    if (str_ends_with(host, STR(".chinacloudapi.cn"))) return STR("login.chinacloudapi.cn");
    if (str_ends_with(host, STR(".usgovcloudapi.net"))) return STR("login.microsoftonline.us");
    return STR("login.microsoftonline.com");
}

bool azure_find_principal(Arena *arena, Str host, const Principal **out, Diag *diag) {
    Principal *p = NEW(arena, Principal);
    p->tenant = str_copy(arena, text_of_variable("AZURE_TENANT_ID"));
    p->client = str_copy(arena, text_of_variable("AZURE_CLIENT_ID"));
    p->secret = str_copy(arena, text_of_variable("AZURE_CLIENT_SECRET"));
    p->token_file = str_copy(arena, text_of_variable("AZURE_FEDERATED_TOKEN_FILE"));
    p->assertion = str_copy(arena, text_of_variable("AZURE_FEDERATED_TOKEN"));
    *out = NULL;
    if (!p->secret.len && !p->assertion.len && !p->token_file.len) {
        return !text_of_variable("AZURE_CLIENT_CERTIFICATE_PATH").len ||
               fail_unsupported(diag, NOWHERE, "a service principal with a certificate");
    }
    if (!p->client.len || !p->tenant.len || !text_is_made_of(p->tenant, ".-")) {
        return FAIL(diag, E_USAGE, NOWHERE,
                    "a service principal needs AZURE_CLIENT_ID, and in AZURE_TENANT_ID a GUID or "
                    "a domain");
    }
    Str url = text_or(text_of_variable("AZURE_AUTHORITY_HOST"), usual_authority(host));
    url = str_format(arena, "%s%.*s", memmem(url.ptr, url.len, "://", 3) ? "" : "https://",
                     STR_ARG(url));
    TRY(endpoint_parse(arena, url, "AZURE_AUTHORITY_HOST", &p->authority, diag));
    TRY(endpoint_require_private(p->authority, "AZURE_AUTHORITY_HOST", diag));
    *out = p;
    return true;
}

bool azure_principal_variables(const Principal *p, Arena *arena, Pairs *out, Diag *diag) {
    Str assertion = {0};
    TRY(p->secret.len || find_assertion(p, arena, &assertion, diag));
    pairs_add(
        arena, out, "AZURE_AUTHORITY_HOST",
        str_format(arena, "%.*s%.*s", STR_ARG(p->authority.origin), STR_ARG(p->authority.path)));
    pairs_add(arena, out, "AZURE_TENANT_ID", p->tenant);
    pairs_add(arena, out, "AZURE_CLIENT_ID", p->client);
    pairs_add(arena, out, "AZURE_CLIENT_SECRET", p->secret);
    pairs_add(arena, out, "AZURE_FEDERATED_TOKEN", assertion);
    return true;
}
