// .NET's format strings. Expected values are Mono's, in en-US and UTC; null is a FormatException.
#include "convert/pattern.h"

#include "convert/format.h"
#include "sandbox.h"

#define EVENING INT64_C(1935860889250000)  // 2031-05-06 19:08:09.25

static const struct {
    TypeKind kind;
    double number;
    const char *pattern, *expected;
} numbers[] = {
    {TYPE_DOUBLE, 1.005, "F2", "1.01"},
    {TYPE_DOUBLE, -0.004, "F2", "0.00"},
    {TYPE_DOUBLE, -9876.545, "N2", "-9,876.55"},
    {TYPE_DOUBLE, -12.5, "C0", "($13)"},
    {TYPE_DOUBLE, 0.12345, "P1", "12.3 %"},
    {TYPE_DOUBLE, 99999.5, "e3", "1.000e+005"},
    {TYPE_DOUBLE, 0.1, "G17", "0.10000000000000001"},
    {TYPE_DOUBLE, 123456, "G4", "1.235E+05"},
    {TYPE_DOUBLE, 1.234e-05, "g", "1.234e-05"},
    {TYPE_DOUBLE, 0.3333333333333333, "R", "0.33333333333333331"},
    {TYPE_DOUBLE, 1.5, "D", NULL},
    {TYPE_FLOAT, 0.1, "E8", "1.00000001E-001"},
    {TYPE_FLOAT, 7654321.5, "", "7654322"},
    {TYPE_INT32, -7, "D3", "-007"},
    {TYPE_INT32, -2, "x", "fffffffe"},
    {TYPE_INT32, 250, "G2", "2.5E+02"},
    {TYPE_INT32, 5, "R", NULL},
    {TYPE_INT32, 5, "Q", NULL},
    {TYPE_INT64, -2, "X", "FFFFFFFFFFFFFFFE"},
    {TYPE_INT64, 5551234567, "(###) ###-####", "(555) 123-4567"},
    {TYPE_INT32, 1500000, "#,##0,,' M'", "2 M"},
    {TYPE_DOUBLE, 0.5, "#.##", ".5"},
    {TYPE_DOUBLE, -0.001, "0.0;(0.0);zero", "zero"},
    {TYPE_DOUBLE, -3, "0;;zero", "-3"},
    {TYPE_DOUBLE, 0.0421, "0.0‰", "42.1‰"},
    {TYPE_DOUBLE, 86000, "00.0E+00", "86.0E+03"},
    {TYPE_INT32, 42, "\\#000", "#042"},
};

typedef struct {
    int64_t us;
    const char *pattern, *expected;
} TimeExample;

static const TimeExample timestamps[] = {
    {EVENING, "", "5/6/2031 7:08:09 PM"},
    {EVENING, "F", "Tuesday, May 6, 2031 7:08:09 PM"},
    {EVENING, "R", "Tue, 06 May 2031 19:08:09 GMT"},
    {EVENING, "u", "2031-05-06 19:08:09Z"},
    {EVENING, "Y", "May 2031"},
    {EVENING, "%h", "7"},
    {EVENING, "t tt", "P PM"},
    {EVENING, "y yyy yyyyy", "31 2031 02031"},
    {EVENING, "ss.FFF ss.F", "09.25 09.2"},
    {EVENING, "\"a\\\"b\" zzz g", "a\"b +00:00 A.D."},
    {EVENING, "x", NULL},
    {EVENING, "ffffffff", NULL},
    {EVENING, "'open", NULL},
    {EVENING, "h\\", NULL},
    {EVENING - 250000, "ss.FFF", "09"},
};

static const TimeExample timespans[] = {
    {-93784500000, "", "-1.02:03:04.5000000"},
    {3723000000, "c", "01:02:03"},
    {93784500000, "g", "1:2:03:04.5"},
    {3723000000, "G", "0:01:02:03.0000000"},
    {-93784500000, "dd\\.hh'h'mm", "01.02h03"},
    {1, "hh:mm", NULL},
    {1, "hhh", NULL},
};

static const struct {
    const char *text, *pattern, *expected;
} readings[] = {
    {"06/05/31 7:08 pm", "dd/MM/yy h:mm tt", "1931-05-06 19:08:00"},
    {"12 AM 2031", "hh tt yyyy", "2031-01-01 00:00:00"},
    {"tue 6 MAY 2031", "ddd d MMM yyyy", "2031-05-06 00:00:00"},
    {"Wed 6 May 2031", "ddd d MMM yyyy", NULL},
    {"2031-05-06T19:08:09.2500000+02:00", "o", "2031-05-06 17:08:09.25"},
    {"20310506 09", "yyyyMMdd ss.FFF", "2031-05-06 00:00:09"},
    {"2031-5-06", "yyyy-MM-dd", NULL},
    {"2031-02-29", "yyyy-MM-dd", NULL},
    {"2031-05-06 ", "yyyy-MM-dd", NULL},
};

static void check(const char *pattern, bool valid, Str got, const char *expected) {
    if (expected ? valid && str_is(got, expected) : !valid) return;
    fail_msg("'%s' gave '%.*s', not '%s'", pattern, STR_ARG(got), expected ? expected : "an error");
}

static void test_numbers(void **state) {
    Sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        Type type = {.kind = numbers[i].kind};
        double n = type.kind == TYPE_FLOAT ? (float)numbers[i].number : numbers[i].number;
        Value value = type_is_real(type) ? value_real(type, n) : value_integer(type, (Int128)n);
        Builder out = {.arena = box->arena};
        bool valid = pattern_format_number(&out, &value, str_from(numbers[i].pattern), EN_US);
        check(numbers[i].pattern, valid, builder_str(&out), numbers[i].expected);
    }
}

static void check_times(Sandbox *box, const TimeExample *examples, size_t count,
                        bool (*format)(Builder *, int64_t, Str)) {
    for (const TimeExample *e = examples; e < examples + count; e++) {
        Builder out = {.arena = box->arena};
        bool valid = format(&out, e->us, str_from(e->pattern));
        check(e->pattern, valid, builder_str(&out), e->expected);
    }
}

static void test_times(void **state) {
    check_times(*state, timestamps, COUNT_OF(timestamps), pattern_format_timestamp);
    check_times(*state, timespans, COUNT_OF(timespans), pattern_format_timespan);
}

static void test_parse_exact(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        Moment moment = {0};
        bool valid = pattern_parse_moment(str_from(readings[i].text), str_from(readings[i].pattern),
                                          &(TimeReading){.culture = EN_US}, &moment);
        int64_t us = moment_utc(moment);
        char text[FORMAT_BYTES];
        Str got = {text, format_timestamp(text, us, ' ', -1) - text};
        check(readings[i].pattern, valid, got, readings[i].expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_numbers),
        SANDBOX_TEST(test_times),
        cmocka_unit_test(test_parse_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
