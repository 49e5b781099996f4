// The structure of a pattern. It is read twice, since a reference may come before its group.
#include <ctype.h>
#include <stdlib.h>

#include "usql/regex/scanner.h"

enum { MOST_GROUPS = 1000, MOST_NUMBER_DIGITS = 9 };

#define DIGITS "0123456789"

typedef struct {
    Scanner s;
    RegexOptions options;
    Ints outer_options;  // Of each open bracket.
    Strs captures;       // The name of each capturing bracket so far, or nothing.
    RegexGroups groups;  // None in the first reading.
} Translation;

bool regex_refuse(Diag *diag, ErrorCode code, Str pattern, const char *cause) {
    if (code == E_UNSUPPORTED) {
        return FAIL(diag, code, NOWHERE, "tarn does not support %s, as in the pattern %s", cause,
                    diag_show(pattern).text);
    }
    return FAIL(diag, code, NOWHERE, "%s is not a valid regular expression: %s",
                diag_show(pattern).text, cause);
}

// -1 if the name is no number.
static int number_of(Str name) {
    int number = 0;
    for (size_t i = 0; i < name.len; i++) {
        if (!isdigit((uint8_t)name.ptr[i]) || i == MOST_NUMBER_DIGITS) return -1;
        number = 10 * number + (name.ptr[i] - '0');
    }
    return name.len ? number : -1;
}

const RegexGroup *regex_group(RegexGroups groups, Str name) {
    int number = number_of(name);
    EACH (group, groups) {
        if (group->number == number || str_equal(group->name, name)) return group;
    }
    return NULL;
}

static void add_place(Arena *arena, RegexGroups *groups, Str name, int number, int place) {
    RegexGroup *group = (RegexGroup *)regex_group(*groups, name);
    if (!group) *(group = PUSH(arena, groups)) = (RegexGroup){number, .name = name};
    APPEND(arena, &group->places, place);
}

static int compare_groups(const void *a, const void *b) {
    return ((const RegexGroup *)a)->number - ((const RegexGroup *)b)->number;
}

static RegexGroups number_groups(Arena *arena, Strs captures) {
    RegexGroups groups = {0};
    int next = 0;
    for (size_t i = 0; i < captures.count; i++) {
        Str name = captures.items[i].len ? captures.items[i] : str_format(arena, "%d", next++);
        if (number_of(name) >= 0) add_place(arena, &groups, name, number_of(name), (int)i);
    }
    for (size_t i = 0; i < captures.count; i++) {
        Str name = captures.items[i];
        if (!name.len || number_of(name) >= 0) continue;
        while (regex_group(groups, str_format(arena, "%d", next))) next++;
        add_place(arena, &groups, name, next, (int)i);
    }
    if (groups.items) qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
    return groups;
}

static bool add_reference(Translation *t, Str name) {
    const RegexGroup *group = regex_group(t->groups, name);
    if (!group)
        return !t->groups.count || scan_invalid(&t->s, "it refers to a group that it lacks");
    builder_add(&t->s.out, STR("(?:"));
    for (size_t i = group->places.count; i--;)
        builder_format(&t->s.out, "\\g{%d}%c", group->places.items[i], i ? '|' : ')');
    return true;
}

static bool translate_backslash(Translation *t) {
    Scanner *s = &t->s;
    Str start = s->rest, number = scan_among(s, DIGITS);
    if (number.len && number.ptr[0] != '0' &&
        (number.len == 1 || regex_group(t->groups, number) || !t->groups.count)) {
        return add_reference(t, number);
    }
    s->rest = start;
    if (scan(s, "k<") || scan(s, "k'")) {
        Str name = scan_word(s);
        if (!scan(s, ">") && !scan(s, "'")) return scan_invalid(s, "a \\k has no <name>");
        return add_reference(t, name);
    }
    if (!start.len || !start.ptr[0] || !strchr("AbBGzZ", start.ptr[0])) return translate_escape(s);
    builder_format(&s->out, "\\%c", (char)utf8_take(&s->rest));
    return true;
}

static bool open_capture(Translation *t, Str name) {
    APPEND(t->s.out.arena, &t->captures, name);
    builder_char(&t->s.out, '(');
    return t->captures.count <= MOST_GROUPS || scan_unsupported(&t->s, "over 1000 groups");
}

static bool open_named(Translation *t) {
    Str name = scan_word(&t->s);
    if (scan(&t->s, "-")) return scan_unsupported(&t->s, "balancing groups");
    bool valid = name.len && (!isdigit((uint8_t)name.ptr[0]) || number_of(name) > 0);
    if (valid && (scan(&t->s, ">") || scan(&t->s, "'"))) return open_capture(t, name);
    return scan_invalid(&t->s, "a group's name is malformed");
}

// (?(group)yes|no), or with a pattern for the test.
static bool open_condition(Translation *t) {
    Scanner *s = &t->s;
    Str start = s->rest;
    const RegexGroup *group = regex_group(t->groups, scan_word(s));
    if (group && scan(s, ")")) {
        builder_format(&s->out, "(?(%d)", group->places.items[0]);
        return group->places.count == 1 || scan_unsupported(s, "a test of a repeated name");
    }
    s->rest = start;
    APPEND(s->out.arena, &t->outer_options, t->options);
    builder_add(&s->out, scan(s, "?") ? STR("(?(?") : STR("(?(?="));
    return true;
}

// (?imnsx-imnsx) or (?imnsx-imnsx: ...). PCRE2 is left with i, m and s.
static bool open_options(Translation *t) {
    static const char letters[] = "imn sx";  // In the order of their bits.
    Scanner *s = &t->s;
    Str flags = scan_among(s, "imnsx-");
    bool on = true, scoped = scan(s, ":");
    if (!scoped && !(flags.len && scan(s, ")"))) return scan_invalid(s, "it has an unknown (?");
    for (size_t i = 0; i < flags.len; i++) {
        on &= flags.ptr[i] != '-';
        int bit = flags.ptr[i] == '-' ? 0 : 1 << (strchr(letters, flags.ptr[i]) - letters);
        t->options = on ? t->options | bit : t->options & ~bit;
    }
    builder_format(&s->out, "(?^%s%s%s%c", t->options & REGEX_IGNORE_CASE ? "i" : "",
                   t->options & REGEX_MULTILINE ? "m" : "",
                   t->options & REGEX_SINGLELINE ? "s" : "", scoped ? ':' : ')');
    t->outer_options.count -= !scoped;
    return true;
}

static bool translate_bracket(Translation *t) {
    static const char *const plain[] = {"?=", "?!", "?<=", "?<!", "?>"};
    Scanner *s = &t->s;
    APPEND(s->out.arena, &t->outer_options, t->options);
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (!scan(s, plain[i])) continue;
        builder_format(&s->out, "(%s", plain[i]);
        return true;
    }
    if (scan(s, "?<") || scan(s, "?'")) return open_named(t);
    if (scan(s, "?(")) return open_condition(t);
    if (scan(s, "?")) return open_options(t);
    if (scan(s, "*")) return scan_invalid(s, "a quantifier follows nothing");
    if (!(t->options & REGEX_EXPLICIT_CAPTURE)) return open_capture(t, STR(""));
    builder_add(&s->out, STR("(?:"));
    return true;
}

static void skip_past(Scanner *s, char end) {
    while (s->rest.len && utf8_take(&s->rest) != end) continue;
}

static bool skip_comment(Translation *t) {
    Scanner *s = &t->s;
    bool spaced = t->options & REGEX_IGNORE_BLANKS;
    if (scan(s, "(?#")) {
        skip_past(s, ')');
    } else if (spaced && scan(s, "#")) {
        skip_past(s, '\n');
    } else {
        return spaced && scan_among(s, " \t\n\f\r").len;
    }
    return true;
}

// A brace that starts no {n}, {n,} or {n,m} is itself.
static bool at_count(Scanner s) {
    TRY(scan_among(&s, DIGITS).len);
    if (scan(&s, ",")) scan_among(&s, DIGITS);
    return scan(&s, "}");
}

static bool translate_part(Translation *t) {
    Scanner *s = &t->s;
    if (skip_comment(t)) return true;
    int32_t point = utf8_take(&s->rest);
    if (point == '\\') return translate_backslash(t);
    if (point == '[') return translate_class(s, 0);
    if (point == '(') return translate_bracket(t);
    if (point == ')' && t->outer_options.count)
        t->options = t->outer_options.items[--t->outer_options.count];
    if (point == '{' && !at_count(*s)) builder_char(&s->out, '\\');
    builder_format(&s->out, point < 0x80 && point ? "%c" : "\\x{%X}", point);
    return true;
}

bool regex_translate(Arena *arena, Str pattern, RegexOptions options, bool for_ascii, Str *out,
                     RegexGroups *groups, Diag *diag) {
    Scanner start = {pattern, pattern, {.arena = arena}, diag, for_ascii};
    if (options & (REGEX_RIGHT_TO_LEFT | REGEX_ECMA_SCRIPT))
        return scan_unsupported(&start, "RegexOptions.RightToLeft or ECMAScript");
    *groups = (RegexGroups){0};
    for (int reading = 0; reading < 2; reading++) {
        Translation t = {start, options, .groups = *groups};
        APPEND(arena, &t.captures, STR(""));
        while (t.s.rest.len) TRY(translate_part(&t));
        *groups = number_groups(arena, t.captures);
        *out = builder_str(&t.s.out);
    }
    return true;
}
