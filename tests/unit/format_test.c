// The formatters against libc, on seeded random values.
#include "convert/format.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// After its prerequisites.
#include <cmocka.h>

enum { ROUNDS = 100000 };

static unsigned short seed[3] = {1, 2, 3};

static uint64_t random_bits(void) {
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

static int random_below(int limit) { return (int)(nrand48(seed) % limit); }

// Of any length, and often with trailing zeros or next to a power of ten.
static Int128 random_decimal(void) {
    UInt128 bits = (UInt128)random_bits() << 64;
    int length = 1 + random_below(38);
    Int128 n = (Int128)((bits | random_bits()) % (UInt128)power_of_ten(length));
    if (!random_below(8)) n = power_of_ten(length) - 1;
    if (!random_below(8)) n = power_of_ten(length - 1);
    if (random_below(2)) n -= n % power_of_ten(random_below(length));
    return random_below(2) ? n : -n;
}

static void spell_digit_by_digit(char *out, Int128 n, int scale, bool trim) {
    char reversed[FORMAT_BYTES];
    int count = 0;
    if (n < 0) *out++ = '-';
    for (int place = 0; n || place <= scale; place++, n /= 10) {
        if (place == scale && count) reversed[count++] = '.';
        if (trim && place < scale && !count && n % 10 == 0) continue;
        reversed[count++] = (char)('0' + abs((int)(n % 10)));
    }
    while (count) *out++ = reversed[--count];
    *out = 0;
}

static void test_integers_and_decimals(void **state) {
    (void)state;
    for (int i = 0; i < 3 * ROUNDS; i++) {
        char ours[FORMAT_BYTES], expected[FORMAT_BYTES];
        Int128 n = random_decimal();
        int scale = i % 2 ? 18 : random_below(39);
        bool trim = random_below(4);
        *format_decimal(ours, n, scale, trim) = 0;
        spell_digit_by_digit(expected, n, scale, trim);
        assert_string_equal(ours, expected);
        *format_integer(ours, n) = 0;
        spell_digit_by_digit(expected, n, 0, false);
        assert_string_equal(ours, expected);
    }
}

static double random_real(void) {
    double real;
    uint64_t bits = random_bits();
    memcpy(&real, &bits, sizeof real);
    double power = pow(10, random_below(50) - 25);
    switch (random_below(6)) {
    case 0: return real;
    case 1: return (erand48(seed) - 0.5) * power;
    case 2: return (double)(bits >> random_below(64)) / pow(10, random_below(12));
    case 3: return ldexp(1, random_below(2) ? random_below(120) - 60 : random_below(2098) - 1074);
    case 4: return nextafter(power, random_below(2) ? power : 0);
    default: return ldexp((double)(bits >> (11 + random_below(50))), random_below(12) - 6);
    }
}

static double read_real(const char *text, TypeKind kind) {
    return kind == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
}

// libc takes exact halves to even, so the value is nudged away from zero as .NET takes them.
static void spell_with_libc(char *out, double real, int digits) {
    char exact[FORMAT_BYTES];
    snprintf(exact, sizeof exact, "%.40E", fabs(real));
    bool half = exact[digits + 1] == '5' && strspn(exact + digits + 2, "0") == 40U - digits;
    long double nudged = half ? nextafterl(real, 2.0L * real) : real;
    assert_true(snprintf(out, FORMAT_BYTES, "%.*LG", digits, nudged) < FORMAT_BYTES);
}

static void check_real(double real, TypeKind kind, int usual, int most) {
    if (!isfinite(real) || real == 0) return;
    char ours[FORMAT_BYTES], expected[FORMAT_BYTES];
    spell_with_libc(expected, real, usual);
    if (read_real(expected, kind) != real) spell_with_libc(expected, real, most);
    *format_real(ours, real, kind) = 0;
    assert_string_equal(ours, expected);

    int digits = 1;
    do spell_with_libc(expected, real, digits++);
    while (read_real(expected, kind) != real);
    *format_real_shortest(ours, real, kind) = 0;
    assert_true(strtold(ours, NULL) == strtold(expected, NULL));
}

static void test_reals(void **state) {
    (void)state;
    for (int i = 0; i < ROUNDS / 4; i++) {
        double real = random_real();
        check_real(real, TYPE_DOUBLE, 15, 17);
        check_real((float)real, TYPE_FLOAT, 7, 9);
    }
}

static void test_timestamps(void **state) {
    (void)state;
    int64_t first = (int64_t)(type_min(TYPE(TIMESTAMP)) / 1000000);
    int64_t last = (int64_t)(type_max(TYPE(TIMESTAMP)) / 1000000);
    for (int i = 0; i < ROUNDS; i++) {
        time_t seconds = first + (int64_t)(random_bits() % (uint64_t)(last - first + 1));
        int fraction = random_below(1000000);
        fraction -= fraction % (int)power_of_ten(random_below(7));
        struct tm t;
        gmtime_r(&seconds, &t);
        char ours[FORMAT_BYTES], expected[2 * FORMAT_BYTES];
        int length = snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02d.%06d0",
                              t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min,
                              t.tm_sec, fraction);
        *format_timestamp(ours, seconds * 1000000 + fraction, 'T', 7) = 0;
        assert_string_equal(ours, expected);
        while (expected[length - 1] == '0') length--;
        expected[length - !fraction] = 0;
        *format_timestamp(ours, seconds * 1000000 + fraction, 'T', -1) = 0;
        assert_string_equal(ours, expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_integers_and_decimals),
        cmocka_unit_test(test_reals),
        cmocka_unit_test(test_timestamps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
