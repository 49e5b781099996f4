// The format is in format_description.txt of google/snappy. Bytes move in whole steps, which may
// run into the slack on both sides.
#include "parquet/decompress.h"

#include "parquet/varint.h"

enum { LITERAL, NEAR_COPY, COPY, FAR_COPY };
enum { LONGEST_SHORT_LITERAL = 60, LONGEST_COPY = 64, STEP_BYTES = 16 };

// The two may overlap.
static inline void move_step(char *to, const char *from) {
    char step[STEP_BYTES];
    memcpy(step, from, sizeof step);
    memcpy(to, step, sizeof step);
}

static inline void move_steps(char *to, const char *from, size_t length) {
    move_step(to, from);
    for (size_t done = STEP_BYTES; done < length; done += STEP_BYTES)
        move_step(to + done, from + done);
}

// A pattern that is shorter than its copy doubles until it fills a step.
static inline void copy_back(char *to, size_t offset, size_t length) {
    for (; UNLIKELY(offset < MIN(length, STEP_BYTES)); offset *= 2) {
        move_step(to, to - offset);
        to += offset;
        length -= offset;
    }
    move_steps(to, to - offset, length);
}

static bool take_elements(const char *in, const char *in_end, char *start, const char *end) {
    char *out = start;
    for (size_t length; in < in_end && out < end; out += length) {
        size_t tag = (uint8_t)*in++, offset;
        length = 1 + (tag >> 2);
        if ((tag & 3) == LITERAL) {
            if (LIKELY(length <= LONGEST_SHORT_LITERAL)) {
                move_steps(out, in, length);
            } else {
                size_t length_bytes = length - LONGEST_SHORT_LITERAL;
                length = 1 + (load_32(in) & ((1ULL << 8 * length_bytes) - 1));
                in += length_bytes;
                TRY(in <= in_end && length <= (size_t)MIN(in_end - in, end - out));
                memcpy(out, in, length);
            }
            in += length;
            continue;
        }
        if ((tag & 3) == NEAR_COPY) {
            length = 4 + (tag >> 2 & 7);
            offset = tag >> 5 << 8 | (uint8_t)*in++;
        } else {
            offset = (tag & 3) == COPY ? (uint16_t)load_32(in) : load_32(in);
            in += (tag & 3) == COPY ? sizeof(uint16_t) : sizeof(uint32_t);
        }
        TRY(offset - 1 < (size_t)(out - start));
        copy_back(out, offset, length);
    }
    return in == in_end && out == end;
}

bool decompress_page(Str packed, size_t size, Buffer *out) {
    uint64_t stated;
    TRY(varint_read(&packed, &stated) && stated == size);
    char *start = buffer_reuse(out, size + LONGEST_COPY);
    out->len = size;
    return take_elements(packed.ptr, packed.ptr + packed.len, start, start + size);
}
