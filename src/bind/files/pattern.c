// Takes a path with wildcards apart, and matches names against it.
#include "bind/files/pattern.h"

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
    if (!out->crosses && memmem(normal.ptr, normal.len, "**", 2)) {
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
    *out =
        (FilePattern){.crosses = rules == PATH_RULES_COPY, .recursive = rules != PATH_RULES_ROWSET};
    Str text = without_backslashes(arena, written, rules);
    if (str_ends_with(text, STR("/**"))) {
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

bool glob_match(Arena *arena, Glob glob, Str text, Strs *parts) {
    Str first = glob.items[0], last = glob.items[glob.count - 1];
    if (glob.count == 1) return str_equal(text, first);
    TRY(text.len >= first.len + last.len && str_starts_with(text, first) &&
        str_ends_with(text, last));
    Str rest = str_slice(text, first.len, text.len - last.len);
    for (size_t i = 1; i + 1 < glob.count; i++) {
        Str fixed = glob.items[i];
        const char *at = fixed.len ? memmem(rest.ptr, rest.len, fixed.ptr, fixed.len) : rest.ptr;
        TRY(at);
        size_t length = (size_t)(at - rest.ptr);
        APPEND(arena, parts, str_slice(rest, 0, length));
        rest = str_slice(rest, length + fixed.len, rest.len);
    }
    APPEND(arena, parts, rest);
    return true;
}
