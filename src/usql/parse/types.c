// The names of types, and telling a cast from parentheses.
#include <ctype.h>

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
    take(p, "global : :");
    do {
        if (p->token->kind != TOKEN_WORD && !token_is_name(p->token))
            return unexpected(p, "a name");
        if (text.len) builder_char(&text, '.');
        builder_add(&text, advance(p)->name);
    } while (!at(p, ". *") && take(p, "."));
    out->text = builder_str(&text);
    return true;
}

// A name that resembles a built-in type is a mistake. Another is left to the typer.
static bool check_spelling(Parser *p, Name name) {
    Nearest nearest = {.wanted = name.text};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].keyword) nearest_offer(&nearest, str_from(types[i].keyword));
        nearest_offer(&nearest, str_from(types[i].system_name));
    }
    bool is_mistake = nearest.best.len &&
                      (islower((uint8_t)*name.text.ptr) || str_equal_fold(name.text, nearest.best));
    for (size_t i = 0; i < COUNT_OF(sql_types); i++) {
        if (!words_contain(sql_types[i].sql_names, name.text, true)) continue;
        nearest.best = str_from(sql_types[i].name);
        is_mistake = true;
    }
    if (!is_mistake) return true;
    diag_set(p->diag, E_SYNTAX, name.pos, "no type named '%.*s'", STR_ARG(name.text));
    diag_suggest(p->diag, &nearest);
    return false;
}

static Str without_system(Str name) {
    Str prefix = STR("System.");
    return str_starts_with(name, prefix) ? str_slice(name, prefix.len, name.len) : name;
}

static Type plain_type(Str name) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if ((types[i].keyword && str_is(name, types[i].keyword)) ||
            str_is(without_system(name), types[i].system_name)) {
            return types[i].type;
        }
    }
    return TYPE(NULL);
}

bool usql_at_plain_type(const Parser *p) {
    return plain_type(peek(p, at(p, "System .") ? 2 : 0)->text).kind != TYPE_NULL;
}

static bool make_nullable(Parser *p, WrittenType *type) {
    if (type->type.kind == TYPE_STRING) {
        diag_set(p->diag, E_SYNTAX, type->name.pos, "string has no nullable form");
        diag_hint(p->diag, "Write 'string', which can always be null.");
        return false;
    }
    type->nullable = true;
    type->type.nullable = type->type.kind != TYPE_NULL;
    return true;
}

static void make_array(Parser *p, WrittenType *type) {
    WrittenType array = {.name = {STR("[]"), type->name.pos}};
    if (type->type.kind == TYPE_UINT8 && !type->nullable) array.type = NULLABLE(BINARY);
    APPEND(p->arena, &array.arguments, *type);
    *type = array;
}

// One ">>" closes two lists of arguments. In between, `*half_closed` is set.
static bool parse_written(Parser *p, bool *half_closed, WrittenType *out);

// type_arguments = "<" type { "," type } ">"
static bool parse_type_arguments(Parser *p, bool *half_closed, WrittenTypes *out) {
    TRY(expect(p, "<") && parser_enter(p));
    do {
        TRY(parse_written(p, half_closed, PUSH(p->arena, out)));
    } while (take(p, ","));
    parser_leave(p);
    if (!at(p, ">>")) return expect(p, ">");
    *half_closed = !*half_closed;
    return *half_closed || advance(p);
}

bool usql_parse_type_arguments(Parser *p, WrittenTypes *out) {
    return parse_type_arguments(p, &(bool){false}, out);
}

// type = namespace_name [ type_arguments ] [ "?" ] { "[" "]" }
static bool parse_written(Parser *p, bool *half_closed, WrittenType *out) {
    if (p->token->kind != TOKEN_WORD || p->token->reserved) return unexpected(p, "a type");
    TRY(usql_parse_namespace_name(p, &out->name));
    if (at(p, "<")) {
        TRY(parse_type_arguments(p, half_closed, &out->arguments));
    } else {
        out->type = plain_type(out->name.text);
        if (out->type.kind == TYPE_NULL) TRY(check_spelling(p, out->name));
    }
    if (out->arguments.count == 1 && str_is(without_system(out->name.text), "Nullable")) {
        *out = out->arguments.items[0];
        TRY(make_nullable(p, out));
    }
    if (take(p, "?")) TRY(make_nullable(p, out));
    for (int rank = 1; take(p, "[ ]"); rank++) {
        TRY(parser_check_depth(p, rank, out->name.pos));
        make_array(p, out);
    }
    return true;
}

static void settle(Parser *p, const WrittenType *parsed, Type *type, const WrittenType **written) {
    *type = parsed->type;
    *written = type->kind == TYPE_NULL ? CLONE(p->arena, *parsed) : NULL;
}

bool usql_parse_type(Parser *p, Type *type, const WrittenType **written) {
    WrittenType parsed = {0};
    TRY(parse_written(p, &(bool){false}, &parsed));
    settle(p, &parsed, type, written);
    return true;
}

bool usql_parse_element_type(Parser *p, Type *type, const WrittenType **written) {
    WrittenType parsed = {0};
    TRY(parse_written(p, &(bool){false}, &parsed));
    settle(p, at(p, "[") || !at_ahead(p, -1, "]") ? &parsed : parsed.arguments.items, type,
           written);
    return true;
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

ptrdiff_t usql_name_length(const Parser *p, ptrdiff_t ahead) {
    if (!at_plain_word(p, ahead)) return 0;
    ptrdiff_t length = 1;
    while (length < MOST_TYPE_TOKENS && at_ahead(p, ahead + length, ".") &&
           at_plain_word(p, ahead + length + 1)) {
        length += 2;
    }
    return length;
}

ptrdiff_t usql_type_length(const Parser *p, ptrdiff_t ahead) {
    ptrdiff_t end = ahead + usql_name_length(p, ahead);
    if (end == ahead) return 0;
    end += usql_type_arguments_length(p, end);
    end += at_ahead(p, end, "?");
    while (end < ahead + MOST_TYPE_TOKENS && at_ahead(p, end, "[ ]")) end += 2;
    return end - ahead;
}

static bool starts_cast_operand(const Parser *p, ptrdiff_t ahead) {
    static const char followers[] =
        "EXPIRATION FOR READONLY REQUIRED ROW SAMPLE SORTED WITH as ascending by descending "
        "equals from group into is join let on orderby select where";
    const Token *token = peek(p, ahead);
    if (token->kind == TOKEN_SYMBOL) return at_any_ahead(p, ahead, "( ! ~");
    if (token->kind != TOKEN_WORD) return token->kind > TOKEN_ERROR;
    if (at_any_ahead(p, ahead, "CASE NULL null true false new")) return true;
    return !usql_is_keyword(token->text, false) && !at_any_ahead(p, ahead, followers);
}

// C#'s rule: what could also be an expression is a type only if an operand follows.
bool usql_at_cast(const Parser *p) {
    ptrdiff_t length = at(p, "(") ? usql_type_length(p, 1) : 0;
    TRY(length && at_ahead(p, length + 1, ")"));
    return length > usql_name_length(p, 1) || (length == 1 && usql_at_type_keyword(p, 1)) ||
           starts_cast_operand(p, length + 2);
}
