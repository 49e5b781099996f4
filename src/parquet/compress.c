#include "parquet/compress.h"

#include <snappy-c.h>

#include "parquet/plain.h"
#include "parquet/varint.h"

enum { TAG_LITERAL = 0, TAG_COPY = 2, TAG_NEAR_COPY = 1 };
enum { LONGEST_SHORT_LITERAL = 60, LEAST_NEAR_COPY = 4, LONGEST_NEAR_COPY = 11 };
enum {
    BLOCK_BYTES = 64 << 10,  // Snappy looks no further back in any case.
    LEAST_BLOCK_BYTES = 32,
    SKIPPED_BLOCKS = 15,
    DECIMAL_BYTES = 16,
};

// There are 1 to BLOCK_BYTES bytes.
static void put_literal(Buffer *out, Str bytes) {
    size_t spelled = bytes.len - 1;
    char long_tag[] = {(char)((LONGEST_SHORT_LITERAL + 1) << 2), (char)spelled,
                       (char)(spelled >> 8)};
    char short_tag = (char)(spelled << 2 | TAG_LITERAL);
    buffer_add(out, spelled < LONGEST_SHORT_LITERAL ? (Str){&short_tag, 1} : (Str){long_tag, 3});
    buffer_add(out, bytes);
}

// Snappy's output is the block's length and then its elements, of which the page takes the latter.
static void put_searched(Buffer *out, Str block) {
    char length[VARINT_MOST_BYTES];
    size_t length_bytes = (size_t)(varint_write(length, block.len) - length);
    size_t bytes = snappy_max_compressed_length(block.len);
    char *place = buffer_reserve(out, bytes);
    snappy_compress(block.ptr, block.len, place, &bytes);
    memmove(place, place + length_bytes, bytes - length_bytes);
    out->len += bytes - length_bytes;
}

// Of LEAST_NEAR_COPY to 64 bytes.
static inline char *copy_from_last_decimal(char *out, size_t length) {
    bool is_near = length <= LONGEST_NEAR_COPY;
    out[0] = (char)(is_near ? (length - LEAST_NEAR_COPY) << 2 | TAG_NEAR_COPY
                            : (length - 1) << 2 | TAG_COPY);
    out[1] = DECIMAL_BYTES;
    out[2] = 0;
    return out + 3 - is_near;
}

// Of up to 32 bytes; none writes nothing.
static inline char *put_short_literal(char *out, const char *from, const char *to) {
    size_t length = (size_t)(to - from);
    *out = (char)((length - 1) << 2 | TAG_LITERAL);
    memcpy(out + 1, from, 32);
    return out + length + (length > 0);
}

// Nearly all that repeats in distinct decimals is their leading and trailing zeros. Copying those
// from the value before needs no search, and is about five times as fast.
static void put_decimals(Buffer *out, Str block) {
    char *start = buffer_reserve(out, 2 * block.len), *next = start;
    // The last value's bytes from `done` to `differing_end` are yet to be written, and the rest of
    // it can be copied.
    const char *done = block.ptr, *differing_end = done + DECIMAL_BYTES;
    const char *end = block.ptr + block.len;
    for (const char *at = differing_end; at < end; at += DECIMAL_BYTES) {
        uint64_t high = load_64(at) ^ load_64(at - 16), low = load_64(at + 8) ^ load_64(at - 8);
        size_t leading =
            high ? __builtin_ctzll(high) / 8 : 8 + __builtin_ctzll(low | (uint64_t)1 << 63) / 8;
        bool copies = at + leading - differing_end >= LEAST_NEAR_COPY;
        next = put_short_literal(next, done, copies ? differing_end : at);
        if (copies) next = copy_from_last_decimal(next, (size_t)(at + leading - differing_end));
        done = copies ? at + leading : at;
        differing_end = at + DECIMAL_BYTES - (low ? __builtin_clzll(low) / 8 : 0);
    }
    out->len += (size_t)(put_short_literal(next, done, end) - start);
}

static void put_blocks(Compressor *compressor, Buffer *out, Str bytes) {
    for (size_t done = 0; done < bytes.len; done += BLOCK_BYTES) {
        Str block = str_slice(bytes, done, MIN(done + BLOCK_BYTES, bytes.len));
        if (block.len < LEAST_BLOCK_BYTES || compressor->skipped_blocks) {
            compressor->skipped_blocks -= compressor->skipped_blocks > 0;
            put_literal(out, block);
            continue;
        }
        size_t start = out->len;
        (compressor->holds_decimals ? put_decimals : put_searched)(out, block);
        // Saving less than a seventh is not worth the writer's time, nor every reader's.
        bool saved_little = 7 * (out->len - start) > 6 * block.len;
        bool is_remnant = done && block.len < BLOCK_BYTES;
        if (saved_little && !is_remnant) compressor->skipped_blocks = SKIPPED_BLOCKS;
    }
}

void compress_page(Compressor *compressor, Buffer *out, Str head, Str body) {
    varint_append(out, head.len + body.len);
    put_blocks(&(Compressor){0}, out, head);
    put_blocks(compressor, out, body);
}
