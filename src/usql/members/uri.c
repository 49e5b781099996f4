// The class Uri. A value is its canonical text, which is empty for a relative one, a NUL, and the
// text that it was made from.
#include <strings.h>

#include "convert/parse.h"
#include "usql/members/member.h"

enum { KIND_ANY, KIND_ABSOLUTE, KIND_RELATIVE };

// scheme ":" [ "//" [ user "@" ] host [ ":" port ] ] path [ "?" query ] [ "#" fragment ]
typedef struct {
    Str scheme, user, host, port, path, query, fragment;  // The last two keep their marks.
    bool has_authority;
} Parts;

// Takes the bytes before any of `ends`, a literal. It passes eight at a time.
SPECIALIZED Str take_until(Str *text, const char *ends) {
    const uint64_t each = 0x0101010101010101;
    Str all = *text;
    for (size_t count = strlen(ends); text->len >= 8; *text = str_slice(*text, 8, text->len)) {
        uint64_t word = load_64(text->ptr), found = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) found |= (word ^ ends[i] * each) - each;
        if (!(found &= ~word & 0x80 * each)) continue;
        size_t size = (size_t)(text->ptr - all.ptr) + (size_t)__builtin_ctzll(found) / 8;
        *text = str_slice(all, size, all.len);
        return str_slice(all, 0, size);
    }
    take_until_in(text, ascii_set(ends));
    return str_slice(all, 0, all.len - text->len);
}

static Str after_mark(Str text) { return str_slice(text, text.len > 0, text.len); }

static inline bool has_only(Str text, AsciiSet marks, bool or_any_letter) {
    for (size_t i = 0; i < text.len; i++)
        TRY(ascii_set_has(ASCII_LETTERS_AND_DIGITS | marks, text.ptr[i]) ||
            (or_any_letter && text.ptr[i] < 0));
    return true;
}

SPECIALIZED bool split_authority(Str rest, bool is_checked, Parts *p) {
    if (memchr(rest.ptr, '@', rest.len)) {
        p->user = take_until(&rest, "@");
        rest = after_mark(rest);
    }
    bool is_numeric = rest.len && rest.ptr[0] == '[';
    const char *bracket = is_numeric ? memchr(rest.ptr, ']', rest.len) : NULL;
    p->host = bracket ? (Str){rest.ptr, (size_t)(bracket - rest.ptr) + 1} : take_until(&rest, ":");
    if (bracket) rest = str_slice(rest, p->host.len, rest.len);
    p->port = after_mark(rest);
    if (is_checked) return true;
    TRY(p->host.len || str_equal_fold(p->scheme, STR("file")));
    TRY(has_only(p->host, bracket ? ascii_set("[]:.") : ascii_set("-._"), true));
    return !p->port.len || parse_bits(p->port, 10, TYPE(UINT16), &(Int128){0}) == PARSE_OK;
}

static int default_port(Str scheme) {
    static const struct {
        Str scheme;
        int port;
    } ports[] = {{{"http", 4}, 80}, {{"https", 5}, 443}, {{"ftp", 3}, 21},
                 {{"ws", 2}, 80},   {{"wss", 3}, 443},   {{"ldap", 4}, 389}};
    for (size_t i = 0; i < COUNT_OF(ports); i++) {
        Str known = ports[i].scheme;
        if (scheme.len == known.len && !strncasecmp(scheme.ptr, known.ptr, known.len))
            return ports[i].port;
    }
    return -1;
}

// A canonical text has been checked.
static bool split_uri(Str rest, bool is_checked, Parts *p) {
    p->user = p->host = p->port = (Str){0};
    p->scheme = take_until(&rest, ":");
    TRY(rest.len && p->scheme.len > 1 && (uint8_t)((p->scheme.ptr[0] | ' ') - 'a') < 26);
    TRY(is_checked || has_only(p->scheme, ascii_set("+-."), false));
    rest = after_mark(rest);
    p->has_authority = rest.len >= 2 && !memcmp(rest.ptr, "//", 2);
    if (p->has_authority) {
        rest = str_slice(rest, 2, rest.len);
        TRY(split_authority(take_until(&rest, "/\\?#"), is_checked, p));
    }
    p->path = take_until(&rest, "?#");
    p->query = take_until(&rest, "#");
    p->fragment = rest;
    return p->has_authority || default_port(p->scheme) < 0;
}

static int port_of(const Parts *p) {
    Int128 port;
    bool given = p->port.len && parse_bits(p->port, 10, TYPE(UINT16), &port) == PARSE_OK;
    return given ? (int)port : default_port(p->scheme);
}

// Escapes what must be, and unescapes what never need be.
static void add_canonical(Builder *out, Str text) {
    if (!text.len) return;
    builder_add(out,
                take_while_in(&text, ASCII_LETTERS_AND_DIGITS | ascii_set("-._~" URI_RESERVED)));
    for (size_t i = 0; i < text.len; i++) {
        int byte = escaped_byte(text, i);
        if (byte < 0) {
            add_escaped(out, str_slice(text, i, i + 1), ascii_set("-._~" URI_RESERVED));
            continue;
        }
        Str plain = {&(char){(char)byte}, 1};
        builder_add(out,
                    has_only(plain, ascii_set("-._~"), false) ? plain : str_slice(text, i, i + 3));
        i += 2;
    }
}

// Follows the steps `.` and `..`.
static void add_path(Builder *out, Str path) {
    size_t root = out->len;
    do {
        path = after_mark(path);
        Str step = take_until(&path, "/\\");
        bool goes_up = str_is(step, ".."), is_dots = goes_up || str_is(step, ".");
        while (goes_up && out->len > root && out->ptr[--out->len] != '/') continue;
        if (!is_dots || !path.len) builder_char(out, '/');
        if (!is_dots) add_canonical(out, step);
    } while (path.len);
}

static void add_uri(Builder *out, const Parts *p) {
    builder_map_case(out, p->scheme, CASE_LOWER);
    builder_add(out, p->has_authority ? STR("://") : STR(":"));
    add_canonical(out, p->user);
    if (p->user.len) builder_char(out, '@');
    builder_map_case(out, p->host, CASE_LOWER);
    if (p->port.len && port_of(p) != default_port(p->scheme))
        builder_format(out, ":%d", port_of(p));
    (p->has_authority ? add_path : add_canonical)(out, p->path);
    add_canonical(out, p->query);
    add_canonical(out, p->fragment);
}

// With the variant 1, what is not valid is null.
static bool new_uri(Call *call) {
    Builder value = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        int kind = call->arg_count > 1 ? call_int(call, 1, row) : KIND_ABSOLUTE;
        Parts parts;
        bool is_absolute = split_uri(trim_blanks(text), false, &parts);
        if (kind == (is_absolute ? KIND_RELATIVE : KIND_ABSOLUTE)) {
            if (!call->function->variant) return refuse_text(call, row, false);
            vector_set_null(&call->result, row);
            continue;
        }
        if (is_absolute) add_uri(&value, &parts);
        builder_char(&value, '\0');
        builder_add(&value, text);
        call_take_text(call, row, &value);
    }
    return true;
}

static Str canonical_text(Str uri) { return (Str){uri.ptr, strnlen(uri.ptr, uri.len)}; }
static Str original_text(Str uri) { return str_slice(uri, canonical_text(uri).len + 1, uri.len); }

void add_uri_text(Builder *out, Str uri) {
    if (uri.ptr[0]) {
        add_unescaped(out, canonical_text(uri), "%" URI_RESERVED);
    } else {
        builder_add(out, original_text(uri));
    }
}

static bool original(Call *call) {
    EACH_ROW (row, call) call_set_text(call, row, original_text(call_text(call, 0, row)));
    return true;
}

static bool is_absolute(Call *call) {
    EACH_ROW (row, call) RESULT(call, bool)[row] = call_text(call, 0, row).ptr[0];
    return true;
}

static bool parts_at(Call *call, size_t row, Parts *out) {
    return split_uri(canonical_text(call_text(call, 0, row)), true, out) ||
           THROW(call, E_BAD_ARGUMENT, "the relative URI %s has no %s",
                 diag_show(original_text(call_text(call, 0, row))).text, call->function->name);
}

static Str spanning(Str first, Str last) {
    return (Str){first.ptr, last.len ? (size_t)(last.ptr - first.ptr) + last.len : first.len};
}

#define URI_PART(name, store)             \
    static bool name(Call *call) {        \
        EACH_ROW (row, call) {            \
            Parts p;                      \
            TRY(parts_at(call, row, &p)); \
            store;                        \
        }                                 \
        return true;                      \
    }
#define URI_TEXT(name, text) URI_PART(name, call_set_text(call, row, text))
URI_TEXT(scheme, p.scheme)
URI_TEXT(user, p.user)
URI_TEXT(host, p.host)
URI_TEXT(authority, spanning(p.host, p.port))
URI_TEXT(path, p.path)
URI_TEXT(query, p.query)
URI_TEXT(path_and_query, spanning(p.path, p.query))
URI_TEXT(fragment, p.fragment)
URI_TEXT(whole, canonical_text(call_text(call, 0, row)))
URI_PART(port, RESULT(call, int32_t)[row] = port_of(&p))
URI_PART(has_default_port, RESULT(call, bool)[row] = !p.port.len)

static bool local_path(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Parts p;
        TRY(parts_at(call, row, &p));
        add_unescaped(&text, p.path, "");
        call_take_text(call, row, &text);
    }
    return true;
}

static bool segments(Call *call) {
    Packer list = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        Parts p;
        TRY(parts_at(call, row, &p));
        while (p.path.len) {
            Str step = take_until(&p.path, "/");
            step.len += p.path.len > 0;
            p.path = after_mark(p.path);
            packer_add(&list, step);
        }
        TRY(call_take_pack(call, row, &list));
    }
    return true;
}

#define PART(result, name, kernel_) PROPERTY(result, name, .kernel = (kernel_), .required = 1)

const Member uri_members[] = {
    STATIC(CS_SELF, CONSTRUCTOR, (CS_STRING), .kernel = new_uri, .required = 1),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_STRING, CS_URI_KIND), .kernel = new_uri, .required = 1),
    STATIC(CS_SELF, "TryCreate", (CS_STRING, CS_URI_KIND), .kernel = new_uri, .variant = 1),
    PART(CS_STRING, "Scheme", scheme),
    PART(CS_STRING, "UserInfo", user),
    PART(CS_STRING, "Host", host),
    PART(CS_STRING, "Authority", authority),
    PART(CS_INT, "Port", port),
    PART(CS_BOOL, "IsDefaultPort", has_default_port),
    PART(CS_STRING, "AbsolutePath", path),
    PART(CS_STRING, "LocalPath", local_path),
    PART(CS_STRINGS, "Segments", segments),
    PART(CS_STRING, "Query", query),
    PART(CS_STRING, "PathAndQuery", path_and_query),
    PART(CS_STRING, "Fragment", fragment),
    PART(CS_STRING, "AbsoluteUri", whole),
    PART(CS_STRING, "OriginalString", original),
    PART(CS_BOOL, "IsAbsoluteUri", is_absolute),
    TEXT_CONSTANT(CS_STRING, "UriSchemeHttp", "http"),
    TEXT_CONSTANT(CS_STRING, "UriSchemeHttps", "https"),
    {0},
};
