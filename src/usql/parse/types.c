// The names of types, and telling a cast from parentheses.
#include "usql/parse/rules.h"

// Longer names of types are not recognized ahead, which keeps parsing linear.
enum { MOST_TYPE_TOKENS = 64 };

static const struct {
    const char *keyword, *system_name;
    Type type;
} types[] = {
    {"bool", "Boolean", {.kind = TYPE_BOOL}},
    {"sbyte", "SByte", {.kind = TYPE_INT8}},
    {"byte", "Byte", {.kind = TYPE_UINT8}},
    {"short", "Int16", {.kind = TYPE_INT16}},
    {"ushort", "UInt16", {.kind = TYPE_UINT16}},
    {"int", "Int32", {.kind = TYPE_INT32}},
    {"uint", "UInt32", {.kind = TYPE_UINT32}},
    {"long", "Int64", {.kind = TYPE_INT64}},
    {"ulong", "UInt64", {.kind = TYPE_UINT64}},
    {"float", "Single", {.kind = TYPE_FLOAT}},
    {"double", "Double", {.kind = TYPE_DOUBLE}},
    {"decimal", "Decimal", {.kind = TYPE_DECIMAL, .precision = 38, .scale = 18}},
    {"char", "Char", {.kind = TYPE_CHAR}},
    {"string", "String", {.kind = TYPE_STRING, .nullable = true}},
    {NULL, "DateTime", {.kind = TYPE_TIMESTAMP}},
    {NULL, "Guid", {.kind = TYPE_GUID}},
    {NULL, "TimeSpan", {.kind = TYPE_TIMESPAN}},
};

// What people write who come from SQL.
static const struct {
    const char *sql_names, *name;
} sql_types[] = {
    {"varchar nvarchar nchar text", "string"},
    {"bigint", "long"},
    {"integer", "int"},
    {"smallint", "short"},
    {"tinyint", "byte"},
    {"bit", "bool"},
    {"numeric money", "decimal"},
    {"real", "float"},
    {"date datetime2 timestamp", "DateTime"},
    {"uniqueidentifier", "Guid"},
    {"binary varbinary", "byte[]"},
};

bool usql_at_type_keyword(const Parser *p, ptrdiff_t ahead) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].keyword && at_ahead(p, ahead, types[i].keyword)) return true;
    }
    return at_ahead(p, ahead, "object");
}

bool usql_parse_namespace_name(Parser *p, Name *out) {
    Builder text = {.arena = p->arena};
    out->pos = p->token->pos;
    do {
        if (p->token->kind != TOKEN_WORD && !token_is_name(p->token))
            return unexpected(p, "a name");
        if (text.len) builder_char(&text, '.');
        builder_add(&text, advance(p)->name);
    } while (!at(p, ". *") && take(p, "."));
    out->text = builder_str(&text);
    return true;
}

bool usql_refuse_generic(Parser *p, Name name) {
    return FAIL(p->diag, E_UNSUPPORTED, name.pos, "tarn does not support %.*s<...> yet%s",
                STR_ARG(name.text), str_is(name.text, "Func") ? ", nor lambdas" : "");
}

// A name that resembles a built-in type is a mistake. Another may be a type from an assembly.
static bool reject_type(Parser *p, Name name) {
    Nearest nearest = {.wanted = name.text};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].keyword) nearest_offer(&nearest, str_from(types[i].keyword));
        nearest_offer(&nearest, str_from(types[i].system_name));
    }
    for (size_t i = 0; i < COUNT_OF(sql_types); i++) {
        if (words_contain(sql_types[i].sql_names, name.text, true)) {
            nearest.best = str_from(sql_types[i].name);
        }
    }
    if (!nearest.best.len) {
        return FAIL(p->diag, E_UNSUPPORTED, name.pos, "tarn does not support the type '%.*s' yet",
                    STR_ARG(name.text));
    }
    diag_set(p->diag, E_SYNTAX, name.pos, "no type named '%.*s'", STR_ARG(name.text));
    diag_suggest(p->diag, &nearest);
    return false;
}

static Str without_system(Str name) {
    Str prefix = STR("System.");
    return str_starts_with(name, prefix) ? str_slice(name, prefix.len, name.len) : name;
}

static bool find_type(Parser *p, Name name, Type *out) {
    if (at(p, "<")) return usql_refuse_generic(p, name);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if ((types[i].keyword && str_is(name.text, types[i].keyword)) ||
            str_is(without_system(name.text), types[i].system_name)) {
            *out = types[i].type;
            return true;
        }
    }
    return reject_type(p, name);
}

// element_type = namespace_name [ "?" ] | "Nullable" "<" namespace_name ">"
bool usql_parse_element_type(Parser *p, Type *out) {
    if (p->token->kind != TOKEN_WORD || p->token->reserved) return unexpected(p, "a type");
    Name name;
    TRY(usql_parse_namespace_name(p, &name));
    bool wrapped = str_is(without_system(name.text), "Nullable") && take(p, "<");
    if (wrapped) TRY(usql_parse_namespace_name(p, &name));
    TRY(find_type(p, name, out));
    if (!wrapped && !at(p, "?")) return true;
    if (out->nullable) {
        diag_set(p->diag, E_SYNTAX, name.pos, "string has no nullable form");
        diag_hint(p->diag, "Write 'string', which can always be null.");
        return false;
    }
    out->nullable = true;
    return expect(p, wrapped ? ">" : "?");
}

// type = element_type | "byte" "[" "]"
bool usql_parse_type(Parser *p, Type *out) {
    TRY(usql_parse_element_type(p, out));
    if (!at(p, "[")) return true;
    if (out->kind != TYPE_UINT8 || out->nullable) {
        return refuse(p, "array types other than byte[] outside an expression");
    }
    *out = NULLABLE(BINARY);
    return expect(p, "[ ]");
}

static bool at_plain_word(const Parser *p, ptrdiff_t ahead) {
    return peek(p, ahead)->kind == TOKEN_WORD && !peek(p, ahead)->reserved;
}

ptrdiff_t usql_type_arguments_length(const Parser *p, ptrdiff_t ahead) {
    if (!at_ahead(p, ahead, "<")) return 0;
    int open = 0;
    for (ptrdiff_t i = ahead; i < ahead + MOST_TYPE_TOKENS; i++) {
        if (!at_plain_word(p, i) && !at_any_ahead(p, i, "< > >> , . ? [ ]")) break;
        open += at_ahead(p, i, "<") - at_ahead(p, i, ">") - 2 * at_ahead(p, i, ">>");
        if (open <= 0) return open ? 0 : i + 1 - ahead;
    }
    return 0;
}

static bool starts_cast_operand(const Parser *p, ptrdiff_t ahead) {
    const Token *token = peek(p, ahead);
    if (token->kind == TOKEN_SYMBOL) return at_any_ahead(p, ahead, "( ! ~");
    if (token->kind != TOKEN_WORD) return token->kind > TOKEN_ERROR;
    if (at_any_ahead(p, ahead, "CASE NULL null true false new")) return true;
    return !usql_is_keyword(token->text, false) && !at_any_ahead(p, ahead, "as is ROW SAMPLE");
}

// C#'s rule: what could also be an expression is a type only if an operand follows.
bool usql_at_cast(const Parser *p) {
    TRY(at(p, "(") && at_plain_word(p, 1));
    ptrdiff_t end = 2;
    while (end < MOST_TYPE_TOKENS && at_ahead(p, end, ".") && at_plain_word(p, end + 1)) end += 2;
    ptrdiff_t name_end = end;
    end += usql_type_arguments_length(p, end);
    end += at_ahead(p, end, "?");
    if (at_ahead(p, end, "[ ]")) end += 2;
    TRY(at_ahead(p, end, ")"));
    return end > name_end || (end == 2 && usql_at_type_keyword(p, 1)) ||
           starts_cast_operand(p, end + 1);
}
