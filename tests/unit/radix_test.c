// The radix sort against qsort, on keys of every spread.
#include "table/sort/radix.h"

#include <stdlib.h>

#include "sandbox.h"

static uint64_t random_bits(int bits) {
    uint64_t all = (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ (uint64_t)random();
    return bits ? all >> (64 - bits) : 0;
}

// A row's size stands for its identity.
static void check_sort(Arena *arena, size_t count, int key_bits, int group_bits) {
    RowRefs rows = {NEW_ARRAY(arena, RowRef, count), count};
    uint64_t least = key_bits < 63 ? random_bits(63) : 0;
    for (size_t i = 0; i < count; i++) {
        rows.items[i] = (RowRef){least + random_bits(key_bits), (uint32_t)random_bits(group_bits),
                                 .size = (uint32_t)i};
    }
    RowRef *before = arena_copy(arena, rows.items, count * sizeof(RowRef));
    RowRef *expected = arena_copy(arena, rows.items, count * sizeof(RowRef));
    bool long_keys = false, *seen = NEW_ARRAY(arena, bool, count);
    qsort_r(expected, count, sizeof(RowRef), row_compare_r, &long_keys);
    radix_sort(rows, NEW_ARRAY(arena, RowRef, count), long_keys);
    for (size_t i = 0; i < count; i++) {
        const RowRef *row = &rows.items[i];
        assert_true(row_prefix(row) == row_prefix(&expected[i]));
        assert_true(row_prefix(row) == row_prefix(&before[row->size]) && !seen[row->size]);
        seen[row->size] = true;
    }
}

static void test_every_spread(void **state) {
    (void)state;
    srandom(1);
    Arena *arena = arena_open(NULL);
    for (int key_bits = 0; key_bits <= 64; key_bits++) {
        for (int group_bits = 0; group_bits <= 2; group_bits++, arena_reset(arena))
            check_sort(arena, 1 + random_bits(group_bits ? 13 : 12), key_bits, group_bits);
    }
    arena_close(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_spread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
