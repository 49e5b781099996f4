#include "tsql/parse/secrets.h"

#include <ctype.h>
#include <strings.h>

#include "syntax/lexer.h"

typedef struct {
    Arena *arena;
    Str text;
    char *copy;  // Made at the first secret.
    Secrets which;
    bool in_credential;  // Lasts from one string to the next, as dynamic SQL is joined from pieces.
} Hider;

// A stretch of the text that is read as T-SQL: all of it, a comment, or the inside of a string.
typedef struct {
    size_t at, end;
    size_t quote_size;  // Doubles with each string around it.
    bool in_comment;
    Str word;  // The last one.
    enum { NO_SECRET, LIKELY_SECRET, CERTAIN_SECRET } next;
} Stretch;

static void scan(Hider *h, Stretch s);

static void hide(Hider *h, size_t from, size_t to) {
    if (!h->copy) h->copy = arena_copy(h->arena, h->text.ptr, h->text.len);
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
    if (!s->next) {
        scan(h, (Stretch){start, end, 2 * s->quote_size, .in_comment = s->in_comment});
        return;
    }
    hide(h, start, end);
    if (h->which == SECRETS_LIKELY && s->at < s->end &&
        !is_one_of(h->text.ptr[s->at], " \t\r\n,;)+")) {
        start = s->at;  // A quote in the secret was not doubled.
        move_to(h, s, "\r\n");
        hide(h, start, s->at);
    }
}

static void scan_comment(Hider *h, Stretch *s) {
    size_t start = s->at;
    if (looking_at(h, s, "--")) {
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

static void note_word(Hider *h, Stretch *s, Str word) {
    Str before = s->word;
    s->word = word;
    if (words_contain("SELECT SET WHERE", word, true)) h->in_credential = false;
    if (words_contain("CREDENTIAL LOGIN", word, true) &&
        words_contain("SCOPED CREATE ALTER", before, true))
        h->in_credential = true;
    if (words_contain("IDENTITY SECRET", word, true) && words_contain("CREDENTIAL", before, true))
        h->in_credential = true;
    if (!contains_fold(word, "secret") && !contains_fold(word, "password")) return;
    bool is_option = words_contain("SECRET PASSWORD OLD_PASSWORD", word, true) &&
                     (h->in_credential || words_contain("BY WITH", before, true));
    bool is_setting = h->which == SECRETS_LIKELY && words_contain("setvar", before, true);
    s->next = is_option || is_setting      ? CERTAIN_SECRET
              : h->which == SECRETS_LIKELY ? LIKELY_SECRET
                                           : NO_SECRET;
}

static bool is_word_byte(char byte) { return isalnum((uint8_t)byte) || byte == '_' || byte == '@'; }

static void scan_word(Hider *h, Stretch *s) {
    size_t start = s->at;
    while (s->at < s->end && is_word_byte(h->text.ptr[s->at])) s->at++;
    Str word = str_slice(h->text, start, s->at);
    // A variable's type stands between it and its value.
    bool is_between = str_is(word, "N") || (s->word.len && *s->word.ptr == '@' &&
                                            (contains_fold(word, "char") ||
                                             words_contain("AS MAX sysname", word, true) ||
                                             isdigit((uint8_t)*word.ptr)));
    if (s->next && is_between) return;
    s->next = NO_SECRET;
    note_word(h, s, word);
}

// Whether a secret starts at the cursor without the quote that it needs.
static bool at_bare_secret(const Hider *h, const Stretch *s) {
    return s->next == CERTAIN_SECRET && h->which == SECRETS_LIKELY && !looking_at(h, s, "N'") &&
           !is_one_of(h->text.ptr[s->at], " \t\r\n=@,;)");
}

static void scan(Hider *h, Stretch s) {
    while (s.at < s.end) {
        size_t start = s.at;
        char byte = h->text.ptr[start];
        if (byte == '\'' && take_quote(h, &s)) {
            scan_string(h, &s);
            s.next = NO_SECRET;
        } else if (!s.in_comment && (byte == '-' || byte == '/') &&
                   (looking_at(h, &s, "--") || looking_at(h, &s, "/*"))) {
            scan_comment(h, &s);
        } else if (at_bare_secret(h, &s)) {
            move_to(h, &s, "\r\n");
            hide(h, start, s.at);
            s.next = NO_SECRET;
        } else if (is_word_byte(byte)) {
            scan_word(h, &s);
        } else {
            s.at++;
            if (s.quote_size == 1 && !s.in_comment && is_one_of(byte, "[\"")) {
                move_to(h, &s, byte == '[' ? "]\r\n" : "\"\r\n");
                s.at++;
            }
            if (!is_one_of(byte, " \t\r\n=()") && !(byte & 0x80)) s.next = NO_SECRET;
        }
    }
}

Str tsql_hide_secrets(Arena *arena, Str text, Secrets which) {
    if (!contains_fold(text, "secret") && !contains_fold(text, "password")) return text;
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
