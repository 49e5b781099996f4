#include "tsql/cast.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "convert/format.h"
#include "convert/parse.h"
#include "expr/decimal.h"
#include "expr/unicode.h"
#include "tsql/date_text.h"

static ErrorCode unless(bool ok, ErrorCode failure) { return ok ? E_NONE : failure; }

static double real_of(const Value *number) {
    if (type_is_real(number->type)) return number->real;
    return decimal_to_real((Decimal){number->integer, number->type.scale});
}

// A fraction is cut off for an integer, and rounded for a decimal.
static ErrorCode number_to_number(Type to, const Value *from, Value *out) {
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
    Rounding rounding = to.kind == TYPE_DECIMAL ? ROUND_HALF_AWAY : ROUND_TO_ZERO;
    Type digits = tsql_as_decimal(to);
    bool fits = type_is_real(from->type)
                    ? decimal_from_real(from->real, MOST_PRECISION, digits, rounding, &out->integer)
                    : decimal_rescale((Decimal){from->integer, from->type.scale}, digits, rounding,
                                      &out->integer);
    return unless(fits && out->integer >= type_min(to) && out->integer <= type_max(to), E_OVERFLOW);
}

static ErrorCode text_to_whole(Type to, Str text, Value *out) {
    bool truth;
    if (!text.len || str_is(text, "+") || str_is(text, "-")) return E_NONE;
    if (to.kind == TYPE_BOOL && parse_succeeded(parse_bool(text, &truth))) {
        out->integer = truth;
        return E_NONE;
    }
    ParseResult result =
        parse_integer(text, to.kind == TYPE_BOOL ? TYPE(INT64) : to, &out->integer);
    if (result == PARSE_INVALID) return E_CONVERSION;
    if (to.kind != TYPE_BOOL) return unless(result == PARSE_OK, E_OVERFLOW);
    out->integer = result == PARSE_OVERFLOW || out->integer;
    return E_NONE;
}

static ErrorCode text_to_number(Type to, Str text, Value *out) {
    text = trim_blanks(text);
    if (tsql_is_whole(to)) return text_to_whole(to, text, out);
    ParseResult result = PARSE_OK;
    if (to.kind == TYPE_DECIMAL) {
        result = parse_decimal(text, to, NUMBER_HALF_AWAY, &out->integer);
    } else if (text.len) {
        result = parse_real(text, to, NUMBER_D_EXPONENT, &out->real);
        if (parse_succeeded(result) && !isfinite(out->real)) result = PARSE_INVALID;
    }
    return result == PARSE_OVERFLOW ? E_OVERFLOW : unless(parse_succeeded(result), E_BAD_NUMBER);
}

static ErrorCode to_number(Type to, const Value *from, Value *out) {
    if (from->type.kind == TYPE_STRING) return text_to_number(to, from->text, out);
    if (from->type.kind != TYPE_TIMESTAMP) return number_to_number(to, from, out);
    double days = (double)(from->integer - BASE_DATE_US) / DAY_US;
    Value number = value_real(TYPE(DOUBLE), tsql_is_whole(to) ? floor(days + 0.5) : days);
    return number_to_number(to, &number, out);
}

static ErrorCode to_time(Cast cast, const Value *from, Value *out) {
    enum { MOST_DAYS = 4000000 };
    int64_t us;
    if (from->type.kind == TYPE_STRING) {
        if (!tsql_parse_date(from->text, cast.style, &us)) return E_BAD_DATE;
    } else if (tsql_is_temporal(from->type)) {
        us = tsql_microseconds(from->type, from->integer);
    } else {
        double days = real_of(from);
        if (!(fabs(days) < MOST_DAYS)) return E_OVERFLOW;
        us = BASE_DATE_US + (int64_t)days * DAY_US + llround((days - trunc(days)) * DAY_US);
    }
    return unless(tsql_fit_time(us, cast.to, &out->integer), E_DATE_RANGE);
}

// Only the form with hyphens is taken, and what follows its 36 characters is ignored.
static ErrorCode text_to_guid(Cast cast, Str text, Value *out) {
    enum { GUID_LENGTH = 36 };
    size_t start = str_starts_with(text, STR("{"));
    if (text.len < start + GUID_LENGTH || text.ptr[start + 8] != '-') return E_BAD_GUID;
    char *guid = builder_reserve(cast.text, GUID_LENGTH);
    out->text = (Str){guid, GUID_LENGTH};
    return unless(parse_guid(str_slice(text, start, start + GUID_LENGTH), guid) == PARSE_OK,
                  E_BAD_GUID);
}

// An exponent has three digits.
static void add_real(Builder *out, double real, int style) {
    static const int places[] = {[1] = 7, [2] = 15, [3] = 16, [126] = 15};
    if (style > 0) {
        builder_format(out, "%.*e", places[style], real);
    } else {
        builder_format(out, "%.6g", real);
    }
    const char *exponent = memchr(out->ptr, 'e', out->len);
    if (!exponent) return;
    int power = (int)strtol(exponent + 1, NULL, 10);
    out->len = (size_t)(exponent - out->ptr);
    builder_format(out, "e%+04d", power);
}

static Str text_of(Cast cast, const Value *from) {
    Builder *text = cast.text;
    if (from->type.kind == TYPE_STRING) return from->text;
    if (from->type.kind == TYPE_GUID) {
        builder_map_case(text, from->text, CASE_UPPER);
    } else if (tsql_is_temporal(from->type)) {
        tsql_format_date(text, from, cast.style);
    } else if (type_is_real(from->type)) {
        add_real(text, from->real, cast.style);
    } else {
        char *digits = builder_reserve(text, FORMAT_BYTES);
        text->len =
            (size_t)(format_decimal(digits, from->integer, from->type.scale, false) - digits);
    }
    return builder_str(text);
}

// Strings, dates and binaries are cut. A number that has too little room is never shown in part.
static ErrorCode fit_length(Cast cast, Type from, Str *text) {
    size_t room = (size_t)cast.to.length;
    bool is_string = cast.to.kind == TYPE_STRING, fixed = cast.to.flavor & FLAVOR_FIXED;
    if (!room || (text->len <= room && !fixed)) return E_NONE;
    size_t length = is_string ? utf16_length(*text) : text->len;
    if (length > room && is_string && (tsql_is_numeric(from) || from.kind == TYPE_GUID)) {
        if (from.kind > TYPE_INT32 || tsql_is_unicode(cast.to)) return E_OVERFLOW;
        *text = STR("*");
        length = 1;
    }
    if (length > room) {
        if (is_string)
            return unless(utf16_slice(cast.text->arena, *text, 0, room, text), E_INTERNAL);
        text->len = room;
    } else if (fixed) {
        size_t size = text->len + room - length;
        char *padded = memset(arena_alloc(cast.text->arena, size), is_string ? ' ' : 0, size);
        *text = (Str){text->len ? memcpy(padded, text->ptr, text->len) : padded, size};
    }
    return E_NONE;
}

ErrorCode tsql_cast_value(Cast cast, const Value *from, Value *out) {
    *out = (Value){.type = cast.to};
    ErrorCode failure = E_NONE;
    if (from->type.kind == TYPE_BINARY || cast.to.kind == TYPE_BINARY) {
        failure = tsql_cast_binary(cast, from, out);
    } else if (cast.to.kind == TYPE_STRING) {
        out->text = text_of(cast, from);
    } else if (cast.to.kind == TYPE_GUID) {
        failure = text_to_guid(cast, from->text, out);
    } else {
        failure =
            tsql_is_temporal(cast.to) ? to_time(cast, from, out) : to_number(cast.to, from, out);
    }
    return failure ?: fit_length(cast, from->type, &out->text);
}
