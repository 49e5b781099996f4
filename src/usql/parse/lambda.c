// C#'s lambdas, and the statements in their bodies.
#include "usql/parse/rules.h"

static bool parse_step(Parser *p, Node *parent);

// local_type = "var" | type
static bool parse_local_type(Parser *p, Node *local) {
    return take(p, "var") || usql_parse_type(p, &local->type, &local->written);
}

// locals = [ "const" ] local_type local { "," local }
// local = name [ "=" expression ]
static bool parse_locals(Parser *p, Node *block) {
    Node declared = *node_new(p, NODE_LOCAL, p->token->pos);
    take(p, "const");
    TRY(parse_local_type(p, &declared));
    do {
        Node *local = CLONE(p->arena, declared);
        TRY(parse_name(p, &local->name) && (!take(p, "=") || parse_operand(p, 0, local)));
        TRY(node_add(p, block, local));
    } while (take(p, ","));
    return true;
}

static bool at_locals(const Parser *p) {
    ptrdiff_t length = usql_type_length(p, 0);
    return at(p, "const") ||
           (length && !at_any(p, "return throw else do") && token_is_name(peek(p, length)) &&
            at_any_ahead(p, length + 1, "= , ;"));
}

// block = "{" { locals ";" | step } "}"
static bool parse_block(Parser *p, Node *parent) {
    Node *block = node_new(p, NODE_BLOCK, p->token->pos);
    TRY(expect(p, "{"));
    while (!take(p, "}")) {
        TRY(at_locals(p) ? parse_locals(p, block) && expect(p, ";") : parse_step(p, block));
    }
    return node_add(p, parent, block);
}

// if = "if" "(" expression ")" step [ "else" step ]
static bool parse_if(Parser *p, Node *parent) {
    Node *node = node_new(p, NODE_IF, advance(p)->pos);
    TRY(expect(p, "(") && parse_operand(p, 0, node) && expect(p, ")") && parse_step(p, node));
    return (!take(p, "else") || parse_step(p, node)) && node_add(p, parent, node);
}

// return = "return" expression ";"
static bool parse_return(Parser *p, Node *parent) {
    Node *node = node_new(p, NODE_RETURN, advance(p)->pos);
    return parse_operand(p, 0, node) && expect(p, ";") && node_add(p, parent, node);
}

static bool at_increment(const Parser *p, ptrdiff_t ahead) {
    return at_ahead(p, ahead, "+ +") || at_ahead(p, ahead, "--");
}

// The operator of `name += value` or `name++`, or null.
static const Infix *compound_operator(const Parser *p) {
    for (const Infix *infix = usql_infixes; infix->phrase; infix++) {
        if (infix->rest || infix->op >= OP_EQUAL) continue;
        if (at(p, infix->phrase) || (infix->op == OP_SUBTRACT && at(p, "--"))) return infix;
    }
    return NULL;
}

static bool at_assignment(const Parser *p) {
    return token_is_name(p->token) &&
           (at_ahead(p, 1, "=") || at_ahead(p, 1, "+ + ;") || at_ahead(p, 1, "-- ;") ||
            (at_any_ahead(p, 1, "+ - * / % & | ^ << >>") && at_ahead(p, 2, "=")));
}

// assignment = name ( [ operator ] "=" expression | "++" | "--" ) ";"
static bool parse_assignment(Parser *p, Node *parent) {
    Node *node = node_named(p, NODE_ASSIGN), *value = node_new(p, NODE_NAME, node->pos);
    value->name = node->name;
    if (take(p, "=")) {
        TRY(parse_expression(p, &value));
    } else {
        TRY(node_wrap(p, NODE_OPERATOR, p->token->pos, &value));
        value->op = compound_operator(p)->op;
        if (at_increment(p, 0)) {
            TRY(node_add(p, value, node_literal(p, value_integer(TYPE(INT32), 1), value->pos)));
            TRY(take(p, "--") || expect(p, "+ +"));
        } else {
            TRY(advance(p) && expect(p, "=") && parse_operand(p, 0, value));
        }
    }
    return node_add(p, node, value) && expect(p, ";") && node_add(p, parent, node);
}

// Moves past a statement's ";", or past the "}" of a block that starts at the cursor.
static bool skip_step(Parser *p) {
    const char *end = at(p, "{") ? "}" : ";";
    for (int open = 0; p->token != p->last; advance(p)) {
        open += at(p, "{") - at(p, "}");
        if (open < 0) break;
        if (!open && take(p, end)) return true;
    }
    return expect(p, end) && unexpected(p, "a statement");
}

// refused = ( "for" | "foreach" | "while" | ... ) [ "(" ... ")" ] step | ( "throw" | ... ) ... ";"
static bool parse_refused(Parser *p, Node *parent) {
    TRY(refuse(p, str_format(p->arena, "'%.*s' in a lambda", STR_ARG(p->token->text)).ptr));
    if (at_any(p, "throw break continue")) return skip_step(p);
    bool is_switch = at(p, "switch");
    advance(p);
    if (at(p, "(")) TRY(skip_parentheses(p));
    return is_switch ? skip_step(p) : parse_step(p, parent);
}

// An assignment to anything but a local is valid, and refused.
static bool parse_expression_step(Parser *p, Node *parent) {
    ptrdiff_t end = 0;
    while (peek(p, end) != p->last && !at_any_ahead(p, end, "; { } ( =") && !at_increment(p, end)) {
        end++;
    }
    if (at_ahead(p, end, "=") || at_increment(p, end)) {
        return refuse(p, "this kind of assignment") && skip_step(p);
    }
    return parse_operand(p, 0, parent) && expect(p, ";");
}

// step = block | if | return | refused | assignment | [ expression ] ";"
static bool parse_step(Parser *p, Node *parent) {
    static const char refused[] =
        "for foreach while do switch try catch finally using lock throw break continue";
    if (at(p, ";")) return node_add(p, parent, node_new(p, NODE_BLOCK, advance(p)->pos));
    bool (*rule)(Parser *, Node *) = at(p, "{")           ? parse_block
                                     : at(p, "if")        ? parse_if
                                     : at(p, "return")    ? parse_return
                                     : at_any(p, refused) ? parse_refused
                                     : at_assignment(p)   ? parse_assignment
                                                          : parse_expression_step;
    TRY(parser_enter(p) && rule(p, parent));
    parser_leave(p);
    return true;
}

// parameter = [ type ] name
static bool parse_parameter(Parser *p, Node *lambda) {
    Node *local = node_new(p, NODE_LOCAL, p->token->pos);
    if (!at_any_ahead(p, 1, ", ) =>")) TRY(parse_local_type(p, local));
    return parse_name(p, &local->name) && node_add(p, lambda, local);
}

bool usql_at_lambda(const Parser *p) {
    if (at(p, "delegate (")) return true;
    if (at(p, "(")) return at_ahead(p, (ptrdiff_t)p->token->span + 1, "=>");
    return token_is_name(p->token) && at_ahead(p, 1, "=>");
}

// lambda = ( name | parameters ) "=>" ( block | expression ) | "delegate" parameters block
// parameters = "(" [ parameter { "," parameter } ] ")"
bool usql_parse_lambda(Parser *p, Node **out) {
    Node *lambda = *out = node_new(p, NODE_LAMBDA, p->token->pos);
    bool is_delegate = take(p, "delegate");
    if (!take(p, "(")) {
        TRY(parse_parameter(p, lambda));
    } else if (!take(p, ")")) {
        do {
            TRY(parse_parameter(p, lambda));
        } while (take(p, ","));
        TRY(expect(p, ")"));
    }
    if (!is_delegate) TRY(expect(p, "=>"));
    return is_delegate || at(p, "{") ? parse_block(p, lambda) : parse_operand(p, 0, lambda);
}
