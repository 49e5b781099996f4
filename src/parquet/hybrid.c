#include "parquet/hybrid.h"

#include "parquet/varint.h"

// Bits are packed in groups of eight numbers. A run is worth its headers from two groups on.
enum { GROUP = 8, LEAST_RUN = 2 * GROUP };

void hybrid_repeat(Buffer *out, uint16_t number, size_t count, int bits) {
    varint_append(out, count << 1);
    buffer_add(out, (Str){(const char *)&number, bits > 8 ? 2 : 1});
}

static inline uint64_t pack_four(const uint16_t *numbers, int bits) {
    const uint64_t even = 0x0000FFFF0000FFFF;
    uint64_t four = load_64(numbers);
    uint64_t pairs = (four & even) | (four >> 16 & even) << bits;
    return (uint32_t)pairs | pairs >> 32 << 2 * bits;
}

// Writes 16 bytes, of which `bits` count.
static inline void pack_group(char *out, const uint16_t *numbers, int bits) {
    uint64_t first = pack_four(numbers, bits), second = pack_four(numbers + 4, bits);
    uint64_t low = first | second << (4 * bits - 1) << 1, high = second >> (64 - 4 * bits);
    memcpy(out, &low, sizeof low);
    memcpy(out + sizeof low, &high, sizeof high);
}

static void put_packed(Buffer *out, const uint16_t *numbers, size_t count, int bits) {
    size_t groups = (count + GROUP - 1) / GROUP, whole = count / GROUP;
    varint_append(out, groups << 1 | 1);
    char *place = buffer_extend(out, groups * bits);
    for (size_t i = 0; i < whole; i++) pack_group(place + i * bits, numbers + i * GROUP, bits);
    uint16_t last[GROUP] = {0};
    memcpy(last, numbers + whole * GROUP, count % GROUP * sizeof *last);
    pack_group(place + whole * bits, last, bits);
}

static inline bool group_is_all(const uint16_t *numbers, uint16_t number) {
    uint64_t four = number * (uint64_t)0x0001000100010001;
    return !((load_64(numbers) ^ four) | (load_64(numbers + 4) ^ four));
}

static inline bool starts_run(const uint16_t *numbers) {
    return group_is_all(numbers, *numbers) & group_is_all(numbers + GROUP, *numbers);
}

void hybrid_encode(Buffer *out, const uint16_t *numbers, size_t count, int bits) {
    for (size_t done = 0; done < count;) {
        size_t run = done;
        while (run + LEAST_RUN <= count && !starts_run(numbers + run)) run += GROUP;
        if (run + LEAST_RUN > count) run = count;
        if (run > done) put_packed(out, numbers + done, run - done, bits);
        if (run == count) return;
        done = run + LEAST_RUN;
        while (done + GROUP <= count && group_is_all(numbers + done, numbers[run])) done += GROUP;
        while (done < count && numbers[done] == numbers[run]) done++;
        hybrid_repeat(out, numbers[run], done - run, bits);
    }
}

// Eight numbers take `bits` bytes, and each half of them fits one load.
static void unpack_groups(const char *bytes, size_t groups, int bits, uint16_t *out) {
    uint64_t mask = (1U << bits) - 1;
    for (size_t group = 0; group < groups; group++, bytes += bits, out += 8) {
        uint64_t low = load_64(bytes), high = load_64(bytes + bits / 2) >> bits % 2 * 4;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, low >>= bits, high >>= bits) {
            out[i] = (uint16_t)(low & mask);
            out[4 + i] = (uint16_t)(high & mask);
        }
    }
}

bool hybrid_decode(Buffer *out, Str bytes, size_t count, int bits) {
    TRY(bits >= 1 && bits <= 16);
    uint16_t *numbers = buffer_reuse(out, count * sizeof *numbers);
    for (size_t done = 0; done < count;) {
        uint64_t header;
        TRY(varint_read(&bytes, &header) && header > 1 && header <= UINT32_MAX);
        bool is_packed = header & 1;
        size_t length = header >> 1,
               size = is_packed ? length * (size_t)bits : ((size_t)bits + 7) / 8;
        size_t taken = MIN(is_packed ? 8 * length : length, count - done);
        TRY(size <= bytes.len);
        if (is_packed) unpack_groups(bytes.ptr, (taken + 7) / 8, bits, numbers + done);
        uint16_t repeated = (uint16_t)(load_32(bytes.ptr) & ((1U << bits) - 1));
        for (size_t i = 0; !is_packed && i < taken; i++) numbers[done + i] = repeated;
        bytes = str_slice(bytes, size, bytes.len);
        done += taken;
    }
    return true;
}

bool hybrid_is_all(Str bytes, size_t count, uint8_t number) {
    uint64_t header;
    return varint_read(&bytes, &header) && header == count << 1 && bytes.len &&
           (uint8_t)*bytes.ptr == number;
}
