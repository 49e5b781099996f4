#include "parquet/chunk.h"

#include "parquet/compress.h"
#include "parquet/hybrid.h"
#include "parquet/thrift.h"

// Pages are small enough to be compressed and copied within the processor's cache.
enum { PAGE_LEVELS = 32 << 10, PAGE_BYTES = 256 << 10 };

struct ChunkEncoder {
    ValueCoder coder;
    Buffer levels, packed, compressed;
    Builder header;
    PlainList guids;
};

typedef struct {
    ChunkEncoder *encoder;
    const SchemaNode *leaf;
    const ColumnValues *values;
    CodedValues coded;
    Buffer *out;
    size_t uncompressed_bytes;
    Compressor plain_compressor, code_compressor;
} Chunk;

// A place between two records.
typedef struct {
    size_t level, value;
} Mark;

ChunkEncoder *chunk_encoder_open(Arena *arena, Budget *budget) {
    ChunkEncoder *encoder = NEW(arena, ChunkEncoder);
    value_coder_open(&encoder->coder, arena, budget);
    buffer_open(&encoder->levels, arena, budget);
    buffer_open(&encoder->packed, arena, budget);
    buffer_open(&encoder->compressed, arena, budget);
    plain_open(&encoder->guids, arena, budget, 0);
    encoder->header.arena = arena;
    return encoder;
}

static void put_page(Chunk *chunk, PageType type, size_t count, Str levels, Str body) {
    ChunkEncoder *encoder = chunk->encoder;
    encoder->compressed.len = encoder->header.len = 0;
    bool has_codes = type == DATA_PAGE && chunk->coded.codes;
    if (chunk->leaf->codec == CODEC_SNAPPY) {
        compress_page(has_codes ? &chunk->code_compressor : &chunk->plain_compressor,
                      &encoder->compressed, levels, body);
    } else {
        buffer_add(&encoder->compressed, levels);
        buffer_add(&encoder->compressed, body);
        if (chunk->leaf->codec == CODEC_GZIP) gzip_in_place(&encoder->compressed);
    }

    Thrift *t = &(Thrift){.out = &encoder->header};
    thrift_begin(t, THRIFT_NO_FIELD);  // PageHeader
    thrift_i32(t, 1, type);
    thrift_i32(t, 2, (int32_t)(levels.len + body.len));
    thrift_i32(t, 3, (int32_t)encoder->compressed.len);
    thrift_begin(t, type == DATA_PAGE ? 5 : 7);
    thrift_i32(t, 1, (int32_t)count);
    thrift_i32(t, 2, has_codes ? ENCODING_RLE_DICTIONARY : ENCODING_PLAIN);
    if (type == DATA_PAGE) {
        thrift_i32(t, 3, ENCODING_RLE);  // Definition levels.
        thrift_i32(t, 4, ENCODING_RLE);  // Repetition levels.
    }
    thrift_end(t);
    thrift_end(t);

    buffer_add(chunk->out, builder_str(&encoder->header));
    buffer_add(chunk->out, buffer_str(&encoder->compressed));
    chunk->uncompressed_bytes += encoder->header.len + levels.len + body.len;
}

static void put_levels(Buffer *out, const uint16_t *levels, uint16_t highest, Mark from, Mark to) {
    if (!highest) return;
    size_t start = out->len, count = to.level - from.level;
    buffer_extend(out, LENGTH_BYTES);
    if (levels) {
        hybrid_encode(out, levels + from.level, count, hybrid_bits(highest));
    } else {
        hybrid_repeat(out, highest, count, hybrid_bits(highest));
    }
    uint32_t length = (uint32_t)(out->len - start - LENGTH_BYTES);
    memcpy(out->ptr + start, &length, LENGTH_BYTES);
}

static Str pack_booleans(Buffer *out, Str booleans) {
    size_t bytes = (booleans.len + 7) / 8;
    uint8_t *bits = memset(buffer_reuse(out, bytes), 0, bytes);
    for (size_t i = 0; i < booleans.len; i++) bits[i / 8] |= (booleans.ptr[i] != 0) << i % 8;
    return buffer_str(out);
}

static Str page_body(Chunk *chunk, size_t from, size_t to) {
    const PlainList *list = chunk->coded.list;
    Buffer *packed = &chunk->encoder->packed;
    if (chunk->coded.codes) {
        int bits = hybrid_bits(list->count - 1);
        *(char *)buffer_reuse(packed, 1) = (char)bits;
        hybrid_encode(packed, chunk->coded.codes + from, to - from, bits);
        return buffer_str(packed);
    }
    if (from == to) return STR("");
    Str plain = plain_slice(list, from, to);
    return chunk->leaf->type.kind == TYPE_BOOL ? pack_booleans(packed, plain) : plain;
}

static void put_data_page(Chunk *chunk, Mark from, Mark to) {
    Buffer *levels = &chunk->encoder->levels;
    levels->len = 0;
    put_levels(levels, chunk->values->repetitions, chunk->leaf->repetition_level, from, to);
    put_levels(levels, chunk->values->definitions, chunk->leaf->definition_level, from, to);
    put_page(chunk, DATA_PAGE, to.level - from.level, buffer_str(levels),
             page_body(chunk, from.value, to.value));
}

static Mark page_end(const Chunk *chunk, Mark from) {
    const ColumnValues *values = chunk->values;
    size_t levels = MIN(values->level_count - from.level, PAGE_LEVELS);
    while (!chunk->coded.codes && levels > 1) {
        size_t last = MIN(from.value + levels, values->count);
        const PlainList *list = chunk->coded.list;
        if (plain_offset(list, last) - plain_offset(list, from.value) <= PAGE_BYTES) break;
        levels /= 2;
    }
    size_t end = from.level + levels;
    while (values->repetitions && end < values->level_count && values->repetitions[end]) end++;
    if (!values->definitions) return (Mark){end, end};
    uint32_t present = 0;
    for (size_t i = from.level; i < end; i++)
        present += values->definitions[i] == chunk->leaf->definition_level;
    return (Mark){end, from.value + present};
}

// Another engine may have left any text in the column, so each value is mapped apart from its
// length.
static const PlainList *guids_in_case(PlainList *out, const PlainList *guids, LetterCase to) {
    plain_clear(out, 0);
    for (size_t i = 0; i < guids->count; i++) {
        size_t start = out->bytes.len + LENGTH_BYTES;
        plain_add(out, plain_at(guids, i));
        ascii_map_bytes(out->bytes.ptr + start, out->bytes.len - start, to);
    }
    return out;
}

ChunkSummary chunk_encode(ChunkEncoder *encoder, const SchemaNode *leaf, const ColumnValues *values,
                          Arena *arena, Buffer *out) {
    Chunk chunk = {encoder, leaf,
                   values,  value_coder_run(&encoder->coder, values),
                   out,     .plain_compressor.content = physical_type(leaf->type)};
    if (leaf->is_guid) {
        chunk.coded.list = guids_in_case(&encoder->guids, chunk.coded.list,
                                         leaf->upper_case ? CASE_UPPER : CASE_LOWER);
    }
    const PlainList *list = chunk.coded.list;
    ChunkSummary summary = {
        .level_count = values->level_count,
        .nulls = values->level_count - values->count,
        .bounds = values->count ? bounds_of(arena, leaf->type, list)
                                : (ChunkBounds){value_null(leaf->type), value_null(leaf->type)}};
    size_t start = out->len;
    if (chunk.coded.codes) {
        put_page(&chunk, DICTIONARY_PAGE, list->count, STR(""), buffer_str(&list->bytes));
        summary.dictionary_bytes = out->len - start;
    }
    for (Mark from = {0}, to; from.level < values->level_count; from = to) {
        to = page_end(&chunk, from);
        put_data_page(&chunk, from, to);
    }
    summary.bytes = out->len - start;
    summary.uncompressed_bytes = chunk.uncompressed_bytes;
    return summary;
}
