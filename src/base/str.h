// Borrowed strings, and a builder for new ones.
#pragma once

#include "base/arena.h"

// Borrowed bytes, with no terminator.
typedef struct {
    const char *ptr;
    size_t len;
} Str;
typedef LIST(Str) Strs;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// For "%.*s".
#define STR_ARG(s) (int)(s).len, (s).ptr ? (s).ptr : ""

static inline Str str_from(const char *text) { return (Str){text, strlen(text)}; }
static inline Str str_slice(Str s, size_t from, size_t to) {
    return (Str){s.ptr + from, to - from};
}
static inline bool str_equal(Str a, Str b) {
    return a.len == b.len && (!a.len || !memcmp(a.ptr, b.ptr, a.len));
}
static inline bool str_is(Str a, const char *b) { return str_equal(a, str_from(b)); }

int str_compare(Str a, Str b);      // Byte order.
bool str_equal_fold(Str a, Str b);  // Ignoring case, by Unicode's one-to-one mapping.
uint32_t str_hash_fold(Str s);      // The same for strings that are equal in that way.
bool str_starts_with(Str s, Str prefix);
bool str_ends_with(Str s, Str suffix);
bool str_ends_with_fold(Str s, Str suffix);
// Whether `word` is among `words`, which blanks separate.
bool words_contain(const char *words, Str word, bool ignore_case);

// Passes the first byte of `*rest`, if it is this one.
static inline bool str_take_byte(Str *rest, char byte) {
    TRY(rest->len && rest->ptr[0] == byte);
    *rest = str_slice(*rest, 1, rest->len);
    return true;
}

Str str_copy(Arena *arena, Str s);
const char *str_to_c(Arena *arena, Str s);
Str str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Picks, among the candidates offered, the likeliest misspelling of `wanted`, for a hint.
typedef struct {
    Str wanted, best;  // `best` stays empty if none is near.
    size_t distance;
} Nearest;
void nearest_offer(Nearest *nearest, Str candidate);

// Start one as `(Builder){.arena = arena}`.
typedef struct {
    Arena *arena;
    char *ptr;
    size_t len, capacity;
} Builder;

// The rare half of `builder_reserve`.
void builder_grow(Builder *b, size_t size);
// Makes room for `size` more bytes and gives their place; the caller advances `len`.
static inline char *builder_reserve(Builder *b, size_t size) {
    if (UNLIKELY(!b->ptr || b->capacity - b->len < size)) builder_grow(b, size);
    return b->ptr + b->len;
}
static inline void builder_add(Builder *b, Str s) {
    if (s.len) memcpy(builder_reserve(b, s.len), s.ptr, s.len);
    b->len += s.len;
}
static inline void builder_char(Builder *b, char c) {
    *builder_reserve(b, 1) = c;
    b->len++;
}
void builder_format(Builder *b, const char *format, ...) PRINTF_LIKE(2);
static inline Str builder_str(const Builder *b) { return (Str){b->ptr ? b->ptr : "", b->len}; }
