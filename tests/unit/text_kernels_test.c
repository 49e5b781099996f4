// Each version of the reader's kernels against a plain definition, at every alignment.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/utf8.h"
#include "convert/parse.h"
#include "text/find.h"
#include "text/read/quick.h"

// After the headers that it relies on.
#include <cmocka.h>

static unsigned seed;
static size_t pick(size_t count) { return (size_t)rand_r(&seed) % count; }
static char pick_byte(const char *bytes) { return bytes[pick(strlen(bytes))]; }
static Cpu pick_cpu(void) { return pick(2) ? cpu_probe() : (Cpu){0}; }

static void test_find_at_every_alignment(void **state) {
    (void)state;
    enum { BLOCKS = 5 };
    char text[(BLOCKS + 2) * BLOCK_BYTES];
    for (size_t round = 0; round < 40 * BLOCK_BYTES; round++) {
        for (size_t i = 0; i < sizeof text; i++) text[i] = pick_byte(",,a\xC5\x93\xFF");
        const char *start = text + round % BLOCK_BYTES;
        Str needle = {text + pick(100), 1 + pick(4)};
        uint64_t masks[BLOCKS];
        find_select(pick_cpu())(start, BLOCKS, needle, masks);
        for (size_t i = 0; i < BLOCKS * BLOCK_BYTES; i++)
            assert_int_equal(masks[i / 64] >> i % 64 & 1,
                             !memcmp(start + i, needle.ptr, needle.len));
    }
}

static size_t valid_by_characters(Str text) {
    size_t at = 0;
    int32_t point;
    for (ssize_t size; (size = utf8proc_iterate((const uint8_t *)text.ptr + at,
                                                (ssize_t)(text.len - at), &point)) > 0;)
        at += (size_t)size;
    return at;
}

static void test_utf8_for_every_pair_of_bytes(void **state) {
    (void)state;
    char text[320];
    for (unsigned pair = 0; pair < 4 << 16; pair++) {
        memset(text, 'a', sizeof text);
        for (int i = 0; i < 3; i++) memcpy(text + 100 * i + pick(90), "é€😀", 9 * pick(2));
        char *at = text + pick(sizeof text - 4);
        at[0] = (char)pair;
        at[1] = (char)(pair >> 8);
        memset(at + 2, 0x80 + (int)pick(64), MIN(pair >> 16, 2));
        Str all = {text, sizeof text - pick(60)};
        size_t expected = valid_by_characters(all);
        assert_int_equal(utf8_prefix(all, cpu_probe()), expected);
        assert_int_equal(utf8_prefix(all, (Cpu){0}), expected);
    }
}

static void add_digits(Builder *out, size_t count) {
    while (count--) builder_char(out, pick_byte("00123456789999"));
}

// Gives whether a quick converter is bound to take it.
static bool add_plain(Builder *out, Type type) {
    if (type.kind == TYPE_BOOL || type.kind == TYPE_STRING) {
        builder_add(out, str_from((const char *[]){"true", "False", "TRUE"}[pick(3)]));
        if (type.kind == TYPE_STRING) add_digits(out, pick(14));
        return true;
    }
    if (type.kind == TYPE_TIMESTAMP) {
        size_t month = pick(14), day = pick(33), hour = pick(25), minute = pick(61),
               second = pick(61), year = pick(10000);
        builder_format(out, "%04zu-%02zu-%02zu", year, month, day);
        if (!pick(4)) return false;
        builder_format(out, "%c%02zu:%02zu:%02zu", pick_byte("T "), hour, minute, second);
        if (pick(2))
            return year && month && month <= 12 && day && day <= 28 && hour < 24 && minute < 60 &&
                   second < 60;
        builder_char(out, '.');
        add_digits(out, pick(9));
        if (pick(2)) builder_char(out, 'Z');
        return false;
    }
    size_t whole = pick(2) ? pick(4) : pick(23), places = pick(2) ? pick(4) : pick(23);
    bool negative = !pick(3), point = !type_is_integer(type) && pick(4);
    if (negative) builder_char(out, '-');
    add_digits(out, whole);
    if (point) builder_char(out, '.');
    if (point) add_digits(out, places);
    return whole && whole <= 2 && !(negative && type_is_unsigned(type)) &&
           (!point || places <= 2) && type.scale < 20;
}

static void check_tile(Arena *arena, Type type) {
    Builder text = {.arena = arena};
    ScannedFields fields = {.count = 1 + pick(TILE_ROWS)};
    uint64_t plain = 0;
    add_digits(&text, 32);
    for (size_t i = 0; i < TILE_ROWS; i++) {
        fields.start[i] = (uint32_t)text.len;
        bool bound = add_plain(&text, type);
        size_t size = text.len - fields.start[i], damage = pick(8);
        if (!damage && size) text.ptr[fields.start[i] + pick(size)] = pick_byte(".-+ e/:0\xB0");
        fields.size[i] = (uint32_t)(damage == 1 ? pick(size + 1) : size);
        plain |= (uint64_t)(bound && damage > 1) << i;
        builder_char(&text, pick_byte(",-.1"));
    }
    add_digits(&text, 32);
    fields.text = text.ptr;
    Vector got = vector_new(arena, type, fields.count), expected = vector_new(arena, type, 1);
    uint64_t left = quick_convert(&fields, type, pick_cpu(), got.data);
    assert_int_equal(left & (plain | ~bits_below(fields.count)), 0);
    for (size_t i = 0; i < fields.count; i++) {
        Value value;
        if (left >> i & 1) continue;
        assert_int_equal(
            parse_value(arena, (Str){text.ptr + fields.start[i], fields.size[i]}, type, &value),
            PARSE_OK);
        vector_set(&expected, 0, &value);
        assert_memory_equal((char *)got.data + i * type_width(type), expected.data,
                            type_width(type));
    }
}

static void test_quick_converters_agree_with_the_parsers(void **state) {
    (void)state;
    const Type types[] = {TYPE(INT8),      TYPE(UINT8),    TYPE(INT16),     TYPE(UINT16),
                          TYPE(INT32),     TYPE(UINT32),   TYPE(INT64),     TYPE(UINT64),
                          TYPE(FLOAT),     TYPE(DOUBLE),   DECIMAL(38, 18), DECIMAL(38, 19),
                          DECIMAL(38, 30), DECIMAL(18, 2), DECIMAL(9, 4),   DECIMAL(4, 2),
                          TYPE(TIMESTAMP), TYPE(BOOL),     TYPE(STRING)};
    for (size_t round = 0; round < 500 * COUNT_OF(types); round++) {
        Arena *arena = arena_open(NULL);
        check_tile(arena, types[round % COUNT_OF(types)]);
        arena_close(arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_find_at_every_alignment),
        cmocka_unit_test(test_utf8_for_every_pair_of_bytes),
        cmocka_unit_test(test_quick_converters_agree_with_the_parsers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
