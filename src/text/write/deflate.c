#include "text/write/deflate.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

// Polynomials modulo CRC-32's, with x^0 in the top bit.
#define CRC_POLYNOMIAL UINT32_C(0xEDB88320)
#define X_TO_THE(n) (UINT32_C(0x80000000) >> (n))

static uint32_t multiply(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (; a; a <<= 1) {
        product ^= a & X_TO_THE(0) ? b : 0;
        b = b >> 1 ^ (b & 1 ? CRC_POLYNOMIAL : 0);
    }
    return product;
}

// Each byte that follows multiplies the first part's CRC by x^8.
Checksum checksum_join(Checksum first, Checksum second) {
    uint32_t crc = first.crc, power = X_TO_THE(8);
    for (uint64_t n = second.size; n; n >>= 1, power = multiply(power, power)) {
        if (n & 1) crc = multiply(crc, power);
    }
    return (Checksum){crc ^ second.crc, first.size + second.size};
}

struct Deflater {
    struct isal_zstream stream;
    _Alignas(16) uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
};

const size_t deflater_bytes = sizeof(Deflater);

Deflater *deflater_open(Arena *arena) { return NEW(arena, Deflater); }

static void add_slice(Deflater *d, Str slice, Builder *out) {
    size_t room = slice.len + slice.len / 8 + ISAL_DEF_MAX_HDR_SIZE;
    struct isal_zstream *stream = &d->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = d->tables;
    stream->level_buf_size = sizeof d->tables;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)slice.ptr;
    stream->avail_in = (uint32_t)slice.len;
    stream->next_out = (uint8_t *)builder_reserve(out, room);
    stream->avail_out = (uint32_t)room;
    int status = isal_deflate_stateless(stream);
    assert(status == COMP_OK);  // There is room to store the bytes as they are.
    (void)status;
    out->len += room - stream->avail_out;
}

Checksum deflater_add(Deflater *d, Str bytes, Builder *out) {
    enum { SLICE_BYTES = 1 << 20 };  // ISA-L counts in 32 bits.
    for (size_t at = 0; at < bytes.len; at += SLICE_BYTES) {
        add_slice(d, str_slice(bytes, at, MIN(at + SLICE_BYTES, bytes.len)), out);
    }
    return (Checksum){crc32_gzip_refl(0, (const uint8_t *)bytes.ptr, bytes.len), bytes.len};
}

// RFC 1952: deflate, with no name, no time and an unknown system.
void gzip_add_header(Builder *out) { builder_add(out, STR("\x1F\x8B\x08\0\0\0\0\0\0\xFF")); }

void gzip_add_trailer(Builder *out, Checksum whole) {
    builder_add(out, STR("\x03\0"));  // An empty last block.
    uint32_t words[] = {htole32(whole.crc), htole32((uint32_t)whole.size)};
    builder_add(out, (Str){(const char *)words, sizeof words});
}
