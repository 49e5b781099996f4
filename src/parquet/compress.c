#include "parquet/compress.h"

#include <isa-l/igzip_lib.h>
#include <snappy-c.h>

#include "parquet/varint.h"

enum { TAG_LITERAL = 0, TAG_COPY = 2, TAG_NEAR_COPY = 1, LONG_TAG_BYTES = 3 };
enum { LONGEST_SHORT_LITERAL = 60, LEAST_NEAR_COPY = 4, LONGEST_NEAR_COPY = 11 };
enum { FARTHEST_NEAR_COPY = 2047, LONGEST_COPY = 64, HASHED_BYTES = 5, HASH_BITS = 13 };
enum {
    BLOCK_BYTES = 64 << 10,  // Snappy looks no further back in any case.
    LEAST_BLOCK_BYTES = 32,
    SKIPPED_BLOCKS = 15,
    DECIMAL_BYTES = 16,
};

// There are 1 to BLOCK_BYTES bytes.
static inline char *write_literal(char *out, Str bytes) {
    size_t spelled = bytes.len - 1;
    bool is_long = spelled >= LONGEST_SHORT_LITERAL;
    out[0] = (char)((is_long ? LONGEST_SHORT_LITERAL + 1 : spelled) << 2 | TAG_LITERAL);
    out[1] = (char)spelled;
    out[2] = (char)(spelled >> 8);
    return mempcpy(out + (is_long ? LONG_TAG_BYTES : 1), bytes.ptr, bytes.len);
}

static void put_literal(Buffer *out, Str bytes) {
    char *end = write_literal(buffer_reserve(out, LONG_TAG_BYTES + bytes.len), bytes);
    out->len = (size_t)(end - out->ptr);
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

// Of LEAST_NEAR_COPY to LONGEST_COPY bytes, from `distance` back.
static inline char *put_copy(char *out, size_t distance, size_t length) {
    bool is_near = (length <= LONGEST_NEAR_COPY) & (distance <= FARTHEST_NEAR_COPY);
    out[0] = (char)(is_near ? distance >> 8 << 5 | (length - LEAST_NEAR_COPY) << 2 | TAG_NEAR_COPY
                            : (length - 1) << 2 | TAG_COPY);
    out[1] = (char)distance;
    out[2] = (char)(distance >> 8);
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
        if (copies) next = put_copy(next, DECIMAL_BYTES, (size_t)(at + leading - differing_end));
        done = copies ? at + leading : at;
        differing_end = at + DECIMAL_BYTES - (low ? __builtin_clzll(low) / 8 : 0);
    }
    out->len += (size_t)(put_short_literal(next, done, end) - start);
}

static inline size_t hash_at(const char *text) {
    return (load_64(text) << (64 - 8 * HASHED_BYTES)) * 0x9E3779B97F4A7C15 >> (64 - HASH_BITS);
}

static inline size_t match_length(const char *a, const char *b) {
    for (size_t length = 0; length < LONGEST_COPY; length += sizeof(uint64_t)) {
        uint64_t difference = load_64(a + length) ^ load_64(b + length);
        if (difference) return length + (size_t)__builtin_ctzll(difference) / 8;
    }
    return LONGEST_COPY;
}

// Snappy's own search takes every match of four bytes, and each string's length is one. Hashing
// five finds fewer and longer ones: the text is about 5% larger, but a fifth quicker to write and a
// third quicker to read. The search speeds up while it finds nothing.
static void put_text(Buffer *out, Str block) {
    enum { MISSES_FOR_EACH_STEP = 32, LONGEST_BLIND_LITERAL = 32 };
    uint16_t latest[1 << HASH_BITS] = {0};
    const char *text = block.ptr;
    char *next = buffer_reserve(out, snappy_max_compressed_length(block.len));
    size_t done = 0, misses = 0;
    for (size_t at = 1; at + LONGEST_COPY <= block.len;) {
        uint16_t *slot = &latest[hash_at(text + at)];
        size_t earlier = *slot;
        *slot = (uint16_t)at;
        if (load_32(text + at) != load_32(text + earlier)) {
            at += 1 + misses++ / MISSES_FOR_EACH_STEP;
            continue;
        }
        size_t length = match_length(text + at, text + earlier);
        next = at - done <= LONGEST_BLIND_LITERAL ? put_short_literal(next, text + done, text + at)
                                                  : write_literal(next, str_slice(block, done, at));
        next = put_copy(next, at - earlier, length);
        done = at += length;
        misses = 0;
        latest[hash_at(text + at - 1)] = (uint16_t)(at - 1);
    }
    if (done < block.len) next = write_literal(next, str_slice(block, done, block.len));
    out->len = (size_t)(next - out->ptr);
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
        switch (compressor->content) {
        case PHYSICAL_FIXED_BYTES: put_decimals(out, block); break;
        case PHYSICAL_BYTES: put_text(out, block); break;
        default: put_searched(out, block);
        }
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

// Deflate stores what it cannot shrink, at five bytes for each 64 KB.
void gzip_in_place(Buffer *page) {
    enum { FRAME_BYTES = 1 << 10 };
    size_t room = page->len + page->len / 1024 + FRAME_BYTES;
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.level = stream.end_of_stream = 1;
    stream.gzip_flag = IGZIP_GZIP;
    stream.next_out = buffer_reserve(page, room);
    stream.avail_out = (uint32_t)room;
    stream.next_in = (uint8_t *)page->ptr;
    stream.avail_in = (uint32_t)page->len;
    int result = isal_deflate_stateless(&stream);
    assert(result == COMP_OK);
    memmove(page->ptr, page->ptr + page->len, stream.total_out);
    page->len = stream.total_out;
}
