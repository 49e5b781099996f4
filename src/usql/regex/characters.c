// The parts of a pattern that match one character: escapes and classes.
#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "usql/regex/scanner.h"

enum { FIRST_SURROGATE = 0xD800, LAST_SURROGATE = 0xDFFF, MOST_SUBTRACTIONS = 50 };

// .NET sees two surrogates where PCRE2 sees one of these.
#define ASTRAL "\\x{10000}-\\x{10FFFF}"
#define WORD "\\p{L}\\p{Mn}\\p{Nd}\\p{Pc}"

Str scan_word(Scanner *s) {
    Str word = {s->rest.ptr, 0};
    for (Str rest = s->rest; rest.len; s->rest = rest) {
        int32_t point = utf8_take(&rest);
        utf8proc_category_t category = utf8proc_category(point);
        bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MN;
        if (!is_letter && category != UTF8PROC_CATEGORY_ND && point != '_') break;
    }
    word.len = (size_t)(s->rest.ptr - word.ptr);
    return word;
}

static bool take_digits(Scanner *s, int base, size_t least, size_t most, int32_t *out) {
    char digits[5] = {0};
    size_t count = 0;
    for (; count < MIN(most, s->rest.len); count++) {
        char c = s->rest.ptr[count];
        if (base == 8 ? c < '0' || c > '7' : !isxdigit((uint8_t)c)) break;
        digits[count] = c;
    }
    s->rest = str_slice(s->rest, count, s->rest.len);
    *out = (int32_t)strtol(digits, NULL, base);
    return count >= least || scan_invalid(s, "an escape has too few digits");
}

// An escape that stands for one character.
static bool take_escaped(Scanner *s, int32_t *out) {
    static const char letters[] = "abtrvfne", meanings[] = "\a\b\t\r\v\f\n\x1B";
    if (!s->rest.len) return scan_invalid(s, "it ends in a backslash");
    char first = s->rest.ptr[0];
    if (first >= '0' && first <= '7') return take_digits(s, 8, 1, 3, out);
    *out = utf8_take(&s->rest);
    if (first == 'x') return take_digits(s, 16, 2, 2, out);
    if (first == 'u') return take_digits(s, 16, 4, 4, out);
    if (first == 'c' && s->rest.len && isalpha((uint8_t)s->rest.ptr[0])) {
        *out = utf8_take(&s->rest) % 32;
        return true;
    }
    const char *letter = first ? strchr(letters, first) : NULL;
    if (letter) *out = (uint8_t)meanings[letter - letters];
    return letter || !(isalnum((uint8_t)first) || first == '_') ||
           scan_invalid(s, "it has an unknown escape");
}

bool regex_unescape(Str text, Builder *out, Diag *diag) {
    for (Scanner s = {text, text, .diag = diag}; s.rest.len;) {
        const char *mark = memchr(s.rest.ptr, '\\', s.rest.len);
        size_t plain = mark ? (size_t)(mark - s.rest.ptr) : s.rest.len;
        builder_add(out, (Str){s.rest.ptr, plain});
        if (!mark) break;
        s.rest = str_slice(s.rest, plain + 1, s.rest.len);
        int32_t point = 0, low = 0;
        TRY(take_escaped(&s, &point));
        Scanner ahead = s;
        if (utf16_is_surrogate(point) && scan(&ahead, "\\") && take_escaped(&ahead, &low) &&
            utf16_join(&point, low)) {
            s = ahead;
        }
        builder_point(out, point);
    }
    return true;
}

static bool add_property(Scanner *s, bool negated, Builder *set) {
    static const struct {
        const char *name;
        int first, last;
    } blocks[] = {
        {"IsBasicLatin", 0, 0x7F},
        {"IsLatin-1Supplement", 0x80, 0xFF},
        {"IsLatinExtended-A", 0x100, 0x17F},
        {"IsCombiningDiacriticalMarks", 0x300, 0x36F},
        {"IsGreek", 0x370, 0x3FF},
        {"IsCyrillic", 0x400, 0x4FF},
        {"IsHebrew", 0x590, 0x5FF},
        {"IsArabic", 0x600, 0x6FF},
        {"IsThai", 0xE00, 0xE7F},
        {"IsHiragana", 0x3040, 0x309F},
        {"IsKatakana", 0x30A0, 0x30FF},
        {"IsCJKUnifiedIdeographs", 0x4E00, 0x9FFF},
        {"IsHangulSyllables", 0xAC00, 0xD7A3},
        {"Cs", 0x10000, 0x10FFFF},
    };
    const char *end = scan(s, "{") ? memchr(s->rest.ptr, '}', s->rest.len) : NULL;
    if (!end) return scan_invalid(s, "a \\p has no {name}");
    Str name = {s->rest.ptr, (size_t)(end - s->rest.ptr)};
    s->rest = str_slice(s->rest, name.len + 1, s->rest.len);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        if (!str_is(name, blocks[i].name)) continue;
        int first = blocks[i].first, last = blocks[i].last;
        if (!negated) builder_format(set, "\\x{%X}-\\x{%X}", first, last);
        if (negated && first) builder_format(set, "\\x00-\\x{%X}", first - 1);
        if (negated && last <= UINT16_MAX) builder_format(set, "\\x{%X}-\\x{10FFFF}", last + 1);
        return true;
    }
    if (str_starts_with(name, STR("Is"))) return scan_unsupported(s, "this Unicode block");
    builder_format(set, "\\%c{%.*s}", negated ? 'P' : 'p', STR_ARG(name));
    return name.len <= 2 || scan_invalid(s, "it has an unknown \\p{name}");
}

static bool at_set(const Scanner *s) {
    return s->rest.len && s->rest.ptr[0] && strchr("dDsSwWpP", s->rest.ptr[0]);
}

// An escape that stands for many characters, as a part of a class.
static bool add_set(Scanner *s, Builder *set) {
    char letter = (char)utf8_take(&s->rest);
    if (letter == 'p' || letter == 'P') return add_property(s, letter == 'P', set);
    builder_add(set, letter == 'w' && !s->for_ascii ? STR(WORD) : (Str){s->rest.ptr - 2, 2});
    return true;
}

bool translate_escape(Scanner *s) {
    if (!s->for_ascii && scan(s, "W")) {
        builder_add(&s->out, STR("[^" WORD "]"));
        return true;
    }
    if (at_set(s)) {
        builder_char(&s->out, '[');
        TRY(add_set(s, &s->out));
        builder_char(&s->out, ']');
        return true;
    }
    int32_t point = 0, low = 0;
    TRY(take_escaped(s, &point));
    if (utf16_is_surrogate(point)) {
        if (scan(s, "\\")) TRY(take_escaped(s, &low));
        if (!utf16_join(&point, low)) return scan_unsupported(s, "half a surrogate pair");
    }
    builder_format(&s->out, "\\x{%X}", point);
    return true;
}

static void add_range(Builder *set, int32_t first, int32_t last) {
    if (first <= LAST_SURROGATE && last >= FIRST_SURROGATE) builder_add(set, STR(ASTRAL));
    if (utf16_is_surrogate(first)) first = LAST_SURROGATE + 1;
    if (utf16_is_surrogate(last)) last = FIRST_SURROGATE - 1;
    if (first <= last) builder_format(set, "\\x{%X}-\\x{%X}", first, last);
}

// item = set | character [ "-" character ]
static bool add_item(Scanner *s, Builder *set) {
    int32_t first = utf8_take(&s->rest);
    if (first == '\\' && at_set(s)) return add_set(s, set);
    if (first == '\\') TRY(take_escaped(s, &first));
    int32_t last = first;
    if (s->rest.len > 1 && s->rest.ptr[1] != ']' && s->rest.ptr[1] != '[' && scan(s, "-")) {
        last = utf8_take(&s->rest);
        if (last == '\\') TRY(take_escaped(s, &last));
    }
    add_range(set, first, last);
    return first <= last || scan_invalid(s, "a range is in reverse order");
}

// class = [ "^" ] item { item } [ "-[" class ] "]"
bool translate_class(Scanner *s, int depth) {
    Builder set = {.arena = s->out.arena};
    if (scan(s, "^")) builder_char(&set, '^');
    bool subtracts = false;
    do {
        if (!s->rest.len) return scan_invalid(s, "a [ is not closed");
        TRY(add_item(s, &set));
    } while (!(subtracts = scan(s, "-[")) && !scan(s, "]"));
    if (subtracts) {
        if (depth == MOST_SUBTRACTIONS) return scan_invalid(s, "classes are nested too deeply");
        builder_add(&s->out, STR("(?:(?!"));
        TRY(translate_class(s, depth + 1));
        if (!scan(s, "]")) return scan_invalid(s, "a subtraction must end its class");
        builder_char(&s->out, ')');
    }
    builder_format(&s->out, "[%.*s]%s", STR_ARG(builder_str(&set)), subtracts ? ")" : "");
    return true;
}
