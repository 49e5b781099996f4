// Builds one gzip stream from pieces that are compressed apart, on any thread and in any order.
// It has a single member, since .NET Framework's GZipStream stops after the first.
#pragma once

#include "base/str.h"

// Of the bytes before compression. The zeroed one is that of no bytes.
typedef struct {
    uint32_t crc;
    uint64_t size;
} Checksum;

Checksum checksum_join(Checksum first, Checksum second);

// The memory that a deflater takes.
extern const size_t deflater_bytes;

typedef struct Deflater Deflater;
Deflater *deflater_open(Arena *arena);
// Appends whole blocks that refer to nothing before them.
Checksum deflater_add(Deflater *deflater, Str bytes, Builder *out);

void gzip_add_header(Builder *out);
void gzip_add_trailer(Builder *out, Checksum whole);
