// Decimal arithmetic against schoolbook arithmetic on arrays of digits.
#include "expr/decimal.h"

#include <stdio.h>
#include <stdlib.h>

#include "convert/format.h"
#include "sandbox.h"

enum { DIGITS = 160, TRIALS = 3000 };

// The lowest digit comes first.
typedef struct {
    int digits[DIGITS];
} Big;

static Big big_from(Int128 n, int zeros) {
    Big big = {0};
    for (n = n < 0 ? -n : n; n; n /= 10) big.digits[zeros++] = (int)(n % 10);
    return big;
}

static int big_compare(const Big *a, const Big *b) {
    for (int i = DIGITS - 1; i >= 0; i--) {
        if (a->digits[i] != b->digits[i]) return a->digits[i] - b->digits[i];
    }
    return 0;
}

// Adds b * factor * 10^shift. The result is not negative.
static void big_add(Big *a, Big b, int factor, int shift) {
    for (int i = shift, carry = 0; i < DIGITS; i++) {
        int sum = a->digits[i] + factor * b.digits[i - shift] + carry;
        a->digits[i] = (sum % 10 + 10) % 10;
        carry = (sum - a->digits[i]) / 10;
    }
}

// Leaves the remainder in `a`.
static Big big_divide(Big *a, const Big *b) {
    Big quotient = {0}, rest = {0};
    for (int i = DIGITS - 1; i >= 0; i--) {
        memmove(rest.digits + 1, rest.digits, (DIGITS - 1) * sizeof(int));
        rest.digits[0] = a->digits[i];
        for (; big_compare(&rest, b) >= 0; quotient.digits[i]++) big_add(&rest, *b, -1, 0);
    }
    *a = rest;
    return quotient;
}

// An exact result, times 10^to.scale.
typedef struct {
    Big numerator, denominator;
    bool negative;
} Fraction;

static Fraction exact(DecimalOperation *operation, Decimal a, Decimal b, Type to) {
    Big x = big_from(a.unscaled, b.scale + to.scale), y = big_from(b.unscaled, a.scale + to.scale);
    Fraction f = {x, big_from(1, a.scale + b.scale), a.unscaled < 0};
    bool differ = (a.unscaled < 0) != (b.unscaled < 0);
    if (operation == decimal_divide) return (Fraction){x, big_from(b.unscaled, a.scale), differ};
    if (operation == decimal_remainder) {
        big_divide(&f.numerator, &y);
    } else if (operation == decimal_multiply) {
        f = (Fraction){.denominator = f.denominator, .negative = differ};
        x = big_from(a.unscaled, to.scale), y = big_from(b.unscaled, 0);
        for (int i = 0; i < 38; i++) big_add(&f.numerator, x, y.digits[i], i);
    } else {
        bool swap = big_compare(&x, &y) < 0;
        f = (Fraction){swap ? y : x, f.denominator, (swap ? b : a).unscaled < 0};
        big_add(&f.numerator, swap ? x : y, differ ? -1 : 1, 0);
    }
    return f;
}

static bool rounded(Fraction f, Type to, Rounding rounding, Int128 *out) {
    Big quotient = big_divide(&f.numerator, &f.denominator), limit = big_from(1, to.precision);
    bool inexact = big_compare(&f.numerator, &(Big){0});
    big_add(&f.numerator, f.numerator, 1, 0);
    int half = big_compare(&f.numerator, &f.denominator);
    const bool away[] = {[ROUND_HALF_EVEN] = half > 0 || (!half && quotient.digits[0] % 2),
                         [ROUND_HALF_AWAY] = half >= 0,
                         [ROUND_FLOOR] = inexact && f.negative,
                         [ROUND_CEILING] = inexact && !f.negative};
    big_add(&quotient, big_from(1, 0), away[rounding], 0);
    TRY(big_compare(&quotient, &limit) < 0);
    *out = 0;
    for (int i = 37; i >= 0; i--) *out = *out * 10 + (f.negative ? -1 : 1) * quotient.digits[i];
    return true;
}

// Runs of 0, 5 and 9 bring out ties and carries.
static Decimal random_decimal(void) {
    Int128 n = 0;
    bool plain = random() % 2;
    for (long count = 1 + random() % 38; count; count--) {
        n = n * 10 + (plain ? random() % 10 : "000599"[random() % 6] - '0');
    }
    return (Decimal){random() % 2 ? n : -n, (int)(random() % 39)};
}

static void test_operations(void **state) {
    (void)state;
    static DecimalOperation *const operations[] = {decimal_add, decimal_multiply, decimal_divide,
                                                   decimal_remainder};
    srandom(1);
    for (int trial = 0; trial < 4 * TRIALS; trial++) {
        DecimalOperation *operation = operations[trial % 4];
        Decimal a = random_decimal(), b = random_decimal();
        if (!b.unscaled) continue;
        int precision = random() % 2 ? 38 : 1 + (int)(random() % 38);
        Type to = DECIMAL(precision, random() % (precision + 1));
        Rounding rounding = random() % 5;
        Int128 got = 0, expected = 0;
        bool fits = rounded(exact(operation, a, b, to), to, rounding, &expected);
        assert_int_equal(operation(a, b, to, rounding, &got), fits);
        assert_true(!fits || got == expected);
    }
}

static void test_reals(void **state) {
    (void)state;
    srandom(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        Decimal a = random_decimal();
        char text[FORMAT_BYTES];
        *format_decimal(text, a.unscaled, a.scale, false) = 0;
        assert_true(decimal_to_real(a) == strtod(text, NULL));
        Int128 back;
        a.unscaled %= power_of_ten(15);
        assert_true(decimal_from_real(decimal_to_real(a), 15, DECIMAL(38, a.scale), ROUND_HALF_EVEN,
                                      &back));
        assert_true(back == a.unscaled);
    }
}

static void test_round_to_places(void **state) {
    (void)state;
    Int128 n;
    assert_true(decimal_round((Decimal){-125050, 2}, -2, DECIMAL(6, 2), ROUND_HALF_EVEN, &n) &&
                n == -130000);
    assert_true(decimal_round((Decimal){125000, 2}, -2, DECIMAL(6, 2), ROUND_HALF_EVEN, &n) &&
                n == 120000);
    assert_false(decimal_round((Decimal){999950, 2}, 0, DECIMAL(6, 2), ROUND_HALF_AWAY, &n));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operations),
        cmocka_unit_test(test_reals),
        cmocka_unit_test(test_round_to_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
