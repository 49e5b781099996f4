// A list of values in Parquet's PLAIN encoding, but with a whole byte for each boolean.
#pragma once

#include "base/buffer.h"
#include "convert/unicode.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Parquet's numbers are little-endian");

// A value of varying width starts with its length.
enum { LENGTH_BYTES = sizeof(uint32_t) };

typedef struct {
    size_t width;  // 0 if it varies.
    size_t count;
    Buffer bytes;
    Buffer offsets;  // If the width varies: count + 1 of uint32_t.
} PlainList;

static inline void plain_clear(PlainList *list, size_t width) {
    list->width = width;
    list->count = list->bytes.len = 0;
    *(uint32_t *)buffer_reuse(&list->offsets, sizeof(uint32_t)) = 0;
}

static inline void plain_open(PlainList *list, Arena *arena, Budget *budget, size_t width) {
    buffer_open(&list->bytes, arena, budget);
    buffer_open(&list->offsets, arena, budget);
    plain_clear(list, width);
}

static inline size_t plain_offset(const PlainList *list, size_t index) {
    return list->width ? index * list->width : ((const uint32_t *)list->offsets.ptr)[index];
}

// The encoded bytes of some values, lengths included.
static inline Str plain_slice(const PlainList *list, size_t from, size_t to) {
    size_t start = plain_offset(list, from);
    return (Str){list->bytes.ptr + start, plain_offset(list, to) - start};
}

static inline Str plain_at(const PlainList *list, size_t index) {
    return plain_slice(list, index, index + 1);
}

// Counts the bytes added since the last value as one more.
static inline void plain_end_value(PlainList *list) {
    list->count++;
    if (list->width) return;
    *(uint32_t *)buffer_extend(&list->offsets, sizeof(uint32_t)) = (uint32_t)list->bytes.len;
}

// Both places are in Buffers, whose slack lets short values go without a call.
static inline void copy_with_slack(char *to, const char *from, size_t size) {
    if (size <= 16) {
        memcpy(to, from, 16);
    } else if (size <= 32) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else {
        memcpy(to, from, size);
    }
}

// `encoded` lies in another Buffer.
static inline void plain_add(PlainList *list, Str encoded) {
    copy_with_slack(buffer_extend(&list->bytes, encoded.len), encoded.ptr, encoded.len);
    plain_end_value(list);
}

static inline void plain_add_text(PlainList *list, Str text) {
    uint32_t length = (uint32_t)text.len;
    memcpy(buffer_extend(&list->bytes, LENGTH_BYTES), &length, LENGTH_BYTES);
    buffer_add(&list->bytes, text);
    plain_end_value(list);
}

// The first eight bytes, as a number that sorts like them. `text` has a Buffer's slack.
static inline uint64_t leading_word(Str text) {
    uint64_t unused = text.len < 8 ? UINT64_MAX >> 8 * text.len : 0;
    return __builtin_bswap64(load_64(text.ptr)) & ~unused;
}

static inline void ascii_map_bytes(char *bytes, size_t size, LetterCase to) {
    for (size_t i = 0; i < size; i++) bytes[i] = ascii_map_case(bytes[i], to);
}
