// The bucket hash is stored in tables, so these numbers must never change. Each is libxxhash's XXH3
// of the canonical bytes that src/table/README.md gives.
#include "catalog/bucket.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

// After its prerequisites.
#include <cmocka.h>

#define KEY(...) ((Values){(Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})), 0})
#define TEXT(literal) value_text(TYPE(STRING), STR(literal))
#define INT(n) value_integer(TYPE(INT32), n)

static void test_golden_hashes(void **state) {
    (void)state;
    const struct {
        Value value;
        uint64_t hash;
    } golden[] = {
        {value_null(TYPE(INT32)), 0xD6BCEC3C6B29D72E},
        {value_null(TYPE(STRING)), 0xD6BCEC3C6B29D72E},
        {INT(42), 0xD5A6F8C838DF27C8},
        {value_integer(TYPE(UINT8), 42), 0xD5A6F8C838DF27C8},
        {value_integer(DECIMAL(38, 18), 42 * power_of_ten(18)), 0xD5A6F8C838DF27C8},
        {value_integer(TYPE(INT8), -1), 0x5111C7E47D784413},
        {value_integer(TYPE(UINT64), UINT64_MAX), 0x4C0CB7DF0C2D046F},
        {value_integer(DECIMAL(4, 1), 15), 0x65F0E0FAAC5AC00F},
        {value_integer(DECIMAL(38, 37), 15 * power_of_ten(36)), 0x65F0E0FAAC5AC00F},
        {value_real(TYPE(FLOAT), 1.5), 0x2561A4889FF63458},
        {value_real(TYPE(DOUBLE), 0.0), 0xC77B3ABB6F87ACD9},
        {value_real(TYPE(DOUBLE), -0.0), 0xC77B3ABB6F87ACD9},
        {value_real(TYPE(DOUBLE), NAN), 0x0AA61DCFA381C167},
        {value_real(TYPE(DOUBLE), -NAN), 0x0AA61DCFA381C167},
        {value_integer(TYPE(DATE), 1), 0x2DD6AA4D8E24603A},
        {value_integer(TYPE(TIMESTAMP), 86400000000), 0x2DD6AA4D8E24603A},
        {TEXT("  "), 0x2D06800538D394C2},
        {TEXT("tarn and lake"), 0xD05B259843912DDD},
        {TEXT("TARN And LakE  "), 0xD05B259843912DDD},
        {TEXT("ÉCOLE Σς Ж"), 0xCC0BA8B278305230},
        {value_text(TYPE(BINARY), STR("A\0B\0")), 0xE02604B79A282FD1},
    };
    for (size_t i = 0; i < COUNT_OF(golden); i++)
        assert_int_equal(bucket_hash(KEY(golden[i].value)), golden[i].hash);
    assert_int_equal(bucket_hash(KEY(INT(42), TEXT("Tarn"))), 0x8B7EC3FAEB624593);
}

static void test_long_text_hashes_as_a_whole(void **state) {
    (void)state;
    Builder text = {.arena = arena_open(NULL)};
    for (int i = 0; i < 400; i++) builder_add(&text, STR("AÉ"));
    assert_int_equal(bucket_hash(KEY(INT(42), value_text(TYPE(STRING), builder_str(&text)))),
                     0x1B08CCFF8397DF2D);
    arena_close(text.arena);
}

static void test_rows_and_keys_get_the_same_bucket(void **state) {
    (void)state;
    Arena *arena = arena_open(NULL);
    Values samples = KEY(INT(-7), value_integer(TYPE(INT64), -7), TEXT("A string past a cell "),
                         value_integer(DECIMAL(9, 2), 150), value_null(TYPE(INT32)));
    Layout layout = {.distribution = DISTRIBUTION_HASH, .buckets = 2500};
    APPEND(arena, &layout.distribution_key, (KeyColumn){0});
    EACH (value, samples) {
        Vector column = vector_new(arena, value->type, 2);
        vector_set(&column, 1, value);
        uint16_t bucket;
        buckets_of_rows(&layout, &column, (uint16_t[]){1}, 1, &bucket);
        assert_int_equal(bucket, bucket_of_key(&layout, KEY(*value)));
    }
    arena_close(arena);
}

static void test_descending_ranges_include_their_boundary_and_put_null_last(void **state) {
    (void)state;
    Layout layout = {.distribution = DISTRIBUTION_RANGE,
                     .distribution_key = {&(KeyColumn){0, true}, 1, 0},
                     .buckets = 3,
                     .boundaries = {(Values[]){KEY(INT(20)), KEY(INT(10))}, 2, 0}};
    assert_int_equal(bucket_of_key(&layout, KEY(INT(20))), 0);
    assert_int_equal(bucket_of_key(&layout, KEY(INT(19))), 1);
    assert_int_equal(bucket_of_key(&layout, KEY(INT(9))), 2);
    assert_int_equal(bucket_of_key(&layout, KEY(value_null(TYPE(INT32)))), 2);
}

static uint64_t id_of(Distribution distribution, int buckets, int column) {
    Column columns[] = {{.name = STR("a"), .type = TYPE(INT32)},
                        {.name = STR("b"), .type = NULLABLE(INT64)},
                        {.name = STR("c"), .type = TYPE(DOUBLE)}};
    Layout layout = {.distribution = distribution,
                     .distribution_key = {&(KeyColumn){column, false}, 1, 0},
                     .buckets = buckets};
    return layout_id(&layout, (Columns){columns, COUNT_OF(columns), 0});
}

static void test_layout_ids_agree_only_where_buckets_line_up(void **state) {
    (void)state;
    uint64_t id = id_of(DISTRIBUTION_HASH, 5, 0);
    assert_int_equal(id, id_of(DISTRIBUTION_HASH, 5, 1));
    assert_int_not_equal(id, id_of(DISTRIBUTION_HASH, 5, 2));
    assert_int_not_equal(id, id_of(DISTRIBUTION_HASH, 6, 0));
    assert_int_not_equal(id, id_of(DISTRIBUTION_DIRECT_HASH, 5, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_golden_hashes),
        cmocka_unit_test(test_long_text_hashes_as_a_whole),
        cmocka_unit_test(test_rows_and_keys_get_the_same_bucket),
        cmocka_unit_test(test_descending_ranges_include_their_boundary_and_put_null_last),
        cmocka_unit_test(test_layout_ids_agree_only_where_buckets_line_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
