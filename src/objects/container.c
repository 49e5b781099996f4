// From a URL and the environment to a container.
#include "objects/service.h"

static const struct {
    const char *scheme;
    bool (*open)(Container *c, Arena *arena, Str authority, Diag *diag);
} schemes[] = {
    {"abfss://", azure_open}, {"abfs://", azure_open}, {"az://", azure_open},
    {"wasbs://", azure_open}, {"wasb://", azure_open}, {"s3://", s3_open},
    {"s3a://", s3_open},
};

static int take_scheme(Str *url) {
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (text_take(url, schemes[i].scheme)) return (int)i;
    }
    return -1;
}

bool is_object_url(Str text) { return take_scheme(&text) >= 0; }

// A SAS, USER:PASSWORD, or a connection string.
static bool may_hold_secret(Str rest) {
    if (memchr(rest.ptr, '?', rest.len)) return true;
    Str authority = text_cut(&rest, '/');
    return memchr(authority.ptr, ':', authority.len) || memchr(authority.ptr, ';', authority.len);
}

static bool read_count(const char *variable, int usual, int *out, Diag *diag) {
    Str text = text_of_variable(variable);
    uint64_t number = text.len ? text_number(text) : (uint64_t)usual;
    *out = (int)number;
    return (number && number <= 100000) ||
           FAIL(diag, E_USAGE, NOWHERE, "%s must be a whole number from 1 to 100000", variable);
}

bool container_open(Arena *arena, Str url, Container **out, Str *prefix, Diag *diag) {
    Str rest = str_copy(arena, url);
    int scheme = take_scheme(&rest), stall_seconds;
    assert(scheme >= 0);
    if (may_hold_secret(rest)) {
        diag_set(diag, E_USAGE, NOWHERE, "%s URLs may not hold a password, a port or a query",
                 schemes[scheme].scheme);
        diag_hint(diag,
                  "Others can read a command line. Give credentials and endpoints in the "
                  "environment, as in AZURE_STORAGE_SAS_TOKEN or AWS_ENDPOINT_URL.");
        return false;
    }
    Container *c = *out = CLONE(arena, (Container){.probe_lock = PTHREAD_MUTEX_INITIALIZER});
    c->runtime = NEW(arena, Runtime);
    TRY(read_count("TARN_STORE_ATTEMPTS", 10, &c->attempts, diag));
    TRY(read_count("TARN_STORE_TIMEOUT", 30, &stall_seconds, diag));
    TRY(schemes[scheme].open(c, arena, text_cut(&rest, '/'), diag));
    while (str_take_byte(&rest, '/')) continue;
    while (str_ends_with(rest, STR("/"))) rest.len--;
    *prefix = rest;
    Str ca_file = text_or(c->ca_file, text_of_variable("SSL_CERT_FILE"));
    return http_open(arena, ca_file, stall_seconds, &c->http, diag);
}

Str container_url(const Container *c) { return c->url; }

void container_watch(Container *c, Runtime *runtime) { c->runtime = runtime; }

static void spell_variables(Arena *arena, Pairs variables, Strs *out) {
    EACH (v, variables)
        APPEND(arena, out, str_format(arena, "%.*s=%.*s", STR_ARG(v->name), STR_ARG(v->value)));
}

bool container_variables(Container *c, Arena *arena, Strs *plain, Strs *secret, Diag *diag) {
    Pairs open = {0}, hidden = {0};
    TRY(c->service->variables(c, arena, &open, &hidden, diag));
    spell_variables(arena, open, plain);
    spell_variables(arena, hidden, secret);
    return true;
}

int64_t container_now_ns(Container *c) {
    int64_t ahead_ms = c->clock_ahead_ms;
    if (!ahead_ms) return clock_now_us() * 1000;
    return ((int64_t)(clock_seconds() * 1000) + ahead_ms) * 1000000;
}
