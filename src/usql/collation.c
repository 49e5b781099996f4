// The orders of strings in .NET. The culture's is exact for ASCII, and close for accented letters.
#include <ctype.h>
#include <utf8proc.h>

#include "convert/unicode.h"
#include "usql/kernels.h"

// Each level breaks the ties of the one before.
typedef enum { LEVEL_LETTER, LEVEL_ACCENT, LEVEL_CASE, LEVEL_HYPHEN, LEVEL_COUNT } Level;

enum { MOST_DECOMPOSED = 4 };

// These come before digits and letters, in this order.
static const char symbols[] = " \t\n\v\f\r!\"#$%&()*,./:;?@[\\]^_`{|}~+<=>";

typedef struct {
    Str rest;
    int32_t points[MOST_DECOMPOSED];  // The letter and accents of the last character taken.
    ssize_t next, count;
} Letters;

// Gives -1 at the end.
static int32_t next_point(Letters *l) {
    if (l->next == l->count) {
        if (!l->rest.len) return -1;
        if (l->rest.ptr[0] >= 0) return utf8_take(&l->rest);
        l->count = utf8proc_decompose_char(utf8_take(&l->rest), l->points, MOST_DECOMPOSED,
                                           UTF8PROC_DECOMPOSE, NULL);
        l->count = MIN(l->count, MOST_DECOMPOSED);
        l->next = 0;
    }
    return l->points[l->next++];
}

// Zero if the level passes over the character.
static int32_t weight(int32_t point, Level level) {
    bool is_hyphen = point == '-' || point == '\'';
    if (level == LEVEL_HYPHEN) return is_hyphen ? point : 'z';
    if (is_hyphen) return 0;
    if (point >= 0x80 && utf8proc_category(point) == UTF8PROC_CATEGORY_MN)
        return level == LEVEL_ACCENT ? point : 0;
    int32_t lower = unicode_map_case(point, CASE_LOWER);
    if (level != LEVEL_LETTER) return 1 + (level == LEVEL_CASE && lower != point);
    const char *symbol = point && point < 0x80 && !isalnum(point) ? strchr(symbols, point) : NULL;
    return symbol ? (int32_t)(symbol - symbols) + 1 : lower + (int32_t)sizeof symbols;
}

static int32_t next_weight(Letters *l, Level level) {
    for (int32_t point; (point = next_point(l)) >= 0;) {
        int32_t found = weight(point, level);
        if (found) return found;
    }
    return 0;
}

// A start that both share decides nothing.
static void skip_shared(Str *a, Str *b) {
    size_t size = 0, most = MIN(a->len, b->len);
    while (size < most && a->ptr[size] == b->ptr[size]) size++;
    while (size < most && utf8_continues(a->ptr[size])) size--;
    *a = str_slice(*a, size, a->len);
    *b = str_slice(*b, size, b->len);
}

int compare_in_culture(Str a, Str b) {
    skip_shared(&a, &b);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        Letters x = {.rest = a}, y = {.rest = b};
        for (int32_t first = 1; first;) {
            first = next_weight(&x, level);
            int32_t second = next_weight(&y, level);
            if (first != second) return first < second ? -1 : 1;
        }
    }
    return 0;
}

int compare_ordinal(Str a, Str b) {
    skip_shared(&a, &b);
    while (a.len && b.len) {
        int32_t first = utf8_take(&a), second = utf8_take(&b);
        if (first == second) continue;
        uint16_t x[2], y[2];
        utf16_encode(first, x);
        utf16_encode(second, y);
        return x[0] != y[0] ? x[0] - y[0] : x[1] - y[1];
    }
    return (int)utf16_length(a) - (int)utf16_length(b);
}
