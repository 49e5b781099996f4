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

// Refuses what is at the cursor, and gives a null to stand for it.
static bool refuse_value(Parser *p, const char *what, Node **out) {
    *out = node_literal(p, value_null(TYPE(NULL)), p->token->pos);
    return refuse(p, what);
}

bool usql_wrap_call(Parser *p, const char *method, Pos pos, Node **node) {
    TRY(node_wrap(p, NODE_MEMBER, pos, node));
    (*node)->name = (Name){str_from(method), pos};
    return node_wrap(p, NODE_CALL, pos, node);
}

// plain_argument = "DEFAULT" | ( "out" | "ref" ) name | expression
static bool parse_plain_argument(Parser *p, Node **out) {
    if (at(p, "DEFAULT") && at_any_ahead(p, 1, ", )")) {
        *out = node_new(p, NODE_DEFAULT, advance(p)->pos);
        return true;
    }
    if (!at_any(p, "out ref") || !token_is_name(peek(p, 1))) return parse_expression(p, out);
    if (at(p, "ref")) TRY(refuse(p, "ref arguments"));
    advance(p);
    *out = node_named(p, NODE_OUT);
    return true;
}

// argument = [ name ":" ] plain_argument
bool usql_parse_argument(Parser *p, Node *call) {
    Name label = {0};
    if (token_is_name(p->token) && at_ahead(p, 1, ":")) {
        label = token_name(p->token);
        p->token += 2;
    }
    Node *argument;
    TRY(parse_plain_argument(p, &argument));
    argument->label = label;
    return node_add(p, call, argument);
}

// module_arguments = "(" [ module_argument { "," module_argument } ] ")"
// module_argument = "(" query ")" | plain_argument
bool usql_parse_module_arguments(Parser *p, Nodes *out) {
    TRY(expect(p, "("));
    if (take(p, ")")) return true;
    do {
        Node **argument = PUSH(p->arena, out);
        if (at(p, "(") && at_query(p, 1)) {
            *argument = node_new(p, NODE_SUBQUERY, p->token->pos);
            TRY(parse_node_query(p, *argument));
        } else {
            TRY(parse_plain_argument(p, argument));
        }
    } while (take(p, ","));
    return take(p, ")") || unexpected(p, "',' or ')'");
}

// $"a{x}" is String.Format("a{0}", x).
static bool parse_template(Parser *p, Node **out) {
    const Token *template = advance(p);
    Pos pos = template->pos;
    *out = node_new(p, NODE_NAME, pos);
    (*out)->name = (Name){STR("string"), pos};
    TRY(usql_wrap_call(p, "Format", pos, out));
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
    Node *node = *out = node_new(p, NODE_DEFAULT_OF, advance(p)->pos);
    TRY(expect(p, "(") && usql_parse_type(p, &node->type, &node->written) && expect(p, ")"));
    if (!node->written) *out = node_literal(p, usql_default_value(node->type), node->pos);
    return true;
}

// nameof = "nameof" "(" dotted_name ")"
static bool parse_nameof(Parser *p, Node **out) {
    Pos pos = advance(p)->pos;
    Names parts = {0};
    TRY(expect(p, "(") && parse_dotted_name(p, &parts) && expect(p, ")"));
    *out = node_literal(p, value_text(NULLABLE(STRING), parts.items[parts.count - 1].text), pos);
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
//         | checked | default | nameof | ( "typeof" | "sizeof" ) "(" ... ")"
static bool parse_primary(Parser *p, Node **out) {
    if (take_literal(p, out)) return true;
    if (p->token->kind == TOKEN_TEMPLATE) return parse_template(p, out);
    if (take(p, "(") || take(p, "CSHARP (")) {
        TRY(parse_expression(p, out));
        (*out)->bracketed = true;
        return expect(p, ")");
    }
    if (at(p, "CASE")) return parse_case(p, out);
    if (at(p, "new")) return usql_parse_new(p, out);
    if (at(p, "checked (") || at(p, "unchecked (")) return parse_checked(p, out);
    if (at(p, "default (")) return parse_default(p, out);
    if (at(p, "nameof (")) return parse_nameof(p, out);
    if (at(p, "typeof (") || at(p, "sizeof (")) {
        return refuse_value(p, str_to_c(p->arena, p->token->text), out) && advance(p) &&
               skip_parentheses(p);
    }
    if (p->token->kind == TOKEN_SYSTEM_VARIABLE) {
        if (!str_equal_fold(p->token->text, STR(JOB_INFO)))
            return refuse_value(p, str_to_c(p->arena, p->token->text), out) && advance(p);
        *out = node_named(p, NODE_VARIABLE);
        (*out)->name.text = STR(JOB_INFO);
        return true;
    }
    take(p, "global : :");
    Name variable;
    if (usql_take_variable(p, &variable)) {
        *out = node_new(p, NODE_VARIABLE, variable.pos);
        (*out)->name = variable;
        return true;
    }
    if (!token_is_name(p->token)) return unexpected(p, "an expression");
    *out = node_named(p, NODE_NAME);
    return true;
}

// variable = [ dotted_name "." ] "@" word
bool usql_take_variable(Parser *p, Name *out) {
    enum { MOST_QUALIFIER_TOKENS = 6 };
    ptrdiff_t length = 0;
    while (length < MOST_QUALIFIER_TOKENS && token_is_name(peek(p, length)) &&
           at_ahead(p, length + 1, ".")) {
        length += 2;
    }
    TRY(peek(p, length)->kind == TOKEN_VARIABLE);
    *out = token_name(advance(p));
    for (; length; length -= 2) {
        Str part = peek(p, 1)->name;
        p->token += 2;
        out->text = str_format(p->arena, "%.*s.%.*s", STR_ARG(out->text), STR_ARG(part));
    }
    return true;
}

// After a plain word, `as` is likelier to be a misspelt AS.
static bool skip_type_test(Parser *p) {
    ptrdiff_t length = at_any(p, "as is") ? usql_type_length(p, 1) : 0;
    if (length < 2 && !(length && usql_at_type_keyword(p, 1))) return true;
    TRY(refuse(p, "the operators 'as' and 'is'"));
    p->token += 1 + length - (at(p, "is") && at_ahead(p, length, "?"));
    return true;
}

static bool at_type_arguments(const Parser *p, const Node *node) {
    TRY((node->kind == NODE_NAME || node->kind == NODE_MEMBER) && !node->type_arguments.count);
    ptrdiff_t length = usql_type_arguments_length(p, 0);
    return length && at_any_ahead(p, length, "( .");
}

static bool take_before_index(Parser *p) { return at(p, "? [") && advance(p); }

// postfix = primary { ( "." | "?." ) member | type_arguments | arguments window
//                   | [ "?" ] "[" expression "]" }
static bool parse_postfix(Parser *p, Node **out) {
    TRY(parse_primary(p, out));
    while ((*out)->kind != NODE_STAR) {
        bool conditional = at(p, "?.") || take_before_index(p);
        if (at(p, ". .")) {  // In a table's name.
            TRY(node_wrap(p, NODE_MEMBER, advance(p)->pos, out));
        } else if (take_any(p, ". ?.")) {
            TRY(parse_member(p, out));
            (*out)->conditional = conditional;
        } else if (at_type_arguments(p, *out)) {
            TRY(usql_parse_type_arguments(p, &(*out)->type_arguments));
            TRY(usql_refuse_aggregator(p, *out));
        } else if (at(p, "(")) {
            TRY(node_wrap(p, NODE_CALL, (*out)->pos, out));
            TRY(parse_arguments(p, usql_parse_argument, *out) && parse_window(p, *out));
        } else if (at(p, "[")) {
            TRY(node_wrap(p, NODE_INDEX, advance(p)->pos, out) && parse_operand(p, 0, *out));
            (*out)->conditional = conditional;
            while (take(p, ",")) {
                TRY(refuse(p, "arrays of several dimensions") && parse_operand(p, 0, *out));
            }
            TRY(expect(p, "]"));
        } else {
            break;
        }
    }
    return skip_type_test(p);
}

// cast = "(" type ")" unary
static bool parse_cast(Parser *p, Node **out) {
    *out = node_new(p, NODE_CAST, advance(p)->pos);
    return usql_parse_type(p, &(*out)->type, &(*out)->written) && expect(p, ")") &&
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

// operand = "NOT" conditional | lambda | linq | unary
// unary = ( "-" | "+" | "!" | "~" ) unary | cast | postfix
bool usql_parse_operand(Parser *p, Node **out) {
    if (take_least_integer(p, out)) return true;
    if (usql_at_lambda(p)) return usql_parse_lambda(p, out);
    if (usql_at_linq(p)) return usql_parse_linq(p, out);
    if (at(p, "NOT")) return parse_prefix(p, OP_NOT, LEVEL_CONDITIONAL, out);
    if (at(p, "-")) return parse_prefix(p, OP_NEGATE, LEVEL_UNARY, out);
    if (at(p, "+")) return parse_prefix(p, OP_PLUS, LEVEL_UNARY, out);
    if (at(p, "!")) return parse_prefix(p, OP_NOT, LEVEL_UNARY, out);
    if (at(p, "~")) return parse_prefix(p, OP_BIT_NOT, LEVEL_UNARY, out);
    return usql_at_cast(p) ? parse_cast(p, out) : parse_postfix(p, out);
}
