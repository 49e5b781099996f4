#include "tsql/cast.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "convert/format.h"
#include "convert/format_real.h"
#include "convert/tsql_field.h"
#include "convert/unicode.h"
#include "tsql/date_text.h"

static ErrorCode unless(bool ok, ErrorCode failure) { return ok ? E_NONE : failure; }

static double real_of(const Value *number) {
    if (type_is_real(number->type)) return number->real;
    return decimal_to_real((Decimal){number->integer, number->type.scale});
}

static ErrorCode number_to_number(Cast cast, const Value *from, Value *out) {
    Type to = cast.to;
    if (to.kind == TYPE_BOOL) {
        out->integer = type_is_real(from->type) ? from->real != 0 : from->integer != 0;
        return E_NONE;
    }
    if (type_is_real(to)) {
        double real = real_of(from);
        if (!(fabs(real) <= (to.kind == TYPE_FLOAT ? FLT_MAX : DBL_MAX))) return E_OVERFLOW;
        out->real = to.kind == TYPE_FLOAT ? (float)real : real;
        return E_NONE;
    }
    Rounding rounding = tsql_cast_rounds(from->type, to) ? ROUND_HALF_AWAY : ROUND_TO_ZERO;
    Type digits = tsql_as_decimal(to);
    bool fits = type_is_real(from->type)
                    ? tsql_real_to_exact(from->real, digits, rounding, &out->integer)
                    : decimal_rescale((Decimal){from->integer, from->type.scale}, digits, rounding,
                                      &out->integer);
    bool both_small = from->type.kind <= TYPE_INT32 && to.kind <= TYPE_INT32;
    return unless(fits && out->integer >= tsql_least(to) && out->integer <= tsql_most(to),
                  both_small ? E_SMALL_OVERFLOW : E_OVERFLOW);
}

static ErrorCode text_to_number(Cast cast, const Value *from, Value *out) {
    (void)cast;
    return tsql_parse_number(from->text, out);
}

static ErrorCode time_to_number(Cast cast, const Value *from, Value *out) {
    double days = tsql_days_of((int64_t)from->integer, tsql_is_whole(cast.to));
    Value number = value_real(TYPE(DOUBLE), days);
    return number_to_number(cast, &number, out);
}

ErrorCode tsql_cast_moment(Cast cast, Moment moment, Value *out) {
    char *buffer = tsql_is_offset(cast.to) ? builder_reserve(cast.text, FORMAT_BYTES) : NULL;
    return unless(tsql_from_moment(moment, cast.to, buffer, out), E_DATE_RANGE);
}

// Where the offset is lost, style 1 gives the time in UTC rather than the local one.
static ErrorCode time_to_time(Cast cast, const Value *from, Value *out) {
    Moment moment = tsql_moment(from);
    if (cast.style == 1 && !tsql_is_offset(cast.to))
        moment = (Moment){.us = moment.us - moment.offset_minutes * MINUTE_US};
    return tsql_cast_moment(cast, moment, out);
}

static ErrorCode text_to_time(Cast cast, const Value *from, Value *out) {
    Moment moment;
    const char *order = tsql_style_order(cast.style);
    return tsql_parse_moment(from->text, order, tsql_is_datetime(cast.to), &moment)
               ?: tsql_cast_moment(cast, moment, out);
}

static ErrorCode number_to_time(Cast cast, const Value *from, Value *out) {
    double days = real_of(from);
    if (!(fabs(days) < MOST_DAYS)) return E_OVERFLOW;
    int64_t us = BASE_DATE_US + (int64_t)days * DAY_US + llround((days - trunc(days)) * DAY_US);
    return unless(tsql_fit_time(us, cast.to, &out->integer), E_OVERFLOW);
}

static ErrorCode text_to_guid(Cast cast, const Value *from, Value *out) {
    enum { GUID_LENGTH = 36 };
    char *guid = builder_reserve(cast.text, GUID_LENGTH);
    out->text = (Str){guid, GUID_LENGTH};
    return tsql_parse_guid(from->text, guid);
}

// As printf's %e, or without a style its %g, but an exponent has three digits.
static void add_real(Builder *out, double real, int style) {
    static const int precisions[] = {6, 8, 16, 17, [126] = 16};
    if (!isfinite(real)) {
        builder_format(out, "%g", real);
        return;
    }
    int precision = precisions[MAX(style, 0)];
    RealDigits n = real != 0 ? real_digits_to_even(fabs(real), precision) : (RealDigits){0};
    bool scientific = style > 0 || n.exponent < -4 || n.exponent >= precision;
    if (signbit(real)) builder_char(out, '-');
    char *end = format_decimal(builder_reserve(out, FORMAT_BYTES),
                               n.digits / (uint64_t)power_of_ten(REAL_DIGITS - precision),
                               precision - 1 - (scientific ? 0 : n.exponent), style <= 0);
    if (scientific) {
        end = format_integer(end + 1, 1000 + abs(n.exponent));
        memcpy(end - 5, n.exponent < 0 ? "e-" : "e+", 2);  // Over the 1.
    }
    out->len = (size_t)(end - out->ptr);
}

// Style 1 groups the thousands, and styles 2 and 126 keep all four places.
static void add_money(Builder *out, Int128 units, int style) {
    int places = style == 2 || style == 126 ? 4 : 2;
    if (places == 2) units = (units + (units < 0 ? -50 : 50)) / 100;
    char digits[FORMAT_BYTES], *end = format_decimal(digits, units, places, false);
    const char *point = end - places - 1;
    for (const char *c = digits; c < end; c++) {
        bool groups = style > 0 && places == 2 && c > digits + (units < 0) && c < point;
        if (groups && (point - c) % 3 == 0) builder_char(out, ',');
        builder_char(out, *c);
    }
}

static Str text_of(Cast cast, const Value *from) {
    Builder *text = cast.text;
    if (from->type.kind == TYPE_GUID) {
        builder_map_case(text, from->text, CASE_UPPER);
    } else if (tsql_is_temporal(from->type)) {
        tsql_format_date(text, from, cast.style);
    } else if (type_is_real(from->type)) {
        add_real(text, from->real, cast.style);
    } else if (tsql_is_money(from->type)) {
        add_money(text, from->integer, cast.style);
    } else {
        char *digits = builder_reserve(text, FORMAT_BYTES);
        char *end = from->type.scale
                        ? format_decimal(digits, from->integer, from->type.scale, false)
                        : format_integer(digits, from->integer);
        text->len = (size_t)(end - digits);
    }
    return builder_str(text);
}

// Strings and dates are cut. A number that has too little room is never shown in part.
static ErrorCode to_text(Cast cast, const Value *from, Value *out) {
    Type type = from->type;
    out->text = tsql_is_text(type) ? from->text : text_of(cast, from);
    if (cast.to.length && out->text.len > (size_t)cast.to.length && tsql_never_cut(type)) {
        if (type.kind > TYPE_INT32 || tsql_is_unicode(cast.to)) return E_OVERFLOW;
        out->text = STR("*");
    }
    // Money alone is padded on the left.
    if (tsql_is_money(type) && tsql_is_padded(cast.to)) {
        out->text = str_format(cast.text->arena, "%*.*s", cast.to.length, STR_ARG(out->text));
    }
    tsql_fit_length(cast.text->arena, cast.to, &out->text);
    return E_NONE;
}

static ErrorCode with_binary(Cast cast, const Value *from, Value *out) {
    ErrorCode failure = tsql_cast_binary(cast, from, out);
    if (!failure && tsql_has_length(cast.to))
        tsql_fit_length(cast.text->arena, cast.to, &out->text);
    return failure;
}

Converter *tsql_converter(Type from, Type to) {
    if (from.kind == TYPE_BINARY || to.kind == TYPE_BINARY) return with_binary;
    if (tsql_is_text(to)) return to_text;
    if (to.kind == TYPE_GUID) return text_to_guid;
    if (tsql_is_text(from)) return tsql_is_temporal(to) ? text_to_time : text_to_number;
    if (tsql_is_temporal(from)) return tsql_is_temporal(to) ? time_to_time : time_to_number;
    return tsql_is_temporal(to) ? number_to_time : number_to_number;
}

ErrorCode tsql_cast_value(Cast cast, const Value *from, Value *out) {
    *out = (Value){.type = cast.to};
    return tsql_converter(from->type, cast.to)(cast, from, out);
}
