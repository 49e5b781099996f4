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
