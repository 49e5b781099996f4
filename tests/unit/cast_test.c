// T-SQL's casts of whole vectors against those of single values, and reals against printf.
#include "tsql/cast.h"

#include <stdio.h>
#include <stdlib.h>

#include "expr/compute.h"
#include "sandbox.h"

enum { TRIALS = 150, REAL_TRIALS = 5000 };

// Often a half, at some number of places.
static double random_real(void) {
    double whole = (double)(random() % 2000001 - 1000000);
    switch (random() % 4) {
    case 0: return ldexp(whole, (int)(random() % 60 - 40));
    case 1: return (10 * whole + 5) * pow(10, (double)(random() % 40 - 20));
    case 2: return ldexp(whole + drand48(), (int)(random() % 2000 - 1000));
    default:
        return ldexp(whole < 0 ? -1 : 1, (int)(random() % 66)) + (double)(random() % 5 - 2) / 2;
    }
}

// Often at the edge of a type.
static Int128 random_integer(Int128 least, Int128 most) {
    Int128 edges[] = {(Int128)1 << random() % 126, power_of_ten((int)(random() % 39)),
                      5 * power_of_ten((int)(random() % 37)), (Int128)random() * random()};
    Int128 n = (edges[random() % 4] + random() % 3 - 1) * (random() % 2 ? 1 : -1);
    return n < least || n > most ? (random() % 2 ? least : most) / (1 + random() % 3) : n;
}

static Value random_value(Type type) {
    if (type.kind == TYPE_FLOAT) return value_real(type, (float)fmod(random_real(), 1e38));
    if (type.kind == TYPE_DOUBLE) return value_real(type, random_real());
    if (!tsql_is_temporal(type))
        return value_integer(type, random_integer(tsql_least(type), tsql_most(type)));
    Value value = {.type = type};
    while (
        !tsql_fit_time(random_integer(FIRST_TIMESTAMP_US, LAST_TIMESTAMP_US), type, &value.integer))
        continue;
    return value;
}

// The other row is null, and holds bytes that no value would.
static void check_cast(Arena *arena, Value from, Type to) {
    Vector argument = vector_new(arena, from.type, 2);
    memset(argument.data, 0x7F, 2 * type_width(from.type));
    vector_set_null(&argument, 0);
    vector_set(&argument, 1, &from);
    Diag diag;
    Call call = {&tsql_strict_cast,        &argument, 1,     2,
                 vector_new(arena, to, 2), arena,     &diag, .keep_text = call_keep_in_arena};
    Value expected;
    ErrorCode failure = tsql_cast_value((Cast){to, NO_STYLE, NULL}, &from, &expected);
    assert_int_equal(call_run(&call), !failure);
    Value got = vector_get(&call.result, 1);
    assert_true(failure ? diag.code == failure : !value_compare(&got, &expected));
}

static void check_all_pairs(const Type *types, size_t count) {
    for (size_t pair = 0; pair < count * count; pair++) {
        Arena *arena = arena_open(NULL);
        for (int trial = 0; trial < TRIALS; trial++)
            check_cast(arena, random_value(types[pair / count]), types[pair % count]);
        arena_close(arena);
    }
}

static void test_vectors(void **state) {
    (void)state;
    srandom(1);
    const Type numbers[] = {TYPE(BOOL),     TYPE(UINT8),    TYPE(INT16),     TYPE(INT32),
                            TYPE(INT64),    TYPE(FLOAT),    TYPE(DOUBLE),    DECIMAL(4, 2),
                            DECIMAL(18, 6), DECIMAL(38, 0), DECIMAL(38, 18), DECIMAL(38, 30),
                            MONEY,          SMALLMONEY};
    const Type times[] = {TYPE(DATE), TYPE(TIMESTAMP), tsql_datetime2(0), tsql_datetime2(6),
                          DATETIME,   SMALLDATETIME,   tsql_time(2),      tsql_time(7)};
    check_all_pairs(numbers, COUNT_OF(numbers));
    check_all_pairs(times, COUNT_OF(times));
}

static void check_text(Arena *arena, double real, int style, const char *format) {
    char expected[64];
    snprintf(expected, sizeof expected, format, real);
    char *exponent = strchr(expected, 'e');
    if (exponent) snprintf(exponent, 8, "e%+04d", (int16_t)strtol(exponent + 1, NULL, 10));
    Value from = value_real(TYPE(DOUBLE), real), got;
    assert_false(
        tsql_cast_value((Cast){TYPE(STRING), style, &(Builder){.arena = arena}}, &from, &got));
    assert_string_equal(str_to_c(arena, got.text), expected);
}

// printf gives every digit, so the first that is lost decides.
static void check_exact(double real, int scale) {
    static char digits[1600];
    snprintf(digits, sizeof digits, "%.1100f", fabs(real));
    const char *point = strchr(digits, '.');
    Int128 expected = 0, got;
    bool fits = point - digits + scale <= MOST_PRECISION;
    for (const char *c = digits; fits && c <= point + scale; c++) {
        if (c != point) expected = 10 * expected + (*c - '0');
    }
    expected += point[scale + 1] >= '5';
    fits = fits && expected < power_of_ten(MOST_PRECISION);
    assert_int_equal(tsql_real_to_exact(real, DECIMAL(38, scale), ROUND_HALF_AWAY, &got), fits);
    assert_true(!fits || got == (real < 0 ? -expected : expected));
}

static void test_reals(void **state) {
    (void)state;
    srandom(2);
    Arena *arena = arena_open(NULL);
    for (int trial = 0; trial < REAL_TRIALS; trial++) {
        double real = trial < 2 ? copysign(0, -trial) : random_real();
        check_text(arena, real, NO_STYLE, "%.6g");
        check_text(arena, real, 1, "%.7e");
        check_text(arena, real, 2, "%.15e");
        check_text(arena, real, 3, "%.16e");
        check_exact(real, (int)(random() % 38));
    }
    arena_close(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_vectors),
                                       cmocka_unit_test(test_reals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
