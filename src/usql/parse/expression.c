// C#'s expressions, inside SQL's looser AND, OR and NOT.
#include "usql/parse/rules.h"
#include "usql/usql.h"

enum {
    LEVEL_SQL_OR = 1,
    LEVEL_SQL_AND,
    LEVEL_CONDITIONAL,
    LEVEL_COALESCE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_EQUALITY,
    LEVEL_RELATION,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
};

static bool parse_rightwards(Parser *p, int level, Node *node) {
    return parse_operand(p, level - 1, node);
}

// conditional = expression ":" operand, after the "?"
static bool parse_conditional(Parser *p, int level, Node *node) {
    node->kind = NODE_CASE;
    node->has_else = true;
    return parse_operand(p, 0, node) && expect(p, ":") && parse_rightwards(p, level, node);
}

const Infix usql_infixes[] = {
    {"OR", LEVEL_SQL_OR, .op = OP_OR},
    {"AND", LEVEL_SQL_AND, .op = OP_AND},
    {"?", LEVEL_CONDITIONAL, .rest = parse_conditional},
    {"??", LEVEL_COALESCE, .op = OP_COALESCE, .rest = parse_rightwards},
    {"||", LEVEL_OR, .op = OP_OR},
    {"&&", LEVEL_AND, .op = OP_AND},
    {"|", LEVEL_BIT_OR, .op = OP_BIT_OR},
    {"^", LEVEL_BIT_XOR, .op = OP_BIT_XOR},
    {"&", LEVEL_BIT_AND, .op = OP_BIT_AND},
    {"==", LEVEL_EQUALITY, .op = OP_EQUAL},
    {"!=", LEVEL_EQUALITY, .op = OP_NOT_EQUAL},
    {"<", LEVEL_RELATION, .op = OP_LESS},
    {"<=", LEVEL_RELATION, .op = OP_LESS_EQUAL},
    {">", LEVEL_RELATION, .op = OP_GREATER},
    {">=", LEVEL_RELATION, .op = OP_GREATER_EQUAL},
    {"IS", LEVEL_RELATION, .rest = parse_is_null},
    {"IN", LEVEL_RELATION, .rest = parse_in},
    {"NOT IN", LEVEL_RELATION, .rest = parse_in},
    {"BETWEEN", LEVEL_RELATION, .rest = parse_between},
    {"NOT BETWEEN", LEVEL_RELATION, .rest = parse_between},
    {"LIKE", LEVEL_RELATION, .rest = parse_like},
    {"NOT LIKE", LEVEL_RELATION, .rest = parse_like},
    {"<<", LEVEL_SHIFT, .op = OP_SHIFT_LEFT},
    {">>", LEVEL_SHIFT, .op = OP_SHIFT_RIGHT},
    {"+", LEVEL_SUM, .op = OP_ADD},
    {"-", LEVEL_SUM, .op = OP_SUBTRACT},
    {"*", LEVEL_PRODUCT, .op = OP_MULTIPLY},
    {"/", LEVEL_PRODUCT, .op = OP_DIVIDE},
    {"%", LEVEL_PRODUCT, .op = OP_MODULO},
    {0},
};

// argument = [ word ":" ] expression
static bool parse_argument(Parser *p, Node *call) {
    Name label = {0};
    if (token_is_name(p->token) && at_ahead(p, 1, ":")) {
        label = token_name(p->token);
        p->token += 2;
    }
    if (at_any(p, "out ref") && token_is_name(peek(p, 1)))
        return refuse(p, "out and ref arguments");
    TRY(parse_operand(p, 0, call));
    call->operands.items[call->operands.count - 1]->label = label;
    return true;
}

// array = "[" "]" "{" [ expression { "," expression } [ "," ] ] "}"
static bool parse_array(Parser *p, Node *node) {
    node->kind = NODE_ARRAY;
    if (!take(p, "[ ]")) return refuse(p, "arrays made with a size");
    if (at(p, "[")) return refuse(p, "arrays of arrays");
    TRY(expect(p, "{"));
    while (!at(p, "}")) {
        TRY(parse_operand(p, 0, node));
        if (!take(p, ",")) break;
    }
    return expect(p, "}");
}

// new = "new" ( namespace_name arguments | [ element_type ] array )
static bool parse_new(Parser *p, Node **out) {
    Node *node = *out = node_new(p, NODE_NEW, advance(p)->pos);
    if (at(p, "[")) return parse_array(p, node);
    if (at(p, "{")) return refuse(p, "anonymous types");
    const Token *type = p->token;
    TRY(usql_parse_namespace_name(p, &node->name));
    if (at(p, "<")) return usql_refuse_generic(p, node->name);
    if (at(p, "[") || at(p, "? [")) {
        p->token = type;
        return usql_parse_element_type(p, &node->type) && parse_array(p, node);
    }
    if (!at(p, "{")) TRY(parse_arguments(p, parse_argument, node));
    return !at(p, "{") || refuse(p, "object and collection initializers");
}

// $"a{x}" is String.Format("a{0}", x).
static bool parse_template(Parser *p, Node **out) {
    const Token *template = advance(p);
    Pos pos = template->pos;
    *out = node_new(p, NODE_NAME, pos);
    (*out)->name = (Name){STR("string"), pos};
    TRY(node_wrap(p, NODE_MEMBER, pos, out));
    (*out)->name = (Name){STR("Format"), pos};
    TRY(node_wrap(p, NODE_CALL, pos, out));
    TRY(node_add(p, *out, node_literal(p, *template->value, pos)));
    while (p->token->pos.offset < pos.offset + template->text.len) {
        TRY(expect(p, "{") && parse_operand(p, 0, *out) && expect(p, "}"));
    }
    return true;
}

// checked = ( "checked" | "unchecked" ) "(" expression ")"
static bool parse_checked(Parser *p, Node **out) {
    *out = node_new(p, NODE_CHECKED, p->token->pos);
    (*out)->negated = at(p, "unchecked");
    advance(p);
    return expect(p, "(") && parse_operand(p, 0, *out) && expect(p, ")");
}

// default = "default" "(" type ")"
static bool parse_default(Parser *p, Node **out) {
    Pos pos = advance(p)->pos;
    Type type;
    TRY(expect(p, "(") && usql_parse_type(p, &type) && expect(p, ")"));
    *out = node_literal(p, usql_default_value(type), pos);
    return true;
}

static bool take_literal(Parser *p, Node **out) {
    Value value;
    if (p->token->kind == TOKEN_LITERAL) {
        value = *p->token->value;
    } else if (at_any(p, "true false")) {
        value = value_integer(TYPE(BOOL), at(p, "true"));
    } else if (at_any(p, "null NULL")) {
        value = value_null(TYPE(NULL));
    } else {
        return false;
    }
    *out = node_literal(p, value, advance(p)->pos);
    return true;
}

// primary = literal | template | variable | name | [ "CSHARP" ] "(" expression ")" | case | new
//         | checked | default
static bool parse_primary(Parser *p, Node **out) {
    if (take_literal(p, out)) return true;
    if (p->token->kind == TOKEN_TEMPLATE) return parse_template(p, out);
    if (take(p, "(") || take(p, "CSHARP (")) return parse_expression(p, out) && expect(p, ")");
    if (at(p, "CASE")) return parse_case(p, out);
    if (at(p, "new")) return parse_new(p, out);
    if (at(p, "checked (") || at(p, "unchecked (")) return parse_checked(p, out);
    if (at(p, "default (")) return parse_default(p, out);
    if (p->token->kind != TOKEN_VARIABLE && !token_is_name(p->token)) {
        return unexpected(p, "an expression");
    }
    *out = node_named(p, p->token->kind == TOKEN_VARIABLE ? NODE_VARIABLE : NODE_NAME);
    return true;
}

static bool refuse_primary(Parser *p) {
    static const Refusal refusals[] = {
        {"typeof (", "typeof"}, {"sizeof (", "sizeof"}, {"delegate (", "anonymous methods"}, {0}};
    ptrdiff_t length = at(p, "(") ? (ptrdiff_t)p->token->span + 1 : 1;
    if (at_ahead(p, length, "=>")) return refuse(p, "lambdas");
    if (at(p, "from") && (at_ahead(p, 2, "in") || at_ahead(p, 3, "in"))) {
        return refuse(p, "LINQ query expressions");
    }
    if (p->token->kind == TOKEN_SYSTEM_VARIABLE) return refuse(p, "reading system variables");
    return refuse_any(p, refusals);
}

static bool refuse_suffix(Parser *p, const Node *node) {
    static const Refusal refusals[] = {{"OVER", "window functions (OVER)"},
                                       {"WITHIN GROUP", "window functions (WITHIN GROUP)"},
                                       {0}};
    ptrdiff_t length = node->name.text.len ? usql_type_arguments_length(p, 0) : 0;
    if (length && at_any_ahead(p, length, "( .")) return usql_refuse_generic(p, node->name);
    if (at_any(p, "as is") && usql_at_type_keyword(p, 1)) {
        return refuse(p, "the operators 'as' and 'is'");
    }
    return refuse_any(p, refusals);
}

// postfix = primary { ( "." | "?." ) member | arguments | "[" expression "]" }
static bool parse_postfix(Parser *p, Node **out) {
    TRY(refuse_primary(p) && parse_primary(p, out));
    while ((*out)->kind != NODE_STAR) {
        bool conditional = at(p, "?.");
        if (take_any(p, ". ?.")) {
            if (p->token->kind == TOKEN_VARIABLE) return refuse(p, "a package's variables");
            TRY(parse_member(p, out));
            (*out)->conditional = conditional;
        } else if (at(p, "(")) {
            TRY(node_wrap(p, NODE_CALL, (*out)->pos, out));
            TRY(parse_arguments(p, parse_argument, *out));
        } else if (at(p, "[")) {
            TRY(node_wrap(p, NODE_INDEX, advance(p)->pos, out));
            TRY(parse_operand(p, 0, *out) && expect(p, "]"));
        } else {
            break;
        }
    }
    return refuse_suffix(p, *out);
}

// cast = "(" type ")" unary
static bool parse_cast(Parser *p, Node **out) {
    *out = node_new(p, NODE_CAST, advance(p)->pos);
    return usql_parse_type(p, &(*out)->type) && expect(p, ")") &&
           parse_operand(p, LEVEL_UNARY, *out);
}

// The least int and long have no positive twin, so C# reads their sign as part of the literal.
static bool take_least_integer(Parser *p, Node **out) {
    Str digits = peek(p, 1)->text;
    bool is_long = words_contain("9223372036854775808 9223372036854775808L", digits, true);
    TRY(at(p, "-") && (is_long || str_is(digits, "2147483648")) && !at_ahead(p, 2, "."));
    Type type = is_long ? TYPE(INT64) : TYPE(INT32);
    *out = node_literal(p, value_integer(type, type_min(type)), p->token->pos);
    p->token += 2;
    return true;
}

// operand = "NOT" conditional | unary
// unary = ( "-" | "+" | "!" | "~" ) unary | cast | postfix
bool usql_parse_operand(Parser *p, Node **out) {
    if (take_least_integer(p, out)) return true;
    if (at(p, "NOT")) return parse_prefix(p, OP_NOT, LEVEL_CONDITIONAL, out);
    if (at(p, "-")) return parse_prefix(p, OP_NEGATE, LEVEL_UNARY, out);
    if (at(p, "+")) return parse_prefix(p, OP_PLUS, LEVEL_UNARY, out);
    if (at(p, "!")) return parse_prefix(p, OP_NOT, LEVEL_UNARY, out);
    if (at(p, "~")) return parse_prefix(p, OP_BIT_NOT, LEVEL_UNARY, out);
    return usql_at_cast(p) ? parse_cast(p, out) : parse_postfix(p, out);
}
