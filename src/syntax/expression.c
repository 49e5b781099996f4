// Operators by precedence climbing, and the forms of expression that SQL gave both languages.
#include "syntax/parser.h"

Node *node_new(Parser *p, NodeKind kind, Pos pos) {
    return CLONE(p->arena, (Node){.kind = kind, .pos = pos, .depth = 1});
}

Node *node_literal(Parser *p, Value value, Pos pos) {
    Node *node = node_new(p, NODE_LITERAL, pos);
    node->value = value;
    return node;
}

Node *node_named(Parser *p, NodeKind kind) {
    Node *node = node_new(p, kind, p->token->pos);
    node->name = token_name(advance(p));
    return node;
}

bool node_add(Parser *p, Node *node, Node *operand) {
    APPEND(p->arena, &node->operands, operand);
    node->depth = MAX(node->depth, operand->depth + 1);
    return parser_check_depth(p, node->depth, node->pos);
}

bool node_wrap(Parser *p, NodeKind kind, Pos pos, Node **node) {
    Node *operand = *node;
    *node = node_new(p, kind, pos);
    return node_add(p, *node, operand);
}

bool parse_part(Parser *p, bool (*part)(Parser *p, Node *node), Node *node) {
    int deepest = p->deepest;
    p->deepest = p->depth;
    TRY(part(p, node));
    node->depth = MAX(node->depth, p->deepest - p->depth);
    p->deepest = MAX(p->deepest, deepest);
    return true;
}

static bool parse_own_query(Parser *p, Node *node) {
    return parse_query_in_parentheses(p, &node->query);
}

bool parse_node_query(Parser *p, Node *node) { return parse_part(p, parse_own_query, node); }

static const Infix *infix_at(const Parser *p, int level) {
    for (const Infix *infix = p->grammar->infixes; infix->phrase; infix++) {
        if (at(p, infix->phrase)) return infix->level >= level ? infix : NULL;
    }
    return NULL;
}

static bool continues_chain(const Node *left, const Infix *infix) {
    return left->kind == NODE_OPERATOR && left->op == infix->op &&
           (infix->op == OP_AND || infix->op == OP_OR);
}

// level = operand { infix higher_level }
static bool parse_level(Parser *p, int level, Node **out) {
    TRY(parser_enter(p) && p->grammar->operand(p, out));
    for (const Infix *infix; (infix = infix_at(p, level));) {
        if (!continues_chain(*out, infix)) TRY(node_wrap(p, NODE_OPERATOR, p->token->pos, out));
        (*out)->op = infix->op;
        (*out)->negated = at(p, "NOT");
        TRY(expect(p, infix->phrase));
        TRY((infix->rest ?: parse_operand)(p, infix->level + 1, *out));
    }
    parser_leave(p);
    return true;
}

bool parse_expression(Parser *p, Node **out) { return parse_level(p, 0, out); }

// expressions = expression { "," expression }
bool parse_expressions(Parser *p, Nodes *out) {
    do {
        TRY(parse_expression(p, PUSH(p->arena, out)));
    } while (take(p, ","));
    return true;
}

bool parse_operand(Parser *p, int level, Node *node) {
    Node *operand;
    return parse_level(p, level, &operand) && node_add(p, node, operand);
}

bool parse_prefix(Parser *p, Operator op, int operand_level, Node **out) {
    *out = node_new(p, NODE_OPERATOR, advance(p)->pos);
    (*out)->op = op;
    return parse_operand(p, operand_level, *out);
}

// case = "CASE" [ expression ] when { when } [ "ELSE" expression ] "END"
// when = "WHEN" expression "THEN" expression
bool parse_case(Parser *p, Node **out) {
    Node *node = *out = node_new(p, NODE_CASE, advance(p)->pos);
    node->has_subject = !at(p, "WHEN");
    if (node->has_subject) TRY(parse_operand(p, 0, node));
    do {
        TRY(expect(p, "WHEN") && parse_operand(p, 0, node));
        TRY(expect(p, "THEN") && parse_operand(p, 0, node));
    } while (at(p, "WHEN"));
    node->has_else = take(p, "ELSE");
    if (node->has_else) TRY(parse_operand(p, 0, node));
    return expect(p, "END");
}

// member = word | quoted_name | "*", after the dot
bool parse_member(Parser *p, Node **node) {
    if (take(p, "*")) return node_wrap(p, NODE_STAR, (*node)->pos, node);
    if (p->token->kind != TOKEN_WORD && p->token->kind != TOKEN_QUOTED_NAME) {
        return unexpected(p, "a name");
    }
    TRY(node_wrap(p, NODE_MEMBER, p->token->pos, node));
    (*node)->name = token_name(advance(p));
    return true;
}

// arguments = "(" [ "*" | [ "DISTINCT" | "ALL" ] argument { "," argument } ] ")"
bool parse_arguments(Parser *p, bool (*argument)(Parser *p, Node *call), Node *call) {
    TRY(expect(p, "("));
    if (at(p, "*")) {
        TRY(node_add(p, call, node_new(p, NODE_STAR, advance(p)->pos)));
    } else if (!at(p, ")")) {
        call->distinct = at(p, "DISTINCT");
        take_any(p, "DISTINCT ALL");
        do {
            TRY(argument(p, call));
        } while (take(p, ","));
    }
    return take(p, ")") || unexpected(p, "',' or ')'");
}

// in = "(" expression { "," expression } ")"
bool parse_in(Parser *p, int level, Node *node) {
    (void)level;
    node->kind = NODE_IN;
    TRY(expect(p, "("));
    do {
        TRY(parse_operand(p, 0, node));
    } while (take(p, ","));
    return expect(p, ")");
}

// between = operand "AND" operand
bool parse_between(Parser *p, int level, Node *node) {
    node->kind = NODE_BETWEEN;
    return parse_operand(p, level, node) && expect(p, "AND") && parse_operand(p, level, node);
}

// like = operand [ "ESCAPE" operand ]
bool parse_like(Parser *p, int level, Node *node) {
    node->kind = NODE_LIKE;
    return parse_operand(p, level, node) && (!take(p, "ESCAPE") || parse_operand(p, level, node));
}

// is_null = [ "NOT" ] "NULL"
bool parse_is_null(Parser *p, int level, Node *node) {
    node->kind = NODE_IS_NULL;
    node->negated = take(p, "NOT");
    if (at(p, "DISTINCT FROM")) {
        return refuse(p, "IS DISTINCT FROM") && expect(p, "DISTINCT FROM") &&
               parse_operand(p, level, node);
    }
    return take(p, "null") || expect(p, "NULL");
}
