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
    *type = DECIMAL(precision, scale);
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
    *type = tsql_datetime2(digits);
    return true;
}

#define SIZED(name, bits) \
    {.kind = TYPE_##name, .flavor = (bits), .length = CAST_LENGTH}, parse_length

static const struct {
    const char *names;
    Type type;
    Sizer *parse_sizes;
} types[] = {
    {"bit", {.kind = TYPE_BOOL}, NULL},
    {"tinyint", {.kind = TYPE_UINT8}, NULL},
    {"smallint", {.kind = TYPE_INT16}, NULL},
    {"int integer", {.kind = TYPE_INT32}, NULL},
    {"bigint", {.kind = TYPE_INT64}, NULL},
    {"decimal numeric dec", {.kind = TYPE_DECIMAL, .precision = 18}, parse_digits},
    {"real", {.kind = TYPE_FLOAT}, NULL},
    {"float", {.kind = TYPE_DOUBLE}, parse_bits},
    {"char character", SIZED(STRING, FLAVOR_NARROW | FLAVOR_FIXED)},
    {"varchar", SIZED(STRING, FLAVOR_NARROW)},
    {"nchar", SIZED(STRING, FLAVOR_FIXED)},
    {"nvarchar", SIZED(STRING, 0)},
    {"sysname", {.kind = TYPE_STRING, .length = 128}, NULL},
    {"binary", SIZED(BINARY, FLAVOR_FIXED)},
    {"varbinary", SIZED(BINARY, 0)},
    {"uniqueidentifier", {.kind = TYPE_GUID}, NULL},
    {"date", {.kind = TYPE_DATE}, NULL},
    {"datetime", {.kind = TYPE_TIMESTAMP, .flavor = FLAVOR_DATETIME}, NULL},
    {"datetime2", {.kind = TYPE_TIMESTAMP}, parse_fraction},
};

static const char unsupported_types[] =
    "money smallmoney time smalldatetime datetimeoffset text ntext image xml sql_variant timestamp "
    "rowversion hierarchyid geography geometry national";

// type = ( name [ "VARYING" ] [ "(" sizes ")" ] ) | "DOUBLE" "PRECISION"
bool tsql_parse_cast_type(Parser *p, Type *out) {
    *out = TYPE(DOUBLE);
    if (take(p, "DOUBLE PRECISION")) return true;
    if (!token_is_name(p->token)) return unexpected(p, "a type");
    Name name = token_name(p->token);
    if (words_contain(unsupported_types, name.text, true)) {
        return refuse(p, str_format(p->arena, "the type %.*s", STR_ARG(name.text)).ptr);
    }
    Nearest nearest = {.wanted = name.text};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        nearest_offer(&nearest, (Str){types[i].names, strcspn(types[i].names, " ")});
        if (!words_contain(types[i].names, name.text, true)) continue;
        advance(p);
        *out = types[i].type;
        if (out->flavor & FLAVOR_FIXED && take(p, "VARYING")) out->flavor &= ~FLAVOR_FIXED;
        if (!types[i].parse_sizes || !take(p, "(")) return true;
        return types[i].parse_sizes(p, out) && expect(p, ")");
    }
    diag_set(p->diag, E_SYNTAX, name.pos, "no type named '%.*s'", STR_ARG(name.text));
    diag_suggest(p->diag, &nearest);
    return false;
}
