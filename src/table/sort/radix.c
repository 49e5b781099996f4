#include "table/sort/radix.h"

#include <stdlib.h>

// Past MOST_DEPTH, keys that split badly at every byte are left to a comparison sort.
enum { MOST_INSERTED_ROWS = 20, MOST_DIGIT_BITS = 11, MOST_DEPTH = 32, PREFETCHED_ROWS = 8 };

typedef struct {
    RowRef *spare;
    bool long_keys;
    size_t key_offset;  // Of the eight bytes that are in the rows' `key`.
    int depth;
} Pass;

// The rows differ in their group, or else in their key, by at most `span` from `least`.
typedef struct {
    bool by_group, ascending;
    uint64_t least, span;
} Spread;

static void insertion_sort(RowRefs rows, bool long_keys) {
    for (size_t i = 1; i < rows.count; i++) {
        RowRef moved = rows.items[i];
        size_t place = i;
        for (; place && row_compare(&moved, &rows.items[place - 1], long_keys) < 0; place--)
            rows.items[place] = rows.items[place - 1];
        rows.items[place] = moved;
    }
}

static Spread spread_of(RowRefs rows) {
    uint64_t least_key = rows.items->key, greatest_key = least_key;
    uint32_t least_group = rows.items->group, greatest_group = least_group;
    bool ascending = true;
    for (const RowRef *ref = rows.items + 1; ref < rows.items + rows.count; ref++) {
        least_key = MIN(least_key, ref->key);
        greatest_key = MAX(greatest_key, ref->key);
        least_group = MIN(least_group, ref->group);
        greatest_group = MAX(greatest_group, ref->group);
        ascending &= row_prefix(ref - 1) <= row_prefix(ref);
    }
    if (least_group == greatest_group)
        return (Spread){false, ascending, least_key, greatest_key - least_key};
    return (Spread){true, ascending, least_group, greatest_group - least_group};
}

// Moves on to the next eight bytes of keys that agree so far. As no key starts another, they are
// all equal if one has ended.
static bool load_next_words(RowRefs rows, Pass *pass) {
    pass->key_offset += sizeof(uint64_t);
    if (!pass->long_keys || row_long_key(rows.items).len <= pass->key_offset) return false;
    for (size_t i = 0; i < rows.count; i++) {
        const RowRef *ahead = &rows.items[MIN(i + PREFETCHED_ROWS, rows.count - 1)];
        __builtin_prefetch(ahead->row + ahead->size - LENGTH_BYTES);
        Str key = row_long_key(&rows.items[i]);
        rows.items[i].key = leading_word(str_slice(key, pass->key_offset, key.len));
    }
    return true;
}

static inline size_t digit_of(const RowRef *ref, Spread spread, int shift) {
    return ((spread.by_group ? ref->group : ref->key) - spread.least) >> shift;
}

static void sort_rows(RowRefs rows, Pass pass);

static void sort_by_digit(RowRefs rows, Spread spread, Pass pass) {
    int digit_bits = MIN(MOST_DIGIT_BITS, 64 - __builtin_clzll(rows.count));
    int shift = MAX(0, 64 - __builtin_clzll(spread.span) - digit_bits);
    size_t digits = (spread.span >> shift) + 1, ends[(1 << MOST_DIGIT_BITS) + 1];
    memset(ends, 0, (digits + 1) * sizeof *ends);
    for (size_t i = 0; i < rows.count; i++) {
        pass.spare[i] = rows.items[i];
        ends[digit_of(&rows.items[i], spread, shift) + 1]++;
    }
    for (size_t digit = 1; digit < digits; digit++) ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < rows.count; i++)
        rows.items[ends[digit_of(&pass.spare[i], spread, shift)]++] = pass.spare[i];
    if (!shift && !spread.by_group && !pass.long_keys) return;
    pass.depth++;
    for (size_t digit = 0, start = 0; digit < digits; start = ends[digit++]) {
        if (ends[digit] - start > 1)
            sort_rows((RowRefs){rows.items + start, ends[digit] - start}, pass);
    }
}

// Short keys that lie close together take two stable passes, the low digit first. Unlike the many
// small sorts after a high digit, those have no branch to mispredict.
static void sort_by_two_digits(RowRefs rows, Spread spread, int digit_bits, RowRef *spare) {
    uint32_t low[1 << MOST_DIGIT_BITS], high[1 << MOST_DIGIT_BITS];
    size_t digits = (size_t)1 << digit_bits, mask = digits - 1;
    memset(low, 0, digits * sizeof *low);
    memset(high, 0, digits * sizeof *high);
    EACH (ref, rows) {
        low[(ref->key - spread.least) & mask]++;
        high[(ref->key - spread.least) >> digit_bits]++;
    }
    for (uint32_t digit = 0, lows = 0, highs = 0; digit < digits; digit++) {
        lows += low[digit];
        highs += high[digit];
        low[digit] = lows - low[digit];
        high[digit] = highs - high[digit];
    }
    EACH (ref, rows) spare[low[(ref->key - spread.least) & mask]++] = *ref;
    for (const RowRef *ref = spare; ref < spare + rows.count; ref++)
        rows.items[high[(ref->key - spread.least) >> digit_bits]++] = *ref;
}

static void sort_spread(RowRefs rows, Spread spread, Pass pass) {
    int bits = 64 - __builtin_clzll(spread.span), digit_bits = (bits + 1) / 2;
    bool two_suffice = !spread.by_group && !pass.long_keys && bits > MOST_DIGIT_BITS &&
                       digit_bits <= MOST_DIGIT_BITS;
    if (two_suffice && rows.count >> digit_bits && rows.count <= UINT32_MAX) {
        sort_by_two_digits(rows, spread, digit_bits, pass.spare);
    } else {
        sort_by_digit(rows, spread, pass);
    }
}

static void sort_rows(RowRefs rows, Pass pass) {
    if (rows.count <= MOST_INSERTED_ROWS) {
        insertion_sort(rows, pass.long_keys);
    } else if (pass.depth > MOST_DEPTH) {
        qsort_r(rows.items, rows.count, sizeof *rows.items, row_compare_r, &pass.long_keys);
    } else {
        Spread spread = spread_of(rows);
        while (!spread.span && load_next_words(rows, &pass)) spread = spread_of(rows);
        if (spread.span && (pass.long_keys || !spread.ascending)) sort_spread(rows, spread, pass);
    }
}

void radix_sort(RowRefs rows, RowRef *spare, bool long_keys) {
    sort_rows(rows, (Pass){.spare = spare, .long_keys = long_keys});
}
