#include "bind/files/template.h"

#define IN(member) offsetof(Civil, member)

static const DatePart date_parts[] = {
    {"yyyy", IN(year), 4, 4, 1, 9999}, {"MM", IN(month), 2, 2, 1, 12},
    {"M", IN(month), 1, 2, 1, 12},     {"dd", IN(day), 2, 2, 1, 31},
    {"d", IN(day), 1, 2, 1, 31},       {"HH", IN(hour), 2, 2, 0, 23},
    {"H", IN(hour), 1, 2, 0, 23},      {"mm", IN(minute), 2, 2, 0, 59},
    {"m", IN(minute), 1, 2, 0, 59},    {"ss", IN(second), 2, 2, 0, 59},
    {"s", IN(second), 1, 2, 0, 59},
};

static bool parse_hole(Str text, Hole *out, Diag *diag) {
    const char *colon = str_ends_with(text, STR("]")) ? NULL : memrchr(text.ptr, ':', text.len);
    Str name = {text.ptr, colon ? (size_t)(colon - text.ptr) : text.len};
    Str format = colon ? str_slice(text, name.len + 1, text.len) : STR("*");
    for (size_t i = 0; i < COUNT_OF(date_parts); i++) {
        // Public scripts write YYYY and DD too. Only for M and m does the case matter.
        Str spelling = str_from(date_parts[i].spelling);
        if (strchr("yd", *spelling.ptr) ? str_equal_fold(format, spelling)
                                        : str_equal(format, spelling))
            out->part = &date_parts[i];
    }
    if (str_is(text, "*")) return true;
    bool quoted = name.len > 2 && name.ptr[0] == '[' && name.ptr[name.len - 1] == ']';
    out->column = quoted ? str_slice(name, 1, name.len - 1) : name;
    if (name.len && (out->part || str_is(format, "*"))) return true;
    diag_set(diag, E_BAD_PATH, NOWHERE, "a path cannot have the pattern %s", diag_show(text).text);
    diag_hint(diag,
              "Write {*}, {column}, or {column:yyyy} with one of yyyy, MM, M, dd, d, HH, H, "
              "mm, m, ss and s.");
    return false;
}

bool template_parse(Arena *arena, Str written, PathTemplate *out, Diag *diag) {
    *out = (PathTemplate){0};
    Str rest = written;
    for (const char *open; rest.len && (open = memchr(rest.ptr, '{', rest.len));) {
        const char *end = rest.ptr + rest.len, *close = memchr(open, '}', (size_t)(end - open));
        if (!close) {
            diag_set(diag, E_BAD_PATH, NOWHERE, "a brace does not close in %s",
                     diag_show(written).text);
            diag_hint(diag, "A brace in a file's name is written %%7B.");
            return false;
        }
        APPEND(arena, &out->fixed, (Str){rest.ptr, (size_t)(open - rest.ptr)});
        TRY(parse_hole((Str){open + 1, (size_t)(close - open - 1)}, PUSH(arena, &out->holes),
                       diag));
        rest = (Str){close + 1, (size_t)(end - close - 1)};
    }
    APPEND(arena, &out->fixed, rest);
    return true;
}

Str template_fill(Arena *arena, const PathTemplate *path, Str filler) {
    Builder text = {.arena = arena};
    EACH (fixed, path->fixed) {
        if (fixed > path->fixed.items) builder_add(&text, filler);
        builder_add(&text, *fixed);
    }
    return builder_str(&text);
}

bool template_check_column(Hole hole, Type type, Diag *diag) {
    if (hole.part && type.kind != TYPE_TIMESTAMP) {
        return FAIL(diag, E_TYPE_MISMATCH, NOWHERE, "{%.*s:%s} needs a column of type DateTime",
                    STR_ARG(hole.column), hole.part->spelling);
    }
    return (type.kind > TYPE_NULL && type.kind < TYPE_BINARY) ||
           FAIL(diag, E_TYPE_MISMATCH, NOWHERE,
                "the column '%.*s' is of a type that cannot stand in a path", STR_ARG(hole.column));
}
