// Functions that look for one string in another, as their collation does.
#include "convert/unicode.h"
#include "expr/like.h"
#include "tsql/builtin.h"

static Type place_type(Exprs args) {
    return args.items[1]->type.length ? TYPE(INT32) : TYPE(INT64);
}

static size_t place_of(Str wanted, Str text, int64_t first_place) {
    Utf16Place start;
    if (!wanted.len || !utf16_find(text, (size_t)MAX(first_place, 1) - 1, &start)) return 0;
    size_t from = start.offset + start.split;
    size_t offset = from + text_find(str_slice(text, from, text.len), wanted);
    return offset < text.len ? utf16_length(str_slice(text, 0, offset)) + 1 : 0;
}

static bool charindex_kernel(Call *call) {
    Builder wanted = {.arena = call->arena}, text = {.arena = call->arena};
    EACH_ROW (row, call) {
        size_t place =
            place_of(collation_fold(&wanted, call_text(call, 0, row), call->args[0].type.collation),
                     collation_fold(&text, call_text(call, 1, row), call->args[0].type.collation),
                     call->arg_count > 2 ? ARG(call, 2, int64_t)[row] : 1);
        vector_set_integer(&call->result, row, place);
    }
    return true;
}

// Takes `size` bytes off `folded`, and as many characters off `text`, which it gives. A character
// and its folded form may differ in size.
static inline Str take_in_step(Str *text, Str *folded, size_t size, bool is_ascii) {
    Str taken = {text->ptr, size == folded->len ? text->len : size};
    if (!is_ascii && size < folded->len) {
        size_t count = 0;
        for (size_t i = 0; i < size; i++) count += !utf8_continues(folded->ptr[i]);
        // A character follows those that are taken.
        for (taken.len = 0; count; count -= !utf8_continues(text->ptr[taken.len])) taken.len++;
    }
    *text = str_slice(*text, taken.len, text->len);
    *folded = str_slice(*folded, size, folded->len);
    return taken;
}

static bool replace_kernel(Call *call) {
    Builder result = {.arena = call->arena}, text_buffer = result, wanted_buffer = result;
    size_t room = call->result.type.length ? (size_t)call->result.type.length * 4 : SIZE_MAX;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row),
            folded = collation_fold(&text_buffer, text, call->args[0].type.collation);
        Str wanted =
            collation_fold(&wanted_buffer, call_text(call, 1, row), call->args[0].type.collation);
        bool is_ascii = text_is_ascii(text);
        while (folded.len && result.len < room) {
            size_t before = wanted.len ? text_find(folded, wanted) : folded.len;
            builder_add(&result, take_in_step(&text, &folded, before, is_ascii));
            if (!folded.len) break;
            take_in_step(&text, &folded, wanted.len, is_ascii);
            builder_add(&result, call_text(call, 2, row));
            TRY(tsql_check_size(call, result.len));
        }
        tsql_take_text(call, row, &result);
    }
    return true;
}

// The character of `to` at the place of `point`'s first match in `from`, or else `point`.
static int32_t translate(int32_t point, Str from, Str to, uint8_t collation) {
    int32_t folded = collation_fold_point(point, collation);
    while (from.len && to.len) {
        int32_t replacement = utf8_take(&to);
        if (utf8_take(&from) == folded) return replacement;
    }
    return point;
}

static bool translate_kernel(Call *call) {
    Builder result = {.arena = call->arena}, buffer = result;
    uint8_t collation = call->args[0].type.collation;
    EACH_ROW (row, call) {
        Str from = collation_fold(&buffer, call_text(call, 1, row), collation),
            to = call_text(call, 2, row);
        if (utf16_length(from) != utf16_length(to)) {
            return FAIL(
                call->diag, E_UNEVEN_TRANSLATION, NOWHERE,
                "TRANSLATE needs as many characters in its third argument as in its second");
        }
        for (Str rest = call_text(call, 0, row); rest.len;) {
            builder_point(&result, translate(utf8_take(&rest), from, to, collation));
        }
        tsql_take_text(call, row, &result);
    }
    return true;
}

// A pattern is compiled again only when it changes.
typedef struct {
    const Like *like;
    Str pattern;
    int32_t escape;
    uint8_t collation;
    bool unicode;
    Builder buffer;
    Arena *arena;  // For `like`.
} Matcher;

// For the first argument and the one at `other`.
static Matcher matcher_for(const Call *call, size_t other) {
    return (Matcher){
        .collation = call->args[0].type.collation,
        .unicode = tsql_is_unicode(call->args[0].type) || tsql_is_unicode(call->args[other].type),
        .buffer.arena = call->arena,
        .arena = arena_open(call->arena)};
}

static void set_pattern(Matcher *m, Str pattern, int32_t escape) {
    if (m->like && escape == m->escape && pattern.len == m->pattern.len &&
        (pattern.ptr == m->pattern.ptr || str_equal(pattern, m->pattern))) {
        return;
    }
    m->pattern = pattern;
    m->escape = escape;
    if (escape != NO_ESCAPE) escape = collation_fold_point(escape, m->collation);
    arena_reset(m->arena);
    m->like = like_compile(m->arena, collation_fold(&m->buffer, pattern, m->collation), escape,
                           &m->collation);
}

// Gives the text before the match. Unless a side is Unicode, the pattern may leave any of the
// value's trailing blanks unmatched.
static inline bool match_folded(const Matcher *m, Str text, Str *before) {
    *before = text;
    if (like_find(m->like, text, &before->len)) return true;
    size_t shortest = m->unicode ? text.len : without_trailing_blanks(text).len;
    for (size_t len = shortest; len < text.len && len <= shortest + m->pattern.len; len++) {
        if (like_find(m->like, (Str){text.ptr, len}, &before->len)) return true;
    }
    return false;
}

static bool match(Matcher *m, Str text, Str *before) {
    return match_folded(m, collation_fold(&m->buffer, text, m->collation), before);
}

static bool patindex_kernel(Call *call) {
    Matcher matcher = matcher_for(call, 1);
    EACH_ROW (row, call) {
        Str before;
        set_pattern(&matcher, call_text(call, 0, row), NO_ESCAPE);
        bool found = match(&matcher, call_text(call, 1, row), &before);
        vector_set_integer(&call->result, row, found ? utf16_length(before) + 1 : 0);
    }
    return true;
}

static bool read_escape(Call *call, size_t row, int32_t *out) {
    *out = NO_ESCAPE;
    if (call->arg_count < 3) return true;
    Str rest = call_text(call, 2, row);
    if (rest.len) *out = utf8_take(&rest);
    return (*out != NO_ESCAPE && !rest.len) ||
           FAIL(call->diag, E_BAD_ARGUMENT, NOWHERE, "ESCAPE needs one character, not %s",
                diag_show(call_text(call, 2, row)).text);
}

static bool like_kernel(Call *call) {
    Matcher matcher = matcher_for(call, 1);
    EACH_ROW (row, call) {
        int32_t escape;
        Str before;
        TRY(read_escape(call, row, &escape));
        set_pattern(&matcher, call_text(call, 1, row), escape);
        RESULT(call, bool)[row] = match(&matcher, call_text(call, 0, row), &before);
    }
    return true;
}

static bool like_any_kernel(Call *call) {
    LIST(Matcher) matchers = {0};
    for (size_t i = 1; i < call->arg_count; i++) {
        APPEND(call->arena, &matchers, matcher_for(call, i));
        set_pattern(&matchers.items[i - 1], call_text(call, i, 0), NO_ESCAPE);
    }
    Builder buffer = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str text = collation_fold(&buffer, call_text(call, 0, row), call->args[0].type.collation);
        size_t i = 0;
        while (i < matchers.count && !match_folded(&matchers.items[i], text, &(Str){0})) i++;
        RESULT(call, bool)[row] = i < matchers.count;
    }
    return true;
}

bool tsql_like(Typer *t, Exprs args, Pos pos, const Expr **out) {
    static const Function any = SAFE("LIKE", like_any_kernel, 0);
    static const Function plain = {"LIKE", .kernel = like_kernel, .safe = true, .of_any = &any};
    static const Function escaped = {.name = "LIKE", .kernel = like_kernel};
    EACH (arg, args) TRY(tsql_to_text(t, *arg, arg));
    TRY(tsql_share_collation(t, args, true, pos));
    *out = tsql_call(t, args.count > 2 ? &escaped : &plain, TYPE(BOOL), args, pos);
    return true;
}

const Builtin tsql_search_functions[] = {
    {SAFE("CHARINDEX", charindex_kernel, 0), "ss|l", .type_of = place_type, .compares = true},
    {SAFE("PATINDEX", patindex_kernel, 0), "ss", .type_of = place_type, .compares = true},
    {{"REPLACE", .kernel = replace_kernel}, "sss", .type_of = tsql_grown_type, .compares = true},
    {{"TRANSLATE", .kernel = translate_kernel},
     "sss",
     .type_of = tsql_grown_type,
     .compares = true},
    {.parameters = NULL},
};
