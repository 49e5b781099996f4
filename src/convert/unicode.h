// Characters of valid UTF-8: one-to-one case mapping, white space and positions in UTF-16 units.
#pragma once

#include "base/utf8.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

static inline bool utf16_is_surrogate(int32_t point) { return (point & ~0x7FF) == 0xD800; }

// Takes the first character off `s`, which is not empty.
static inline int32_t utf8_take(Str *s) {
    uint8_t lead = (uint8_t)s->ptr[0];
    size_t size = 1;
    int32_t point = lead;
    if (lead >= 0xE0) {
        size = lead < 0xF0 ? 3 : 4;
        point = (lead & 0x7F >> size) << 12 | (s->ptr[1] & 0x3F) << 6 | (s->ptr[2] & 0x3F);
        if (size == 4) point = point << 6 | (s->ptr[3] & 0x3F);
    } else if (lead >= 0x80) {
        size = 2;
        point = (lead & 0x1F) << 6 | (s->ptr[1] & 0x3F);
    }
    *s = str_slice(*s, size, s->len);
    return point;
}

// Takes the last character off `s`, which is not empty.
static inline int32_t utf8_take_last(Str *s) {
    size_t end = s->len;
    while (utf8_continues(s->ptr[--s->len])) continue;
    return utf8_take(&(Str){s->ptr + s->len, end - s->len});
}

static inline bool text_is_ascii(Str s) {
    uint64_t bits = 0;
    if (s.len >= sizeof bits) {
        bits = load_64(s.ptr + s.len - sizeof bits);
        for (size_t i = 0; i + sizeof bits < s.len; i += sizeof bits) bits |= load_64(s.ptr + i);
    } else {
        for (size_t i = 0; i < s.len; i++) bits |= (uint8_t)s.ptr[i];
    }
    return !(bits & 0x8080808080808080);
}

// The rare half of `builder_point`.
void builder_any_point(Builder *b, int32_t point);
// Half a surrogate pair is added as U+FFFD.
static inline void builder_point(Builder *b, int32_t point) {
    point < 0x80 ? builder_char(b, (char)point) : builder_any_point(b, point);
}

typedef enum { CASE_LOWER, CASE_UPPER } LetterCase;
static inline char ascii_map_case(char c, LetterCase to) {
    return (char)(c ^ ((uint8_t)(c - (to == CASE_UPPER ? 'a' : 'A')) < 26) << 5);
}
// Of eight ASCII characters at once.
static inline uint64_t ascii_map_word(uint64_t word, LetterCase to) {
    const uint64_t each = 0x0101010101010101, first = to == CASE_UPPER ? 'a' : 'A';
    uint64_t from_a = word + (0x80 - first) * each, past_z = from_a - 26 * each;
    return word ^ (from_a & ~past_z & 0x80 * each) >> 2;
}
// The rare half of `unicode_map_case`.
int32_t unicode_map_any_case(int32_t point, LetterCase to);
static inline int32_t unicode_map_case(int32_t point, LetterCase to) {
    return point < 0x80 ? ascii_map_case((char)point, to) : unicode_map_any_case(point, to);
}
// Appends `s` with each character mapped. The UTF-16 length stays; the number of bytes may not.
void builder_map_case(Builder *b, Str s, LetterCase to);

// As .NET's Char.IsWhiteSpace.
bool unicode_is_space(int32_t point);

size_t utf16_length(Str s);
// Where the unit at `index` starts.
typedef struct {
    size_t offset;  // In bytes.
    bool split;     // The unit is the second half of the character at `offset`.
} Utf16Place;
// False if `index` is beyond the length.
MUST_USE bool utf16_find(Str s, size_t index, Utf16Place *out);
// False if there is no such unit.
MUST_USE bool utf16_unit(Str s, size_t index, uint16_t *out);
// Gives the one or two units of a character.
size_t utf16_encode(int32_t point, uint16_t units[2]);
// Appends `s` in UTF-16LE.
void builder_utf16(Builder *b, Str s);
// The way back. Half a pair becomes U+FFFD, and an odd last byte counts as a unit.
void builder_from_utf16(Builder *b, Str units);
// `count` units from `start`, or with SIZE_MAX all that follow; false if they are not all there.
// The result borrows from `s`, unless half a pair at an end has to become U+FFFD.
MUST_USE bool utf16_slice(Arena *arena, Str s, size_t start, size_t count, Str *out);

// If `*point` and `low` are a surrogate pair, makes `*point` their character.
static inline bool utf16_join(int32_t *point, int32_t low) {
    TRY((*point & ~0x3FF) == 0xD800 && (low & ~0x3FF) == 0xDC00);
    *point = 0x10000 + ((*point & 0x3FF) << 10) + (low & 0x3FF);
    return true;
}
