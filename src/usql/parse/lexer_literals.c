// C#'s literals: numbers, characters, and plain, verbatim and interpolated strings.
#include <ctype.h>
#include <math.h>

#include "convert/parse.h"
#include "convert/unicode.h"
#include "usql/parse/rules.h"

enum { LAST_UNIT = 0xFFFF, LAST_POINT = 0x10FFFF };

static bool fail_number(Lexer *l, ErrorCode code, size_t start, const char *problem) {
    return FAIL(l->diag, code, lexer_pos(l, start), "the number %s %s",
                diag_show(lexer_since(l, start)).text, problem);
}

static int digit_value(int digit) {
    return isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10;
}

// Its type is the first of int, uint, long and ulong that holds it and that its suffix allows.
static bool add_integer(Lexer *l, size_t start, Str digits, int base, Str suffix) {
    if (!digits.len || (suffix.len && !words_contain("u l ul lu", suffix, true))) {
        return fail_number(l, E_SYNTAX, start, "is malformed");
    }
    Int128 n = 0;
    for (size_t i = 0; i < digits.len && n <= UINT64_MAX; i++) {
        n = n * base + digit_value(digits.ptr[i]);
    }
    bool wants_unsigned = words_contain("u ul lu", suffix, true);
    bool wants_long = words_contain("l ul lu", suffix, true);
    for (Type type = {.kind = wants_long ? TYPE_INT64 : TYPE_INT32}; type_is_integer(type);
         type.kind++) {
        if (n > type_max(type) || (wants_unsigned && !type_is_unsigned(type))) continue;
        lexer_add_literal(l, start, value_integer(type, n));
        return true;
    }
    return fail_number(l, E_OVERFLOW, start, "is too large for an integer");
}

static bool add_real(Lexer *l, size_t start, Str digits, Type type) {
    Value value = {.type = type};
    if (!parse_succeeded(parse_real(digits, type, 0, &value.real)) || isinf(value.real)) {
        return fail_number(l, E_OVERFLOW, start, "is too large for its type");
    }
    lexer_add_literal(l, start, value);
    return true;
}

static bool add_decimal(Lexer *l, size_t start, Str digits) {
    Value value = {.type = DECIMAL(38, 18)};
    if (!parse_succeeded(parse_decimal(digits, value.type, NUMBER_EXPONENT, &value.integer))) {
        return fail_number(l, E_OVERFLOW, start, "overflows decimal, which stays below 1e20");
    }
    lexer_add_literal(l, start, value);
    return true;
}

static Str take_suffix(Lexer *l) {
    size_t start = l->at;
    lexer_take_word(l, "");
    return lexer_since(l, start);
}

static bool add_bytes(Lexer *l, size_t start, Str digits) {
    Value value;
    if (!parse_succeeded(parse_value(l->arena, digits, NULLABLE(BINARY), &value))) {
        return fail_number(l, E_SYNTAX, start, "is malformed");
    }
    lexer_add_literal(l, start, value);
    return true;
}

// CREATE ASSEMBLY may give the files themselves, in hexadecimal.
static bool in_assembly(const Lexer *l) {
    enum { MOST_TOKENS_BACK = 200 };
    for (size_t i = l->tokens.count; i-- > 0 && l->tokens.count - i < MOST_TOKENS_BACK;) {
        if (str_is(l->tokens.items[i].text, ";")) break;
        if (str_is(l->tokens.items[i].text, "ASSEMBLY")) return true;
    }
    return false;
}

bool usql_scan_number(Lexer *l) {
    size_t start = l->at;
    if (lexer_take(l, "0x") || lexer_take(l, "0X")) {
        while (isxdigit(lexer_peek(l, 0))) l->at++;
        Str digits = lexer_since(l, start + 2);
        if (digits.len > 2 * sizeof(uint64_t) && in_assembly(l)) return add_bytes(l, start, digits);
        return add_integer(l, start, digits, 16, take_suffix(l));
    }
    lexer_take_digits(l);
    bool is_real = isdigit(lexer_peek(l, 1)) && lexer_take(l, ".") && lexer_take_digits(l);
    is_real |= lexer_take_exponent(l);
    Str digits = lexer_since(l, start), suffix = take_suffix(l);
    if (words_contain("m", suffix, true)) return add_decimal(l, start, digits);
    if (words_contain("f", suffix, true)) return add_real(l, start, digits, TYPE(FLOAT));
    if (words_contain("d", suffix, true) || (is_real && !suffix.len)) {
        return add_real(l, start, digits, TYPE(DOUBLE));
    }
    if (is_real) return fail_number(l, E_SYNTAX, start, "is malformed");
    return add_integer(l, start, digits, 10, suffix);
}

static bool take_hex(Lexer *l, int least_digits, int most_digits, int32_t *out) {
    int64_t n = 0;
    int count = 0;
    for (; count < most_digits && isxdigit(lexer_peek(l, 0)); count++, l->at++) {
        n = n * 16 + digit_value(lexer_peek(l, 0));
    }
    *out = (int32_t)n;
    return count >= least_digits && n <= LAST_POINT;
}

// One character or escape. It may be half of a surrogate pair.
static bool scan_element(Lexer *l, int32_t *point) {
    static const char letters[] = "'\"\\0abfnrtv", meanings[] = "'\"\\\0\a\b\f\n\r\t\v";
    size_t start = l->at;
    *point = lexer_take_character(l);
    if (*point != '\\') return true;
    int32_t letter = lexer_take_character(l);
    const char *simple = letter && letter < 0x80 ? strchr(letters, letter) : NULL;
    if (simple) *point = (uint8_t)meanings[simple - letters];
    if (simple || (letter == 'x' && take_hex(l, 1, 4, point)) ||
        (letter == 'u' && take_hex(l, 4, 4, point)) ||
        (letter == 'U' && take_hex(l, 8, 8, point))) {
        return true;
    }
    diag_set(l->diag, E_SYNTAX, lexer_pos(l, start), "unknown escape sequence %s",
             diag_show(lexer_since(l, start)).text);
    diag_hint(l->diag, "Write a backslash as \\\\, or put @ before the string's opening quote.");
    return false;
}

bool usql_scan_char(Lexer *l) {
    size_t start = l->at++;
    int32_t point = 0;
    bool empty = lexer_peek(l, 0) == '\'';
    if (!empty) TRY(scan_element(l, &point));
    if (empty || point > LAST_UNIT || !lexer_take(l, "'")) {
        diag_set(l->diag, E_SYNTAX, lexer_pos(l, start),
                 "single quotes hold exactly one character");
        diag_hint(l->diag, "Write a string in double quotes.");
        return false;
    }
    lexer_add_literal(l, start, value_integer(TYPE(CHAR), point));
    return true;
}

// Joins two escapes that make a surrogate pair.
static bool scan_code_point(Lexer *l, int32_t *point) {
    TRY(scan_element(l, point));
    if (!utf16_is_surrogate(*point)) return true;
    size_t second = l->at;
    int32_t low;
    TRY(scan_element(l, &low));
    if (!utf16_join(point, low)) l->at = second;
    return true;
}

typedef struct {
    size_t start;
    bool verbatim, interpolated;
    size_t holes;
    Builder text;
} StringScan;

static bool scan_text_character(Lexer *l, StringScan *s) {
    int32_t point;
    if (s->verbatim) {
        point = lexer_take(l, "\"\"") ? '"' : lexer_take_character(l);
    } else {
        TRY(scan_code_point(l, &point));
    }
    builder_point(&s->text, point);
    return true;
}

// Adds the tokens of a hole's expression, which ends at a "}", "," or ":" outside brackets.
static bool scan_hole_expression(Lexer *l) {
    if (++l->depth > MOST_DEPTH) {
        return FAIL(l->diag, E_LIMIT, lexer_pos(l, l->at), "strings are nested too deep");
    }
    for (int open = 0;;) {
        TRY(lexer_skip_space(l, "//", false));
        if (lexer_done(l) || (open <= 0 && strchr("},:", lexer_peek(l, 0)))) break;
        size_t first = l->tokens.count;
        TRY(usql_scan(l));
        Str text = l->tokens.items[first].text;
        open += words_contain("( [ {", text, false) - words_contain(") ] }", text, false);
    }
    l->depth--;
    return true;
}

// hole = "{" expression [ "," width ] [ ":" format ] "}", which the format gets as {n,width:format}
static bool scan_hole(Lexer *l, StringScan *s) {
    size_t start = l->at;
    TRY(lexer_add_symbol(l, "{") && scan_hole_expression(l));
    builder_format(&s->text, "{%zu", s->holes++);
    while (lexer_peek(l, 0) != '}') {
        if (lexer_done(l) || lexer_peek(l, 0) == '"') {
            return FAIL(l->diag, E_SYNTAX, lexer_pos(l, start), "the closing } is missing");
        }
        TRY(scan_text_character(l, s));
    }
    builder_char(&s->text, '}');
    return lexer_add_symbol(l, "}");
}

static bool scan_string_part(Lexer *l, StringScan *s) {
    int next = lexer_peek(l, 0);
    if (lexer_done(l) || (!s->verbatim && (next == '\n' || next == '\r'))) {
        return FAIL(l->diag, E_SYNTAX, lexer_pos(l, s->start), "the closing \" is missing");
    }
    if (s->interpolated && (lexer_take(l, "{{") || lexer_take(l, "}}"))) {
        builder_add(&s->text, lexer_since(l, l->at - 2));
        return true;
    }
    if (s->interpolated && next == '{') return scan_hole(l, s);
    return scan_text_character(l, s);
}

bool usql_scan_string(Lexer *l) {
    StringScan s = {.start = l->at, .text.arena = l->arena};
    s.interpolated = lexer_take(l, "$");
    s.verbatim = lexer_take(l, "@");
    l->at++;
    size_t index = l->tokens.count;
    lexer_add(l, s.interpolated ? TOKEN_TEMPLATE : TOKEN_LITERAL, s.start);
    while (lexer_peek(l, 0) != '"' || (s.verbatim && lexer_peek(l, 1) == '"')) {
        if (scan_string_part(l, &s)) continue;
        l->tokens.count = index;
        return false;
    }
    l->at++;
    Value value = value_text(TYPE(STRING), builder_str(&s.text));
    l->tokens.items[index].text = lexer_since(l, s.start);
    l->tokens.items[index].value = CLONE(l->scratch, value);
    return true;
}
