// Digests, checksums and compression, over the bytes that Synapse would store.
#include <isa-l/igzip_lib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "convert/digest.h"
#include "expr/narrow.h"
#include "tsql/builtin.h"
#include "tsql/cast.h"

static Str stored_bytes(const Call *call, size_t index, size_t row, Builder *buffer) {
    Type type = call->args[index].type;
    Str text = call_text(call, index, row);
    return type.kind == TYPE_BINARY ? text : tsql_encode(buffer, text, type);
}

static bool find_digest(Call *call, Str name, Digest **out) {
    static const struct {
        const char *names, *algorithm;
    } digests[] = {{"MD5", "MD5"},
                   {"SHA SHA1", "SHA1"},
                   {"SHA2_256 sha256", "SHA256"},
                   {"SHA2_512", "SHA512"}};
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        if (!words_contain(digests[i].names, without_trailing_blanks(name), true)) continue;
        return digest_open(call->arena, digests[i].algorithm, out, call->diag);
    }
    diag_set(call->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support the algorithm %s",
             diag_show(name).text);
    diag_hint(call->diag, "HASHBYTES takes MD5, SHA, SHA1, SHA2_256 and SHA2_512.");
    return false;
}

static bool digest_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    Digest *digest = NULL;
    Str known = {0};
    EACH_ROW (row, call) {
        Str name = call_text(call, 0, row), bytes = stored_bytes(call, 1, row, &buffer);
        if (!digest || !str_equal(name, known)) TRY(find_digest(call, known = name, &digest));
        Str sum;
        TRY(digest_compute(digest, bytes, &sum, call->diag));
        call_set_text(call, row, sum);
    }
    return true;
}

// A number has no one spelling in bytes, so Synapse makes the caller choose.
static bool build_of_bytes(Typer *t, Invocation call, const Expr **out) {
    const Expr **value = &call.args.items[call.args.count - 1];
    if ((*value)->type.kind == TYPE_NULL) TRY(tsql_to_text(t, *value, value));
    if (!tsql_has_length((*value)->type))
        return tsql_wrong_argument(t, call.builtin->function.name, *value);
    *out = tsql_call(t, &call.builtin->function, call.builtin->type, call.args, call.pos);
    return true;
}

enum { BY_COLLATION, BY_BYTES };

static uint32_t mix(uint32_t sum, uint32_t next) { return (sum << 4 | sum >> 28) ^ next; }

enum { OF_NULL = INT32_MAX };

static uint32_t checksum_of_key(Str key, bool by_bytes) {
    if (!by_bytes) return key.len ? (uint32_t)XXH3_64bits(key.ptr, key.len) : 0;
    uint32_t sum = 0;
    for (size_t i = 0; i < key.len; i++) sum = mix(sum, (uint8_t)key.ptr[i]);
    return sum;
}

// Several keys are made before any is read, since to read what was just stored stalls.
static void mix_texts(const Call *call, Vector v, uint32_t *sums) {
    enum { GROUP = 16 };
    bool by_bytes = call->function->variant == BY_BYTES && tsql_has_length(v.type);
    if (by_bytes) v.type.collation = COLLATION_KEEPS_CASE;
    Builder buffers[GROUP];
    for (size_t i = 0; i < GROUP; i++) buffers[i] = (Builder){.arena = call->arena};
    for (size_t first = 0; first < call->rows; first += GROUP) {
        size_t count = MIN(call->rows - first, GROUP);
        Str keys[GROUP];
        for (size_t i = 0; i < count; i++)
            keys[i] = vector_is_null(&v, first + i)
                          ? (Str){0}
                          : collation_match_key(&buffers[i], v.type, vector_text(&v, first + i));
        for (size_t i = 0; i < count; i++)
            sums[first + i] =
                mix(sums[first + i], keys[i].ptr ? checksum_of_key(keys[i], by_bytes) : OF_NULL);
    }
}

#define MIX_ROWS(next)                      \
    for (size_t row = 0; row < rows; row++) \
    sums[row] = mix(sums[row], vector_is_null(v, row) ? OF_NULL : (next))

// Equal values have equal checksums. An int is its own.
static void mix_numbers(const Vector *v, size_t rows, uint32_t *restrict sums) {
    int64_t room[BATCH_ROWS];
    const int64_t *n = type_is_real(v->type) ? NULL : narrow_load(v, rows, room);
    if (type_is_real(v->type)) {
        MIX_ROWS((uint32_t)XXH3_64bits(&(double){vector_get(v, row).real + 0.0}, sizeof(double)));
    } else if (!n) {
        MIX_ROWS((uint32_t)XXH3_64bits(&(Int128){vector_integer(v, row)}, sizeof(Int128)));
    } else if (!tsql_is_whole(v->type)) {
        MIX_ROWS((uint32_t)XXH3_64bits(&(Int128){n[row]}, sizeof(Int128)));
    } else {
        uint64_t high = v->type.kind == TYPE_INT64 ? UINT64_MAX : 0;
        MIX_ROWS((uint32_t)((uint64_t)n[row] ^ ((uint64_t)n[row] & high) >> 32));
    }
}

static bool checksum_kernel(Call *call) {
    uint32_t *sums = memset(call->result.data, 0, call->rows * sizeof *sums);
    for (const Vector *v = call->args; v < call->args + call->arg_count; v++)
        type_has_cells(v->type) ? mix_texts(call, *v, sums) : mix_numbers(v, call->rows, sums);
    return true;
}

static bool compress_kernel(Call *call) {
    Builder buffer = {.arena = call->arena}, packed = buffer;
    struct isal_zstream *stream = NEW(call->arena, struct isal_zstream);
    EACH_ROW (row, call) {
        Str bytes = stored_bytes(call, 0, row, &buffer);
        size_t room = bytes.len + bytes.len / 1024 + ISAL_DEF_MAX_HDR_SIZE;
        TRY(tsql_check_size(call, room));
        isal_deflate_stateless_init(stream);
        stream->gzip_flag = IGZIP_GZIP;
        stream->next_in = (uint8_t *)bytes.ptr;
        stream->avail_in = (uint32_t)bytes.len;
        stream->next_out = (uint8_t *)builder_reserve(&packed, room);
        stream->avail_out = (uint32_t)room;
        if (isal_deflate_stateless(stream))
            return FAIL(call->diag, E_INTERNAL, NOWHERE, "cannot compress a value");
        call_set_text(call, row, (Str){packed.ptr, stream->total_out});
    }
    return true;
}

static bool inflate_value(Call *call, struct inflate_state *state, Str packed, Builder *out) {
    enum { STEP_BYTES = 1 << 16 };
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (uint8_t *)packed.ptr;
    state->avail_in = (uint32_t)packed.len;
    for (out->len = 0; state->block_state != ISAL_BLOCK_FINISH;) {
        state->next_out = (uint8_t *)builder_reserve(out, STEP_BYTES);
        state->avail_out = STEP_BYTES;
        if (isal_inflate(state) || (state->avail_out && state->block_state != ISAL_BLOCK_FINISH)) {
            return FAIL(call->diag, E_BAD_ARGUMENT, NOWHERE,
                        "DECOMPRESS cannot read a value that is not whole gzip data");
        }
        out->len += STEP_BYTES - state->avail_out;
        TRY(tsql_check_size(call, out->len));
    }
    return true;
}

static bool decompress_kernel(Call *call) {
    Builder bytes = {.arena = call->arena};
    struct inflate_state *state = NEW(call->arena, struct inflate_state);
    EACH_ROW (row, call) {
        TRY(inflate_value(call, state, call_text(call, 0, row), &bytes));
        call_set_text(call, row, builder_str(&bytes));
    }
    return true;
}

#define CHECKSUM(title, rule) \
    { title, .kernel = checksum_kernel, .variant = (rule), .sees_null = true, .safe = true }

const Builtin tsql_hash_functions[] = {
    {{"HASHBYTES", .kernel = digest_kernel},
     "sv",
     .type = {TYPE_BINARY, .length = MOST_BYTES},
     .build = build_of_bytes},
    {CHECKSUM("CHECKSUM", BY_COLLATION), "v+", GIVES(INT32)},
    {CHECKSUM("BINARY_CHECKSUM", BY_BYTES), "v+", GIVES(INT32)},
    {{"COMPRESS", .kernel = compress_kernel}, "v", GIVES(BINARY), .build = build_of_bytes},
    {{"DECOMPRESS", .kernel = decompress_kernel}, "v", GIVES(BINARY), .build = build_of_bytes},
    {.parameters = NULL},
};
