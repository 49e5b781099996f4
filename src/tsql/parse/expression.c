// T-SQL's values and predicates, which only typing tells apart.
#include "tsql/parse/rules.h"

enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_UNARY };

const Infix tsql_infixes[] = {
    {"OR", LEVEL_OR, .op = OP_OR},
    {"AND", LEVEL_AND, .op = OP_AND},
    {"=", LEVEL_COMPARISON, .op = OP_EQUAL},
    {"<>", LEVEL_COMPARISON, .op = OP_NOT_EQUAL},
    {"!=", LEVEL_COMPARISON, .op = OP_NOT_EQUAL},
    {"<", LEVEL_COMPARISON, .op = OP_LESS},
    {"<=", LEVEL_COMPARISON, .op = OP_LESS_EQUAL},
    {"!>", LEVEL_COMPARISON, .op = OP_LESS_EQUAL},
    {">", LEVEL_COMPARISON, .op = OP_GREATER},
    {">=", LEVEL_COMPARISON, .op = OP_GREATER_EQUAL},
    {"!<", LEVEL_COMPARISON, .op = OP_GREATER_EQUAL},
    {"IS", LEVEL_COMPARISON, .rest = parse_is_null},
    {"IN", LEVEL_COMPARISON, .rest = parse_in},
    {"NOT IN", LEVEL_COMPARISON, .rest = parse_in},
    {"BETWEEN", LEVEL_COMPARISON, .rest = parse_between},
    {"NOT BETWEEN", LEVEL_COMPARISON, .rest = parse_between},
    {"LIKE", LEVEL_COMPARISON, .rest = parse_like},
    {"NOT LIKE", LEVEL_COMPARISON, .rest = parse_like},
    {"+", LEVEL_SUM, .op = OP_ADD},
    {"-", LEVEL_SUM, .op = OP_SUBTRACT},
    {"&", LEVEL_SUM, .op = OP_BIT_AND},
    {"|", LEVEL_SUM, .op = OP_BIT_OR},
    {"^", LEVEL_SUM, .op = OP_BIT_XOR},
    {"*", LEVEL_PRODUCT, .op = OP_MULTIPLY},
    {"/", LEVEL_PRODUCT, .op = OP_DIVIDE},
    {"%", LEVEL_PRODUCT, .op = OP_MODULO},
    {0},
};

// cast = ( "CAST" | "TRY_CAST" ) "(" expression "AS" type ")"
//      | ( "CONVERT" | "TRY_CONVERT" ) "(" type "," expression [ "," expression ] ")"
static bool parse_cast(Parser *p, Node **out) {
    bool type_first = at_any(p, "CONVERT TRY_CONVERT"), tries = at_any(p, "TRY_CAST TRY_CONVERT");
    Node *node = *out = node_new(p, NODE_CAST, advance(p)->pos);
    node->conditional = tries;
    TRY(expect(p, "("));
    if (type_first) {
        TRY(tsql_parse_cast_type(p, &node->type) && expect(p, ",") && parse_operand(p, 0, node));
        if (take(p, ",")) TRY(parse_operand(p, 0, node));
    } else {
        TRY(parse_operand(p, 0, node) && expect(p, "AS") && tsql_parse_cast_type(p, &node->type));
    }
    return expect(p, ")");
}

static bool parse_argument(Parser *p, Node *call) { return parse_operand(p, 0, call); }

// trim_argument = [ characters "FROM" ] expression; the characters become the second argument
static bool parse_trim_argument(Parser *p, Node *call) {
    if (at_any(p, "LEADING TRAILING BOTH") && (peek(p, 1)->value || at_ahead(p, 1, "FROM"))) {
        return refuse(p, "LEADING, TRAILING and BOTH in TRIM");
    }
    Node *first;
    TRY(parse_expression(p, &first));
    return (!take(p, "FROM") || parse_operand(p, 0, call)) && node_add(p, call, first);
}

// reference = name { "." member } [ arguments ]
static bool parse_reference(Parser *p, Node **out) {
    bool is_trim = at(p, "TRIM");
    *out = node_named(p, NODE_NAME);
    while ((*out)->kind != NODE_STAR && take(p, ".")) TRY(parse_member(p, out));
    if ((*out)->kind == NODE_STAR || !at(p, "(")) return true;
    if ((*out)->kind == NODE_MEMBER) return refuse(p, "user-defined functions and methods");
    TRY(node_wrap(p, NODE_CALL, (*out)->pos, out));
    return parse_arguments(p, is_trim ? parse_trim_argument : parse_argument, *out);
}

// primary = literal | "NULL" | variable | "(" expression ")" | case | cast | reference
static bool parse_primary(Parser *p, Node **out) {
    if (take(p, "(")) return parse_expression(p, out) && expect(p, ")");
    if (at(p, "CASE")) return parse_case(p, out);
    if (at_ahead(p, 1, "(")) {
        if (at_any(p, "CAST TRY_CAST CONVERT TRY_CONVERT")) return parse_cast(p, out);
        if (at_any(p, "LEFT RIGHT")) return parse_reference(p, out);
    }
    if (token_is_name(p->token)) return parse_reference(p, out);
    if (at_any(p, "CURRENT_TIMESTAMP CURRENT_DATE CURRENT_USER SESSION_USER SYSTEM_USER USER")) {
        *out = node_named(p, NODE_NAME);
        return node_wrap(p, NODE_CALL, (*out)->pos, out);
    }
    if (p->token->kind == TOKEN_VARIABLE) {
        *out = node_named(p, NODE_VARIABLE);
        return true;
    }
    if (!p->token->value && !at(p, "NULL")) return unexpected(p, "an expression");
    const Token *literal = advance(p);
    *out = node_literal(p, literal->value ? *literal->value : value_null(TYPE(NULL)), literal->pos);
    return true;
}

static bool refuse_primary(Parser *p) {
    static const Refusal refusals[] = {
        {"EXISTS", "subqueries (EXISTS)"},
        {"ANY (", "subqueries (ANY)"},
        {"SOME (", "subqueries (SOME)"},
        {"ALL (", "subqueries (ALL)"},
        {"PARSE (", "PARSE"},
        {"TRY_PARSE (", "TRY_PARSE"},
        {"NEXT VALUE FOR", "sequences"},
        {"{", "ODBC escapes"},
        {0},
    };
    if (at(p, "( SELECT") || at(p, "( WITH") || (at(p, "( (") && at_query(p, 1))) {
        return refuse(p, "subqueries in expressions");
    }
    if (p->token->kind == TOKEN_SYSTEM_VARIABLE)
        return refuse(p, str_to_c(p->arena, p->token->text));
    return refuse_any(p, refusals);
}

// operand = "NOT" comparison | ( "-" | "+" ) product | "~" operand | primary
// A sign binds looser than "*", so that 8 / -2 * 2 is -2.
bool tsql_parse_operand(Parser *p, Node **out) {
    static const Refusal suffixes[] = {
        {"OVER", "window functions (OVER)"},
        {"IGNORE NULLS", "window functions (IGNORE NULLS)"},
        {"RESPECT NULLS", "window functions (RESPECT NULLS)"},
        {"WITHIN GROUP", NULL},
        {"COLLATE", NULL},
        {"AT TIME ZONE", NULL},
        {0},
    };
    if (at(p, "NOT")) return parse_prefix(p, OP_NOT, LEVEL_COMPARISON, out);
    if (at(p, "-")) return parse_prefix(p, OP_NEGATE, LEVEL_PRODUCT, out);
    if (at(p, "+")) return parse_prefix(p, OP_PLUS, LEVEL_PRODUCT, out);
    if (at(p, "~")) return parse_prefix(p, OP_BIT_NOT, LEVEL_UNARY, out);
    return refuse_primary(p) && parse_primary(p, out) && refuse_any(p, suffixes);
}
