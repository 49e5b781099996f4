// The class Regex. A value is its options and then its pattern.
#include "usql/regex/regex.h"

#include <ctype.h>

#include "usql/members/member.h"

Str regex_text(Str regex) { return str_slice(regex, sizeof(int32_t), regex.len); }

static bool new_regex(Call *call) {
    Builder value = {.arena = call->arena};
    const Vector *given = call_find(call, CS_REGEX_OPTIONS);
    EACH_ROW (row, call) {
        int32_t options = option_at(given, row);
        Regex *checked = NULL;
        TRY(regex_open(call_text(call, 0, row), options, &checked, call->diag));
        builder_add(&value, (Str){(const char *)&options, sizeof options});
        builder_add(&value, call_text(call, 0, row));
        call_take_text(call, row, &value);
    }
    return true;
}

// The receiver's matches in the first argument. `m` holds those of an earlier row, or is zero.
static inline bool start_row(Call *call, size_t row, Cell *known, Matches *m) {
    const Cell *cell = ARG(call, 0, Cell) + row;
    if (!m->regex || load_128(cell) != load_128(known)) {
        Str value = cell_str(cell);
        TRY(regex_open(regex_text(value), load_32(value.ptr), &m->regex, call->diag));
        *known = *cell;
    }
    *m = regex_matches(m->regex, call_text(call, 1, row));
    return regex_next(m, call->diag);
}

static bool is_match(Call *call) {
    Matches m = {0};
    Cell known = {0};
    EACH_ROW (row, call) {
        TRY(start_row(call, row, &known, &m));
        RESULT(call, bool)[row] = m.match.ptr;
    }
    return true;
}

// A place in the text, which moves so that no part of it is measured again and again.
typedef struct {
    const char *at;
    int32_t index;
} Cursor;

static int32_t move_cursor(Cursor *c, const Matches *m, const char *to) {
    Str between = {MIN(c->at, to), (size_t)(to < c->at ? c->at - to : to - c->at)};
    int32_t units = (int32_t)(m->is_ascii ? between.len : utf16_length(between));
    *c = (Cursor){to, c->index + (to < c->at ? -units : units)};
    return c->index;
}

static void add_match(Builder *out, const Matches *m, Cursor *cursor) {
    out->len = 0;
    if (!m->match.ptr) {
        add_group(out, (Group){.index = -1, .name = STR("0")});
        return;
    }
    RegexGroups groups = regex_groups(m->regex);
    EACH (group, groups) {
        Str text = regex_captured(m, group);
        int32_t index = text.ptr ? move_cursor(cursor, m, text.ptr) : -1;
        add_group(out, (Group){group->number, index, group->name, text});
    }
}

static bool first_match(Call *call) {
    Builder match = {.arena = call->arena};
    Matches m = {0};
    Cell known = {0};
    EACH_ROW (row, call) {
        TRY(start_row(call, row, &known, &m));
        add_match(&match, &m, &(Cursor){.at = m.text.ptr});
        call_take_text(call, row, &match);
    }
    return true;
}

static bool all_matches(Call *call) {
    Builder match = {.arena = call->arena};
    Packer list = packer_new(call->arena, call->result.type);
    Matches m = {0};
    Cell known = {0};
    EACH_ROW (row, call) {
        TRY(start_row(call, row, &known, &m));
        for (Cursor cursor = {.at = m.text.ptr}; m.match.ptr && !list.too_large;) {
            add_match(&match, &m, &cursor);
            packer_add(&list, builder_str(&match));
            TRY(regex_next(&m, call->diag));
        }
        TRY(call_take_pack(call, row, &list));
    }
    return true;
}

// The text from `*done` to the match; `*done` moves past the match.
static Str skipped_text(const Matches *m, const char **done) {
    const char *start = *done, *end = m->match.ptr ? m->match.ptr : m->text.ptr + m->text.len;
    *done = end + m->match.len;
    return (Str){start, (size_t)(end - start)};
}

// What groups captured is among the parts.
static bool split(Call *call) {
    Packer parts = packer_new(call->arena, call->result.type);
    Matches m = {0};
    Cell known = {0};
    EACH_ROW (row, call) {
        TRY(start_row(call, row, &known, &m));
        RegexGroups groups = regex_groups(m.regex);
        const char *done = m.text.ptr;
        int64_t left = call_int_or(call, 2, row, 0);
        if (left < 0) return THROW(call, E_BAD_ARGUMENT, "Split cannot take a negative count");
        while (m.match.ptr && --left && !parts.too_large) {
            packer_add(&parts, skipped_text(&m, &done));
            for (size_t i = 1; i < groups.count; i++) {
                Str text = regex_captured(&m, &groups.items[i]);
                if (text.ptr) packer_add(&parts, text);
            }
            TRY(regex_next(&m, call->diag));
        }
        m.match = (Str){0};
        packer_add(&parts, skipped_text(&m, &done));
        TRY(call_take_pack(call, row, &parts));
    }
    return true;
}

// Reads what follows a `$`, and gives how many bytes that is: none if the `$` is only itself.
static size_t substitute(const Matches *m, Str rest, Str *out) {
    RegexGroups groups = regex_groups(m->regex);
    size_t start = (size_t)(m->match.ptr - m->text.ptr), size = 0;
    switch (rest.len ? rest.ptr[0] : 0) {
    case '$': *out = STR("$"); return 1;
    case '&': *out = m->match; return 1;
    case '`': *out = str_slice(m->text, 0, start); return 1;
    case '\'': *out = str_slice(m->text, start + m->match.len, m->text.len); return 1;
    case '_': *out = m->text; return 1;
    case '+': *out = regex_captured(m, &groups.items[groups.count - 1]); return 1;
    default: break;
    }
    const char *brace = rest.len && rest.ptr[0] == '{' ? memchr(rest.ptr, '}', rest.len) : NULL;
    while (size < rest.len && isdigit((uint8_t)rest.ptr[size])) size++;
    if (brace) size = (size_t)(brace - rest.ptr) + 1;
    const RegexGroup *group = regex_group(groups, str_slice(rest, !!brace, size - !!brace));
    *out = group ? regex_captured(m, group) : STR("$");
    return group ? size : 0;
}

static bool add_replacement(Call *call, Builder *out, const Matches *m, Str rest) {
    for (const char *mark; (mark = memchr(rest.ptr, '$', rest.len));) {
        Str part = {rest.ptr, (size_t)(mark - rest.ptr)};
        builder_add(out, part);
        rest = str_slice(rest, part.len + 1, rest.len);
        rest = str_slice(rest, substitute(m, rest, &part), rest.len);
        builder_add(out, part);
        TRY(check_text_size(call, out->len));
    }
    builder_add(out, rest);
    return check_text_size(call, out->len);
}

static bool replace(Call *call) {
    Builder text = {.arena = call->arena};
    Matches m = {0};
    Cell known = {0};
    EACH_ROW (row, call) {
        TRY(start_row(call, row, &known, &m));
        const char *done = m.text.ptr;
        int64_t left = call_int_or(call, 3, row, -1);
        if (left < -1) return THROW(call, E_BAD_ARGUMENT, "Replace cannot take a count below -1");
        while (m.match.ptr && left--) {
            builder_add(&text, skipped_text(&m, &done));
            TRY(add_replacement(call, &text, &m, call_text(call, 2, row)));
            TRY(regex_next(&m, call->diag));
        }
        m.match = (Str){0};
        builder_add(&text, skipped_text(&m, &done));
        call_take_text(call, row, &text);
    }
    return true;
}

static bool escape(Call *call) {
    static const char blanks[] = "\t\n\f\r";
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str s = call_text(call, 0, row);
        char *end = builder_reserve(&text, 2 * s.len);
        for (size_t i = 0; i < s.len; i++) {
            const char *blank =
                (uint8_t)s.ptr[i] < ' ' ? memchr(blanks, s.ptr[i], sizeof blanks - 1) : NULL;
            *end = '\\';
            end += ascii_set_has(ascii_set("\t\n\f\r #$()*+.?[\\^{|"), s.ptr[i]);
            *end++ = blank ? "tnfr"[blank - blanks] : s.ptr[i];
        }
        text.len = (size_t)(end - text.ptr);
        call_take_text(call, row, &text);
    }
    return true;
}

static bool unescape(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        TRY(regex_unescape(call_text(call, 0, row), &text, call->diag));
        call_take_text(call, row, &text);
    }
    return true;
}

// Regex.Method(text, pattern, [replacement,] options) is new Regex(pattern, options).Method(...).
static const Expr *call_new_regex(const Site *at, const Function *method, Type result, Exprs args) {
    static const Function constructor = {"Regex", .kernel = new_regex, .required = 1};
    Exprs parts = EXPRS(at->arena, args.items[1]), passed = EXPRS(at->arena, NULL, args.items[0]);
    for (size_t i = 2; i < args.count; i++) {
        bool is_text = args.items[i]->type.kind == TYPE_STRING;
        APPEND(at->arena, is_text ? &passed : &parts, args.items[i]);
    }
    passed.items[0] = site_call(at, &constructor, class_type(CS_REGEX), parts);
    return site_call(at, method, result, passed);
}

#define STATIC_FORM(name, method, kernel_)                                      \
    static const Expr *name(const Site *at, Type result, Exprs args) {          \
        static const Function function = {"Regex." method, .kernel = (kernel_), \
                                          .required = NO_NULLS};                \
        return call_new_regex(at, &function, result, args);                     \
    }
STATIC_FORM(static_is_match, "IsMatch", is_match)
STATIC_FORM(static_match, "Match", first_match)
STATIC_FORM(static_matches, "Matches", all_matches)
STATIC_FORM(static_split, "Split", split)
STATIC_FORM(static_replace, "Replace", replace)

// A time limit is taken, and tarn's limit on steps stands in for it.
#define FORMS(result, name, kernel_, expansion, ...)                                      \
    METHOD(result, name, (__VA_ARGS__), .kernel = (kernel_), .required = NO_NULLS),       \
        EXPANDED(STATIC_METHOD, result, name, (CS_STRING, __VA_ARGS__), expansion),       \
        EXPANDED(STATIC_METHOD, result, name, (CS_STRING, __VA_ARGS__, CS_REGEX_OPTIONS), \
                 expansion),                                                              \
        EXPANDED(STATIC_METHOD, result, name,                                             \
                 (CS_STRING, __VA_ARGS__, CS_REGEX_OPTIONS, CS_TIMESPAN), expansion)
#define NEW_REGEX(...) \
    STATIC(CS_SELF, CONSTRUCTOR, (__VA_ARGS__), .kernel = new_regex, .required = 1)

const Member regex_members[] = {
    NEW_REGEX(CS_STRING),
    NEW_REGEX(CS_STRING, CS_REGEX_OPTIONS),
    NEW_REGEX(CS_STRING, CS_REGEX_OPTIONS, CS_TIMESPAN),
    FORMS(CS_BOOL, "IsMatch", is_match, static_is_match, CS_STRING),
    FORMS(CS_MATCH, "Match", first_match, static_match, CS_STRING),
    FORMS(CS_MATCHES, "Matches", all_matches, static_matches, CS_STRING),
    FORMS(CS_STRINGS, "Split", split, static_split, CS_STRING),
    FORMS(CS_STRING, "Replace", replace, static_replace, CS_STRING, CS_STRING),
    METHOD(CS_STRINGS, "Split", (CS_STRING, CS_INT), .kernel = split, .required = NO_NULLS),
    METHOD(CS_STRING, "Replace", (CS_STRING, CS_STRING, CS_INT), .kernel = replace,
           .required = NO_NULLS),
    STATIC(CS_STRING, "Escape", (CS_STRING), .kernel = escape, .required = 1),
    STATIC(CS_STRING, "Unescape", (CS_STRING), .kernel = unescape, .required = 1),
    {0},
};
