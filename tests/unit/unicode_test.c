// What takes eight bytes of text at once, against one character at a time.
#include "convert/unicode.h"

#include <stdlib.h>

#include "sandbox.h"

enum { TRIALS = 4000, MOST_CHARACTERS = 40 };

// The cases of the second row have other lengths in UTF-8.
static Str random_text(Arena *arena) {
    static const int32_t points[] = {'a',   'Z',   '@',    '{',    0,       0x7F,   0xE9,  0xDF,
                                     0x23A, 0x250, 0x2C65, 0x2C6F, 0x130,   0x212A, 0x17F, 0x7FF,
                                     0x416, 0x800, 0x5C0F, 0xFFFF, 0x10400, 0x1F600};
    Builder text = {.arena = arena};
    size_t choices = random() % 2 ? COUNT_OF(points) : 7;
    int32_t only = random() % 8 ? -1 : points[random() % COUNT_OF(points)];
    for (long count = random() % MOST_CHARACTERS; count; count--)
        builder_point(&text, only < 0 ? points[random() % choices] : only);
    return str_copy(arena, builder_str(&text));
}

static void check_case(Arena *arena, Str text, LetterCase to) {
    Builder got = {.arena = arena}, expected = got;
    builder_map_case(&got, text, to);
    while (text.len) builder_point(&expected, unicode_map_case(utf8_take(&text), to));
    assert_true(str_equal(builder_str(&got), builder_str(&expected)));
}

static void check_units(Arena *arena, Str text) {
    Builder got = {.arena = arena}, expected = got;
    Utf16Place place;
    for (Str rest = text; rest.len;) {
        uint16_t units[2];
        size_t offset = text.len - rest.len, count = utf16_encode(utf8_take(&rest), units);
        for (size_t i = 0; i < count; i++) {
            assert_true(utf16_find(text, expected.len / 2 + i, &place));
            assert_true(place.offset == offset && place.split == i);
        }
        builder_add(&expected, (Str){(const char *)units, 2 * count});
    }
    assert_int_equal(utf16_length(text), expected.len / 2);
    assert_true(utf16_find(text, expected.len / 2, &place) && place.offset == text.len);
    assert_false(utf16_find(text, expected.len / 2 + 1, &place));
    builder_utf16(&got, text);
    assert_true(str_equal(builder_str(&got), builder_str(&expected)));
}

static void test_texts(void **state) {
    (void)state;
    srandom(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        Arena *arena = arena_open(NULL);
        Str text = random_text(arena);
        check_case(arena, text, CASE_LOWER);
        check_case(arena, text, CASE_UPPER);
        check_units(arena, text);
        arena_close(arena);
    }
}

// The mapping reserves room by this, and T-SQL's CHARINDEX counts the units of folded text.
static void test_cases_keep_their_size(void **state) {
    (void)state;
    for (int32_t point = 0; point < 0x20000; point++) {
        for (LetterCase to = CASE_LOWER; to <= CASE_UPPER; to++) {
            int32_t mapped = unicode_map_case(point, to);
            assert_true((point < 0x10000) == (mapped < 0x10000) &&
                        (point >= 0x80 || mapped < 0x80));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_texts),
                                       cmocka_unit_test(test_cases_keep_their_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
