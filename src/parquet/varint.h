// The numbers of varying length that Thrift, Snappy and Parquet's runs share.
#pragma once

#include "base/buffer.h"

enum { VARINT_MOST_BYTES = 10 };

// Seven bits a byte, lowest first. Gives the end.
static inline char *varint_write(char *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = (char)(value | 0x80);
    *out++ = (char)value;
    return out;
}

static inline void varint_append(Buffer *out, uint64_t value) {
    char *start = buffer_reserve(out, VARINT_MOST_BYTES);
    out->len += (size_t)(varint_write(start, value) - start);
}

// Takes one from the start of `bytes`. False if it does not end there.
static inline bool varint_read(Str *bytes, uint64_t *out) {
    *out = 0;
    for (size_t i = 0; i < MIN(bytes->len, VARINT_MOST_BYTES); i++) {
        *out |= (uint64_t)(bytes->ptr[i] & 0x7F) << 7 * i;
        if (bytes->ptr[i] & 0x80) continue;
        *bytes = str_slice(*bytes, i + 1, bytes->len);
        return true;
    }
    return false;
}
