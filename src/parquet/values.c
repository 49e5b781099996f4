#include "parquet/values.h"

// After TRIAL_VALUES distinct values, TRIAL_PROBES of the rest tell whether to go on.
enum { TRIAL_VALUES = 2000, TRIAL_PROBES = 1024, LEAST_CODED_VALUES = 8 };

void value_coder_open(ValueCoder *coder, Arena *arena, Budget *budget) {
    dictionary_open(&coder->dictionary, arena, budget, 0);
    buffer_open(&coder->codes, arena, budget);
    buffer_open(&coder->known_codes, arena, budget);
    plain_open(&coder->expanded, arena, budget, 0);
}

// A dictionary with more entries saves too little to be worth its time.
static size_t most_distinct(size_t count) { return MIN(count / 3, UINT16_MAX - 1); }

// Codes values from `*done` on, and stops early once the dictionary has more than `most` entries.
SPECIALIZED void code_literals(Dictionary *dictionary, const PlainList *plain, uint16_t *codes,
                               size_t *done, size_t most, size_t width) {
    const char *bytes = plain->bytes.ptr;
    size_t i = *done, count = plain->count;
    while (i < count) {
        Str value = width ? (Str){bytes + i * width, width} : plain_at(plain, i);
        uint32_t code = dictionary_add(dictionary, value, width);
        codes[i++] = (uint16_t)code;
        if (UNLIKELY(code >= most)) break;
    }
    *done = i;
}

static void code_until(Dictionary *dictionary, const PlainList *plain, uint16_t *codes,
                       size_t *done, size_t most) {
    switch (plain->width) {
    case 4: code_literals(dictionary, plain, codes, done, most, 4); break;
    case 8: code_literals(dictionary, plain, codes, done, most, 8); break;
    case 16: code_literals(dictionary, plain, codes, done, most, 16); break;
    default: code_literals(dictionary, plain, codes, done, most, 0);
    }
}

// If the list has at most `most` distinct values, the dictionary holds a fair share of those to
// come. Looking ahead, unlike counting repeats so far, also sees values that come round in cycles.
static bool looks_repetitive(const Dictionary *dictionary, const PlainList *plain, size_t done,
                             size_t most) {
    if (done > 2 * dictionary->values.count) return true;
    assert(done < plain->count);
    size_t hits = 0, rest = plain->count - done;
    for (uint64_t i = 0; i < TRIAL_PROBES; i++) {
        size_t index = done + (i * 0x9E3779B97F4A7C15 >> 32) % rest;
        hits += *dictionary_probe(dictionary, plain_at(plain, index), plain->width) != 0;
    }
    return 4 * hits * most >= 3 * dictionary->values.count * TRIAL_PROBES;
}

static bool code_plain(Dictionary *dictionary, const PlainList *plain, uint16_t *codes) {
    size_t most = most_distinct(plain->count), done = 0;
    code_until(dictionary, plain, codes, &done, MIN(most, TRIAL_VALUES));
    if (done == plain->count) return true;
    if (most <= TRIAL_VALUES || !looks_repetitive(dictionary, plain, done, most)) return false;
    code_until(dictionary, plain, codes, &done, most);
    return done == plain->count;
}

static bool code_references(ValueCoder *coder, const ColumnValues *values, uint16_t *codes) {
    // For each reference, its code plus one once it has been seen.
    size_t bytes = (values->known->count + 1) * sizeof(uint16_t);
    uint16_t *seen = memset(buffer_reuse(&coder->known_codes, bytes), 0, bytes);
    const uint16_t *references = values->references;
    size_t count = values->count, most = most_distinct(count), literals = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t reference = references[i];
        uint32_t code = seen[reference] - 1U;
        if (UNLIKELY(!seen[reference])) {
            Str value = resolve_reference(values, reference, &literals);
            code = dictionary_add(&coder->dictionary, value, values->plain->width);
            if (code >= most) return false;
            if (reference != NEXT_LITERAL) seen[reference] = (uint16_t)(code + 1);
        }
        codes[i] = (uint16_t)code;
    }
    return true;
}

static const PlainList *expand_references(ValueCoder *coder, const ColumnValues *values) {
    plain_clear(&coder->expanded, values->plain->width);
    for (size_t i = 0, literals = 0; i < values->count; i++)
        plain_add(&coder->expanded, resolve_reference(values, values->references[i], &literals));
    return &coder->expanded;
}

CodedValues value_coder_run(ValueCoder *coder, const ColumnValues *values) {
    bool is_boolean = values->plain->width == 1;
    if (!is_boolean && values->count >= LEAST_CODED_VALUES) {
        uint16_t *codes = buffer_reuse(&coder->codes, values->count * sizeof *codes);
        dictionary_clear(&coder->dictionary, values->plain->width);
        if (values->references ? code_references(coder, values, codes)
                               : code_plain(&coder->dictionary, values->plain, codes))
            return (CodedValues){&coder->dictionary.values, codes};
    }
    return (CodedValues){values->references ? expand_references(coder, values) : values->plain,
                         NULL};
}
