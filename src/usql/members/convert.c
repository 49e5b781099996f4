// The class Convert.
#include "convert/parse.h"
#include "expr/cast.h"
#include "usql/members/member.h"

static bool take_base(Call *call, size_t row, unsigned *base) {
    *base = (unsigned)call_int(call, 1, row);
    return *base == 2 || *base == 8 || *base == 10 || *base == 16 ||
           THROW(call, E_BAD_ARGUMENT, "the base is 2, 8, 10 or 16, not %d", (int)*base);
}

static const char base_digits[] = "0123456789abcdef";

static UInt128 all_bits(Type type) { return ((UInt128)1 << 8 * type_width(type)) - 1; }

static bool parse_in_base(Call *call) {
    Type type = call->result.type;
    EACH_ROW (row, call) {
        unsigned base;
        TRY(take_base(call, row, &base));
        Str text = vector_is_null(&call->args[0], row) ? STR("0") : call_text(call, 0, row);
        if (base != 10 && str_starts_with(text, STR("+"))) text = str_slice(text, 1, text.len);
        bool marked = str_starts_with(text, STR("0x")) || str_starts_with(text, STR("0X"));
        if (base == 16 && marked) text = str_slice(text, 2, text.len);
        Int128 n;
        ParseResult result = trim_blanks(text).len < text.len ? PARSE_INVALID
                             : base == 10                     ? parse_integer(text, type, &n)
                                                              : parse_bits(text, base, type, &n);
        if (!parse_succeeded(result)) return refuse_text(call, row, result == PARSE_OVERFLOW);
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
static const Expr *convert_value(const Site *at, Exprs args, Type to) {
    const Expr *e = args.items[0];
    Type from = e->type;
    if (type_same(from, to) || type_widens(from, to)) return convert(at, e, to);
    if (from.kind == TYPE_STRING)
        return (to.kind == TYPE_CHAR ? expand_parse : expand_lifted_parse)(at, to, args);
    if (to.kind == TYPE_BOOL && type_is_number(from)) {
        const Expr *zero = expand_default(at, type_nullable(from, false), (Exprs){0});
        return expr_compare(at->arena, OP_NOT_EQUAL, false, e, zero);
    }
    if (!is_castable(from) || !is_arithmetic(to)) return NULL;
    return lifted_call(at, &rounding_cast, to, EXPRS(at->arena, e));
}

// A null becomes the type's default.
static const Expr *convert_to(const Site *at, Type result, Exprs args) {
    const Expr *e = convert_value(at, args, result);
    return e && e->type.nullable ? value_or_default(at, result, EXPRS(at->arena, e)) : e;
}

static const Expr *convert_to_string(const Site *at, Type result, Exprs args) {
    static const Function function = {"ToString", .kernel = to_string, .sees_null = true,
                                      .safe = true};
    const Expr *e = args.items[0];
    return e->type.kind == TYPE_STRING ? e : site_call(at, &function, result, args);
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
    STATIC(CS_STRING, "ToString", (CS_BYTE, CS_INT), .kernel = format_in_base),
    STATIC(CS_STRING, "ToString", (CS_SHORT, CS_INT), .kernel = format_in_base),
    STATIC(CS_STRING, "ToString", (CS_INT, CS_INT), .kernel = format_in_base),
    STATIC(CS_STRING, "ToString", (CS_LONG, CS_INT), .kernel = format_in_base),
    {0},
};
