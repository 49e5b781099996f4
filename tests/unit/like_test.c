// LIKE against POSIX regular expressions that say the same.
#include "expr/like.h"

#include <locale.h>
#include <regex.h>
#include <stdlib.h>

#include "sandbox.h"

static const struct {
    const char *like, *regex;
} pieces[] = {
    {"%", ".*"}, {"%", ".*"},    {"_", "."},        {"a", "a"},
    {"B", "B"},  {"é", "é"},     {"[a-b]", "[ab]"}, {"[^aé]", "[^aé]"},
    {"!%", "%"}, {"[[]", "\\["}, {"[a-]", "[a-]"},
};
static const char *const letters[] = {"a", "a", "b", "B", "é", "É", "%", "[", "-", "😀"};

static void check_random_pattern(Arena *arena) {
    Builder pattern = {.arena = arena}, source = {.arena = arena};
    for (long count = random() % 6; count; count--) {
        size_t piece = (size_t)random() % COUNT_OF(pieces);
        builder_add(&pattern, str_from(pieces[piece].like));
        builder_add(&source, str_from(pieces[piece].regex));
    }
    regex_t regex;
    Str anchored = str_format(arena, "^%.*s$", STR_ARG(builder_str(&source)));
    assert_false(regcomp(&regex, str_to_c(arena, anchored), REG_EXTENDED));
    const Like *like = like_compile(arena, builder_str(&pattern), '!', NULL);
    for (int trial = 0; trial < 50; trial++) {
        Builder text = {.arena = arena};
        for (long count = random() % 6; count; count--) {
            builder_add(&text, str_from(letters[(size_t)random() % COUNT_OF(letters)]));
        }
        bool expected = !regexec(&regex, str_to_c(arena, builder_str(&text)), 0, NULL, 0);
        assert_int_equal(like_match(like, builder_str(&text)), expected);
    }
    regfree(&regex);
}

static void test_random_patterns(void **state) {
    (void)state;
    assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
    srandom(1);
    Arena *arena = arena_open(NULL);
    for (int trial = 0; trial < 2000; trial++) check_random_pattern(arena);
    arena_close(arena);
}

static void test_unfinished_and_costly_patterns(void **state) {
    (void)state;
    Arena *arena = arena_open(NULL);
    assert_false(like_match(like_compile(arena, STR("a[b"), NO_ESCAPE, NULL), STR("a[b")));
    assert_false(like_match(like_compile(arena, STR("a!"), '!', NULL), STR("a!")));
    // Trying every way to share the text among these wildcards would never end.
    Builder pattern = {.arena = arena}, text = {.arena = arena};
    for (int i = 0; i < 100; i++) builder_add(&pattern, STR("%a_"));
    for (int i = 0; i < 10000; i++) builder_char(&text, 'a');
    builder_char(&pattern, 'b');
    assert_false(like_match(like_compile(arena, builder_str(&pattern), NO_ESCAPE, NULL),
                            builder_str(&text)));
    arena_close(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_patterns),
        cmocka_unit_test(test_unfinished_and_costly_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
