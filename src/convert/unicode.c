#include "convert/unicode.h"

#include <pthread.h>
#include <utf8proc.h>

enum { SHARP_S = 0xDF, NEXT_LINE = 0x85, PAIR_BYTES = 4, TWO_BYTE_POINTS = 0x800 };

#define HIGH_BITS UINT64_C(0x8080808080808080)

static inline char *put_point(char *out, int32_t point) {
    if (point < 0x80) {
        *out = (char)point;
        return out + 1;
    }
    if (point < TWO_BYTE_POINTS)
        return mempcpy(out, (uint8_t[]){0xC0 | point >> 6, 0x80 | (point & 0x3F)}, 2);
    return out + utf8proc_encode_char(point, (uint8_t *)out);
}

void builder_any_point(Builder *b, int32_t point) {
    char *start = builder_reserve(b, PAIR_BYTES);
    if (utf16_is_surrogate(point)) point = REPLACEMENT_CHARACTER;
    b->len += (size_t)(put_point(start, point) - start);
}

int32_t unicode_map_any_case(int32_t point, LetterCase to) {
    if (point == SHARP_S) return point;  // utf8proc gives it a capital; Unicode's table does not.
    return to == CASE_UPPER ? utf8proc_toupper(point) : utf8proc_tolower(point);
}

// The alphabets that have cases lie mostly here, and utf8proc takes several steps for each letter.
static uint16_t two_byte_cases[2][TWO_BYTE_POINTS];

static void learn_two_byte_cases(void) {
    for (int32_t point = 0; point < TWO_BYTE_POINTS; point++) {
        for (LetterCase to = CASE_LOWER; to <= CASE_UPPER; to++)
            two_byte_cases[to][point] = (uint16_t)unicode_map_case(point, to);
    }
}

// How many of a word's first bytes are ASCII.
static inline size_t ascii_bytes(uint64_t word) {
    return word & HIGH_BITS ? (size_t)__builtin_ctzll(word & HIGH_BITS) / 8 : 8;
}

static void map_any_case(Builder *b, Str s, LetterCase to) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn_two_byte_cases);
    char *out = builder_reserve(b, s.len + s.len / 2);  // Two bytes may become three.
    while (s.len) {
        if (s.len >= 8 && s.ptr[0] >= 0) {
            uint64_t word = load_64(s.ptr);
            memcpy(out, &(uint64_t){ascii_map_word(word & ~HIGH_BITS, to)}, 8);
            out += ascii_bytes(word);
            s = str_slice(s, ascii_bytes(word), s.len);
        } else {
            int32_t point = utf8_take(&s);
            out = put_point(out, point < TWO_BYTE_POINTS ? two_byte_cases[to][point]
                                                         : unicode_map_case(point, to));
        }
    }
    b->len = (size_t)(out - b->ptr);
}

typedef int8_t Block __attribute__((vector_size(16)));

// False if the text, of at least a block, is not ASCII. The last block may overlap the one before.
static inline bool map_blocks(char *restrict out, Str s, LetterCase to) {
    Block all = {0}, first = all + (int8_t)(to == CASE_UPPER ? 'a' : 'A'), past = first + 26;
    for (size_t i = 0; i < s.len; i += sizeof all) {
        size_t at = MIN(i, s.len - sizeof all);
        Block bytes;
        memcpy(&bytes, s.ptr + at, sizeof bytes);
        all |= bytes;
        bytes ^= (bytes >= first) & (bytes < past) & 0x20;
        memcpy(out + at, &bytes, sizeof bytes);
    }
    return !((load_64(&all) | load_64((char *)&all + 8)) & HIGH_BITS);
}

// The same for a shorter text, as two pieces of `size` bytes that cover it.
SPECIALIZED bool map_ends(char *restrict out, Str s, size_t size, LetterCase to) {
    uint64_t head = 0, tail = 0;
    memcpy(&head, s.ptr, size);
    memcpy(&tail, s.ptr + s.len - size, size);
    memcpy(out, &(uint64_t){ascii_map_word(head, to)}, size);
    memcpy(out + s.len - size, &(uint64_t){ascii_map_word(tail, to)}, size);
    return !((head | tail) & HIGH_BITS);
}

void builder_map_case(Builder *b, Str s, LetterCase to) {
    char *out = builder_reserve(b, s.len);
    if (s.len >= sizeof(Block) ? map_blocks(out, s, to)
        : s.len >= 8           ? map_ends(out, s, 8, to)
        : s.len >= 4           ? map_ends(out, s, 4, to)
        : s.len >= 2           ? map_ends(out, s, 2, to)
                               : !s.len || map_ends(out, s, 1, to)) {
        b->len += s.len;
    } else {
        map_any_case(b, s, to);
    }
}

bool unicode_is_space(int32_t point) {
    if (point < 0x80) return point == ' ' || (point >= '\t' && point <= '\r');
    utf8proc_category_t category = utf8proc_category(point);
    return point == NEXT_LINE ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

// The units of the characters that start in these eight bytes.
static inline size_t units_in_word(uint64_t word) {
    uint64_t starts = (~word | word << 1) & HIGH_BITS;
    uint64_t pairs = word & word << 1 & word << 2 & word << 3 & HIGH_BITS;
    return ((starts >> 7) + (pairs >> 7)) * (HIGH_BITS >> 7) >> 56;
}

size_t utf16_length(Str s) {
    if (text_is_ascii(s)) return s.len;
    size_t length = 0, i = 0;
    for (; i + 8 <= s.len; i += 8) length += units_in_word(load_64(s.ptr + i));
    for (; i < s.len; i++) length += !utf8_continues(s.ptr[i]) + ((uint8_t)s.ptr[i] >= 0xF0);
    return length;
}

bool utf16_find(Str s, size_t index, Utf16Place *out) {
    *out = (Utf16Place){.offset = index};
    if (index > s.len) return false;
    if (text_is_ascii(str_slice(s, 0, index))) return true;
    Str rest = s;
    for (size_t units; rest.len >= 8 && (units = units_in_word(load_64(rest.ptr))) <= index;) {
        index -= units;
        rest = str_slice(rest, 8, rest.len);
    }
    while (rest.len && utf8_continues(rest.ptr[0])) rest = str_slice(rest, 1, rest.len);
    while (index && rest.len) {
        size_t units = (uint8_t)rest.ptr[0] >= 0xF0 ? 2 : 1;
        if (units > index) break;
        index -= units;
        utf8_take(&rest);
    }
    *out = (Utf16Place){s.len - rest.len, index > 0};
    return !index || rest.len;
}

size_t utf16_encode(int32_t point, uint16_t units[2]) {
    bool pair = point > 0xFFFF;
    units[0] = (uint16_t)(pair ? 0xD800 + ((point - 0x10000) >> 10) : point);
    units[1] = (uint16_t)(0xDC00 + (point & 0x3FF));
    return 1 + pair;
}

void builder_utf16(Builder *b, Str s) {
    char *out = builder_reserve(b, 2 * s.len);
    while (s.len) {
        if (s.len >= 8 && s.ptr[0] >= 0) {
            typedef uint8_t Bytes __attribute__((vector_size(8)));
            typedef uint16_t Units __attribute__((vector_size(16)));
            uint64_t word = load_64(s.ptr);
            Units units = __builtin_convertvector((Bytes)word, Units);
            memcpy(out, &units, sizeof units);
            out += 2 * ascii_bytes(word);
            s = str_slice(s, ascii_bytes(word), s.len);
        } else {
            uint16_t units[2];
            bool is_pair = utf16_encode(utf8_take(&s), units) == 2;
            out = is_pair ? mempcpy(out, units, sizeof units) : mempcpy(out, units, sizeof *units);
        }
    }
    b->len = (size_t)(out - b->ptr);
}

static inline int32_t take_unit(Str *units) {
    int32_t unit = units->len ? (uint8_t)units->ptr[0] : 0;
    if (units->len > 1) unit |= (uint8_t)units->ptr[1] << 8;
    *units = str_slice(*units, MIN(units->len, 2), units->len);
    return unit;
}

void builder_from_utf16(Builder *b, Str units) {
    char *out = builder_reserve(b, 2 * units.len + PAIR_BYTES);
    while (units.len) {
        uint64_t word = units.len >= 8 ? load_64(units.ptr) : UINT64_MAX;
        if (!(word & 0xFF80FF80FF80FF80)) {
            word = (word | word >> 8) & 0x0000FFFF0000FFFF;
            out = mempcpy(out, &(uint32_t){(uint32_t)(word | word >> 16)}, 4);
            units = str_slice(units, 8, units.len);
            continue;
        }
        int32_t point = take_unit(&units);
        if (utf16_is_surrogate(point)) {
            Str rest = units;
            if (utf16_join(&point, take_unit(&rest))) {
                units = rest;
            } else {
                point = REPLACEMENT_CHARACTER;
            }
        }
        out = put_point(out, point);
    }
    b->len = (size_t)(out - b->ptr);
}

bool utf16_unit(Str s, size_t index, uint16_t *out) {
    Utf16Place place;
    TRY(utf16_find(s, index, &place) && place.offset < s.len);
    Str rest = str_slice(s, place.offset, s.len);
    uint16_t units[2];
    utf16_encode(utf8_take(&rest), units);
    *out = units[place.split];
    return true;
}

bool utf16_slice(Arena *arena, Str s, size_t start, size_t count, Str *out) {
    Utf16Place from, to = {.offset = s.len};
    TRY(utf16_find(s, start, &from));
    if (count != SIZE_MAX) TRY(count <= s.len && utf16_find(s, start + count, &to));
    *out = str_slice(s, from.offset, to.offset);
    if (!count || !(from.split || to.split)) return true;
    Builder mended = {.arena = arena};
    if (from.split) builder_point(&mended, REPLACEMENT_CHARACTER);
    builder_add(&mended, str_slice(*out, from.split ? PAIR_BYTES : 0, out->len));
    if (to.split) builder_point(&mended, REPLACEMENT_CHARACTER);
    *out = builder_str(&mended);
    return true;
}
