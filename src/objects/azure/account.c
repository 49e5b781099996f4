// Which account a URL means, and which of the environment's credentials are that account's.
#include "objects/azure/account.h"

#include "convert/parse.h"
#include "objects/digests.h"

#define PUBLIC_SUFFIX "core.windows.net"
#define CLOUD_SUFFIXES PUBLIC_SUFFIX " core.chinacloudapi.cn core.usgovcloudapi.net"
// Every emulator has this account, whose key is published.
#define EMULATOR_ACCOUNT "devstoreaccount1"
#define EMULATOR_KEY \
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="

// What a connection string, or the separate variables, say of one account.
typedef struct {
    const char *origin;
    Str name, key, sas, url, suffix, protocol;
} Described;

// "NAME[.ZONE].dfs.SUFFIX", or the same with "blob".
typedef struct {
    Str name, front, suffix;
} AccountHost;

static bool split_host(Str host, AccountHost *out) {
    Str rest = host;
    out->name = out->front = text_cut(&rest, '.');
    while (rest.len && !text_take(&rest, "dfs.") && !text_take(&rest, "blob."))
        out->front.len += 1 + text_cut(&rest, '.').len;
    out->suffix = rest;
    return out->name.len && rest.len && text_is_made_of(host, ".-");
}

static bool is_microsofts(AccountHost host) {
    return words_contain(CLOUD_SUFFIXES " storage.azure.net fabric.microsoft.com", host.suffix,
                         true);
}

// An emulator has the account in its path, and the service in its host.
static bool name_from_url(Arena *arena, Described *d, Diag *diag) {
    Endpoint endpoint;
    if (!d->url.len) return true;
    TRY(endpoint_parse(arena, d->url, "the blob endpoint", &endpoint, diag));
    str_take_byte(&endpoint.path, '/');
    d->name = text_or(d->name, text_or(endpoint.path, text_cut(&endpoint.authority, '.')));
    return true;
}

static bool read_connection_string(Arena *arena, Described *out, Diag *diag) {
    *out = (Described){.origin = "AZURE_STORAGE_CONNECTION_STRING"};
    Pairs fields = {0};
    for (Str rest = str_copy(arena, text_of_variable(out->origin)); rest.len;) {
        Str value = text_cut(&rest, ';'), name = trim_blanks(text_cut(&value, '='));
        APPEND(arena, &fields, (Pair){name, trim_blanks(value)});
    }
    out->name = pairs_get(fields, "AccountName");
    out->key = pairs_get(fields, "AccountKey");
    out->sas = pairs_get(fields, "SharedAccessSignature");
    out->url = pairs_get(fields, "BlobEndpoint");
    out->suffix = text_or(pairs_get(fields, "EndpointSuffix"), STR(PUBLIC_SUFFIX));
    out->protocol = pairs_get(fields, "DefaultEndpointsProtocol");
    if (str_equal_fold(pairs_get(fields, "UseDevelopmentStorage"), STR("true"))) {
        Str host =
            text_or(pairs_get(fields, "DevelopmentStorageProxyUri"), STR("http://127.0.0.1"));
        bool has_port = memrchr(host.ptr, ':', host.len) != memchr(host.ptr, ':', host.len);
        out->url =
            str_format(arena, "%.*s%s/" EMULATOR_ACCOUNT, STR_ARG(host), has_port ? "" : ":10000");
        out->key = STR(EMULATOR_KEY);
    }
    TRY(name_from_url(arena, out, diag));
    return out->name.len || !fields.count ||
           FAIL(diag, E_USAGE, NOWHERE, "%s has no AccountName and no BlobEndpoint", out->origin);
}

// The first name is the Azure CLI's, and the second delta-rs's.
static Str either(Arena *arena, const char *first, const char *second) {
    return str_copy(arena, text_or(text_of_variable(first), text_of_variable(second)));
}

static bool read_variables(Arena *arena, Described *out, Diag *diag) {
    *out = (Described){
        .origin = "the AZURE_STORAGE_ variables",
        .name = either(arena, "AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"),
        .key = either(arena, "AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"),
        .sas = either(arena, "AZURE_STORAGE_SAS_TOKEN", "AZURE_STORAGE_SAS_KEY"),
        .url = either(arena, "AZURE_STORAGE_SERVICE_ENDPOINT", "AZURE_STORAGE_ENDPOINT"),
    };
    return name_from_url(arena, out, diag);
}

static bool describes(const Described *d, AccountHost host) {
    return str_equal_fold(d->name, host.name) &&
           (d->url.len || !d->suffix.len || str_equal_fold(d->suffix, host.suffix));
}

static bool parse_authority(Str authority, Described *known, AzureAccount *out, AccountHost *host,
                            Diag *diag) {
    bool has_host = memchr(authority.ptr, '@', authority.len);
    out->container = text_cut(&authority, '@');
    if (out->container.len < 3 || !text_is_made_of(out->container, "-_$") ||
        (has_host && !split_host(authority, host))) {
        return FAIL(diag, E_USAGE, NOWHERE,
                    "an Azure URL must have the form az://CONTAINER/PATH or "
                    "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH");
    }
    if (has_host) {
        if (is_microsofts(*host) || str_equal_fold(known[0].suffix, host->suffix)) return true;
        diag_set(diag, E_USAGE, NOWHERE, "%s is not a host of Azure Storage",
                 diag_show(authority).text);
        diag_hint(diag,
                  "For a cloud of your own, give its EndpointSuffix or BlobEndpoint in "
                  "AZURE_STORAGE_CONNECTION_STRING.");
        return false;
    }
    const Described *d = known[0].name.len ? &known[0] : &known[1];
    *host = (AccountHost){d->name, d->name, text_or(d->suffix, STR(PUBLIC_SUFFIX))};
    if (d->name.len && text_is_made_of(d->name, "-") && text_is_made_of(host->suffix, ".-"))
        return true;
    diag_set(diag, E_USAGE, NOWHERE, "no storage account is named for az://%.*s",
             STR_ARG(out->container));
    diag_hint(diag, "Set AZURE_STORAGE_CONNECTION_STRING or AZURE_STORAGE_ACCOUNT.");
    return false;
}

static bool locate(Arena *arena, const Described *d, AccountHost host, AzureAccount *out,
                   Diag *diag) {
    const char *scheme = str_equal_fold(d->protocol, STR("http")) ? "http" : "https";
    Str url = text_or(d->url, str_format(arena, "%s://%.*s.blob.%.*s", scheme, STR_ARG(host.front),
                                         STR_ARG(host.suffix)));
    TRY(endpoint_parse(arena, url, "the blob endpoint", &out->endpoint, diag));
    out->endpoint.path =
        str_format(arena, "%.*s/%.*s", STR_ARG(out->endpoint.path), STR_ARG(out->container));
    out->name = text_or(d->name, host.name);
    out->host = str_format(arena, "%.*s.dfs.%.*s", STR_ARG(host.front), STR_ARG(host.suffix));
    out->is_genuine = out->endpoint.secure && split_host(out->endpoint.authority, &host) &&
                      words_contain(CLOUD_SUFFIXES, host.suffix, true);
    return true;
}

static bool take_credentials(Arena *arena, const Described *d, AzureAccount *out, Diag *diag) {
    if (d->key.len) {
        return bytes_from_base64(arena, d->key, &out->key) ||
               FAIL(diag, E_USAGE, NOWHERE, "the account key in %s is not Base64", d->origin);
    }
    out->sas = d->sas;
    if (out->sas.len) {
        str_take_byte(&out->sas, '?');
        return text_is_made_of(out->sas, "-_.~%&=:+/,") ||
               FAIL(diag, E_USAGE, NOWHERE, "the SAS in %s is not a URL's query", d->origin);
    }
    TRY(azure_find_principal(arena, out->host, &out->principal, diag));
    if (out->principal) {
        out->keyring = keyring_open(arena, azure_fetch_token, out->principal);
        return endpoint_require_private(out->endpoint, "the blob endpoint", diag);
    }
    if (d->url.len) return true;
    diag_set(diag, E_USAGE, NOWHERE, "there are no credentials for the storage account %s",
             diag_show(out->name).text);
    diag_hint(diag,
              "Set AZURE_STORAGE_CONNECTION_STRING; or AZURE_STORAGE_ACCOUNT with "
              "AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN; or AZURE_TENANT_ID, "
              "AZURE_CLIENT_ID and AZURE_CLIENT_SECRET. A key or SAS is used only for the "
              "account that is named with it.");
    return false;
}

bool azure_find_account(Arena *arena, Str authority, AzureAccount *out, Diag *diag) {
    Described known[2], chosen = {0};
    AccountHost host;
    *out = (AzureAccount){0};
    TRY(read_connection_string(arena, &known[0], diag) && read_variables(arena, &known[1], diag));
    TRY(parse_authority(authority, known, out, &host, diag));
    if (describes(&known[0], host)) {
        chosen = known[0];
        pairs_add(arena, &out->secret_variables, chosen.origin,
                  str_copy(arena, text_of_variable(chosen.origin)));
    } else if (describes(&known[1], host)) {
        chosen = known[1];
        pairs_add(arena, &out->plain_variables, "AZURE_STORAGE_ACCOUNT", chosen.name);
        pairs_add(arena, &out->plain_variables, "AZURE_STORAGE_SERVICE_ENDPOINT", chosen.url);
        pairs_add(arena, &out->secret_variables, "AZURE_STORAGE_KEY", chosen.key);
        pairs_add(arena, &out->secret_variables, "AZURE_STORAGE_SAS_TOKEN", chosen.sas);
    }
    return locate(arena, &chosen, host, out, diag) && take_credentials(arena, &chosen, out, diag);
}
