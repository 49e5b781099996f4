// Data sources that are databases, and the secrets with which tarn signs in to them.
#include "bind/external/source.h"

#include "bind/remote/remote.h"
#include "bind/system/system.h"
#include "remote/secret.h"

static void set_property(Arena *arena, Definition *d, const char *key, Str value) {
    EACH (property, d->properties) {
        if (!str_is(property->key, key)) continue;
        property->value = value;
        return;
    }
    APPEND(arena, &d->properties, (Property){str_from(key), value});
}

// A stored procedure's text has stars in place of its secrets.
static bool is_hidden(Str secret) {
    for (size_t i = 0; i < secret.len; i++) TRY(secret.ptr[i] == '*');
    return true;
}

// A credential may be meant for lake paths, which need no secret. So where no key can be kept, the
// failure waits until a database needs it.
bool seal_definition(Binder *b, Definition *d) {
    Str secret = definition_property(d, SECRET_PROPERTY), sealed = STR("");
    Str location = definition_property(d, "LOCATION");
    if (location_is_remote(location)) {
        RemoteServer server;
        TRY(location_parse(b->arena, location, &server, b->diag) &&
            check_source_access(b, server.location, NOWHERE));
        set_property(b->arena, d, "LOCATION", server.location);
        secret = server.password;
    }
    Diag diag;
    if (!is_hidden(secret) && !b->environment->runtime->only_checks &&
        !secret_seal(b->arena, b->environment->store, secret, &sealed, &diag) && location.len) {
        *b->diag = diag;
        diag_hint(b->diag, "Set " SECRET_KEY_VARIABLE ", or put the password in ~/.pgpass.");
        return false;
    }
    size_t kept = 0;
    EACH (property, d->properties) {
        if (!str_is(property->key, SECRET_PROPERTY)) d->properties.items[kept++] = *property;
    }
    d->properties.count = kept;
    if (secret.len) set_property(b->arena, d, SECRET_PROPERTY, sealed);
    return true;
}

bool bind_remote_source(Binder *b, Str database, Str name, Pos pos, DataSource *out) {
    *out = (DataSource){0};
    const Definition *source, *credential = NULL;
    if (!name.ptr) return true;
    TRY(find_external(b, database, DEFINITION_DATA_SOURCE, name, pos, &source));
    Str location = definition_property(source, "LOCATION");
    if (!location_is_remote(location)) return true;
    TRY(check_source_access(b, location, pos));
    name = definition_property(source, "CREDENTIAL");
    TRY(!name.ptr || find_external(b, database, DEFINITION_CREDENTIAL, name, pos, &credential));
    const Definition *owner =
        credential && definition_property(credential, SECRET_PROPERTY).ptr ? credential : source;
    Str sealed = definition_property(owner, SECRET_PROPERTY);
    if (credential && !sealed.ptr && b->environment->session->self->login.confined) {
        return FAIL(
            b->diag, E_NOT_ALLOWED, pos,
            "permission denied: the credential '%.*s' has no secret, and a client cannot use "
            "the server's own",
            STR_ARG(name));
    }
    *out = (DataSource){
        str_copy(b->arena, location),
        credential ? str_copy(b->arena, definition_property(credential, "IDENTITY")) : (Str){0},
        sealed.ptr ? str_format(b->arena, "%.*s", STR_ARG(sealed)) : sealed,
        str_format(b->arena, "the %s '%.*s'", owner == source ? "data source" : "credential",
                   STR_ARG(owner->name.table)),
        !option_is(source->properties, "PUSHDOWN", "OFF")};
    return true;
}

static bool open_secret(Arena *arena, const DataSource *source, Str *out, Diag *diag) {
    Diag cause = {.message =
                      "it was not kept, as there was no place for a key or it was given in "
                      "a stored procedure's text"};
    if (source->sealed.len && secret_open(arena, source->sealed, out, &cause)) return true;
    diag_set(diag, E_SECRET, NOWHERE, "cannot use the secret of %.*s: %s", STR_ARG(source->owner),
             cause.message);
    diag_hint(diag, "Set " SECRET_KEY_VARIABLE " to the key, or give the secret again with ALTER.");
    return false;
}

bool data_source_connect(Arena *arena, Runtime *runtime, const DataSource *source, Remote **out,
                         Diag *diag) {
    if (runtime->only_checks) {
        return FAIL(diag, E_NOT_FOUND, NOWHERE, "a check does not connect to %.*s",
                    STR_ARG(source->location));
    }
    RemoteServer server;
    TRY(location_parse(arena, source->location, &server, diag));
    if (source->user.len) server.user = source->user;
    return (!source->sealed.ptr || open_secret(arena, source, &server.password, diag)) &&
           remote_connect(arena, runtime, server, out, diag);
}
