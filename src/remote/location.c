#include "remote/location.h"

#include "store/path.h"

bool location_is_odbc(Str url) { return str_starts_with(url, STR("odbc://")); }

bool location_is_remote(Str url) {
    return location_is_odbc(url) || str_starts_with(url, STR("postgresql://")) ||
           str_starts_with(url, STR("postgres://"));
}

// Takes the text before the first of `stops` off `rest`.
static Str take_until(Str *rest, const char *stops) {
    size_t end = 0;
    while (end < rest->len && !strchr(stops, rest->ptr[end])) end++;
    Str taken = str_slice(*rest, 0, end);
    *rest = str_slice(*rest, end, rest->len);
    return taken;
}

static Str after(Str text, size_t count) { return str_slice(text, MIN(count, text.len), text.len); }

// No part of the URL is shown, as it is not known which is the password.
static bool bad_url(const char *problem, Diag *diag) {
    diag_set(diag, E_BAD_PATH, NOWHERE, "the database's URL %s", problem);
    diag_hint(diag,
              "Write postgresql://host:port/database or odbc://DSN, and give the user and "
              "password as a CREDENTIAL.");
    return false;
}

static bool copy_settings(Str rest, Builder *to, RemoteServer *out, Diag *diag) {
    char separator = '?';
    while (rest.len) {
        rest = after(rest, 1);
        Str setting = take_until(&rest, "&"), value = setting;
        Str key = percent_decode(to->arena, take_until(&value, "="));
        if (str_is(key, "password")) {
            out->password = percent_decode(to->arena, after(value, 1));
        } else if (str_ends_with_fold(key, STR("password"))) {
            return bad_url("has a kind of password that tarn cannot keep secret", diag);
        } else {
            builder_format(to, "%c%.*s", separator, STR_ARG(setting));
            separator = '&';
        }
    }
    return true;
}

bool location_parse(Arena *arena, Str url, RemoteServer *out, Diag *diag) {
    *out = (RemoteServer){0};
    if (memchr(url.ptr, '\0', url.len)) return bad_url("has a zero byte", diag);
    Builder public = {.arena = arena};
    Str rest = url, scheme = take_until(&rest, ":");
    builder_format(&public, "%.*s://", STR_ARG(scheme));
    rest = after(rest, strlen("://"));
    Str host = take_until(&rest, "/?");
    if (memchr(rest.ptr, '@', rest.len))
        return bad_url("has an @ after its host; in a value, write %40 for @ and %2F for /", diag);
    const char *at = memrchr(host.ptr, '@', host.len);
    if (at) {
        Str login = str_slice(host, 0, (size_t)(at - host.ptr)), user = take_until(&login, ":");
        out->user = percent_decode(arena, user);
        out->password = percent_decode(arena, after(login, 1));
        builder_format(&public, "%.*s", STR_ARG(user));
        host = after(host, (size_t)(at - host.ptr));
    }
    Str dsn = after(host, at != NULL);
    if (location_is_odbc(url) && (!dsn.len || rest.len || memchr(dsn.ptr, '=', dsn.len)))
        return bad_url("must name a DSN and nothing else", diag);
    builder_add(&public, host);
    builder_add(&public, take_until(&rest, "?"));
    TRY(copy_settings(rest, &public, out, diag));
    out->location = builder_str(&public);
    return true;
}

Str location_dsn(Arena *arena, Str url) {
    Str dsn = path_name(url);
    const char *at = memrchr(dsn.ptr, '@', dsn.len);
    return percent_decode(arena, at ? after(dsn, (size_t)(at - dsn.ptr) + 1) : dsn);
}

static bool take_part(Arena *arena, Str *rest, Str *out) {
    if (!rest->len || (*rest->ptr != '[' && *rest->ptr != '"')) {
        *out = take_until(rest, ".");
        return true;
    }
    const char *close = *rest->ptr == '[' ? "]" : "\"";
    Builder part = {.arena = arena};
    for (bool is_doubled = false; !is_doubled || str_starts_with(*rest, str_from(close));
         is_doubled = true) {
        if (is_doubled) builder_char(&part, *close);
        *rest = after(*rest, 1);
        builder_add(&part, take_until(rest, close));
        TRY(rest->len && *rest->ptr == *close);
        *rest = after(*rest, 1);
    }
    *out = builder_str(&part);
    return true;
}

bool remote_name_parse(Arena *arena, Str text, RemoteName *out, Diag *diag) {
    *out = (RemoteName){0};
    Str rest = text, part;
    while (!out->database.len && take_part(arena, &rest, &part) && part.len) {
        *out = (RemoteName){out->schema, out->table, part};
        if (!rest.len) return true;
        if (*rest.ptr != '.') break;
        rest = after(rest, 1);
    }
    diag_set(diag, E_BAD_PATH, NOWHERE, "%s is not the name of a table", diag_show(text).text);
    diag_hint(diag, "Write 'schema.table', with [brackets] around a part that has a dot.");
    return false;
}

Str remote_name_text(Arena *arena, RemoteName name) {
    return str_format(arena, "%.*s%s%.*s", STR_ARG(name.schema), name.schema.len ? "." : "",
                      STR_ARG(name.table));
}
