// Text to values: Parse for every type, and the class Convert.
#include <ctype.h>

#include "convert/parse.h"
#include "expr/cast.h"
#include "expr/unicode.h"
#include "usql/classes.h"
#include "usql/kernels.h"

static ParseResult parse_char(Str text, Int128 *out) {
    if (utf16_length(text) != 1) return PARSE_INVALID;
    *out = utf8_take(&text);
    return PARSE_OK;
}

static ParseResult parse_text(Arena *arena, Str text, Value *out) {
    Type type = out->type;
    if (type_is_integer(type)) return parse_integer(text, type, &out->integer);
    if (type_is_real(type)) return parse_real(text, type, NUMBER_THOUSANDS, &out->real);
    if (type.kind == TYPE_DECIMAL)
        return parse_decimal(text, type, NUMBER_THOUSANDS, &out->integer);
    if (type.kind == TYPE_CHAR) return parse_char(text, &out->integer);
    return parse_value(arena, text, type, out);
}

static bool refuse_text(Call *call, size_t row, ParseResult result) {
    const char *text = call_show(call, 0, row), *type = type_name(call->result.type);
    if (result == PARSE_INVALID)
        return THROW(call, E_CONVERSION, "%s is not a valid %s", text, type);
    return THROW(call, E_OVERFLOW, "overflow: %s is outside the range of %s", text, type);
}

bool parse_kernel(Call *call) {
    EACH_ROW (row, call) {
        Value value = {.type = type_nullable(call->result.type, false)};
        ParseResult result = parse_text(call->arena, call_text(call, 0, row), &value);
        if (!parse_succeeded(result)) return refuse_text(call, row, result);
        call_set_value(call, row, &value);
    }
    return true;
}

static bool take_base(Call *call, size_t row, unsigned *base) {
    *base = (unsigned)call_int(call, 1, row);
    return *base == 2 || *base == 8 || *base == 10 || *base == 16 ||
           THROW(call, E_BAD_ARGUMENT, "the base is 2, 8, 10 or 16, not %d", (int)*base);
}

static const char base_digits[] = "0123456789abcdef";

static UInt128 all_bits(Type type) { return ((UInt128)1 << 8 * type_width(type)) - 1; }

// The digits are the value's bits, so they may set its sign.
static ParseResult parse_bits(Str text, unsigned base, Type type, Int128 *out) {
    bool marked = str_starts_with(text, STR("0x")) || str_starts_with(text, STR("0X"));
    if (base == 16 && marked) text = str_slice(text, 2, text.len);
    *out = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(base_digits, tolower((uint8_t)text.ptr[i]), base);
        if (!digit) return PARSE_INVALID;
        *out = *out * base + (digit - base_digits);
        if ((UInt128)*out > all_bits(type)) return PARSE_OVERFLOW;
    }
    return text.len ? PARSE_OK : PARSE_INVALID;
}

static bool parse_in_base(Call *call) {
    Type type = call->result.type;
    EACH_ROW (row, call) {
        unsigned base;
        TRY(take_base(call, row, &base));
        Str text = vector_is_null(&call->args[0], row) ? STR("0") : call_text(call, 0, row);
        Int128 n;
        ParseResult result =
            base == 10 ? parse_integer(text, type, &n) : parse_bits(text, base, type, &n);
        if (!parse_succeeded(result)) return refuse_text(call, row, result);
        vector_set_integer(&call->result, row, n);
    }
    return true;
}

static bool format_in_base(Call *call) {
    EACH_ROW (row, call) {
        unsigned base;
        TRY(take_base(call, row, &base));
        Int128 n = vector_integer(&call->args[0], row);
        bool negative = base == 10 && n < 0;
        uint64_t bits = (uint64_t)(negative ? (UInt128)-n : n & all_bits(call->args[0].type));
        char text[8 * sizeof bits], *end = text + sizeof text, *start = end;
        do {
            *--start = base_digits[bits % base];
        } while (bits /= base);
        if (negative) *--start = '-';
        call_set_text(call, row, (Str){start, (size_t)(end - start)});
    }
    return true;
}

// Null if Convert has no way from one type to the other.
static const Expr *convert_value(const Site *at, const Expr *e, Type to) {
    static const Function parse = {"Convert", .kernel = parse_kernel};
    Type from = e->type;
    if (type_same(from, to) || type_widens(from, to)) return convert(at, e, to);
    if (from.kind == TYPE_STRING) return lifted_call(at, &parse, to, EXPRS(at->arena, e));
    if (to.kind == TYPE_BOOL && type_is_number(from)) {
        const Expr *zero = expand_default(at, type_nullable(from, false), (Exprs){0});
        return expr_compare(at->arena, OP_NOT_EQUAL, false, e, zero);
    }
    if (!is_castable(from) || !is_arithmetic(to)) return NULL;
    return lifted_call(at, &rounding_cast, to, EXPRS(at->arena, e));
}

// A null becomes the type's default.
static const Expr *convert_to(const Site *at, Type result, Exprs args) {
    const Expr *e = convert_value(at, args.items[0], result);
    return e && e->type.nullable ? value_or_default(at, result, EXPRS(at->arena, e)) : e;
}

static const Expr *convert_to_string(const Site *at, Type result, Exprs args) {
    const Expr *e = args.items[0];
    return e->type.kind == TYPE_STRING ? e
                                       : site_call(at, &concatenation, result, EXPRS(at->arena, e));
}

#define TO(name, class, expansion)                                \
    EXPANDED(STATIC_METHOD, class, name, (CS_OBJECT), expansion), \
        EXPANDED(STATIC_METHOD, class, name, (CS_OBJECT, CS_CULTURE), expansion)
#define TO_INTEGER(name, class)  \
    TO(name, class, convert_to), \
        STATIC(class, name, (CS_STRING, CS_INT), .kernel = parse_in_base, .sees_null = true)

const Member convert_members[] = {
    TO("ToBoolean", CS_BOOL, convert_to),
    TO_INTEGER("ToSByte", CS_SBYTE),
    TO_INTEGER("ToByte", CS_BYTE),
    TO_INTEGER("ToInt16", CS_SHORT),
    TO_INTEGER("ToUInt16", CS_USHORT),
    TO_INTEGER("ToInt32", CS_INT),
    TO_INTEGER("ToUInt32", CS_UINT),
    TO_INTEGER("ToInt64", CS_LONG),
    TO_INTEGER("ToUInt64", CS_ULONG),
    TO("ToSingle", CS_FLOAT, convert_to),
    TO("ToDouble", CS_DOUBLE, convert_to),
    TO("ToDecimal", CS_DECIMAL, convert_to),
    TO("ToChar", CS_CHAR, convert_to),
    TO("ToDateTime", CS_DATETIME, convert_to),
    TO("ToString", CS_STRING, convert_to_string),
    STATIC(CS_STRING, "ToString", (CS_INT, CS_INT), .kernel = format_in_base),
    STATIC(CS_STRING, "ToString", (CS_LONG, CS_INT), .kernel = format_in_base),
    {0},
};
