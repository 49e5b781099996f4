// The names of types, with their lengths, precisions and scales.
#include "tsql/types.h"

#include "tsql/parse/rules.h"

enum { CAST_LENGTH = 30, REAL_BITS = 24, FLOAT_BITS = 53 };

typedef bool Sizer(Parser *p, Type *type);

static bool parse_size(Parser *p, int least, int most, int *out) {
    const Value *value = p->token->value;
    if (!value || value->type.kind != TYPE_INT32) return unexpected(p, "a whole number");
    if (value->integer < least || value->integer > most) {
        return FAIL(p->diag, E_INVALID, p->token->pos, "this size must be from %d to %d", least,
                    most);
    }
    *out = (int)advance(p)->value->integer;
    return true;
}

// length = number | "MAX"
static bool parse_length(Parser *p, Type *type) {
    type->length = 0;
    return (!(type->flavor & FLAVOR_FIXED) && take(p, "MAX")) ||
           parse_size(p, 1, tsql_most_length(*type), &type->length);
}

// digits = precision [ "," scale ]
static bool parse_digits(Parser *p, Type *type) {
    int precision, scale = 0;
    TRY(parse_size(p, 1, MOST_PRECISION, &precision));
    if (take(p, ",")) TRY(parse_size(p, 0, precision, &scale));
    type->precision = (uint8_t)precision;
    type->scale = (uint8_t)scale;
    return true;
}

static bool parse_bits(Parser *p, Type *type) {
    int bits;
    TRY(parse_size(p, 1, FLOAT_BITS, &bits));
    if (bits <= REAL_BITS) *type = TYPE(FLOAT);
    return true;
}

static bool parse_fraction(Parser *p, Type *type) {
    int digits;
    TRY(parse_size(p, 0, MOST_FRACTION_DIGITS, &digits));
    *type = tsql_with_fraction_digits(*type, digits);
    return true;
}

// Those of the other spellings that are one word.
static const struct {
    const char *alias, *name;
} synonyms[] = {{"integer", "int"}, {"dec", "decimal"}, {"character", "char"}};

// The old names of the `max` types.
static bool find_large_type(Str name, Type *out) {
    *out = str_equal_fold(name, STR("image"))
               ? TYPE(BINARY)
               : tsql_string_type(!str_equal_fold(name, STR("text")), 0);
    return words_contain("text ntext image", name, true);
}

static const char unsupported_types[] =
    "xml sql_variant timestamp rowversion hierarchyid geography geometry json "
    "vector cursor";

static bool find_type(Name name, Nearest *nearest, Type *out) {
    *out = tsql_string_type(true, SYSNAME_LENGTH);
    if (str_equal_fold(name.text, STR("sysname"))) return true;
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (words_contain(synonyms[i].alias, name.text, true))
            name.text = str_from(synonyms[i].name);
    }
    for (const SystemType *row = tsql_system_types; row->name; row++) {
        *out = row->type;
        if (words_contain(row->name, name.text, true)) return true;
    }
    for (const SystemType *row = tsql_system_types; row->name; row++) {
        nearest_offer(nearest, str_from(row->name));
    }
    return false;
}

static Sizer *sizer_of(Type type) {
    if (tsql_has_length(type)) return type.length ? NULL : parse_length;
    if (type.kind == TYPE_DECIMAL) return tsql_is_money(type) ? NULL : parse_digits;
    if (type.kind == TYPE_DOUBLE) return parse_bits;
    bool has_digits = tsql_is_temporal(type) && tsql_fraction_digits(type) == MOST_FRACTION_DIGITS;
    return has_digits ? parse_fraction : NULL;
}

// A name that is no slip for one of T-SQL's types may be a user's type.
static bool skip_other_type(Parser *p, Name name, const Nearest *nearest, Type *out) {
    if (nearest->best.len && !words_contain(unsupported_types, name.text, true) && !at(p, ".")) {
        diag_set(p->diag, E_SYNTAX, name.pos, "no type named '%.*s'", STR_ARG(name.text));
        diag_suggest(p->diag, nearest);
        return false;
    }
    if (take(p, ".")) TRY(parse_name(p, &name));
    *out = TYPE(STRING);
    return refuse(p, str_format(p->arena, "the type %.*s", STR_ARG(name.text)).ptr) &&
           (!at(p, "(") || skip_parentheses(p));
}

// type = [ "NATIONAL" ] [ "sys" "." ] name [ "VARYING" ] [ "(" sizes ")" ] | "DOUBLE" "PRECISION"
static bool parse_type(Parser *p, int default_length, Type *out) {
    *out = TYPE(DOUBLE);
    if (take(p, "DOUBLE PRECISION")) return true;
    bool national = take(p, "NATIONAL");
    if (!token_is_name(p->token)) return unexpected(p, "a type");
    Name name = token_name(advance(p));
    if (str_equal_fold(name.text, STR("sys")) && take(p, ".")) TRY(parse_name(p, &name));
    if (!at(p, ".") && find_large_type(name.text, out)) return true;
    Nearest nearest = {.wanted = name.text};
    if (at(p, ".") || !find_type(name, &nearest, out))
        return skip_other_type(p, name, &nearest, out);
    if (national && tsql_is_text(*out)) out->flavor &= ~FLAVOR_NARROW;
    if (tsql_is_padded(*out) && take(p, "VARYING")) out->flavor &= ~FLAVOR_FIXED;
    Sizer *parse_sizes = sizer_of(*out);
    if (parse_sizes == parse_length) out->length = default_length;
    return !parse_sizes || !take(p, "(") || (parse_sizes(p, out) && expect(p, ")"));
}

bool tsql_parse_cast_type(Parser *p, Type *out) { return parse_type(p, CAST_LENGTH, out); }
bool tsql_parse_declared_type(Parser *p, Type *out) { return parse_type(p, 1, out); }
