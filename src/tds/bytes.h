// The numbers and strings that messages are made of. Numbers are little-endian, and text is UTF-16.
#pragma once

#include "tds/channel.h"

// Reads a channel's message, and receives more of it as needed. After a fault, which breaks nothing
// yet, it gives only zeros and empty strings, so that a parser checks once for each loop.
typedef struct {
    Channel *channel;  // Null if `rest` is all.
    Str rest;
    const char *fault;
} Reader;

static inline Reader reader_open(Channel *channel) {
    return (Reader){.channel = channel, .rest = buffer_str(&channel->received)};
}
// Always false. The first fault is kept.
bool reader_fail(Reader *reader, const char *fault);
// Whether this many bytes are left.
bool reader_has(Reader *reader, size_t size);

// The result is good until the next call.
static inline Str take_bytes(Reader *reader, size_t size) {
    if (UNLIKELY(size > reader->rest.len) && !reader_has(reader, size)) {
        reader_fail(reader, "a message ends too soon");
        return STR("");
    }
    Str bytes = str_slice(reader->rest, 0, size);
    reader->rest = str_slice(reader->rest, size, reader->rest.len);
    return bytes;
}

// Of up to 8 bytes.
static inline uint64_t number_from(Str bytes) {
    if (bytes.len == sizeof(uint64_t)) return load_64(bytes.ptr);
    if (bytes.len == sizeof(uint32_t)) return load_32(bytes.ptr);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.len; i++) number |= (uint64_t)(uint8_t)bytes.ptr[i] << 8 * i;
    return number;
}
static inline uint64_t take_number(Reader *reader, size_t size) {
    return number_from(take_bytes(reader, size));
}
// Text that follows its length in units, which is a number of `length_size` bytes.
Str take_text(Reader *reader, size_t length_size, Arena *arena);

// Half a surrogate pair becomes U+FFFD, and an odd last byte is dropped.
Str text_from_utf16(Arena *arena, Str bytes);
// `out` has room for twice the text. Gives the end.
char *text_to_utf16(char *out, Str text);

static inline void put_number(Builder *out, uint64_t number, size_t size) {
    builder_add(out, (Str){(const char *)&number, size});
}
// The other way from `take_text`. Text beyond `most_units` is cut off.
void put_text(Builder *out, size_t length_size, Str text, size_t most_units);
static inline void put_name(Builder *out, Str name) { put_text(out, 1, name, UINT8_MAX); }
// Starts a token that has its size in two bytes, and gives what `end_token` needs to fill that in.
size_t begin_token(Builder *out, uint8_t token);
void end_token(Builder *out, size_t start);
