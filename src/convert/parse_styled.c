// Numbers as a culture and NumberStyles allow them. They are respelled for the plain parsers.
#include <ctype.h>
#include <math.h>

#include "convert/parse.h"

typedef struct {
    Str rest;
    NumberStyles styles;
    const Culture *culture;
    bool has_sign, has_currency, in_brackets, negative;
} Reading;

static inline bool take(Reading *r, NumberStyles style, const char *word) {
    TRY(r->styles & style && (!*word || (r->rest.len && r->rest.ptr[0] == *word)));
    TRY(str_starts_with(r->rest, str_from(word)));
    r->rest = str_slice(r->rest, strlen(word), r->rest.len);
    return true;
}

static bool take_blank(Reading *r, NumberStyles style) {
    return r->rest.len && is_blank_byte(r->rest.ptr[0]) &&
           take(r, style, (char[]){r->rest.ptr[0], 0});
}

static bool take_sign(Reading *r, NumberStyles style) {
    TRY(!r->has_sign);
    r->negative = take(r, style, "-");
    return r->has_sign = r->negative || take(r, style, "+");
}

static bool take_currency(Reading *r) {
    return !r->has_currency && (r->has_currency = take(r, STYLE_CURRENCY, r->culture->currency));
}

static bool take_prefix(Reading *r) {
    if (!r->has_sign && take(r, STYLE_BRACKETS, "("))
        return r->has_sign = r->negative = r->in_brackets = true;
    if ((!r->has_sign || r->has_currency) && take_blank(r, STYLE_LEADING_BLANKS)) return true;
    return take_sign(r, STYLE_LEADING_SIGN) || take_currency(r);
}

static bool take_suffix(Reading *r) {
    if (r->in_brackets && take(r, STYLE_BRACKETS, ")")) return !(r->in_brackets = false);
    return take_blank(r, STYLE_TRAILING_BLANKS) || take_sign(r, STYLE_TRAILING_SIGN) ||
           take_currency(r);
}

static bool copy_digits(Reading *r, Builder *out) {
    size_t count = 0;
    while (count < r->rest.len && is_digit_byte(r->rest.ptr[count])) count++;
    builder_add(out, str_slice(r->rest, 0, count));
    r->rest = str_slice(r->rest, count, r->rest.len);
    return count;
}

// A plain blank may stand for one that does not break.
static bool take_group(Reading *r) {
    return take(r, STYLE_THOUSANDS, r->culture->group) ||
           (!strcmp(r->culture->group, "\u00A0") && take(r, STYLE_THOUSANDS, " "));
}

// Digits alone, or with a point after some of them, need no respelling.
static bool is_plain(const Reading *r) {
    bool takes_point = r->styles & STYLE_POINT && r->culture->point == '.';
    for (size_t i = 0; i < r->rest.len; i++) {
        if (is_digit_byte(r->rest.ptr[i])) continue;
        TRY(takes_point && i && r->rest.ptr[i] == '.');
        takes_point = false;
    }
    return r->rest.len;
}

static bool respell(Reading *r, Builder *out) {
    out->len = 0;
    builder_char(out, '+');
    while (take_prefix(r)) continue;
    bool has_digits = copy_digits(r, out);
    while (has_digits && take_group(r)) copy_digits(r, out);
    if (take(r, STYLE_POINT, (char[]){r->culture->point, 0})) {
        builder_char(out, '.');
        has_digits |= copy_digits(r, out);
    }
    if (take(r, STYLE_EXPONENT, "e") || take(r, STYLE_EXPONENT, "E")) {
        bool negative = take(r, STYLE_EXPONENT, "-");
        if (!negative) take(r, STYLE_EXPONENT, "+");
        builder_add(out, negative ? STR("e-") : STR("e"));
        TRY(copy_digits(r, out));
    }
    while (take_suffix(r)) continue;
    while (r->rest.len && !r->rest.ptr[r->rest.len - 1]) r->rest.len--;
    if (r->negative) out->ptr[0] = '-';
    return has_digits && !r->in_brackets && !r->rest.len;
}

ParseResult parse_bits(Str text, unsigned base, Type type, Int128 *out) {
    static const char digits[] = "0123456789abcdef";
    *out = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(digits, tolower((uint8_t)text.ptr[i]), base);
        if (!digit) return PARSE_INVALID;
        *out = *out * base + (digit - digits);
        if (*out >> 8 * type_width(type)) return PARSE_OVERFLOW;
    }
    if (*out > type_max(type)) *out -= (Int128)1 << 8 * type_width(type);
    return text.len ? PARSE_OK : PARSE_INVALID;
}

static bool read_word(Str text, const Culture *culture, double *out) {
    *out = str_is(text, culture->infinity)         ? INFINITY
           : str_is(text, culture->minus_infinity) ? -INFINITY
                                                   : NAN;
    return !isnan(*out) || str_is(text, "NaN");
}

ParseResult parse_styled(Builder *scratch, Str text, NumberStyles styles, const Culture *culture,
                         Value *out) {
    Type type = out->type;
    Reading r = {text, styles, .culture = culture};
    if (styles & STYLE_HEXADECIMAL) {
        while (take_blank(&r, STYLE_LEADING_BLANKS)) continue;
        while (styles & STYLE_TRAILING_BLANKS && r.rest.len &&
               is_blank_byte(r.rest.ptr[r.rest.len - 1])) {
            r.rest.len--;
        }
        return parse_bits(r.rest, 16, type, &out->integer);
    }
    bool is_respelled = !is_plain(&r);
    if (is_respelled && !respell(&r, scratch)) {
        bool is_word = type_is_real(type) && read_word(trim_blanks(text), culture, &out->real);
        return is_word ? PARSE_OK : PARSE_INVALID;
    }
    if (is_respelled) text = builder_str(scratch);
    if (type_is_real(type)) return parse_real(text, type, 0, &out->real);
    if (type.kind == TYPE_DECIMAL) return parse_decimal(text, type, NUMBER_EXPONENT, &out->integer);
    ParseResult result = parse_decimal(text, DECIMAL(38, 0), NUMBER_EXPONENT, &out->integer);
    bool fits =
        result == PARSE_OK && out->integer >= type_min(type) && out->integer <= type_max(type);
    return fits ? PARSE_OK : PARSE_OVERFLOW;
}
