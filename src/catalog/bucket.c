#include "catalog/bucket.h"

#include <math.h>
#include <utf8proc.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/storage.h"
#include "catalog/bucket_fold.h"
#include "convert/calendar.h"
#include "convert/collation.h"

enum { FOLDED_BLOCK_BYTES = 256 };
static const uint64_t EACH_BYTE = 0x0101010101010101;

// Keys of one family can compare equal, and then hash alike. The numbers are stored in layout ids.
// The text of COLLATED is hashed by its collation's key, as it may differ in more than case.
typedef enum { EXACT_NUMBER = 1, REAL_NUMBER, INSTANT, TEXT, BYTES, COLLATED } Family;

static Family family_of(Type type) {
    if (type_has_cells(type))
        return type.kind == TYPE_BINARY ? BYTES : collation_is_plain(type) ? TEXT : COLLATED;
    if (type_is_real(type)) return REAL_NUMBER;
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP ? INSTANT : EXACT_NUMBER;
}

static inline uint64_t hash_integer(int64_t n, uint64_t seed) {
    return XXH3_64bits_withSeed(&n, sizeof n, seed);
}

static uint64_t hash_decimal(Int128 unscaled, int scale, uint64_t seed) {
    for (int digits = 32; scale && digits; digits /= 2) {
        if (digits > scale || unscaled % power_of_ten(digits)) continue;
        unscaled /= power_of_ten(digits);
        scale -= digits;
    }
    if (!scale && unscaled == (int64_t)unscaled) return hash_integer((int64_t)unscaled, seed);
    uint8_t bytes[sizeof unscaled + 1] = {[sizeof unscaled] = (uint8_t)scale};
    memcpy(bytes, &unscaled, sizeof unscaled);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, seed);
}

static uint64_t hash_real(double real, uint64_t seed) {
    int64_t bits = isnan(real) ? 0x7FF8000000000000 : 0;
    if (!isnan(real) && real != 0) memcpy(&bits, &real, sizeof bits);
    return hash_integer(bits, seed);
}

static inline uint64_t fold_ascii(uint64_t bytes) {
    uint64_t from_a = bytes + (0x80 - 'A') * EACH_BYTE, past_z = bytes + (0x7F - 'Z') * EACH_BYTE;
    return bytes | (from_a & ~past_z & 0x80 * EACH_BYTE) >> 2;
}

// Moves the start of `text`, folded, to `block`, and gives its length there.
static size_t fold_block(Str *text, uint8_t block[FOLDED_BLOCK_BYTES]) {
    const uint8_t *next = (const uint8_t *)text->ptr, *end = next + text->len;
    size_t length = 0;
    while (next < end && length + sizeof(uint64_t) <= FOLDED_BLOCK_BYTES) {
        uint64_t word = UINT64_MAX;
        if (end - next >= (ptrdiff_t)sizeof word) memcpy(&word, next, sizeof word);
        if (!(word & 0x80 * EACH_BYTE)) {
            memcpy(block + length, &(uint64_t){fold_ascii(word)}, sizeof word);
            next += sizeof word, length += sizeof word;
            continue;
        }
        int32_t character;
        ptrdiff_t taken = *next < 0x80 ? 0 : utf8proc_iterate(next, end - next, &character);
        if (taken <= 0) {
            block[length++] = *next + (*next >= 'A' && *next <= 'Z') * ('a' - 'A');
            next++;
        } else {
            length += (size_t)utf8proc_encode_char(bucket_fold(character), block + length);
            next += taken;
        }
    }
    *text = (Str){(const char *)next, (size_t)(end - next)};
    return length;
}

static Str without_trailing(Str s, char padding) {
    while (s.len && s.ptr[s.len - 1] == padding) s.len--;
    return s;
}

static uint64_t hash_text(Str text, uint64_t seed) {
    uint8_t block[FOLDED_BLOCK_BYTES];
    text = without_trailing(text, ' ');
    size_t length = text.len ? fold_block(&text, block) : 0;
    if (!text.len) return XXH3_64bits_withSeed(block, length, seed);
    XXH3_state_t state = {0};
    XXH3_64bits_reset_withSeed(&state, seed);
    for (; length; length = fold_block(&text, block)) XXH3_64bits_update(&state, block, length);
    return XXH3_64bits_digest(&state);
}

static uint64_t hash_collated(const Value *value, uint64_t seed) {
    Builder key = {.arena = arena_open(NULL)};
    uint64_t hash = hash_text(collation_match_key(&key, value->type, value->text), seed);
    arena_close(key.arena);
    return hash;
}

static uint64_t hash_value(const Value *value, uint64_t seed) {
    if (value->null) return XXH3_64bits_withSeed("\xFF", 1, seed);
    Type type = value->type;
    switch (family_of(type)) {
    case EXACT_NUMBER:
        return hash_decimal(value->integer, type.kind == TYPE_DECIMAL ? type.scale : 0, seed);
    case REAL_NUMBER: return hash_real(value->real, seed);
    case INSTANT:
        return hash_integer((int64_t)(value->integer * (type.kind == TYPE_DATE ? DAY_US : 1)),
                            seed);
    case TEXT: return hash_text(value->text, seed);
    case COLLATED: return hash_collated(value, seed);
    default:
        return XXH3_64bits_withSeed(value->text.ptr, without_trailing(value->text, 0).len, seed);
    }
}

uint64_t bucket_hash(Values key) {
    uint64_t hash = 0;
    EACH (value, key) hash = hash_value(value, hash);
    return hash;
}

// The commonest keys skip the making of a Value.
static inline uint64_t hash_row(const Vector *column, Family family, size_t row, uint64_t seed) {
    if (!vector_is_null(column, row)) {
        TypeKind kind = column->type.kind;
        if (kind == TYPE_INT32) return hash_integer(((const int32_t *)column->data)[row], seed);
        if (kind == TYPE_INT64) return hash_integer(((const int64_t *)column->data)[row], seed);
        if (family == TEXT) return hash_text(vector_text(column, row), seed);
    }
    Value value = vector_get(column, row);
    return hash_value(&value, seed);
}

int key_compare(Key key, const Value *a, const Value *b) {
    for (size_t i = 0; i < key.count; i++) {
        int order = value_compare(&a[i], &b[i]);
        if (order) return key.items[i].descending && !a[i].null && !b[i].null ? -order : order;
    }
    return 0;
}

static int range_bucket(const Layout *layout, const Value *key) {
    size_t low = 0, high = layout->boundaries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (key_compare(layout->distribution_key, key, layout->boundaries.items[middle].items) >
            0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (int)low;
}

int bucket_of_key(const Layout *layout, Values key) {
    assert(layout->buckets > 0 && key.count && key.count == layout->distribution_key.count);
    if (layout->distribution == DISTRIBUTION_RANGE) return range_bucket(layout, key.items);
    if (layout->distribution == DISTRIBUTION_HASH) return (int)(bucket_hash(key) % layout->buckets);
    int remainder = key.items->null ? 0 : (int)(key.items->integer % layout->buckets);
    return remainder < 0 ? remainder + layout->buckets : remainder;
}

void buckets_of_rows(const Layout *layout, const Vector *columns, const uint16_t *rows,
                     size_t count, uint16_t *buckets) {
    Key key = layout->distribution_key;
    if (layout->distribution == DISTRIBUTION_HASH) {
        uint64_t hashes[BATCH_ROWS];
        memset(hashes, 0, count * sizeof *hashes);
        EACH (part, key) {
            const Vector *column = &columns[part->column];
            Family family = family_of(column->type);
            for (size_t i = 0; i < count; i++)
                hashes[i] = hash_row(column, family, rows[i], hashes[i]);
        }
        for (size_t i = 0; i < count; i++) buckets[i] = (uint16_t)(hashes[i] % layout->buckets);
        return;
    }
    Arena *arena = arena_open(NULL);
    Values values = {.items = NEW_ARRAY(arena, Value, key.count), .count = key.count};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < key.count; k++)
            values.items[k] = vector_get(&columns[key.items[k].column], rows[i]);
        buckets[i] = (uint16_t)bucket_of_key(layout, values);
    }
    arena_close(arena);
}

// Unlike the hash, ranges tell apart strings that differ in case or padding.
static uint64_t hash_boundary(const Value *value, uint64_t seed) {
    if (value->null || !type_has_cells(value->type)) return hash_value(value, seed);
    return XXH3_64bits_withSeed(value->text.ptr, value->text.len, hash_integer(0, seed));
}

uint64_t layout_id(const Layout *layout, Columns columns) {
    uint64_t id = hash_integer(layout->buckets, layout->distribution);
    EACH (part, layout->distribution_key) {
        const Column *column = &columns.items[part->column];
        Str name = name_in_files(column);
        id = hash_integer(family_of(column->type), id);
        // Under column mapping, another engine may give a key's name to another column.
        if (!str_equal(name, column->name)) id = XXH3_64bits_withSeed(name.ptr, name.len, id);
        if (layout->distribution == DISTRIBUTION_RANGE) id = hash_integer(part->descending, id);
    }
    EACH (boundary, layout->boundaries) {
        EACH (value, *boundary) id = hash_boundary(value, id);
    }
    return id ? id : 1;
}
