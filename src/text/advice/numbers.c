#include "text/advice/numbers.h"

#include <utf8proc.h>

#include "convert/parse.h"
#include "convert/unicode.h"
#include "text/advice/options.h"

enum { NO_BREAK = 0xA0, NARROW_NO_BREAK = 0x202F, APOSTROPHE = 0x2019, MINUS = 0x2212 };
enum { MOST_MARKS = 8, GROUP_DIGITS = 3 };

typedef struct {
    int32_t marks[MOST_MARKS];  // Each once: all but digits, a sign, a point and a comma.
    size_t mark_count;
    bool decimal_comma, in_doubt;  // In doubt, as in 1,234, a comma is taken to part thousands.
} Dress;

static bool is_space(int32_t c) { return c == ' ' || c == NO_BREAK || c == NARROW_NO_BREAK; }

static bool has_mark(const Dress *dress, int32_t c) {
    for (size_t i = 0; i < dress->mark_count; i++) {
        if (dress->marks[i] == c) return true;
    }
    return false;
}

static bool add_mark(Dress *dress, int32_t c) {
    if (has_mark(dress, c)) return true;
    TRY(dress->mark_count < MOST_MARKS);
    dress->marks[dress->mark_count++] = c;
    return true;
}

static bool take_affix(Str *rest, bool is_prefix, Dress *dress) {
    while (rest->len && !is_digit_byte(rest->ptr[0])) {
        int32_t c = utf8_take(rest);
        if (is_prefix && c == '-') continue;
        TRY(is_space(c) || c == (is_prefix ? '(' : ')') || c == (is_prefix ? MINUS : '%') ||
            utf8proc_category(c) == UTF8PROC_CATEGORY_SC);
        TRY(add_mark(dress, c));
    }
    return true;
}

static size_t take_digits(Str *rest) {
    size_t count = 0;
    for (; rest->len && is_digit_byte(rest->ptr[0]); count++) utf8_take(rest);
    return count;
}

// Takes a mark that stands between two digits, or gives 0.
static int32_t take_inner_mark(Str *rest) {
    Str after = *rest;
    int32_t c = after.len ? utf8_take(&after) : 0;
    bool is_mark = c == ',' || c == '.' || c == '\'' || c == APOSTROPHE || is_space(c);
    if (!is_mark || !after.len || !is_digit_byte(after.ptr[0])) return 0;
    *rest = after;
    return c;
}

// digits = first { group three } [ point places ]
static bool take_figures(Str *rest, Dress *dress, int32_t *group) {
    bool may_group = rest->len && rest->ptr[0] != '0';
    size_t first = take_digits(rest), groups = 0;
    TRY(first);
    for (int32_t mark; (mark = take_inner_mark(rest)); groups++) {
        bool is_three = take_digits(rest) == GROUP_DIGITS;
        if (is_three && may_group && first <= GROUP_DIGITS && (!groups || mark == *group)) {
            *group = mark;
            continue;
        }
        dress->decimal_comma = mark == ',';
        return mark != *group && (mark == ',' || mark == '.');
    }
    if (groups == 1 && *group == '.') *group = 0;
    dress->in_doubt = groups == 1 && *group == ',';
    dress->decimal_comma = *group == '.';
    return true;
}

static bool read_dress(Str text, Dress *out) {
    int32_t group = 0;
    *out = (Dress){0};
    TRY(take_affix(&text, true, out) && take_figures(&text, out, &group) &&
        take_affix(&text, false, out) && !text.len && has_mark(out, '(') == has_mark(out, ')'));
    if (group && group != ',' && group != '.') TRY(add_mark(out, group));
    return out->mark_count || group || out->decimal_comma;
}

bool is_dressed_number(Str text) { return read_dress(text, &(Dress){0}); }

bool has_decimal_comma(Str text) {
    Dress dress;
    return memchr(text.ptr, ',', text.len) && read_dress(text, &dress) && dress.decimal_comma;
}

static Str literal(Arena *arena, bool is_usql, int32_t c) {
    if (c != ' ' && (is_space(c) || c == MINUS))
        return str_format(arena, is_usql ? "\"\\u%04X\"" : "NCHAR(%d)", c);
    char bytes[5] = {0};
    if (c) utf8proc_encode_char(c, (uint8_t *)bytes);
    if (is_usql) return str_format(arena, "\"%s\"", bytes);
    return str_format(arena, "%s'%s%s'", c > INT8_MAX ? "N" : "", bytes, c == '\'' ? "'" : "");
}

static Str replaced(Arena *arena, bool is_usql, Str text, int32_t from, int32_t to) {
    return str_format(arena, is_usql ? "%.*s.Replace(%.*s, %.*s)" : "REPLACE(%.*s, %.*s, %.*s)",
                      STR_ARG(text), STR_ARG(literal(arena, is_usql, from)),
                      STR_ARG(literal(arena, is_usql, to)));
}

// Thousands are allowed for, though this value may have none.
static Str undressing(Arena *arena, bool is_usql, const Column *column, const Dress *dress) {
    Str text = str_format(arena, "[%.*s]", STR_ARG(column->name));
    for (const int32_t *c = dress->marks; c < dress->marks + dress->mark_count; c++)
        text = replaced(arena, is_usql, text, *c, *c == '(' || *c == MINUS ? '-' : 0);
    text = replaced(arena, is_usql, text, dress->decimal_comma ? '.' : ',', 0);
    if (dress->decimal_comma) text = replaced(arena, is_usql, text, ',', '.');
    text = str_format(arena, is_usql ? "Decimal.Parse(%.*s)%s" : "CAST(%.*s AS decimal(28, 8))%s",
                      STR_ARG(text), has_mark(dress, '%') ? " / 100" : "");
    if (!is_usql || !column->type.nullable) return text;
    return str_format(arena, "[%.*s] == \"\" ? null : (decimal?) %.*s", STR_ARG(column->name),
                      STR_ARG(text));
}

bool advise_number(const TextDialect *dialect, const Column *column, Str text, Diag *diag) {
    Dress dress;
    TRY(read_dress(text, &dress));
    bool is_usql = dialect->syntax == SYNTAX_EXTRACT;
    Arena *arena = arena_open(NULL);
    hint_add(diag, "%s Read the column as %s, and use %.*s.",
             dress.decimal_comma ? "This looks like a decimal comma."
                                 : "A number has no thousands separators, unit or brackets.",
             is_usql ? "a string" : "text", STR_ARG(undressing(arena, is_usql, column, &dress)));
    arena_close(arena);
    if (dress.in_doubt) hint_add(diag, "If that is a decimal comma, replace it with a point.");
    return true;
}
