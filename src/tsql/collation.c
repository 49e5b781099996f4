// The keys by which values match and sort. Strings follow SQL_Latin1_General_CP1_CI_AS, which
// ignores case and trailing blanks. Two strings have the same sort key just when they match.
#include <ctype.h>
#include <utf8proc.h>

#include "expr/unicode.h"
#include "tsql/typing.h"

enum { ASCII_COUNT = 128 };

Str tsql_fold_case(Builder *buffer, Str text) {
    buffer->len = 0;
    builder_map_case(buffer, text, CASE_LOWER);
    return builder_str(buffer);
}

static bool match_key_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str text = without_trailing_blanks(call_text(call, 0, row));
        call_set_text(call, row, tsql_fold_case(&buffer, text));
    }
    return true;
}

// Punctuation sorts before digits, and digits before letters. No weight is 0.
static void weigh_ascii(char weights[ASCII_COUNT]) {
    char next = 1;
    for (int c = 0; c < ASCII_COUNT; c++) weights[c] = isalnum(c) ? 0 : next++;
    for (int c = '0'; c <= '9'; c++) weights[c] = next++;
    for (int c = 'a'; c <= 'z'; c++) weights[c] = weights[toupper(c)] = next++;
}

// Latin letters that sort as others do, though Unicode does not decompose them.
static const char *spelling_of(int32_t point) {
    switch (point) {
    case U'ß': return "ss";
    case U'æ': return "ae";
    case U'œ': return "oe";
    case U'ø': return "o";
    case U'ð':
    case U'đ': return "d";
    case U'ł': return "l";
    case U'þ': return "th";
    default: return NULL;
    }
}

static void add_without_accents(Builder *key, int32_t point, const char *weights) {
    enum { MOST_PARTS = 4 };
    int32_t parts[MOST_PARTS];
    ssize_t count = utf8proc_decompose_char(point, parts, MOST_PARTS,
                                            UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK, NULL);
    for (ssize_t i = 0; i < MIN(count, MOST_PARTS); i++) {
        const char *spelling = spelling_of(parts[i]);
        if (!spelling) builder_point(key, parts[i] < ASCII_COUNT ? weights[parts[i]] : parts[i]);
        for (; spelling && *spelling; spelling++) builder_char(key, weights[(int)*spelling]);
    }
}

// The weights of the letters. Accents only break ties, and so come after all of those.
static bool sort_key_kernel(Call *call) {
    char weights[ASCII_COUNT];
    weigh_ascii(weights);
    Builder key = {.arena = call->arena}, buffer = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str text = without_trailing_blanks(call_text(call, 0, row));
        key.len = 0;
        if (text_is_ascii(text)) {
            char *out = builder_reserve(&key, text.len);
            for (; key.len < text.len; key.len++) out[key.len] = weights[(int)text.ptr[key.len]];
        } else {
            Str folded = tsql_fold_case(&buffer, text);
            for (Str rest = folded; rest.len;) add_without_accents(&key, utf8_take(&rest), weights);
            if (!text_is_ascii(folded)) {
                builder_char(&key, 0);
                builder_add(&key, folded);
            }
        }
        call_set_text(call, row, builder_str(&key));
    }
    return true;
}

// The last group counts first, and the bytes of the first three count from the right.
static bool guid_key_kernel(Call *call) {
    static const uint8_t offsets[] = {24, 26, 28, 30, 32, 34, 19, 21, 16, 14, 11, 9, 6, 4, 2, 0};
    EACH_ROW (row, call) {
        char key[2 * sizeof offsets];
        Str guid = call_text(call, 0, row);
        for (size_t i = 0; i < sizeof offsets; i++) memcpy(key + 2 * i, guid.ptr + offsets[i], 2);
        call_set_text(call, row, (Str){key, sizeof key});
    }
    return true;
}

// The shorter of two binaries is compared as if padded with zeros.
static bool binary_key_kernel(Call *call) {
    EACH_ROW (row, call) {
        Str bytes = call_text(call, 0, row);
        while (bytes.len && !bytes.ptr[bytes.len - 1]) bytes.len--;
        call_set_text(call, row, bytes);
    }
    return true;
}

// Strings are matched and grouped by their text in lower case, without trailing blanks.
static const Function match_key = {.name = "collation", .kernel = match_key_kernel, .safe = true};
static const Function sort_key = {.name = "collation", .kernel = sort_key_kernel, .safe = true};
static const Function guid_key = {.name = "collation", .kernel = guid_key_kernel, .safe = true};
static const Function binary_key = {.name = "collation", .kernel = binary_key_kernel, .safe = true};

const Expr *tsql_key(Typer *t, const Expr *e, bool ordering) {
    const Function *key = NULL;
    if (e->type.kind == TYPE_STRING) key = ordering ? &sort_key : &match_key;
    if (e->type.kind == TYPE_GUID && ordering) key = &guid_key;
    if (e->type.kind == TYPE_BINARY) key = &binary_key;
    if (!key) return e;
    Type type = key == &match_key ? TYPE(STRING) : TYPE(BINARY);
    return tsql_call(t, key, type, EXPRS(t->arena, e), e->pos);
}
