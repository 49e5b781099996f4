// The parsers and the calendar, against libc and against tables of spellings.
#include "convert/parse.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "convert/calendar.h"

// After the headers that it relies on.
#include <cmocka.h>

static void check_real(const char *text) {
    double real, single, expected = strtod(text, NULL), expected_single = strtof(text, NULL);
    assert_int_equal(parse_real(str_from(text), TYPE(DOUBLE), 0, &real),
                     isinf(expected) ? PARSE_OVERFLOW : PARSE_OK);
    assert_int_equal(parse_real(str_from(text), TYPE(FLOAT), 0, &single),
                     isinf(expected_single) ? PARSE_OVERFLOW : PARSE_OK);
    assert_memory_equal(&real, &expected, sizeof real);
    assert_memory_equal(&single, &expected_single, sizeof single);
}

static void test_reals_round_as_libc_does(void **state) {
    (void)state;
    char text[1200];
    unsigned seed = 1;
    for (int round = 0; round < 100000; round++) {
        int digits = 1 + rand_r(&seed) % 24, point = rand_r(&seed) % digits, size = 0;
        for (int i = 0; i < digits; i++)
            size += sprintf(text + size, i == point ? ".%d" : "%d", rand_r(&seed) % 10);
        sprintf(text + size, "e%d",
                round % 4 ? rand_r(&seed) % 70 - 35 : rand_r(&seed) % 700 - 350);
        check_real(text);
    }
    const char *const ties[] = {"9007199254740993",
                                "9007199254740995",
                                "4503599627370496.5",
                                "4503599627370497.5",
                                "16777217",
                                "8388608.5",
                                "-0",
                                "0e999999999999"};
    for (size_t i = 0; i < COUNT_OF(ties); i++) check_real(ties[i]);
    sprintf(text, "9007199254740993.%01000d", 1);
    check_real(text);
}

static void test_decimals_round_and_overflow(void **state) {
    (void)state;
    static const struct {
        const char *text;
        NumberStyle style;
        ParseResult result;
        int unscaled;
    } cases[] = {
        {" +12.5 ", 0, PARSE_OK, 1250},
        {"-.5", 0, PARSE_OK, -50},
        {"007.", 0, PARSE_OK, 700},
        {"1.2300000", 0, PARSE_OK, 123},
        {"0.125", 0, PARSE_ROUNDED, 12},
        {"0.135", 0, PARSE_ROUNDED, 14},
        {"0.1250001", 0, PARSE_ROUNDED, 13},
        {"0.0009", 0, PARSE_ROUNDED, 0},
        {"0.009", 0, PARSE_ROUNDED, 1},
        {"-0.125", NUMBER_HALF_AWAY, PARSE_ROUNDED, -13},
        {"1,234.5", NUMBER_THOUSANDS, PARSE_OK, 123450},
        {"15E-1", NUMBER_EXPONENT, PARSE_OK, 150},
        {"9999.995", 0, PARSE_OVERFLOW, 0},
        {"10000", 0, PARSE_OVERFLOW, 0},
        {"1,234", 0, PARSE_INVALID, 0},
        {"1e3", 0, PARSE_INVALID, 0},
        {".", 0, PARSE_INVALID, 0},
        {"- 1", 0, PARSE_INVALID, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Int128 unscaled;
        assert_int_equal(
            parse_decimal(str_from(cases[i].text), DECIMAL(6, 2), cases[i].style, &unscaled),
            cases[i].result);
        if (parse_succeeded(cases[i].result)) assert_int_equal((int)unscaled, cases[i].unscaled);
    }
}

static void test_calendar_agrees_with_libc_on_every_week(void **state) {
    (void)state;
    for (int64_t us = (int64_t)type_min(TYPE(TIMESTAMP)), back; us < type_max(TYPE(TIMESTAMP));
         us += 7 * DAY_US - 4801 * SECOND_US) {
        struct tm tm;
        gmtime_r(&(time_t){us / SECOND_US}, &tm);
        Civil civil = civil_from_timestamp(us),
              expected = {tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday, tm.tm_hour,
                          tm.tm_min,         tm.tm_sec,     0};
        assert_memory_equal(&civil, &expected, sizeof civil);
        assert_int_equal(weekday_from_days(days_from_timestamp(us)), tm.tm_wday);
        assert_true(timestamp_from_civil(civil, &back) && back == us);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reals_round_as_libc_does),
        cmocka_unit_test(test_decimals_round_and_overflow),
        cmocka_unit_test(test_calendar_agrees_with_libc_on_every_week),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
