#include "tsql/parse/secrets.h"

#include <ctype.h>
#include <strings.h>

typedef struct {
    Arena *arena;
    Str text;
    char *copy;  // Made at the first secret.
    Secrets which;
    bool in_credential;  // Lasts from one string to the next, as dynamic SQL is joined from pieces.
    size_t location_quote_size;  // Of the stretch whose last word leads to files' URLs, or 0.
} Hider;

// A stretch of the text that is read as T-SQL: all of it, a comment, or the inside of a string.
typedef struct {
    size_t at, end;
    size_t quote_size;  // Doubles with each string around it.
    bool in_comment;
    Str word;                                                // The last one.
    enum { NO_SECRET, LIKELY_SECRET, CERTAIN_SECRET } next;  // What the next value is.
    bool after_equals;
} Stretch;

// Says whether the stretch ends where a secret should start.
static bool scan(Hider *h, Stretch s);

static void hide(Hider *h, size_t from, size_t to) {
    if (!h->copy && from < to) h->copy = arena_copy(h->arena, h->text.ptr, h->text.len);
    for (size_t i = from; i < to; i++) {
        if (h->copy[i] != '\n' && h->copy[i] != '\r') h->copy[i] = '*';
    }
}

static bool is_one_of(char byte, const char *bytes) { return byte && strchr(bytes, byte); }

static bool looking_at(const Hider *h, const Stretch *s, const char *text) {
    return str_starts_with(str_slice(h->text, s->at, s->end), str_from(text));
}

static void move_to(const Hider *h, Stretch *s, const char *stops) {
    while (s->at < s->end && !is_one_of(h->text.ptr[s->at], stops)) s->at++;
}

static void hide_until(Hider *h, Stretch *s, const char *stops) {
    size_t start = s->at;
    move_to(h, s, stops);
    hide(h, start, s->at);
}

static bool take_quote(const Hider *h, Stretch *s) {
    for (size_t i = s->at; i < s->at + s->quote_size; i++)
        TRY(i < s->end && h->text.ptr[i] == '\'');
    s->at += s->quote_size;
    return true;
}

// The cursor is past the opening quote.
static void scan_string(Hider *h, Stretch *s) {
    size_t start = s->at, end = s->end;
    while (s->at < s->end && end == s->end) {
        size_t here = s->at;
        if (!take_quote(h, s)) {
            s->at++;
        } else if (!take_quote(h, s)) {
            end = here;
        }
    }
    bool is_secret = s->next && (s->after_equals || h->which == SECRETS_LIKELY);
    if (is_secret) hide(h, start, end);
    // A missing or an undoubled quote leaves a secret, or its rest, outside the string.
    bool may_go_on =
        is_secret || scan(h, (Stretch){start, end, 2 * s->quote_size, .in_comment = s->in_comment});
    if (may_go_on && h->which == SECRETS_LIKELY && s->at < s->end &&
        !is_one_of(h->text.ptr[s->at], " \t\r\n,;)+")) {
        hide_until(h, s, "\r\n");
    }
}

// The password in "://user:password@host". That of a database may hold any character.
static void scan_authority(Hider *h, Stretch *s) {
    bool is_web = words_contain("http https", s->word, true);
    const char *stops = h->in_credential && !is_web ? "'\r\n" : "/ '\r\n";
    s->at += strlen("://");
    move_to(h, s, ":/ '\r\n");
    if (!looking_at(h, s, ":")) return;
    size_t start = ++s->at, end = start;
    Stretch rest = *s;
    move_to(h, &rest, stops);
    const char *mark = memrchr(h->text.ptr + start, '@', rest.at - start);
    if (mark) s->at = end = (size_t)(mark - h->text.ptr);
    if (h->in_credential || h->which == SECRETS_LIKELY) hide(h, start, end);
}

static void scan_comment(Hider *h, Stretch *s) {
    size_t start = s->at;
    if (!looking_at(h, s, "/*")) {
        move_to(h, s, "\r\n");
    } else {
        size_t open = 0;
        do {
            int change = looking_at(h, s, "/*") - looking_at(h, s, "*/");
            open += (size_t)change;
            s->at += change ? 2 : 1;
        } while (open && s->at < s->end);
    }
    bool in_credential = h->in_credential;
    scan(h, (Stretch){start, s->at, s->quote_size, .in_comment = true});
    h->in_credential = in_credential;
}

static bool contains_fold(Str word, const char *part) {
    size_t len = strlen(part);
    for (size_t i = 0; i + len <= word.len; i++) {
        if ((word.ptr[i] | ' ') == *part && !strncasecmp(word.ptr + i, part, len)) return true;
    }
    return false;
}

static bool mentions_secret(Str text) {
    static const char *const parts[] = {"secret",    "password",   "connection_options",
                                        "pwd",       "accountkey", "account_key",
                                        "accesskey", "access_key", "apikey",
                                        "api_key",   "sastoken",   "sas_token"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (contains_fold(text, parts[i])) return true;
    }
    return false;
}

static bool is_pair(Str first, const char *firsts, Str second, const char *seconds) {
    return words_contain(firsts, first, true) && words_contain(seconds, second, true);
}

static void note_word(Hider *h, Stretch *s, Str word) {
    Str before = s->word;
    s->word = word;
    if (words_contain("SELECT WHERE UPDATE DELETE MERGE", word, true)) h->in_credential = false;
    h->in_credential |= is_pair(before, "SCOPED CREATE ALTER", word, "CREDENTIAL LOGIN") ||
                        is_pair(before, "CREDENTIAL", word, "IDENTITY SECRET") ||
                        is_pair(before, "DATA", word, "SOURCE");
    if (words_contain(h->in_credential ? "LOCATION" : "BULK FROM", word, true)) {
        h->location_quote_size = s->quote_size;
    } else if (s->quote_size <= h->location_quote_size && !str_is(word, "N")) {
        h->location_quote_size = 0;
    }
    s->next = NO_SECRET;
    s->after_equals = false;
    bool is_signature = s->quote_size > 1 && str_is(word, "sig");  // Of a URL.
    if (!mentions_secret(word) && !is_signature) return;
    if (h->which == SECRETS_LIKELY) s->next = LIKELY_SECRET;
    if (s->next && words_contain("setvar", before, true)) {
        s->next = CERTAIN_SECRET;
        s->after_equals = true;
    }
    if (words_contain("SECRET PASSWORD OLD_PASSWORD CONNECTION_OPTIONS", word, true) &&
        (h->in_credential || words_contain("BY WITH", before, true))) {
        s->next = CERTAIN_SECRET;
    }
}

static bool is_word_byte(char byte) { return isalnum((uint8_t)byte) || byte == '_' || byte == '@'; }

static void scan_word(Hider *h, Stretch *s) {
    size_t start = s->at;
    while (s->at < s->end && is_word_byte(h->text.ptr[s->at])) s->at++;
    Str word = str_slice(h->text, start, s->at);
    // A variable's type stands between it and its value.
    bool is_between =
        words_contain("N @", word, false) ||
        (s->word.len && *s->word.ptr == '@' &&
         (contains_fold(word, "char") || words_contain("AS MAX sysname string", word, true) ||
          isdigit((uint8_t)*word.ptr)));
    if (!s->next || !is_between) note_word(h, s, word);
}

// Whether a secret starts at the cursor without the quote that it needs.
static bool at_bare_secret(const Hider *h, const Stretch *s) {
    bool is_due = s->next == CERTAIN_SECRET ? s->after_equals || h->in_credential
                                            : s->next && s->after_equals && s->quote_size > 1;
    return is_due && h->which == SECRETS_LIKELY && !looking_at(h, s, "N'") &&
           !is_one_of(h->text.ptr[s->at], " \t\r\n=@,;)");
}

// U-SQL's strings and comments. They are not looked for where the text must keep its meaning.
static bool at_usql(const Hider *h, const Stretch *s, const char *opening) {
    return h->which == SECRETS_LIKELY && s->quote_size == 1 && !s->in_comment &&
           looking_at(h, s, opening);
}

static void scan_usql_string(Hider *h, Stretch *s) {
    size_t start = ++s->at;
    for (move_to(h, s, "\\\"\r\n"); looking_at(h, s, "\\"); move_to(h, s, "\\\"\r\n"))
        s->at = MIN(s->at + 2, s->end);
    if (s->next && s->after_equals) {
        hide(h, start, s->at);
    } else {
        scan(h, (Stretch){start, s->at, .quote_size = 2});
    }
    s->at++;
    s->next = NO_SECRET;
    s->word = (Str){0};
}

static void scan_symbol(Hider *h, Stretch *s) {
    char byte = h->text.ptr[s->at++];
    if (s->quote_size == 1 && !s->in_comment && is_one_of(byte, "[\"")) {
        move_to(h, s, byte == '[' ? "]\r\n" : "\"\r\n");
        s->at++;
    }
    s->after_equals |= byte == '=';
    if (is_one_of(byte, " \t\r\n=()") || byte & 0x80) return;
    s->next = NO_SECRET;
    s->word = (Str){0};
}

// A file's URL works without its signature, but one that is mere data must stay as it is.
static bool at_signature(const Hider *h, const Stretch *s) {
    return h->location_quote_size && s->quote_size > h->location_quote_size &&
           (looking_at(h, s, "?sig=") || looking_at(h, s, "&sig="));
}

static bool at_url_password(const Hider *h, const Stretch *s) {
    return h->in_credential && s->quote_size > 1 &&
           (looking_at(h, s, "?password=") || looking_at(h, s, "&password="));
}

static bool scan(Hider *h, Stretch s) {
    while (s.at < s.end) {
        if (take_quote(h, &s)) {
            scan_string(h, &s);
            s.next = NO_SECRET;
        } else if (at_usql(h, &s, "//") ||
                   (!s.in_comment && (looking_at(h, &s, "--") || looking_at(h, &s, "/*")))) {
            scan_comment(h, &s);
        } else if (at_bare_secret(h, &s)) {
            hide_until(h, &s, "\r\n");
            s.next = NO_SECRET;
        } else if (at_usql(h, &s, "\"")) {
            scan_usql_string(h, &s);
        } else if (at_signature(h, &s)) {
            s.at += strlen("?sig=");
            hide_until(h, &s, "&' \r\n");
        } else if (at_url_password(h, &s)) {
            s.at += strlen("?password=");
            hide_until(h, &s, "&'\r\n");
        } else if (looking_at(h, &s, "://")) {
            scan_authority(h, &s);
        } else if (is_word_byte(h->text.ptr[s.at])) {
            scan_word(h, &s);
        } else {
            scan_symbol(h, &s);
        }
    }
    return s.next && s.after_equals;
}

Str tsql_hide_secrets(Arena *arena, Str text, Secrets which) {
    if (!text.len ||
        (!mentions_secret(text) && !contains_fold(text, "://") && !contains_fold(text, "sig=")))
        return text;
    Hider hider = {.arena = arena, .text = text, .which = which};
    scan(&hider, (Stretch){.end = text.len, .quote_size = 1});
    return hider.copy ? (Str){hider.copy, text.len} : text;
}

Location tsql_locate_publicly(Arena *arena, Pos pos) {
    Location at = pos_locate(pos);
    if (!pos.script) return at;
    Str text = pos.script->text;
    at.text.ptr = tsql_hide_secrets(arena, text, SECRETS_LIKELY).ptr + (at.text.ptr - text.ptr);
    return at;
}
