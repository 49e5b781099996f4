// T-SQL's values and predicates, which only typing tells apart.
#include "tsql/parse/batches.h"
#include "tsql/parse/rules.h"
#include "tsql/types.h"

static bool parse_subquery(Parser *p, NodeKind kind, Node *node) {
    node->kind = kind;
    return parse_node_query(p, node);
}

// comparison = operand | ( "ANY" | "SOME" | "ALL" ) "(" query ")"
static bool parse_comparison(Parser *p, int level, Node *node) {
    node->all = at(p, "ALL");
    if (!take_any(p, "ANY SOME ALL")) return parse_operand(p, level, node);
    return parse_subquery(p, NODE_QUANTIFIED, node);
}

// membership = in | "(" query ")"
static bool parse_membership(Parser *p, int level, Node *node) {
    if (!at(p, "(") || !at_query(p, 1)) return parse_in(p, level, node);
    node->all = node->negated;
    node->op = node->negated ? OP_NOT_EQUAL : OP_EQUAL;
    node->negated = false;
    return parse_subquery(p, NODE_QUANTIFIED, node);
}

#define COMPARISON(phrase, op) \
    { phrase, LEVEL_COMPARISON, op, parse_comparison }

const Infix tsql_infixes[] = {
    {"OR", LEVEL_OR, .op = OP_OR},
    {"AND", LEVEL_AND, .op = OP_AND},
    COMPARISON("=", OP_EQUAL),
    COMPARISON("<>", OP_NOT_EQUAL),
    COMPARISON("< >", OP_NOT_EQUAL),
    COMPARISON("!=", OP_NOT_EQUAL),
    COMPARISON("! =", OP_NOT_EQUAL),
    COMPARISON("<=", OP_LESS_EQUAL),
    COMPARISON("< =", OP_LESS_EQUAL),
    COMPARISON("!>", OP_LESS_EQUAL),
    COMPARISON("<", OP_LESS),
    COMPARISON(">=", OP_GREATER_EQUAL),
    COMPARISON("> =", OP_GREATER_EQUAL),
    COMPARISON("!<", OP_GREATER_EQUAL),
    COMPARISON(">", OP_GREATER),
    {"IS", LEVEL_COMPARISON, .rest = parse_is_null},
    {"IN", LEVEL_COMPARISON, .rest = parse_membership},
    {"NOT IN", LEVEL_COMPARISON, .rest = parse_membership},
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

// cultured_cast = ( "PARSE" | "TRY_PARSE" ) "(" expression "AS" type [ "USING" expression ] ")"
static bool parse_cultured_cast(Parser *p, Node **out) {
    *out = node_named(p, NODE_NAME);
    TRY(node_wrap(p, NODE_CALL, (*out)->pos, out) && expect(p, "(") && parse_operand(p, 0, *out));
    TRY(expect(p, "AS") && tsql_parse_cast_type(p, &(*out)->type));
    return (!take(p, "USING") || parse_operand(p, 0, *out)) && expect(p, ")");
}

static bool parse_argument(Parser *p, Node *call) { return parse_operand(p, 0, call); }

// trim_argument = [ [ "LEADING" | "TRAILING" | "BOTH" ] [ characters ] "FROM" ] expression
// The characters become the second argument.
static bool parse_trim_argument(Parser *p, Node *call) {
    const Token *next = peek(p, 1);
    if (at_any(p, "LEADING TRAILING BOTH") && next->kind != TOKEN_SYMBOL) {
        Str *function = &call->operands.items[0]->name.text;
        if (!at(p, "BOTH")) *function = at(p, "LEADING") ? STR("LTRIM") : STR("RTRIM");
        advance(p);
        if (take(p, "FROM")) return parse_operand(p, 0, call);
    }
    Node *first;
    TRY(parse_expression(p, &first));
    return (!take(p, "FROM") || parse_operand(p, 0, call)) && node_add(p, call, first);
}

// reference = name { "." [ "." ] member } [ arguments window ]
static bool parse_reference(Parser *p, Node **out) {
    bool is_trim = at(p, "TRIM");
    if (p->token->text.ptr[0] == '$' && !scripting_variable_size(p->token->text, 0))
        refuse(p, str_to_c(p->arena, p->token->text));
    *out = node_named(p, NODE_NAME);
    while ((*out)->kind != NODE_STAR && take(p, ".")) {
        TRY(at(p, ".") ? node_wrap(p, NODE_MEMBER, p->token->pos, out) : parse_member(p, out));
    }
    if ((*out)->kind == NODE_STAR || !at(p, "(") || at_ahead(p, 1, "SELECT")) return true;
    TRY(node_wrap(p, NODE_CALL, (*out)->pos, out));
    return parse_arguments(p, is_trim ? parse_trim_argument : parse_argument, *out) &&
           parse_window(p, *out);
}

// escape = "{" ( ( "d" | "ts" ) string | word expression ) "}"
static bool parse_escape(Parser *p, Node **out) {
    *out = node_new(p, NODE_CAST, advance(p)->pos);
    (*out)->type = DATETIME;
    if (!at_any(p, "d ts t fn guid")) return unexpected(p, "d, t, ts, guid or fn");
    if (!at_any(p, "d ts")) refuse(p, "ODBC escapes other than d and ts");
    return advance(p) && parse_operand(p, 0, *out) && expect(p, "}");
}

// Forms with a grammar of their own.
static bool at_refused_form(const Parser *p) {
    return at(p, "NEXT VALUE FOR") ||
           (at_ahead(p, 1, "(") && at_any(p, "IDENTITY JSON_OBJECT JSON_ARRAY CONTAINS FREETEXT"));
}

static bool skip_refused_form(Parser *p, Node **out) {
    refuse(p, at(p, "NEXT") ? "sequences"
                            : str_format(p->arena, "%.*s()", STR_ARG(p->token->text)).ptr);
    *out = node_named(p, NODE_NAME);
    if (!take(p, "VALUE FOR")) return skip_parentheses(p);
    return parse_dotted_name(p, &(Names){0}) && parse_window(p, *out);
}

// atom = literal | "NULL" | "DEFAULT" | variable
static bool parse_atom(Parser *p, Node **out) {
    const Token *token = p->token;
    if (token->kind == TOKEN_VARIABLE || token->kind == TOKEN_SYSTEM_VARIABLE) {
        *out = node_named(p, NODE_VARIABLE);
        return token->kind == TOKEN_SYSTEM_VARIABLE || tsql_check_variable(p, (*out)->name);
    }
    if (take(p, "DEFAULT")) {
        *out = node_new(p, NODE_DEFAULT, token->pos);
        return true;
    }
    if (!token->value && !at(p, "NULL")) return unexpected(p, "an expression");
    advance(p);
    *out = node_literal(p, token->value ? *token->value : value_null(TYPE(NULL)), token->pos);
    return true;
}

// primary = atom | "(" expression ")" | [ "EXISTS" ] "(" query ")" | case | cast | escape
//         | reference
static bool parse_primary(Parser *p, Node **out) {
    if (p->token->value) return parse_atom(p, out);
    if (at(p, "EXISTS") || (at(p, "(") && at_query(p, 1))) {
        *out = node_new(p, NODE_SUBQUERY, p->token->pos);
        return parse_subquery(p, take(p, "EXISTS") ? NODE_EXISTS : NODE_SUBQUERY, *out);
    }
    if (take(p, "(")) return parse_expression(p, out) && expect(p, ")");
    if (at(p, "CASE")) return parse_case(p, out);
    if (at(p, "{")) return parse_escape(p, out);
    if (at_refused_form(p)) return skip_refused_form(p, out);
    if (at_ahead(p, 1, "(")) {
        if (at_any(p, "CAST TRY_CAST CONVERT TRY_CONVERT")) return parse_cast(p, out);
        if (at_any(p, "PARSE TRY_PARSE")) return parse_cultured_cast(p, out);
        if (at_any(p, "LEFT RIGHT")) return parse_reference(p, out);
    }
    if (token_is_name(p->token)) return parse_reference(p, out);
    if (at_any(p, "CURRENT_TIMESTAMP CURRENT_DATE CURRENT_USER SESSION_USER SYSTEM_USER USER")) {
        *out = node_named(p, NODE_NAME);
        return node_wrap(p, NODE_CALL, (*out)->pos, out);
    }
    return parse_atom(p, out);
}

// suffixes = { "COLLATE" name | "AT" "TIME" "ZONE" primary | ( "." | "::" ) name [ "(" ... ")" ] }
static bool parse_suffixes(Parser *p, Node **node) {
    for (;;) {
        Pos pos = p->token->pos;
        if (take(p, "COLLATE")) {
            TRY(node_wrap(p, NODE_COLLATE, pos, node) && parse_name(p, &(*node)->name));
        } else if (take(p, "AT TIME ZONE")) {
            Node *zone;
            TRY(node_wrap(p, NODE_AT_TIME_ZONE, pos, node) && parse_primary(p, &zone) &&
                node_add(p, *node, zone));
        } else if (at(p, ".") ||
                   (at(p, "::") && at_any_ahead(p, -1, "geography geometry hierarchyid"))) {
            refuse(p, "methods of xml, spatial and hierarchyid values");
            TRY(advance(p) && parse_name(p, &(Name){0}) && (!at(p, "(") || skip_parentheses(p)));
        } else {
            return true;
        }
    }
}

// operand = "NOT" comparison | ( "-" | "+" ) product | "~" operand | primary suffixes
// A sign binds looser than "*", so that 8 / -2 * 2 is -2.
bool tsql_parse_operand(Parser *p, Node **out) {
    if (at(p, "NOT")) return parse_prefix(p, OP_NOT, LEVEL_COMPARISON, out);
    if (at(p, "-")) return parse_prefix(p, OP_NEGATE, LEVEL_PRODUCT, out);
    if (at(p, "+")) return parse_prefix(p, OP_PLUS, LEVEL_PRODUCT, out);
    if (at(p, "~")) return parse_prefix(p, OP_BIT_NOT, LEVEL_UNARY, out);
    return parse_primary(p, out) && parse_suffixes(p, out);
}

Node *tsql_string_node(Parser *p, Str text, Pos pos) {
    return node_literal(p, value_text(tsql_string_type(true, (int64_t)text.len), text), pos);
}

// constant = [ "-" | "+" ] atom | name, which is a string
bool tsql_parse_constant(Parser *p, Node **out) {
    if (token_is_name(p->token)) {
        Name word = token_name(advance(p));
        *out = tsql_string_node(p, word.text, word.pos);
        return true;
    }
    if (at(p, "{")) return parse_escape(p, out);
    take(p, "+");
    if (!at(p, "-")) return parse_atom(p, out);
    Pos pos = advance(p)->pos;
    TRY(parse_atom(p, out) && node_wrap(p, NODE_OPERATOR, pos, out));
    (*out)->op = OP_NEGATE;
    return true;
}

bool tsql_at_assignment(const Parser *p, ptrdiff_t ahead) {
    return at_ahead(p, ahead + at_any_ahead(p, ahead, "+ - * / % & | ^"), "=");
}

// assignment = [ "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" ] "=" expression
bool tsql_parse_assignment(Parser *p, Node *target, Node **out) {
    if (!tsql_at_assignment(p, 0)) return unexpected(p, "'='");
    if (take(p, "=")) return parse_expression(p, out);
    const Infix *infix = tsql_infixes;
    while (!at(p, infix->phrase)) infix++;
    *out = node_new(p, NODE_OPERATOR, advance(p)->pos);
    (*out)->op = infix->op;
    return node_add(p, *out, target) && expect(p, "=") && parse_operand(p, 0, *out);
}
