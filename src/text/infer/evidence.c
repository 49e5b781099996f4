#include "text/infer/evidence.h"

#include <math.h>
#include <stdio.h>

#include "convert/calendar.h"
#include "convert/format.h"
#include "convert/parse.h"
#include "text/advice/dates.h"
#include "text/advice/numbers.h"

enum {
    AS_INTEGER = 1,
    AS_DECIMAL = 2,
    AS_REAL = 4,
    AS_DATE = 8,
    AS_TIMESTAMP = 16,
    AS_GUID = 32,
    AS_NUMBER = AS_INTEGER | AS_DECIMAL | AS_REAL,
};
enum {
    SAFE_INTEGER_DIGITS = 18,
    SAFE_REAL_DIGITS = 15,
    MOST_REAL_DIGITS = 17,
    SPARE_WHOLE_DIGITS = 4,
    SPARE_PLACES = 2,
    MOST_ODD_WORDS = 10000,
};

static Str take_digits(Str *text) {
    Str digits = {text->ptr, 0};
    while (digits.len < text->len && is_digit_byte(text->ptr[digits.len])) digits.len++;
    *text = str_slice(*text, digits.len, text->len);
    return digits;
}

// Whether the nearest double prints back as the same digits.
static bool survives_as_real(Str text, Str whole, Str fraction) {
    char digits[MOST_REAL_DIGITS], printed[FORMAT_BYTES];
    size_t count = 0;
    for (const char *next = whole.ptr; next < fraction.ptr + fraction.len; next++) {
        if (*next == '.' || (!count && *next == '0')) continue;
        TRY(count < MOST_REAL_DIGITS || *next == '0');
        if (count < MOST_REAL_DIGITS) digits[count++] = *next;
    }
    double real;
    TRY(parse_real(text, TYPE(DOUBLE), 0, &real) == PARSE_OK && (!count || isnormal(real)));
    if (count <= SAFE_REAL_DIGITS) return true;
    snprintf(printed, sizeof printed, "%.*e", (int)count - 1, fabs(real));
    return printed[0] == digits[0] && !memcmp(printed + 2, digits + 1, count - 1);
}

static unsigned number_kinds(Evidence *evidence, Str text) {
    Str rest = text;
    bool negative = str_take_byte(&rest, '-');
    Str whole = take_digits(&rest);
    bool has_point = str_take_byte(&rest, '.');
    Str fraction = take_digits(&rest);
    if (has_point ? !fraction.len : !whole.len) return 0;
    if (whole.len && whole.ptr[0] == '0' && (whole.len > 1 || (negative && !has_point))) return 0;
    if (str_take_byte(&rest, 'e') || str_take_byte(&rest, 'E')) {
        bool has_sign = str_take_byte(&rest, '-') || str_take_byte(&rest, '+');
        bool is_code = !has_point && !has_sign && whole.len > 1;  // As 2310009E13.
        bool is_whole = take_digits(&rest).len && !rest.len;
        return is_whole && !is_code && survives_as_real(text, whole, fraction) ? AS_REAL : 0;
    }
    if (rest.len) return 0;
    evidence->whole_digits = MAX(evidence->whole_digits, whole.len);
    evidence->places = MAX(evidence->places, fraction.len);
    Int128 n;
    bool is_integer = !has_point && (whole.len <= SAFE_INTEGER_DIGITS ||
                                     parse_integer(text, TYPE(INT64), &n) == PARSE_OK);
    bool is_real = whole.len + fraction.len <= SAFE_REAL_DIGITS ||
                   (!(evidence->ruled_out & AS_REAL) && survives_as_real(text, whole, fraction));
    return AS_DECIMAL | (is_integer ? AS_INTEGER : 0) | (is_real ? AS_REAL : 0);
}

// ISO 8601 to the day, the minute, the second or the microsecond, with no offset but Z.
static bool has_iso_shape(Str text) {
    static const char shape[] = "9999-99-99 99:99:99.9999990";
    if (text.len > sizeof "yyyy-MM-dd HH:mm:ss" - 1 && text.ptr[text.len - 1] == 'Z') text.len--;
    TRY(text.len == 10 || text.len == 16 || text.len == 19 ||
        (text.len > 20 && text.len < sizeof shape));
    for (size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];
        TRY(shape[i] == '9' ? is_digit_byte(byte)
                            : byte == shape[i] || (shape[i] == ' ' && byte == 'T'));
    }
    return true;
}

static unsigned time_kinds(Str text, const FieldRules *rules, Arena *scratch) {
    Str pattern = rules->dates.pattern;
    bool is_iso = has_iso_shape(text);
    if (!is_iso && (!pattern.len || memchr(pattern.ptr, 'z', pattern.len))) return 0;
    Value value;
    Diag ignored;
    if (!rules_convert(rules, scratch, text, TYPE(TIMESTAMP), &value, &ignored)) return 0;
    bool has_time = memchr(text.ptr, ':', text.len) || value.integer % DAY_US;
    return AS_TIMESTAMP | (has_time ? 0 : AS_DATE);
}

static unsigned kinds_of(Evidence *evidence, Str text, const FieldRules *rules, Arena *scratch) {
    unsigned kinds = number_kinds(evidence, text);
    char guid[36];
    if (!kinds || (rules->dates.pattern.len && ~evidence->ruled_out & AS_TIMESTAMP))
        kinds |= time_kinds(text, rules, scratch);
    bool is_guid = text.len == sizeof guid && text.ptr[8] == '-' && !parse_guid(text, guid);
    return kinds | (is_guid ? AS_GUID : 0);
}

void evidence_add(Evidence *evidence, Str text, const FieldRules *rules, Arena *scratch) {
    if (!text.len) return;
    evidence->longest = MAX(evidence->longest, text.len);
    // So many words make it a column of text, whatever follows.
    if (evidence->words.count > MOST_ODD_WORDS) return;
    unsigned kinds = kinds_of(evidence, text, rules, scratch);
    evidence->ruled_out |= ~kinds;
    if (kinds) {
        evidence->typed++;
    } else if (is_dressed_number(text)) {
        examples_add(&evidence->dressed, text, has_decimal_comma(text));
    } else if (is_local_date(text) || has_iso_shape(trim_blanks(text))) {
        examples_add(&evidence->dressed, text, date_order_of(text) >= DATE_DAY_FIRST);
    } else if (take_digits(&(Str){text.ptr, text.len}).len < text.len) {
        examples_add(&evidence->words, text, false);
    }
}

const Examples *evidence_oddities(const Evidence *e) {
    if (e->words.count > MIN(e->typed + e->dressed.count, MOST_ODD_WORDS)) return NULL;
    return e->dressed.count ? &e->dressed : e->words.count ? &e->words : NULL;
}

void evidence_merge(Evidence *into, Evidence other) {
    into->ruled_out |= other.ruled_out;
    into->longest = MAX(into->longest, other.longest);
    into->whole_digits = MAX(into->whole_digits, other.whole_digits);
    into->places = MAX(into->places, other.places);
    into->typed += other.typed;
    examples_merge(&into->dressed, &other.dressed);
    examples_merge(&into->words, &other.words);
}

static Type decimal_with_room(Evidence e) {
    size_t scale = e.places ? MIN(e.places + SPARE_PLACES, MOST_PRECISION - e.whole_digits) : 0;
    bool is_short = e.whole_digits + SPARE_WHOLE_DIGITS + scale <= SAFE_INTEGER_DIGITS;
    return DECIMAL(is_short ? SAFE_INTEGER_DIGITS : MOST_PRECISION, (uint8_t)scale);
}

Type evidence_type(Evidence e) {
    enum { LONGEST_LIMITED = MOST_BYTES / 2 };
    unsigned open = e.longest ? ~e.ruled_out : 0;
    if (open & AS_INTEGER) return TYPE(INT64);
    if (open & AS_DECIMAL && e.whole_digits + e.places <= MOST_PRECISION)
        return decimal_with_room(e);
    if (open & AS_REAL) return TYPE(DOUBLE);
    if (open & AS_DATE) return TYPE(DATE);
    if (open & AS_TIMESTAMP) return TYPE(TIMESTAMP);
    if (open & AS_GUID) return TYPE(GUID);
    return (Type){TYPE_STRING, .length = 2 * e.longest <= LONGEST_LIMITED ? LONGEST_LIMITED : 0};
}
