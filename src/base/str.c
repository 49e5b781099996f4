#include "base/str.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>
#include <utf8proc.h>

int str_compare(Str a, Str b) {
    size_t shared = MIN(a.len, b.len);
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

// A byte that is not UTF-8 equals only itself.
static inline int32_t take_lower(Str *s) {
    int32_t point = (uint8_t)s->ptr[0];
    if (point < 0x80) {
        *s = str_slice(*s, 1, s->len);
        return point >= 'A' && point <= 'Z' ? point | ' ' : point;
    }
    ssize_t size = utf8proc_iterate((const uint8_t *)s->ptr, (ssize_t)s->len, &point);
    point = size > 0 ? utf8proc_tolower(point) : -(uint8_t)s->ptr[0];
    *s = str_slice(*s, size > 0 ? (size_t)size : 1, s->len);
    return point;
}

static inline bool differ_in_ascii(char a, char b) {
    return a >= 0 && b >= 0 && (a | ' ') != (b | ' ');
}

// Most names that differ do so in their first or last byte.
bool str_equal_fold(Str a, Str b) {
    if (a.len && b.len &&
        (differ_in_ascii(a.ptr[0], b.ptr[0]) ||
         differ_in_ascii(a.ptr[a.len - 1], b.ptr[b.len - 1])))
        return false;
    while (a.len && b.len) {
        if (take_lower(&a) != take_lower(&b)) return false;
    }
    return !a.len && !b.len;
}

uint32_t str_hash_fold(Str s) {
    uint64_t hash = 0;
    while (s.len) hash = (hash + (uint32_t)take_lower(&s)) * 0x9E3779B97F4A7C15;
    return (uint32_t)(hash >> 32);
}

bool str_starts_with(Str s, Str prefix) {
    return s.len >= prefix.len && str_equal((Str){s.ptr, prefix.len}, prefix);
}

bool str_ends_with(Str s, Str suffix) {
    return s.len >= suffix.len && str_equal(str_slice(s, s.len - suffix.len, s.len), suffix);
}

bool str_ends_with_fold(Str s, Str suffix) {
    return s.len >= suffix.len && str_equal_fold(str_slice(s, s.len - suffix.len, s.len), suffix);
}

bool words_contain(const char *words, Str word, bool ignore_case) {
    while (*words) {
        size_t len = strcspn(words, " ");
        if (len == word.len && !(ignore_case ? strncasecmp : strncmp)(words, word.ptr, len)) {
            return true;
        }
        words += len + (words[len] == ' ');
    }
    return false;
}

Str str_copy(Arena *arena, Str s) { return (Str){arena_copy(arena, s.ptr, s.len), s.len}; }

const char *str_to_c(Arena *arena, Str s) {
    char *text = arena_alloc(arena, s.len + 1);
    return s.len ? memcpy(text, s.ptr, s.len) : text;
}

enum { LONGEST_COMPARED_NAME = 128 };

// Levenshtein's distance, ignoring ASCII case.
static size_t edit_distance(Str a, Str b) {
    size_t costs[LONGEST_COMPARED_NAME + 1];
    for (size_t j = 0; j <= b.len; j++) costs[j] = j;
    for (size_t i = 0; i < a.len; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 0; j < b.len; j++) {
            size_t replace = diagonal + (tolower((uint8_t)a.ptr[i]) != tolower((uint8_t)b.ptr[j]));
            diagonal = costs[j + 1];
            costs[j + 1] = MIN(replace, MIN(costs[j], diagonal) + 1);
        }
    }
    return costs[b.len];
}

void nearest_offer(Nearest *nearest, Str candidate) {
    if (MAX(candidate.len, nearest->wanted.len) > LONGEST_COMPARED_NAME) return;
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (distance > (nearest->wanted.len + 1) / 3) return;
    if (nearest->best.len && distance >= nearest->distance) return;
    nearest->best = candidate;
    nearest->distance = distance;
}

void builder_grow(Builder *b, size_t size) {
    b->capacity = MAX(2 * b->capacity, b->len + size + 32);
    char *larger = arena_alloc(b->arena, b->capacity);
    b->ptr = b->ptr ? memcpy(larger, b->ptr, b->len) : larger;
}

static void add_formatted(Builder *b, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(builder_reserve(b, size + 1), size + 1, format, again);
    va_end(again);
    b->len += size;
}

void builder_format(Builder *b, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(b, format, arguments);
    va_end(arguments);
}

Str str_format(Arena *arena, const char *format, ...) {
    Builder b = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&b, format, arguments);
    va_end(arguments);
    return builder_str(&b);
}
