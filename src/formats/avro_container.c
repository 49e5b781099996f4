#include "formats/avro_container.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <snappy-c.h>

enum { LONGEST_NUMBER_BYTES = 10, MOST_BLOCK_MB = 512, INFLATE_BYTES = 256 << 10 };
enum { MOST_SNAPPY_EXPANSION = 32 };  // The format reaches 22.

bool avro_container_fail(const AvroContainer *c, const char *problem, Diag *diag) {
    return FAIL(diag, E_CORRUPT, NOWHERE, "%.*s: cannot read the Avro file near byte %llu: %s",
                STR_ARG(in_file_path(c->file.file)), (unsigned long long)c->offset, problem);
}

static uint64_t bytes_left(const AvroContainer *c) {
    return in_file_size(c->file.file) - c->offset;
}

static bool check_block_size(const AvroContainer *c, size_t size, Diag *diag) {
    if (size <= MIN((size_t)MOST_BLOCK_MB << 20, c->file.runtime->budget.limit)) return true;
    return FAIL(diag, E_LIMIT, NOWHERE, "%.*s: an Avro block must fit in %d MB, and in memory",
                STR_ARG(in_file_path(c->file.file)), MOST_BLOCK_MB);
}

// The result lasts until the next call.
static bool take_bytes(AvroContainer *c, uint64_t size, Str *out, Diag *diag) {
    if (size > bytes_left(c)) return avro_container_fail(c, "it ends too early", diag);
    TRY(check_block_size(c, size, diag));
    *out = (Str){buffer_reuse(&c->stored, size), size};
    c->offset += size;
    return in_file_read(c->file.file, c->offset - size, c->stored.ptr, size, diag);
}

bool avro_take_number(Str *rest, int64_t *out) {
    uint64_t zigzag = 0;
    for (size_t i = 0; i < MIN(rest->len, LONGEST_NUMBER_BYTES); i++) {
        zigzag |= (uint64_t)(rest->ptr[i] & 0x7F) << 7 * i;
        if (rest->ptr[i] & 0x80) continue;
        *out = (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
        *rest = str_slice(*rest, i + 1, rest->len);
        return true;
    }
    return false;
}

static bool take_number(AvroContainer *c, int64_t *out, Diag *diag) {
    Str bytes;
    TRY(take_bytes(c, MIN(bytes_left(c), LONGEST_NUMBER_BYTES), &bytes, diag));
    if (!avro_take_number(&bytes, out)) return avro_container_fail(c, "it ends too early", diag);
    c->offset -= bytes.len;
    return true;
}

static bool take_string(AvroContainer *c, Str *out, Diag *diag) {
    int64_t size;
    return take_number(c, &size, diag) && take_bytes(c, (uint64_t)size, out, diag);
}

static bool take_metadatum(AvroContainer *c, Diag *diag) {
    Str key, value;
    TRY(take_string(c, &key, diag));
    bool is_schema = str_is(key, "avro.schema"), is_codec = str_is(key, "avro.codec");
    TRY(take_string(c, &value, diag));
    if (is_schema) c->schema = str_copy(c->file.arena, value);
    if (!is_codec || str_is(value, "null")) return true;
    c->codec = str_is(value, "deflate") ? AVRO_DEFLATE : AVRO_SNAPPY;
    return c->codec == AVRO_DEFLATE || str_is(value, "snappy") ||
           FAIL(diag, E_UNSUPPORTED, NOWHERE, "%.*s: tarn does not support the Avro codec %s",
                STR_ARG(in_file_path(c->file.file)), diag_show(value).text);
}

bool avro_container_open(OpenFile file, AvroContainer *c, Diag *diag) {
    *c = (AvroContainer){.file = file};
    buffer_open(&c->stored, file.arena, &file.runtime->budget);
    buffer_open(&c->unpacked, file.arena, &file.runtime->budget);
    Str bytes, magic = STR("Obj\1");
    TRY(take_bytes(c, MIN(bytes_left(c), magic.len), &bytes, diag));
    if (!str_equal(bytes, magic)) return avro_container_fail(c, "it is not a container file", diag);
    for (int64_t count = 1, size; count;) {
        TRY(take_number(c, &count, diag) && (count >= 0 || take_number(c, &size, diag)));
        for (int64_t i = count; i; i += count < 0 ? 1 : -1) TRY(take_metadatum(c, diag));
    }
    TRY(take_bytes(c, sizeof c->sync, &bytes, diag));
    memcpy(c->sync, bytes.ptr, bytes.len);
    return true;
}

static bool inflate_block(AvroContainer *c, Str packed, Diag *diag) {
    if (!c->inflater) c->inflater = NEW(c->file.arena, struct inflate_state);
    struct inflate_state *state = c->inflater;
    isal_inflate_init(state);
    state->next_in = (uint8_t *)packed.ptr;
    state->avail_in = (uint32_t)packed.len;
    for (c->unpacked.len = 0; state->block_state != ISAL_BLOCK_FINISH;) {
        TRY(check_block_size(c, c->unpacked.len, diag));
        state->next_out = buffer_reserve(&c->unpacked, INFLATE_BYTES);
        state->avail_out = INFLATE_BYTES;
        if (isal_inflate(state) != ISAL_DECOMP_OK ||
            (state->avail_out && state->block_state != ISAL_BLOCK_FINISH))
            return avro_container_fail(c, "a block cannot be inflated", diag);
        c->unpacked.len += INFLATE_BYTES - state->avail_out;
    }
    return true;
}

// A CRC-32 of the records follows them, high byte first.
static bool unsnap_block(AvroContainer *c, Str packed, Diag *diag) {
    size_t size, end = packed.len - MIN(packed.len, sizeof(uint32_t));
    if (snappy_uncompressed_length(packed.ptr, end, &size) == SNAPPY_OK &&
        size <= MOST_SNAPPY_EXPANSION * end) {
        TRY(check_block_size(c, size, diag));
        char *out = buffer_reuse(&c->unpacked, size);
        if (snappy_uncompress(packed.ptr, end, out, &size) == SNAPPY_OK &&
            crc32_gzip_refl(0, (uint8_t *)out, size) ==
                __builtin_bswap32(load_32(packed.ptr + end)))
            return true;
    }
    return avro_container_fail(c, "a block cannot be decompressed", diag);
}

bool avro_container_next(AvroContainer *c, Str *records, int64_t *count, Diag *diag) {
    for (*count = 0; !*count && bytes_left(c);) {
        int64_t size;
        TRY(take_number(c, count, diag) && take_number(c, &size, diag));
        if (*count < 0 || size < 0)
            return avro_container_fail(c, "a block's size is negative", diag);
        TRY(take_bytes(c, (uint64_t)size + sizeof c->sync, records, diag));
        if (!str_ends_with(*records, (Str){c->sync, sizeof c->sync}))
            return avro_container_fail(c, "a block lacks its end mark", diag);
        records->len = (size_t)size;
    }
    if (!*count || c->codec == AVRO_PLAIN) return true;
    TRY((c->codec == AVRO_DEFLATE ? inflate_block : unsnap_block)(c, *records, diag));
    *records = buffer_str(&c->unpacked);
    return true;
}
