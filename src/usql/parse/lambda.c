// C#'s lambdas, and the statements in their bodies.
#include "usql/parse/rules.h"

// local_type = "var" | type
bool usql_parse_local_type(Parser *p, Node *local) {
    return take(p, "var") || usql_parse_type(p, &local->type, &local->written);
}

// locals = [ "const" ] local_type local { "," local }
// local = name [ "=" expression ]
bool usql_parse_locals(Parser *p, Node *block) {
    Node declared = *node_new(p, NODE_LOCAL, p->token->pos);
    take(p, "const");
    TRY(usql_parse_local_type(p, &declared));
    do {
        Node *local = CLONE(p->arena, declared);
        TRY(parse_name(p, &local->name) && (!take(p, "=") || parse_operand(p, 0, local)));
        TRY(node_add(p, block, local));
    } while (take(p, ","));
    return true;
}

bool usql_at_locals(const Parser *p) {
    ptrdiff_t length = usql_type_length(p, 0);
    return at(p, "const") ||
           (length && !at_any(p, "return throw else do goto") && token_is_name(peek(p, length)) &&
            at_any_ahead(p, length + 1, "= , ;"));
}

// block_item = locals ";" | step
bool usql_parse_block_item(Parser *p, Node *block) {
    return usql_at_locals(p) ? usql_parse_locals(p, block) && expect(p, ";")
                             : usql_parse_step(p, block);
}

// block = "{" { block_item } "}"
bool usql_parse_block(Parser *p, Node *parent) {
    Node *block = node_new(p, NODE_BLOCK, p->token->pos);
    TRY(expect(p, "{"));
    while (!take(p, "}")) TRY(usql_parse_block_item(p, block));
    return node_add(p, parent, block);
}

// if = "if" "(" expression ")" step [ "else" step ]
static bool parse_if(Parser *p, Node *parent) {
    Node *node = node_new(p, NODE_IF, advance(p)->pos);
    TRY(expect(p, "(") && parse_operand(p, 0, node) && expect(p, ")") && usql_parse_step(p, node));
    return (!take(p, "else") || usql_parse_step(p, node)) && node_add(p, parent, node);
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
    if (at_increment(p, 0)) {
        ptrdiff_t length = at(p, "--") ? 1 : 2;
        return token_is_name(peek(p, length)) && at_any_ahead(p, length + 1, "; , )");
    }
    return token_is_name(p->token) &&
           (at_ahead(p, 1, "=") || at_increment(p, 1) ||
            (at_any_ahead(p, 1, "+ - * / % & | ^ << >>") && at_ahead(p, 2, "=")));
}

static bool take_increment(Parser *p) { return take(p, "--") || take(p, "+ +"); }

// assignment = name ( [ operator ] "=" expression | "++" | "--" ) | ( "++" | "--" ) name
static bool parse_assignment(Parser *p, Node *parent) {
    const Infix *infix = compound_operator(p);
    bool counts = take_increment(p);
    Node *node = node_named(p, NODE_ASSIGN), *value = node_new(p, NODE_NAME, node->pos);
    value->name = node->name;
    if (!counts && take(p, "=")) {
        TRY(parse_expression(p, &value));
    } else {
        TRY(node_wrap(p, NODE_OPERATOR, p->token->pos, &value));
        value->op = (counts ? infix : compound_operator(p))->op;
        TRY(counts || take_increment(p)
                ? node_add(p, value, node_literal(p, value_integer(TYPE(INT32), 1), value->pos))
                : advance(p) && expect(p, "=") && parse_operand(p, 0, value));
    }
    return node_add(p, node, value) && node_add(p, parent, node);
}

// Moves to the ";" that ends the statement, or the ")" that ends the head of a `for`.
static void skip_action(Parser *p) {
    for (int open = 0; p->token != p->last && (open || !at_any(p, "; ) }")); advance(p))
        open += at_any(p, "{ (") - at_any(p, "} )");
}

// action = assignment | expression
// An assignment to anything but a local is valid, and refused.
bool usql_parse_action(Parser *p, Node *parent) {
    if (at_assignment(p)) return parse_assignment(p, parent);
    ptrdiff_t end = 0;
    while (peek(p, end) != p->last && !at_any_ahead(p, end, "; { } ( =") && !at_increment(p, end)) {
        end++;
    }
    if (!at_ahead(p, end, "=") && !at_increment(p, end)) return parse_operand(p, 0, parent);
    TRY(refuse(p, "this kind of assignment"));
    skip_action(p);
    return true;
}

// refused = ( "using" | "lock" ) "(" ... ")" step | "goto" ... ";"
static bool parse_refused(Parser *p, Node *parent) {
    TRY(refuse(p, str_format(p->arena, "'%.*s' in a lambda", STR_ARG(p->token->text)).ptr));
    if (!at(p, "goto")) return advance(p) && skip_parentheses(p) && usql_parse_step(p, parent);
    skip_action(p);
    return expect(p, ";");
}

static bool parse_simple_step(Parser *p, Node *parent) {
    if (at(p, ";")) return node_add(p, parent, node_new(p, NODE_BLOCK, advance(p)->pos));
    return usql_parse_action(p, parent) && expect(p, ";");
}

// step = block | if | return | while | do | for | foreach | jump | switch | try | throw | refused
//      | [ action ] ";"
bool usql_parse_step(Parser *p, Node *parent) {
    static const struct {
        const char *words;
        bool (*rule)(Parser *p, Node *parent);
    } rules[] = {
        {"{", usql_parse_block},         {"if", parse_if},
        {"return", parse_return},        {"while", usql_parse_while},
        {"do", usql_parse_do},           {"for", usql_parse_for},
        {"foreach", usql_parse_foreach}, {"break continue", usql_parse_jump},
        {"switch", usql_parse_switch},   {"try", usql_parse_try},
        {"throw", usql_parse_throw},     {"using lock goto", parse_refused},
        {NULL, parse_simple_step},
    };
    size_t i = 0;
    while (rules[i].words && !at_any(p, rules[i].words)) i++;
    TRY(parser_enter(p) && rules[i].rule(p, parent));
    parser_leave(p);
    return true;
}

// parameter = [ type ] name
static bool parse_parameter(Parser *p, Node *lambda) {
    Node *local = node_new(p, NODE_LOCAL, p->token->pos);
    if (!at_any_ahead(p, 1, ", ) =>")) TRY(usql_parse_local_type(p, local));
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
    return is_delegate || at(p, "{") ? usql_parse_block(p, lambda) : parse_operand(p, 0, lambda);
}
