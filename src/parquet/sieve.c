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
static bool move_plain(Str *plain, size_t count, PlainList *list) {
    size_t bytes = count * list->width;
    TRY(list->width ? bytes <= plain->len : measure_text(*plain, count, list, &bytes));
    buffer_add(&list->bytes, str_slice(*plain, 0, bytes));
    list->offsets.len += list->width ? 0 : count * sizeof(uint32_t);
    list->count += count;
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

static void add_definitions(Sieve *sieve, size_t rows, uint16_t definition) {
    uint16_t *definitions = buffer_extend(&sieve->definitions, rows * sizeof *definitions);
    for (size_t i = 0; i < rows; i++) definitions[i] = definition;
}

static bool has_dictionary(const Sieve *sieve) { return sieve->reader.dictionary.len; }

// The rows are in the current page.
static bool keep_page_rows(Sieve *sieve, size_t rows) {
    ChunkReader *r = &sieve->reader;
    size_t values = chunk_reader_values(r, rows);
    if (r->has_nulls) {
        buffer_add(&sieve->definitions,
                   (Str){r->definitions.ptr + r->row * sizeof(uint16_t), rows * sizeof(uint16_t)});
    } else if (r->type.nullable) {
        add_definitions(sieve, rows, 1);
    }
    TRY(r->is_coded == has_dictionary(sieve));
    if (r->is_coded) {
        keep_codes(sieve, values);
    } else if (r->leaf.physical == PHYSICAL_BOOLEAN) {
        keep_booleans(sieve, values);
    } else {
        TRY(move_plain(&r->plain, values, &sieve->plain));
    }
    r->row += rows;
    r->value += values;
    return true;
}

static bool pass_rows(Sieve *sieve, size_t rows, bool kept) {
    sieve->rows_out += kept ? rows : 0;
    if (sieve->is_missing) {
        add_definitions(sieve, kept ? rows : 0, 0);
        return true;
    }
    for (size_t ready; rows; rows -= ready) {
        TRY(chunk_reader_ready(&sieve->reader, &ready));
        ready = MIN(ready, rows);
        TRY(kept ? keep_page_rows(sieve, ready) : chunk_reader_skip(&sieve->reader, ready));
    }
    return true;
}

static bool list_dictionary(Sieve *sieve) {
    const ChunkReader *r = &sieve->reader;
    if (sieve->known.count || !has_dictionary(sieve)) return true;
    Str dictionary = buffer_str(&r->dictionary_page);
    size_t entries = r->dictionary.len / type_width(r->type);
    return entries < UINT16_MAX && move_plain(&dictionary, entries, &sieve->known);
}

// Takes back the last row that was kept, which is an old one. Gives its value, or nothing for null.
static Str take_back(Sieve *sieve) {
    Buffer *definitions = &sieve->definitions, *references = &sieve->references;
    if (sieve->reader.type.nullable) {
        definitions->len -= sizeof(uint16_t);
        if (!*(uint16_t *)(definitions->ptr + definitions->len)) return STR("");
    }
    if (has_dictionary(sieve)) {
        references->len -= sizeof(uint16_t);
        return plain_at(&sieve->known, *(uint16_t *)(references->ptr + references->len) - 1U);
    }
    PlainList *plain = &sieve->plain;
    Str value = plain_at(plain, --plain->count);
    plain->bytes.len -= value.len;
    plain->offsets.len -= plain->width ? 0 : sizeof(uint32_t);
    return value;
}

// Gives nothing for null.
static Str next_replacement(Sieve *sieve, const ColumnValues *values) {
    if (values->definitions && !values->definitions[sieve->replacement_level++]) return STR("");
    uint16_t reference =
        values->references ? values->references[sieve->replacement_value++] : NEXT_LITERAL;
    return resolve_reference(values, reference, &sieve->replacement_literal);
}

static bool replace_row(Sieve *sieve, const ColumnValues *values) {
    TRY(pass_rows(sieve, 1, true) && list_dictionary(sieve));
    Str old = take_back(sieve), new = next_replacement(sieve, values);
    sieve->changes_values = sieve->changes_values || !str_equal(old, new);
    if (sieve->reader.type.nullable) add_definitions(sieve, 1, new.len > 0);
    if (!new.len) return true;
    plain_add(&sieve->plain, new);
    if (has_dictionary(sieve))
        *(uint16_t *)buffer_extend(&sieve->references, sizeof(uint16_t)) = NEXT_LITERAL;
    return true;
}

static bool apply_edits(Sieve *sieve, Edits edits) {
    TRY(pass_rows(sieve, edits.first, false));
    for (uint32_t row = edits.first;; row++) {
        uint32_t next = MIN(*edits.dropped, *edits.replaced);
        TRY(pass_rows(sieve, next - row, true));
        row = next;
        if (row == edits.end) return list_dictionary(sieve);
        bool drops = row == *edits.dropped;
        TRY(drops ? pass_rows(sieve, 1, false) : replace_row(sieve, edits.replacements));
        edits.dropped += drops;
        edits.replaced += !drops;
    }
}

static void start(Sieve *sieve, Type stored, const Leaf *leaf, Str chunk) {
    sieve->reader.type = stored;
    chunk_reader_start(&sieve->reader, leaf ? *leaf : (Leaf){0});
    sieve->reader.rest = chunk;
    plain_clear(&sieve->plain, physical_width(stored));
    plain_clear(&sieve->known, physical_width(stored));
    sieve->is_missing = !leaf;
    sieve->changes_values = false;
    sieve->definitions.len = sieve->references.len = sieve->rows_out = 0;
    sieve->replacement_level = sieve->replacement_value = sieve->replacement_literal = 0;
}

bool sieve_try(Sieve *sieve, Type stored, const Leaf *leaf, Str chunk, Edits edits, bool *changes) {
    start(sieve, stored, leaf, chunk);
    for (uint32_t row = 0; *edits.replaced < edits.end && !sieve->changes_values;
         row = *edits.replaced++ + 1)
        TRY(pass_rows(sieve, *edits.replaced - row, false) &&
            replace_row(sieve, edits.replacements));
    *changes = sieve->changes_values;
    return true;
}

bool sieve_run(Sieve *sieve, Type stored, const Leaf *leaf, Str chunk, Edits edits,
               ColumnValues *out) {
    start(sieve, stored, leaf, chunk);
    TRY(apply_edits(sieve, edits));
    *out = (ColumnValues){
        .level_count = sieve->rows_out, .count = sieve->plain.count, .plain = &sieve->plain};
    if (has_dictionary(sieve)) {
        out->count = sieve->references.len / sizeof(uint16_t);
        out->references = (const uint16_t *)sieve->references.ptr;
        out->known = &sieve->known;
    }
    if (out->count < out->level_count) out->definitions = (const uint16_t *)sieve->definitions.ptr;
    return true;
}
