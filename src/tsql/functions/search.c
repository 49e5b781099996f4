// Functions that look for one string in another, ignoring case as the collation does.
#include "convert/unicode.h"
#include "expr/like.h"
#include "tsql/builtin.h"

static Type place_type(Exprs args) {
    return args.items[1]->type.length ? TYPE(INT32) : TYPE(INT64);
}

// Where `wanted`, which is not empty, starts in `text`, or else the length of `text`.
static size_t find(Str text, Str wanted) {
    const char *found = memmem(text.ptr, text.len, wanted.ptr, wanted.len);
    return found ? (size_t)(found - text.ptr) : text.len;
}

static size_t place_of(Str wanted, Str text, int64_t first_place) {
    Utf16Place start;
    if (!wanted.len || !utf16_find(text, (size_t)MAX(first_place, 1) - 1, &start)) return 0;
    size_t from = start.offset + start.split;
    size_t offset = from + find(str_slice(text, from, text.len), wanted);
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

// Takes `size` bytes off `folded`, and as many characters off `text`, which it gives.
static Str take_in_step(Str *text, Str *folded, size_t size) {
    Str whole = *text;
    for (size_t end = folded->len - size; folded->len > end; utf8_take(folded)) utf8_take(text);
    return str_slice(whole, 0, whole.len - text->len);
}

static bool replace_kernel(Call *call) {
    Builder result = {.arena = call->arena}, text_buffer = result, wanted_buffer = result;
    size_t room = call->result.type.length ? (size_t)call->result.type.length * 4 : SIZE_MAX;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row),
            folded = collation_fold(&text_buffer, text, call->args[0].type.collation);
        Str wanted =
            collation_fold(&wanted_buffer, call_text(call, 1, row), call->args[0].type.collation);
        for (result.len = 0; folded.len && result.len < room;) {
            size_t before = wanted.len ? find(folded, wanted) : folded.len;
            builder_add(&result, take_in_step(&text, &folded, before));
            if (!folded.len) break;
            take_in_step(&text, &folded, wanted.len);
            builder_add(&result, call_text(call, 2, row));
            TRY(tsql_check_size(call, result.len));
        }
        tsql_set_text(call, row, builder_str(&result));
    }
    return true;
}

// Where the pattern's first part that is not % starts to match.
static size_t pattern_place(Arena *arena, Str pattern, Str text) {
    if (!like_match(like_compile(arena, pattern, NO_ESCAPE, true), text)) return 0;
    while (pattern.len > 1 && pattern.ptr[0] == '%') utf8_take(&pattern);
    const Like *like = like_compile(arena, pattern, NO_ESCAPE, true);
    Str rest = text;
    while (rest.len && !like_match(like, rest)) utf8_take(&rest);
    return utf16_length(str_slice(text, 0, text.len - rest.len)) + 1;
}

static bool patindex_kernel(Call *call) {
    EACH_ROW (row, call) {
        size_t place = pattern_place(call->arena, call_text(call, 0, row), call_text(call, 1, row));
        vector_set_integer(&call->result, row, place);
    }
    return true;
}

const Builtin tsql_search_functions[] = {
    {{"CHARINDEX", .kernel = charindex_kernel, .safe = true}, "ss|l", .type_of = place_type},
    {{"PATINDEX", .kernel = patindex_kernel, .safe = true}, "ss", .type_of = place_type},
    {{"REPLACE", .kernel = replace_kernel}, "sss", .type_of = tsql_grown_type},
    {.parameters = NULL},
};
