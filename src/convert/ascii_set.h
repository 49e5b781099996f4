// A set of ASCII characters, as a bit for each.
#pragma once

#include "base/str.h"

typedef UInt128 AsciiSet;

#define ASCII_RANGE(first, last) (((AsciiSet)2 << (last)) - ((AsciiSet)1 << (first)))
#define ASCII_LETTERS_AND_DIGITS \
    (ASCII_RANGE('0', '9') | ASCII_RANGE('A', 'Z') | ASCII_RANGE('a', 'z'))

// Of a literal, it is a constant.
SPECIALIZED AsciiSet ascii_set(const char *members) {
    AsciiSet set = 0;
    size_t count = strlen(members);
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++) set |= (AsciiSet)1 << members[i];
    return set;
}

static inline bool ascii_set_has(AsciiSet set, char byte) {
    return byte >= 0 && (uint64_t)(byte < 64 ? set : set >> 64) >> (byte & 63) & 1;
}

// Each takes the bytes at the start of `*text` that are in the set, or that are not.
static inline Str take_while_in(Str *text, AsciiSet set) {
    Str taken = {text->ptr, 0};
    while (taken.len < text->len && ascii_set_has(set, text->ptr[taken.len])) taken.len++;
    *text = str_slice(*text, taken.len, text->len);
    return taken;
}

static inline Str take_until_in(Str *text, AsciiSet set) {
    Str taken = {text->ptr, 0};
    while (taken.len < text->len && !ascii_set_has(set, text->ptr[taken.len])) taken.len++;
    *text = str_slice(*text, taken.len, text->len);
    return taken;
}
