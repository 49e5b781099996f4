// Converts values between T-SQL's types, as CAST and CONVERT do.
#pragma once

#include <math.h>

#include "convert/tsql_time.h"
#include "expr/decimal.h"
#include "expr/function.h"
#include "tsql/types.h"

// Styles below this stand for the orders of SET DATEFORMAT.
enum { NO_STYLE = -1 };

typedef struct {
    Type to;
    int style;
    Builder *text;  // Starts empty. A result with a cell may lie in it.
} Cast;

// `from` is not null, and its type has a conversion to `cast.to`. Gives E_NONE or what went wrong.
ErrorCode tsql_cast_value(Cast cast, const Value *from, Value *out);
// The same for many values of one type; `out` has its type already.
typedef ErrorCode Converter(Cast cast, const Value *from, Value *out);
Converter *tsql_converter(Type from, Type to);
ErrorCode tsql_cast_moment(Cast cast, Moment moment, Value *out);

// A fraction is cut off for an integer, unless it is money's.
static inline bool tsql_cast_rounds(Type from, Type to) {
    return to.kind == TYPE_DECIMAL || tsql_is_money(from);
}
// Most reals are far enough from a half for a product in doubles to round as the exact one does.
// The result may have more digits than `digits` allows.
static inline bool tsql_real_to_exact(double real, Type digits, Rounding rounding, Int128 *out) {
    double scaled = digits.scale <= 18 ? real * (double)(int64_t)power_of_ten(digits.scale) : NAN;
    if (!(fabs(scaled) < 0x1p40)) return decimal_from_bits(real, digits, rounding, out);
    int64_t whole = (int64_t)scaled;
    double past_half = rounding == ROUND_HALF_AWAY ? fabs(scaled - (double)whole) - 0.5 : -1;
    if (fabs(past_half) < 0x1p-10) return decimal_from_bits(real, digits, rounding, out);
    *out = whole + (past_half > 0) * (real < 0 ? -1 : 1);
    return true;
}
// Whether its text overflows a short string.
static inline bool tsql_never_cut(Type t) { return tsql_is_numeric(t) || t.kind == TYPE_GUID; }

// cast_kernel.c. The second argument, if there is one, is the style.
extern const Function tsql_strict_cast, tsql_trying_cast, tsql_safe_cast;
extern const Function tsql_date_cast;  // From a timestamp.
// Only conversions to and from text have styles; the others ignore one.
bool tsql_style_exists(Type from, Type to, int style);

// cast_binary.c: one of the two types is binary. The result is not yet fitted to its length.
ErrorCode tsql_cast_binary(Cast cast, const Value *from, Value *out);
// Code page 1252. A character that it lacks gives -1.
int32_t tsql_code_page_point(uint8_t byte);
int tsql_code_page_byte(int32_t point);
// The bytes that Synapse stores for a string of `type`: `text`, or what replaces `buffer`'s.
Str tsql_encode(Builder *buffer, Str text, Type type);

// cast_packed.c: the bytes of numbers, dates and times.
void tsql_pack(Cast cast, const Value *from);
ErrorCode tsql_unpack(Cast cast, Str bytes, Value *out);

enum { MOST_DAYS = 4000000 };  // Beyond every date, and far from overflowing.

// A datetime as a number.
static inline double tsql_days_of(int64_t us, bool is_whole) {
    double days = (double)(us - BASE_DATE_US) / DAY_US;
    return is_whole ? floor(days + 0.5) : days;
}
