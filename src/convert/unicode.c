#include "convert/unicode.h"

#include <utf8proc.h>

enum { SHARP_S = 0xDF, NEXT_LINE = 0x85, PAIR_BYTES = 4 };

void builder_point(Builder *b, int32_t point) {
    if (utf16_is_surrogate(point)) point = REPLACEMENT_CHARACTER;
    b->len += (size_t)utf8proc_encode_char(point, (uint8_t *)builder_reserve(b, PAIR_BYTES));
}

int32_t unicode_map_case(int32_t point, LetterCase to) {
    if (point < 0x80) return ascii_map_case((char)point, to);
    if (point == SHARP_S) return point;  // utf8proc gives it a capital; Unicode's table does not.
    return to == CASE_UPPER ? utf8proc_toupper(point) : utf8proc_tolower(point);
}

void builder_map_case(Builder *b, Str s, LetterCase to) {
    if (text_is_ascii(s)) {
        char *restrict out = builder_reserve(b, s.len);
        // The last word may overlap the one before.
        for (size_t i = 0; s.len >= 8 && i < s.len; i += 8) {
            size_t at = MIN(i, s.len - 8);
            memcpy(out + at, &(uint64_t){ascii_map_word(load_64(s.ptr + at), to)}, 8);
        }
        for (size_t i = 0; s.len < 8 && i < s.len; i++) out[i] = ascii_map_case(s.ptr[i], to);
        b->len += s.len;
        return;
    }
    while (s.len) builder_point(b, unicode_map_case(utf8_take(&s), to));
}

bool unicode_is_space(int32_t point) {
    if (point < 0x80) return point == ' ' || (point >= '\t' && point <= '\r');
    utf8proc_category_t category = utf8proc_category(point);
    return point == NEXT_LINE ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

size_t utf16_length(Str s) {
    if (text_is_ascii(s)) return s.len;
    size_t length = 0;
    for (size_t i = 0; i < s.len; i++) {
        length += !utf8_continues(s.ptr[i]) + ((uint8_t)s.ptr[i] >= 0xF0);
    }
    return length;
}

bool utf16_find(Str s, size_t index, Utf16Place *out) {
    *out = (Utf16Place){.offset = index};
    if (index > s.len) return false;
    if (text_is_ascii(str_slice(s, 0, index))) return true;
    Str rest = s;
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
