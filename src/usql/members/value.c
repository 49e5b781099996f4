// The members of every value type, of Nullable, and of enumerations, bool and char.
#include <math.h>
#include <utf8proc.h>

#include "usql/members/member.h"

bool same_bytes(Call *call) {
    if (type_has_cells(call->result.type)) {
        EACH_ROW (row, call) call_set_text(call, row, call_text(call, 0, row));
    } else {
        memcpy(call->result.data, call->args[0].data, call->rows * type_width(call->result.type));
    }
    return true;
}

const Expr *expand_cast(const Site *at, Type result, Exprs args) {
    return convert(at, args.items[0], result);
}

const Expr *expand_default(const Site *at, Type result, Exprs args) {
    (void)args;
    Value value = usql_default_value(type_nullable(result, false));
    value.type = result;
    return site_constant(at, value);
}

static bool both_null(Call *call) {
    EACH_ROW (row, call) RESULT(call, bool)
    [row] = vector_is_null(call->args, row) && vector_is_null(call->args + 1, row);
    return true;
}

// Unlike ==, this finds NaN equal to itself, and values of two types different.
const Expr *expand_equals(const Site *at, Type result, Exprs args) {
    const Expr *a = args.items[0], *b = args.items[1];
    if (expr_is_null_constant(b)) return expr_is_null(at->arena, a);
    bool boxed = a->type.nullable || b->type.nullable;
    if (!(boxed ? type_same(a->type, b->type) : value_converts(b, a->type))) {
        static const Function unlike = {"Equals", .kernel = both_null, .sees_null = true,
                                        .safe = true};
        return site_call(at, &unlike, result, args);
    }
    return expr_compare(at->arena, OP_EQUAL, true, a, convert(at, b, a->type));
}

bool compare_values(Call *call) {
    Type type = call->args[0].type;
    bool subtracts = is_arithmetic(type) && type_width(type) < sizeof(int32_t);
    if (type.kind == TYPE_TIMESTAMP || type.kind == TYPE_TIMESPAN || type.kind == TYPE_INT64) {
        const int64_t *a = ARG(call, 0, int64_t), *b = ARG(call, 1, int64_t);
        int32_t *orders = RESULT(call, int32_t);
        for (size_t row = 0; row < call->rows; row++)
            orders[row] = (a[row] > b[row]) - (a[row] < b[row]);
        return true;
    }
    if (!type_has_cells(type) && !type_is_real(type)) {
        EACH_ROW (row, call) {
            Int128 a = vector_integer(&call->args[0], row), b = vector_integer(&call->args[1], row);
            RESULT(call, int32_t)[row] = subtracts ? (int32_t)(a - b) : (a > b) - (a < b);
        }
        return true;
    }
    EACH_ROW (row, call) {
        Value a = vector_get(&call->args[0], row), b = vector_get(&call->args[1], row);
        int order = value_compare(&a, &b);
        order = (order > 0) - (order < 0);
        bool has_nan = type_is_real(type) && isunordered(a.real, b.real);  // It is the least here.
        RESULT(call, int32_t)[row] = has_nan ? -order : order;
    }
    return true;
}

const Member value_members[] = {
    METHOD(CS_STRING, "ToString", (), .kernel = to_string, .safe = true),
    METHOD(CS_STRING, "ToString", (CS_CULTURE), .kernel = to_string, .sees_null = true,
           .safe = true),
    METHOD(CS_INT, "CompareTo", (CS_SELF), .kernel = compare_values, .safe = true),
    EXPANDED(METHOD, CS_BOOL, "Equals", (CS_OBJECT), expand_equals),
    {0},
};

static const Expr *has_value(const Site *at, Type result, Exprs args) {
    (void)result;
    return expr_not(at->arena, expr_is_null(at->arena, args.items[0]));
}

static const Expr *value_of(const Site *at, Type result, Exprs args) {
    (void)result;
    return unwrap(at, args.items[0]);
}

const Expr *value_or_default(const Site *at, Type result, Exprs args) {
    const Expr *other = args.count > 1 ? args.items[1] : expand_default(at, result, args);
    return expr_coalesce(at->arena, result, EXPRS(at->arena, args.items[0], other), at->pos);
}

const Member nullable_members[] = {
    EXPANDED(PROPERTY, CS_BOOL, "HasValue", (), has_value),
    EXPANDED(PROPERTY, CS_SELF, "Value", (), value_of),
    EXPANDED(METHOD, CS_SELF, "GetValueOrDefault", (), value_or_default),
    EXPANDED(METHOD, CS_SELF, "GetValueOrDefault", (CS_SELF), value_or_default),
    METHOD(CS_STRING, "ToString", (), .kernel = to_string, .sees_null = true, .safe = true),
    EXPANDED(METHOD, CS_BOOL, "Equals", (CS_OBJECT), expand_equals),
    {0},
};

const Member bool_members[] = {
    TEXT_CONSTANT(CS_STRING, "TrueString", "True"),
    TEXT_CONSTANT(CS_STRING, "FalseString", "False"),
    {0},
};

static bool has_flag(Call *call) {
    EACH_ROW (row, call)
        RESULT(call, bool)[row] = !(call_int(call, 1, row) & ~call_int(call, 0, row));
    return true;
}

const Member enumeration_members[] = {
    METHOD(CS_BOOL, "HasFlag", (CS_SELF), .kernel = has_flag, .safe = true),
    {0},
};

// The arguments are a char, or a string and a place in it.
static inline bool char_argument(Call *call, size_t row, uint16_t *out) {
    if (call->arg_count == 1) {
        *out = ARG(call, 0, uint16_t)[row];
        return true;
    }
    return utf16_unit(call_text(call, 0, row), (size_t)call_int(call, 1, row), out) ||
           refuse_range(call, row);
}

// The variant has a bit for each Unicode category that passes, or none for white space.
static bool char_is(Call *call) {
    int categories = call->function->variant;
    EACH_ROW (row, call) {
        uint16_t c;
        TRY(char_argument(call, row, &c));
        RESULT(call, bool)
        [row] = categories ? categories >> utf8proc_category(c) & 1 : unicode_is_space(c);
    }
    return true;
}

static bool char_case(Call *call) {
    EACH_ROW (row, call) {
        RESULT(call, uint16_t)
        [row] = unicode_map_case(ARG(call, 0, uint16_t)[row], call->function->variant);
    }
    return true;
}

// The variant is the first of the 1,024 units that pass.
static bool is_half(Call *call) {
    EACH_ROW (row, call)
        RESULT(call, bool)[row] = (ARG(call, 0, uint16_t)[row] & ~0x3FF) == call->function->variant;
    return true;
}

static bool from_code_point(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        int32_t point = call_int(call, 0, row);
        if (!utf8proc_codepoint_valid(point))
            return THROW(call, E_BAD_ARGUMENT, "no character has the code %d", point);
        builder_point(&text, point);
        call_take_text(call, row, &text);
    }
    return true;
}

static bool to_code_point(Call *call) {
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        Utf16Place place;
        if (!utf16_find(text, (size_t)call_int(call, 1, row), &place) || place.split ||
            place.offset == text.len) {
            return refuse_range(call, row);
        }
        RESULT(call, int32_t)
        [row] = utf8_take(&(Str){text.ptr + place.offset, text.len - place.offset});
    }
    return true;
}

// Unicode lays out each script's digits in a run of ten.
static bool numeric_value(Call *call) {
    EACH_ROW (row, call) {
        uint16_t c;
        TRY(char_argument(call, row, &c));
        utf8proc_category_t category = utf8proc_category(c);
        if (category == UTF8PROC_CATEGORY_NL || category == UTF8PROC_CATEGORY_NO)
            return THROW(call, E_UNSUPPORTED, "GetNumericValue of U+%04X is not supported", c);
        int digit = -1;
        while (utf8proc_category(c - digit - 1) == UTF8PROC_CATEGORY_ND) digit++;
        RESULT(call, double)[row] = digit;
    }
    return true;
}

#define CATEGORIES(first, last) ((2 << UTF8PROC_CATEGORY_##last) - (1 << UTF8PROC_CATEGORY_##first))
#define CHAR_TEST(name, categories)                                                             \
    STATIC(CS_BOOL, name, (CS_CHAR), .kernel = char_is, .variant = (categories), .safe = true), \
        STATIC(CS_BOOL, name, (CS_STRING, CS_INT), .kernel = char_is, .variant = (categories),  \
               .required = 1)
#define CHAR_CASE(name, to) \
    STATIC(CS_CHAR, name, (CS_CHAR), .kernel = char_case, .variant = (to), .safe = true)

const Member char_members[] = {
    CHAR_TEST("IsControl", CATEGORIES(CC, CC)),
    CHAR_TEST("IsDigit", CATEGORIES(ND, ND)),
    CHAR_TEST("IsLetter", CATEGORIES(LU, LO)),
    CHAR_TEST("IsLetterOrDigit", CATEGORIES(LU, LO) | CATEGORIES(ND, ND)),
    CHAR_TEST("IsLower", CATEGORIES(LL, LL)),
    CHAR_TEST("IsNumber", CATEGORIES(ND, NO)),
    CHAR_TEST("IsPunctuation", CATEGORIES(PC, PO)),
    CHAR_TEST("IsSeparator", CATEGORIES(ZS, ZP)),
    CHAR_TEST("IsSymbol", CATEGORIES(SM, SO)),
    CHAR_TEST("IsSurrogate", CATEGORIES(CS, CS)),
    CHAR_TEST("IsUpper", CATEGORIES(LU, LU)),
    CHAR_TEST("IsWhiteSpace", 0),
    CHAR_CASE("ToLower", CASE_LOWER),
    CHAR_CASE("ToLowerInvariant", CASE_LOWER),
    CHAR_CASE("ToUpper", CASE_UPPER),
    CHAR_CASE("ToUpperInvariant", CASE_UPPER),
    STATIC(CS_STRING, "ToString", (CS_CHAR), .kernel = to_string, .safe = true),
    STATIC(CS_BOOL, "IsHighSurrogate", (CS_CHAR), .kernel = is_half, .variant = 0xD800,
           .safe = true),
    STATIC(CS_BOOL, "IsLowSurrogate", (CS_CHAR), .kernel = is_half, .variant = 0xDC00,
           .safe = true),
    STATIC(CS_STRING, "ConvertFromUtf32", (CS_INT), .kernel = from_code_point),
    STATIC(CS_INT, "ConvertToUtf32", (CS_STRING, CS_INT), .kernel = to_code_point, .required = 1),
    STATIC(CS_DOUBLE, "GetNumericValue", (CS_CHAR), .kernel = numeric_value),
    STATIC(CS_DOUBLE, "GetNumericValue", (CS_STRING, CS_INT), .kernel = numeric_value,
           .required = 1),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "MinValue", (), expand_least),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "MaxValue", (), expand_greatest),
    {0},
};
