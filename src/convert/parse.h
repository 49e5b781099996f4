// Text to values, for data files, both languages' conversions and the Delta log.
// Each takes exactly `text`, with blanks around it allowed, and reads no byte outside it.
#pragma once

#include "base/type.h"
#include "convert/calendar.h"
#include "convert/culture.h"

typedef enum {
    PARSE_OK,
    PARSE_ROUNDED,  // There is a value, but digits that the type lacks were lost.
    PARSE_INVALID,
    PARSE_OVERFLOW,
} ParseResult;

static inline bool parse_succeeded(ParseResult result) { return result <= PARSE_ROUNDED; }

static inline bool is_digit_byte(char c) { return c >= '0' && c <= '9'; }
static inline bool is_blank_byte(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
Str trim_blanks(Str text);

typedef enum {
    NUMBER_THOUSANDS = 1,   // Commas before the point, as Decimal.Parse takes.
    NUMBER_HALF_AWAY = 2,   // Round halves away from zero, as T-SQL does, and not to even.
    NUMBER_D_EXPONENT = 4,  // 1D2 is 1E2, as in a data file.
    NUMBER_EXPONENT = 8,    // A decimal may have one too.
} NumberStyle;

ParseResult parse_integer(Str text, Type type, Int128 *out);
ParseResult parse_decimal(Str text, Type type, NumberStyle style, Int128 *unscaled);
// For a float or a double. Takes an exponent, Infinity and NaN.
ParseResult parse_real(Str text, Type type, NumberStyle style, double *out);
// The float or double nearest to digits * 10^exponent, for an exponent within EXACT_EXPONENT of 0.
enum { EXACT_EXPONENT = 27 };
double real_from_digits(uint64_t digits, int exponent, TypeKind kind);

// .NET's NumberStyles.
typedef enum {
    STYLE_LEADING_BLANKS = 1,
    STYLE_TRAILING_BLANKS = 2,
    STYLE_LEADING_SIGN = 4,
    STYLE_TRAILING_SIGN = 8,
    STYLE_BRACKETS = 16,
    STYLE_POINT = 32,
    STYLE_THOUSANDS = 64,
    STYLE_EXPONENT = 128,
    STYLE_CURRENCY = 256,
    STYLE_HEXADECIMAL = 512,
    STYLES_INTEGER = STYLE_LEADING_BLANKS | STYLE_TRAILING_BLANKS | STYLE_LEADING_SIGN,
    STYLES_NUMBER = STYLES_INTEGER | STYLE_TRAILING_SIGN | STYLE_POINT | STYLE_THOUSANDS,
    STYLES_FLOAT = STYLES_INTEGER | STYLE_POINT | STYLE_EXPONENT,
} NumberStyles;
// `out` arrives with its type, which is a number's, and an integer's for hexadecimal.
ParseResult parse_styled(Builder *scratch, Str text, NumberStyles styles, const Culture *culture,
                         Value *out);
// Bare digits in a base up to 16. They are the integer's bits, so they may set its sign.
ParseResult parse_bits(Str text, unsigned base, Type type, Int128 *out);

ParseResult parse_bool(Str text, bool *out);
// As DateTime.Parse in en-US: ISO 8601, M/d/yyyy and month names. An offset converts to UTC.
// Text with no year is invalid, where .NET would take the clock's.
ParseResult parse_timestamp(Str text, int64_t *us);

typedef struct {
    const Culture *culture;
    int64_t now_us;     // Supplies the date or the year where the text has none.
    bool skips_blanks;  // Between the parts of an exact format.
} TimeReading;
// As DateTimeOffset.Parse: the time stays local.
ParseResult parse_moment(Str text, const TimeReading *how, Moment *out);
// As TimeSpan.Parse.
ParseResult parse_timespan(Str text, int64_t *us);

ParseResult parse_guid(Str text, char out[36]);
int hex_digit(char c);  // Negative for any other character.
// `out` has room for text.len / 2 bytes.
ParseResult parse_hex(Str text, char *out, size_t *size);

// Any storable type, as a field of a data file. A char is its code.
ParseResult parse_value(Arena *arena, Str text, Type type, Value *out);
