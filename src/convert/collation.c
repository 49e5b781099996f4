#include "convert/collation.h"

#include <utf8proc.h>

#include "convert/format.h"
#include "convert/tsql_time.h"
#include "convert/unicode.h"

enum { ASCII_COUNT = 128, MOST_PARTS = 4, FIRST_WINDOWS_COLLATION = 8 };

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

// The letters that a lower-case character sorts as, without accents. A lone accent has none.
static size_t plain_letters(int32_t point, int32_t letters[MOST_PARTS]) {
    ssize_t count = utf8proc_decompose_char(point, letters, MOST_PARTS,
                                            UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK, NULL);
    const char *spelling = count == 1 ? spelling_of(letters[0]) : NULL;
    if (!spelling) return (size_t)MIN(MAX(count, 0), MOST_PARTS);
    for (count = 0; spelling[count]; count++) letters[count] = (uint8_t)spelling[count];
    return (size_t)count;
}

int32_t collation_fold_point(int32_t point, uint8_t collation) {
    int32_t lower = unicode_map_case(point, CASE_LOWER), letters[MOST_PARTS];
    bool stays_upper = collation & COLLATION_KEEPS_CASE && lower != point;
    if (point >= ASCII_COUNT && collation & COLLATION_DROPS_ACCENTS &&
        plain_letters(lower, letters) == 1) {
        return stays_upper ? unicode_map_case(letters[0], CASE_UPPER) : letters[0];
    }
    return stays_upper ? point : lower;
}

static bool drops_accents(Str text, uint8_t collation) {
    return collation & COLLATION_DROPS_ACCENTS && !text_is_ascii(text);
}

static void add_folded(Builder *out, Str text, uint8_t collation) {
    if (drops_accents(text, collation)) {
        while (text.len) builder_point(out, collation_fold_point(utf8_take(&text), collation));
    } else {
        builder_map_case(out, text, CASE_LOWER);
    }
}

Str collation_fold(Builder *buffer, Str text, uint8_t collation) {
    buffer->len = 0;
    if (collation & COLLATION_KEEPS_CASE && !drops_accents(text, collation)) return text;
    add_folded(buffer, text, collation);
    return builder_str(buffer);
}

// Punctuation sorts before digits, and digits before letters. No weight is 0.
#define WEIGHT(c)                     \
    ((c) < '0'    ? (c) + 1           \
     : (c) <= '9' ? (c) - '0' + 67    \
     : (c) < 'A'  ? (c) + 1 - 10      \
     : (c) <= 'Z' ? (c) - 'A' + 77    \
     : (c) < 'a'  ? (c) + 1 - 10 - 26 \
     : (c) <= 'z' ? (c) - 'a' + 77    \
                  : (c) + 1 - 10 - 2 * 26)
#define WEIGHTS_4(c) WEIGHT(c), WEIGHT((c) + 1), WEIGHT((c) + 2), WEIGHT((c) + 3)
#define WEIGHTS_16(c) WEIGHTS_4(c), WEIGHTS_4((c) + 4), WEIGHTS_4((c) + 8), WEIGHTS_4((c) + 12)
#define WEIGHTS_64(c) \
    WEIGHTS_16(c), WEIGHTS_16((c) + 16), WEIGHTS_16((c) + 32), WEIGHTS_16((c) + 48)
static const uint8_t ascii_weights[ASCII_COUNT] = {WEIGHTS_64(0), WEIGHTS_64(64)};

static int32_t letter_weight(int32_t letter) {
    return letter < ASCII_COUNT ? ascii_weights[letter] : letter;
}

// The SQL_ collations put a capital first, and the others a small letter.
static bool case_weight(int32_t point, uint8_t collation) {
    bool is_upper = unicode_map_case(point, CASE_LOWER) != point;
    return collation & COLLATION_KEEPS_CASE && is_upper != (collation < FIRST_WINDOWS_COLLATION);
}

uint64_t collation_weight(int32_t point, uint8_t collation) {
    if (collation & COLLATION_BINARY) return (uint64_t)point;
    int32_t folded = collation_fold_point(point, collation & ~COLLATION_KEEPS_CASE);
    int32_t letters[MOST_PARTS] = {folded};
    if (folded >= ASCII_COUNT) plain_letters(folded, letters);
    return (uint64_t)letter_weight(letters[0]) << 32 | (uint64_t)folded << 1 |
           case_weight(point, collation);
}

// Accents only break ties, and so come after all of the letters.
static void add_accented(Builder *key, Str text, uint8_t collation) {
    bool accented = false;
    for (Str rest = text; rest.len;) {
        if (rest.ptr[0] >= 0) {
            builder_char(key, (char)ascii_weights[utf8_take(&rest)]);
            continue;
        }
        int32_t point = collation_fold_point(utf8_take(&rest), collation);
        int32_t letters[MOST_PARTS] = {point};
        accented |= point >= ASCII_COUNT;
        size_t count = point < ASCII_COUNT ? 1 : plain_letters(point, letters);
        for (size_t i = 0; i < count; i++) builder_point(key, letter_weight(letters[i]));
    }
    if (!accented) return;
    builder_char(key, 0);
    add_folded(key, text, collation);
}

static Str text_key(Builder *key, Str text, uint8_t collation) {
    if (collation & COLLATION_BINARY) return text;
    if (text_is_ascii(text)) {
        char *restrict out = builder_reserve(key, text.len);
        for (size_t i = 0; i < text.len; i++) out[i] = (char)ascii_weights[(uint8_t)text.ptr[i]];
        key->len = text.len;
    } else {
        add_accented(key, text, collation & ~COLLATION_KEEPS_CASE);
    }
    if (collation & COLLATION_KEEPS_CASE) {
        builder_add(key, STR("\0\0"));
        while (text.len) builder_char(key, case_weight(utf8_take(&text), collation));
    }
    return builder_str(key);
}

// The last group counts first, and the bytes of the first three count from the right.
static Str guid_key(Builder *key, Str guid) {
    static const uint8_t offsets[] = {24, 26, 28, 30, 32, 34, 19, 21, 16, 14, 11, 9, 6, 4, 2, 0};
    if (guid.len != strlen("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx")) return guid;
    char *out = builder_reserve(key, 2 * sizeof offsets);
#pragma GCC unroll 16
    for (size_t i = 0; i < sizeof offsets; i++) memcpy(out + 2 * i, guid.ptr + offsets[i], 2);
    key->len = 2 * sizeof offsets;
    return builder_str(key);
}

Str collation_match_key(Builder *buffer, Type type, Str text) {
    if (tsql_is_text(type)) {
        return collation_fold(buffer, without_trailing_blanks(text), type.collation);
    }
    if (tsql_is_offset(type)) {
        Moment utc = {.us = moment_utc(tsql_stored_moment(text))};
        Value key;
        buffer->len = 0;
        char *room = builder_reserve(buffer, FORMAT_BYTES);
        return tsql_from_moment(utc, tsql_datetimeoffset(6), room, &key) ? key.text : text;
    }
    // The shorter of two binaries is compared as if padded with zeros.
    while (text.len && !text.ptr[text.len - 1]) text.len--;
    return text;
}

Str collation_order_key(Builder *buffer, Type type, Str text) {
    buffer->len = 0;
    if (type.kind == TYPE_GUID) return guid_key(buffer, text);
    if (tsql_is_text(type)) return text_key(buffer, without_trailing_blanks(text), type.collation);
    return collation_match_key(buffer, type, text);
}

int collation_compare(const Value *a, const Value *b) {
    if (a->null || b->null) return b->null - a->null;
    if (!type_has_cells(a->type)) return value_compare(a, b);
    // Most keys fit on the stack.
    enum { SHORT_BYTES = 64, MOST_GROWTH = 8 };
    char room[2][SHORT_BYTES * MOST_GROWTH];
    Arena *arena = MAX(a->text.len, b->text.len) < SHORT_BYTES ? NULL : arena_open(NULL);
    Builder first = {arena, room[0], 0, sizeof room[0]},
            second = {arena, room[1], 0, sizeof room[1]};
    int order = str_compare(collation_order_key(&first, a->type, a->text),
                            collation_order_key(&second, a->type, b->text));
    if (arena) arena_close(arena);
    return order;
}
