#include "parquet/chunk_reader.h"

#include "base/utf8.h"
#include "parquet/chunk.h"
#include "parquet/decompress.h"
#include "parquet/hybrid.h"
#include "parquet/thrift_reader.h"

// Far above what tarn writes, and what Snappy can expand to.
enum { MOST_PAGE_VALUES = 1 << 20, MOST_EXPANSION = 32 };

typedef struct {
    PageType type;
    size_t bytes, compressed_bytes, count;
    bool is_coded;
} PageHeader;

void chunk_reader_open(ChunkReader *r, Arena *arena, Budget *budget, Type type) {
    r->type = type;
    Buffer *buffers[] = {&r->chunk,      &r->page,        &r->dictionary_page,
                         &r->dictionary, &r->definitions, &r->codes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_open(buffers[i], arena, budget);
}

void chunk_reader_start(ChunkReader *r, Leaf leaf) {
    r->leaf = leaf;
    r->rest = buffer_str(&r->chunk);
    r->row = r->rows = r->dictionary.len = 0;
}

// DataPageHeader and DictionaryPageHeader start alike.
static void read_page_details(ThriftReader *t, PageHeader *header) {
    for (int field = 0; thrift_next_field(t, &field);) {
        switch (field) {
        case 1: header->count = thrift_read_count(t, MOST_PAGE_VALUES); break;
        case 2:
            header->is_coded = thrift_read_count(t, INT32_MAX) == ENCODING_RLE_DICTIONARY;
            break;
        default: thrift_skip(t);
        }
    }
}

static bool read_page_header(Str *rest, PageHeader *out) {
    ThriftReader t = {.rest = *rest};
    *out = (PageHeader){0};
    for (int field = 0; thrift_next_field(&t, &field);) {
        switch (field) {
        case 1: out->type = (PageType)thrift_read_count(&t, DICTIONARY_PAGE); break;
        case 2: out->bytes = thrift_read_count(&t, INT32_MAX); break;
        case 3: out->compressed_bytes = thrift_read_count(&t, INT32_MAX); break;
        case 5:
        case 7: read_page_details(&t, out); break;
        default: thrift_skip(&t);
        }
    }
    *rest = t.rest;
    return !t.failed && out->bytes <= MOST_EXPANSION * out->compressed_bytes;
}

bool chunk_page_measure(Str start, size_t *bytes, size_t *rows) {
    Str rest = start;
    PageHeader header;
    TRY(read_page_header(&rest, &header));
    *bytes = start.len - rest.len + header.compressed_bytes;
    *rows = header.count;
    return header.type != DICTIONARY_PAGE && header.count;
}

static bool inflate_page(Str *rest, const PageHeader *header, Buffer *out) {
    Str packed = str_slice(*rest, 0, header->compressed_bytes);
    *rest = str_slice(*rest, packed.len, rest->len);
    return decompress_page(packed, header->bytes, out);
}

static bool is_utf8(const char *start, const char *end) {
    Str text = {start, (size_t)(end - start)};
    return utf8_prefix(text, cpu_probe()) == text.len;
}

// Kernels trust a string to be UTF-8, and would run past the end of one that is not.
static bool decode_text(Str *plain, size_t count, TypeKind kind, Cell *out) {
    bool is_binary = kind == TYPE_BINARY;
    const char *next = plain->ptr, *end = next + plain->len, *unchecked = next;
    for (size_t i = 0; i < count; i++) {
        size_t size = load_32(next);
        TRY(LENGTH_BYTES + size <= (size_t)(end - next));
        if (kind == TYPE_GUID) ascii_map_bytes((char *)next + LENGTH_BYTES, size, CASE_LOWER);
        cell_make_padded((Str){next + LENGTH_BYTES, size}, &out[i]);
        if (size > INT8_MAX && !is_binary) {  // A smaller length passes for ASCII.
            TRY(is_utf8(unchecked, next));
            unchecked = next + LENGTH_BYTES;
        }
        next += LENGTH_BYTES + size;
    }
    *plain = (Str){next, (size_t)(end - next)};
    return is_binary || is_utf8(unchecked, next);
}

static size_t stored_width(const ChunkReader *r) {
    static const size_t widths[] = {[PHYSICAL_INT32] = 4,
                                    [PHYSICAL_INT64] = 8,
                                    [PHYSICAL_FLOAT] = 4,
                                    [PHYSICAL_DOUBLE] = 8,
                                    [PHYSICAL_FIXED_BYTES] = 16};
    return widths[r->leaf.physical];
}

// A stored integer is at least as wide as the vector's, and holds a value that fits it.
static bool decode_plain(const ChunkReader *r, Str *plain, size_t count, char *out) {
    if (r->leaf.physical == PHYSICAL_BYTES)
        return decode_text(plain, count, r->type.kind, (Cell *)out);
    size_t stored = stored_width(r), width = type_width(r->type);
    TRY(stored && count * stored <= plain->len);
    if (r->leaf.physical == PHYSICAL_FIXED_BYTES) {
        for (size_t i = 0; i < count; i++) {
            UInt128 value = swap_128(load_128(plain->ptr + i * stored));
            width == sizeof value ? memcpy(out + i * width, &value, sizeof value)
                                  : memcpy(out + i * width, &value, sizeof(uint64_t));
        }
    } else if (stored == width) {
        memcpy(out, plain->ptr, count * width);
    } else {
        for (size_t i = 0; i < count; i++) memcpy(out + i * width, plain->ptr + i * stored, width);
    }
    *plain = str_slice(*plain, count * stored, plain->len);
    return true;
}

static bool load_dictionary(ChunkReader *r, const PageHeader *header) {
    TRY(inflate_page(&r->rest, header, &r->dictionary_page));
    Str plain = buffer_str(&r->dictionary_page);
    return decode_plain(r, &plain, header->count,
                        buffer_reuse(&r->dictionary, header->count * type_width(r->type)));
}

// Lowers `*values` to the number that are not null.
static bool load_definitions(ChunkReader *r, size_t *values) {
    TRY(r->plain.len >= LENGTH_BYTES && load_32(r->plain.ptr) <= r->plain.len - LENGTH_BYTES);
    Str levels = {r->plain.ptr + LENGTH_BYTES, load_32(r->plain.ptr)};
    r->plain = str_slice(r->plain, LENGTH_BYTES + levels.len, r->plain.len);
    if (hybrid_is_all(levels, r->rows, 1)) return true;
    TRY(hybrid_decode(&r->definitions, levels, r->rows, 1));
    const uint16_t *definitions = (const uint16_t *)r->definitions.ptr;
    uint32_t present = 0;
    for (size_t i = 0; i < r->rows; i++) present += definitions[i];
    *values = present;
    return true;
}

static bool load_codes(ChunkReader *r, size_t count) {
    TRY(r->plain.len &&
        hybrid_decode(&r->codes, str_slice(r->plain, 1, r->plain.len), count, *r->plain.ptr));
    const uint16_t *codes = (const uint16_t *)r->codes.ptr;
    uint16_t highest = 0;
    for (size_t i = 0; i < count; i++) highest = MAX(highest, codes[i]);
    return !count || highest < r->dictionary.len / type_width(r->type);
}

static bool load_page(ChunkReader *r, const PageHeader *header) {
    TRY(header->count && inflate_page(&r->rest, header, &r->page));
    r->plain = buffer_str(&r->page);
    r->row = r->value = 0;
    r->rows = header->count;
    r->is_coded = header->is_coded;
    size_t values = r->rows;
    if (r->leaf.optional) TRY(load_definitions(r, &values));
    r->has_nulls = values < r->rows;
    TRY(!r->has_nulls || r->type.nullable);
    if (r->is_coded) return load_codes(r, values);
    return r->leaf.physical != PHYSICAL_BOOLEAN || values <= 8 * r->plain.len;
}

bool chunk_reader_ready(ChunkReader *r, size_t *rows) {
    while (r->row == r->rows) {
        PageHeader header;
        TRY(read_page_header(&r->rest, &header) && header.compressed_bytes <= r->rest.len);
        TRY(header.type == DICTIONARY_PAGE ? load_dictionary(r, &header) : load_page(r, &header));
    }
    *rows = r->rows - r->row;
    return true;
}

SPECIALIZED void look_up(const ChunkReader *r, size_t count, char *restrict out, size_t width) {
    const uint16_t *codes = (const uint16_t *)r->codes.ptr + r->value;
    const char *dictionary = r->dictionary.ptr;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, dictionary + codes[i] * width, width);
}

// Moves the values, which lie together at the start, to their rows.
SPECIALIZED void spread(const uint16_t *definitions, size_t rows, size_t values, Vector *out,
                        size_t width) {
    char *data = out->data;
    for (size_t row = rows; row > values; row--) {
        uint64_t present = definitions[row - 1];
        values -= present;
        memmove(data + (row - 1) * width, data + values * width, width);
        out->valid[(row - 1) / 64] &= ~((1 - present) << (row - 1) % 64);
    }
}

SPECIALIZED bool take_as(ChunkReader *r, size_t rows, Vector *out, size_t width) {
    const uint16_t *definitions =
        r->has_nulls ? (const uint16_t *)r->definitions.ptr + r->row : NULL;
    size_t values = chunk_reader_values(r, rows);
    if (r->is_coded) {
        look_up(r, values, out->data, width);
    } else if (r->leaf.physical == PHYSICAL_BOOLEAN) {
        for (size_t i = 0, at = r->value; i < values; i++, at++)
            ((bool *)out->data)[i] = r->plain.ptr[at / 8] >> at % 8 & 1;
    } else {
        TRY(decode_plain(r, &r->plain, values, out->data));
    }
    if (definitions) spread(definitions, rows, values, out, width);
    r->row += rows;
    r->value += values;
    return true;
}

bool chunk_reader_take(ChunkReader *r, size_t rows, Vector *out) {
    switch (type_width(r->type)) {
    case 4: return take_as(r, rows, out, 4);
    case 8: return take_as(r, rows, out, 8);
    case 16: return take_as(r, rows, out, 16);
    default: return take_as(r, rows, out, type_width(r->type));
    }
}

bool chunk_reader_skip(ChunkReader *r, size_t rows) {
    size_t values = chunk_reader_values(r, rows), bytes = values * stored_width(r);
    r->row += rows;
    r->value += values;
    if (r->is_coded) return true;
    for (size_t i = 0; r->leaf.physical == PHYSICAL_BYTES && i < values; i++) {
        TRY(bytes < r->plain.len);
        bytes += (size_t)LENGTH_BYTES + load_32(r->plain.ptr + bytes);
    }
    TRY(bytes <= r->plain.len);
    r->plain = str_slice(r->plain, bytes, r->plain.len);
    return true;
}
