// Takes a path with wildcards apart, and matches names against it.
#include "bind/files/pattern.h"

#include "convert/parse.h"
#include "store/path.h"

static Glob split_at_stars(Arena *arena, Str text) {
    Glob glob = {0};
    for (size_t from = 0, at = 0; at <= text.len; at++) {
        if (at < text.len && text.ptr[at] != '*') continue;
        APPEND(arena, &glob, percent_decode(arena, str_slice(text, from, at)));
        from = at + 1;
    }
    return glob;
}

// In COPY's URLs a backslash takes a star's meaning away. Any other one parts folders.
static Str without_backslashes(Arena *arena, Str written, PathRules rules) {
    bool escapes = rules == PATH_RULES_COPY && memmem(written.ptr, written.len, "://", 3);
    Builder text = {.arena = arena};
    for (size_t i = 0; i < written.len; i++) {
        if (escapes && str_starts_with(str_slice(written, i, written.len), STR("\\*"))) {
            builder_add(&text, STR("%2A"));
            i++;
        } else {
            builder_char(&text, written.ptr[i] == '\\' ? '/' : written.ptr[i]);
        }
    }
    return builder_str(&text);
}

static bool parse_steps(Arena *arena, Str rest, FilePattern *out, Diag *diag) {
    Str normal;
    if (!path_normalize(arena, rest, &normal)) {
        return FAIL(diag, E_BAD_PATH, NOWHERE, "'..' cannot follow a wildcard, as in %s",
                    diag_show(rest).text);
    }
    if (!out->crosses && !out->is_set && memmem(normal.ptr, normal.len, "**", 2)) {
        diag_set(diag, E_BAD_PATH, NOWHERE, "two wildcards stand together in %s",
                 diag_show(rest).text);
        diag_hint(diag, "Only a path's end may be /**. Give each level of folders its own *.");
        return false;
    }
    for (rest = str_slice(normal, 1, normal.len); rest.len;) {
        Glob glob = split_at_stars(arena, out->crosses ? rest : path_next_step(&rest));
        APPEND(arena, &out->steps, glob);
        out->wildcards += glob.count - 1;
        if (out->crosses) break;
    }
    return true;
}

bool pattern_parse(Store *store, Str written, PathRules rules, Arena *arena, FilePattern *out,
                   Diag *diag) {
    *out = (FilePattern){.crosses = rules == PATH_RULES_COPY,
                         .recursive = rules == PATH_RULES_TABLE || rules == PATH_RULES_COPY,
                         .is_set = rules == PATH_RULES_SET};
    Str text = without_backslashes(arena, written, rules);
    if (!out->is_set && str_ends_with(text, STR("/**"))) {
        out->recursive = true;
        text.len -= 2;
    }
    const char *star = memchr(text.ptr, '*', text.len);
    if (!star) return store_resolve(store, text, PATH_INPUT, arena, &out->root, diag);
    size_t fixed = (size_t)(star - text.ptr);
    while (fixed && text.ptr[fixed - 1] != '/') fixed--;
    Str root = fixed ? str_slice(text, 0, fixed) : STR("/");
    return store_resolve(store, root, PATH_INPUT, arena, &out->root, diag) &&
           parse_steps(arena, str_slice(text, fixed, text.len), out, diag);
}

static Str without_stars(Arena *arena, Str text) {
    Builder plain = {.arena = arena};
    for (size_t i = 0; i < text.len; i++)
        builder_add(&plain, text.ptr[i] == '*' ? STR("%2A") : str_slice(text, i, i + 1));
    return builder_str(&plain);
}

bool pattern_from_template(Store *store, PathTemplate path, Arena *arena, FilePattern *out,
                           Diag *diag) {
    PathTemplate plain = {0};
    EACH (fixed, path.fixed) APPEND(arena, &plain.fixed, without_stars(arena, *fixed));
    Str written = template_fill(arena, &plain, STR("*"));
    TRY(pattern_parse(store, written, PATH_RULES_SET, arena, out, diag));
    out->holes = path.holes;
    return out->wildcards == path.holes.count ||
           FAIL(diag, E_BAD_PATH, NOWHERE, "'..' cannot follow a pattern, as in %s",
                diag_show(written).text);
}

Str pattern_text(Arena *arena, const FilePattern *pattern) {
    Str path = pattern->root;
    EACH (glob, pattern->steps) {
        Builder step = {.arena = arena};
        EACH (text, *glob)
            builder_format(&step, "%s%.*s", text == glob->items ? "" : "*", STR_ARG(*text));
        path = path_join(arena, path, builder_str(&step));
    }
    return path;
}

typedef struct {
    Arena *arena;
    Glob glob;
    const Hole *holes;
    size_t next;  // Of the fixed texts.
    Str rest;
    Strs parts;
} Match;

static void take_part(Match *m, size_t length) {
    APPEND(m->arena, &m->parts, str_slice(m->rest, 0, length));
    m->rest = str_slice(m->rest, length, m->rest.len);
}

// Takes fixed texts and date parts, up to a wildcard that matches anything or to the text's end.
static bool take_run(Match *m) {
    for (;;) {
        Str fixed = m->glob.items[m->next++];
        TRY(str_starts_with(m->rest, fixed));
        m->rest = str_slice(m->rest, fixed.len, m->rest.len);
        if (m->next == m->glob.count) return !m->rest.len;
        const DatePart *part = m->holes ? m->holes[m->next - 1].part : NULL;
        if (!part) return true;
        size_t digits = 0, most = MIN(m->rest.len, (size_t)part->most_digits);
        while (digits < most && is_digit_byte(m->rest.ptr[digits])) digits++;
        TRY(digits >= (size_t)part->least_digits);
        take_part(m, digits);
    }
}

// The earliest run that fits leaves the most for the rest, so no choice is ever taken back.
static bool take_wildcard(Match *m) {
    PUSH(m->arena, &m->parts);  // So that no attempt has to grow the list.
    m->parts.count--;
    for (size_t length = 0; length <= m->rest.len; length++) {
        Match attempt = *m;
        take_part(&attempt, length);
        if (!take_run(&attempt)) continue;
        *m = attempt;
        return true;
    }
    return false;
}

bool glob_match(Arena *arena, Glob glob, const Hole *holes, Str text, Strs *parts) {
    Match m = {arena, glob, holes, .rest = text, .parts = *parts};
    TRY(str_ends_with(text, glob.items[glob.count - 1]) && take_run(&m));
    while (m.next < glob.count) TRY(take_wildcard(&m));
    *parts = m.parts;
    return true;
}
