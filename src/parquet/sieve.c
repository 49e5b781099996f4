#include "parquet/sieve.h"

void sieve_open(Sieve *sieve, Arena *arena, Budget *budget) {
    chunk_reader_open(&sieve->reader, arena, budget, TYPE(NULL));
    plain_open(&sieve->plain, arena, budget, 0);
    plain_open(&sieve->known, arena, budget, 0);
    buffer_open(&sieve->definitions, arena, budget);
    buffer_open(&sieve->references, arena, budget);
}

// Notes where each of `count` strings will end in `list`, and gives their bytes together.
static bool measure_text(Str plain, size_t count, PlainList *list, size_t *bytes) {
    uint32_t *ends = buffer_reserve(&list->offsets, count * sizeof *ends);
    size_t at = 0, start = list->bytes.len;
    for (size_t i = 0; i < count; i++) {
        at += (size_t)LENGTH_BYTES + load_32(plain.ptr + at);
        TRY(at <= plain.len);
        ends[i] = (uint32_t)(start + at);
    }
    *bytes = at;
    return true;
}

// Takes `count` values from the start of `plain`.
static bool move_plain(Str *plain, size_t count, bool kept, PlainList *list) {
    size_t bytes = count * list->width;
    TRY(list->width ? bytes <= plain->len : measure_text(*plain, count, list, &bytes));
    if (kept) {
        buffer_add(&list->bytes, str_slice(*plain, 0, bytes));
        list->offsets.len += list->width ? 0 : count * sizeof(uint32_t);
        list->count += count;
    }
    *plain = str_slice(*plain, bytes, plain->len);
    return true;
}

static void keep_codes(Sieve *sieve, size_t count) {
    const uint16_t *restrict codes = (uint16_t *)sieve->reader.codes.ptr + sieve->reader.value;
    uint16_t *restrict references = buffer_extend(&sieve->references, count * sizeof *references);
    for (size_t i = 0; i < count; i++) references[i] = codes[i] + 1;
}

static void keep_booleans(Sieve *sieve, size_t count) {
    const char *bits = sieve->reader.plain.ptr;
    bool *booleans = buffer_extend(&sieve->plain.bytes, count);
    for (size_t i = 0, at = sieve->reader.value; i < count; i++, at++)
        booleans[i] = bits[at / 8] >> at % 8 & 1;
    sieve->plain.count += count;
}

// The rows are in the current page.
static bool pass_rows(Sieve *sieve, size_t rows, bool kept) {
    ChunkReader *r = &sieve->reader;
    size_t values = chunk_reader_values(r, rows);
    if (kept && r->leaf.optional) {
        buffer_add(&sieve->definitions,
                   (Str){r->definitions.ptr + r->row * sizeof(uint16_t), rows * sizeof(uint16_t)});
    }
    if (r->is_coded) {
        if (kept) keep_codes(sieve, values);
    } else if (r->leaf.physical == PHYSICAL_BOOLEAN) {
        if (kept) keep_booleans(sieve, values);
    } else {
        TRY(move_plain(&r->plain, values, kept, &sieve->plain));
    }
    r->row += rows;
    r->value += values;
    return true;
}

static bool give_references(Sieve *sieve, ColumnValues *out) {
    const ChunkReader *r = &sieve->reader;
    Str dictionary = buffer_str(&r->dictionary_page);
    size_t entries = r->dictionary.len / type_width(r->type);
    out->count = sieve->references.len / sizeof(uint16_t);
    out->references = (const uint16_t *)sieve->references.ptr;
    out->known = &sieve->known;
    return !sieve->plain.count && entries < UINT16_MAX &&
           move_plain(&dictionary, entries, true, &sieve->known);
}

bool sieve_run(Sieve *sieve, Type stored, Leaf leaf, size_t rows, const uint32_t *dropped,
               ColumnValues *out) {
    sieve->reader.type = stored;
    chunk_reader_start(&sieve->reader, leaf);
    plain_clear(&sieve->plain, physical_width(stored));
    plain_clear(&sieve->known, physical_width(stored));
    sieve->definitions.len = sieve->references.len = 0;
    size_t kept_rows = rows;
    for (size_t row = 0, ready; row < rows; row += ready) {
        TRY(chunk_reader_ready(&sieve->reader, &ready));
        bool kept = row < *dropped;
        ready = kept ? MIN(ready, *dropped - row) : 1;
        TRY(pass_rows(sieve, ready, kept));
        dropped += !kept;
        kept_rows -= !kept;
    }
    *out = (ColumnValues){
        .level_count = kept_rows, .count = sieve->plain.count, .plain = &sieve->plain};
    TRY(!sieve->references.len || give_references(sieve, out));
    if (out->count < kept_rows) out->definitions = (const uint16_t *)sieve->definitions.ptr;
    return true;
}
