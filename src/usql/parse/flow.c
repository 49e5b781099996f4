// The loops, switches and handlers in a lambda's body. Every kind of loop becomes one NODE_LOOP.
#include "usql/parse/rules.h"

// A variable of the parser's own, which no script can name.
static Name hidden_name(Parser *p, const char *purpose, Pos pos) {
    return (Name){str_format(p->arena, "<%s %u>", purpose, pos.offset), pos};
}

static Node *named(Parser *p, NodeKind kind, Name name) {
    Node *node = node_new(p, kind, name.pos);
    node->name = name;
    return node;
}

static bool add_with(Parser *p, Node *parent, Node *node, Node *operand) {
    return node_add(p, node, operand) && node_add(p, parent, node);
}

static bool add_operator(Parser *p, Node *parent, Operator op, Name left, Node *right) {
    Node *node = node_new(p, NODE_OPERATOR, left.pos);
    node->op = op;
    return node_add(p, node, named(p, NODE_NAME, left)) && add_with(p, parent, node, right);
}

static Node *true_node(Parser *p) {
    return node_literal(p, value_integer(TYPE(BOOL), true), p->token->pos);
}

static bool parse_condition(Parser *p, Node *parent) {
    return expect(p, "(") && parse_operand(p, 0, parent) && expect(p, ")");
}

// while = "while" "(" expression ")" step
bool usql_parse_while(Parser *p, Node *parent) {
    Node *loop = node_new(p, NODE_LOOP, advance(p)->pos);
    return parse_condition(p, loop) && usql_parse_step(p, loop) &&
           add_with(p, parent, loop, node_new(p, NODE_BLOCK, loop->pos));
}

// do = "do" step "while" "(" expression ")" ";"
bool usql_parse_do(Parser *p, Node *parent) {
    Node *loop = node_new(p, NODE_LOOP, advance(p)->pos), *test = node_new(p, NODE_IF, loop->pos);
    TRY(node_add(p, loop, true_node(p)) && usql_parse_step(p, loop));
    TRY(expect(p, "while") && parse_condition(p, test) && expect(p, ";"));
    return node_add(p, test, node_new(p, NODE_BLOCK, loop->pos)) &&
           add_with(p, loop, test, node_new(p, NODE_BREAK, loop->pos)) && node_add(p, parent, loop);
}

// actions = [ action { "," action } ]
static bool parse_actions(Parser *p, const char *end, Node *block) {
    if (at(p, end)) return true;
    do {
        TRY(usql_parse_action(p, block));
    } while (take(p, ","));
    return true;
}

// for = "for" "(" ( locals | actions ) ";" [ expression ] ";" actions ")" step
bool usql_parse_for(Parser *p, Node *parent) {
    Pos pos = advance(p)->pos;
    Node *block = node_new(p, NODE_BLOCK, pos), *loop = node_new(p, NODE_LOOP, pos),
         *after = node_new(p, NODE_BLOCK, pos);
    TRY(expect(p, "("));
    TRY(usql_at_locals(p) ? usql_parse_locals(p, block) : parse_actions(p, ";", block));
    TRY(expect(p, ";") &&
        (at(p, ";") ? node_add(p, loop, true_node(p)) : parse_operand(p, 0, loop)));
    TRY(expect(p, ";") && parse_actions(p, ")", after) && expect(p, ")"));
    return usql_parse_step(p, loop) && add_with(p, block, loop, after) &&
           node_add(p, parent, block);
}

// `item = (type) all[place]`
static bool add_item(Parser *p, Node *body, Node *item, Name all, Name place) {
    Node *value = named(p, NODE_NAME, all);
    TRY(node_wrap(p, NODE_INDEX, all.pos, &value) &&
        node_add(p, value, named(p, NODE_NAME, place)));
    if (item->type.kind || item->written) {
        TRY(node_wrap(p, NODE_CAST, item->pos, &value));
        value->type = item->type;
        value->written = item->written;
    }
    return add_with(p, body, item, value);
}

// foreach = "foreach" "(" local_type name "in" expression ")" step
// It is `var all = expression.ToArray(); for (var place = 0; place < all.Length; place++) ...`.
bool usql_parse_foreach(Parser *p, Node *parent) {
    Pos pos = advance(p)->pos;
    Name all = hidden_name(p, "all", pos), place = hidden_name(p, "place", pos);
    Node *block = node_new(p, NODE_BLOCK, pos), *loop = node_new(p, NODE_LOOP, pos),
         *body = node_new(p, NODE_BLOCK, pos), *item = node_new(p, NODE_LOCAL, pos),
         *length = named(p, NODE_MEMBER, (Name){STR("Length"), pos}),
         *after = named(p, NODE_ASSIGN, place), *source;
    TRY(expect(p, "(") && usql_parse_local_type(p, item) && parse_name(p, &item->name));
    TRY(expect(p, "in") && parse_expression(p, &source) && expect(p, ")"));
    source->bracketed = true;
    TRY(usql_wrap_call(p, "ToArray", source->pos, &source));
    TRY(add_with(p, block, named(p, NODE_LOCAL, all), source));
    TRY(add_with(p, block, named(p, NODE_LOCAL, place),
                 node_literal(p, value_integer(TYPE(INT32), 0), pos)));
    TRY(node_add(p, length, named(p, NODE_NAME, all)) &&
        add_operator(p, loop, OP_LESS, place, length));
    TRY(add_item(p, body, item, all, place) && usql_parse_step(p, body) && node_add(p, loop, body));
    TRY(add_operator(p, after, OP_ADD, place, node_literal(p, value_integer(TYPE(INT32), 1), pos)));
    return add_with(p, block, loop, after) && node_add(p, parent, block);
}

// jump = ( "break" | "continue" ) ";"
bool usql_parse_jump(Parser *p, Node *parent) {
    NodeKind kind = at(p, "break") ? NODE_BREAK : NODE_CONTINUE;
    return node_add(p, parent, node_named(p, kind)) && expect(p, ";");
}

static bool at_label(const Parser *p) { return at(p, "case") || at(p, "default :"); }

// section = label { label } { locals ";" | step }
// label = ( "case" expression | "default" ) ":"
static bool parse_section(Parser *p, Name subject, Node *choice, Node **fallback) {
    Node *test = node_new(p, NODE_IN, p->token->pos), *steps = node_new(p, NODE_BLOCK, test->pos);
    bool is_default = false;
    TRY(at_label(p) ? node_add(p, test, named(p, NODE_NAME, subject))
                    : unexpected(p, "'case', 'default' or '}'"));
    while (at_label(p)) {
        is_default |= at(p, "default");
        TRY((take(p, "default") || (advance(p) && parse_operand(p, 0, test))) && expect(p, ":"));
    }
    while (!at_label(p) && !at(p, "}")) TRY(usql_parse_block_item(p, steps));
    if (is_default) *fallback = steps;
    return is_default || (node_add(p, choice, test) && node_add(p, choice, steps));
}

// switch = "switch" "(" expression ")" "{" { section } "}"
bool usql_parse_switch(Parser *p, Node *parent) {
    Pos pos = advance(p)->pos;
    Node *block = node_new(p, NODE_BLOCK, pos), *choice = node_new(p, NODE_SWITCH, pos),
         *subject = named(p, NODE_LOCAL, hidden_name(p, "subject", pos)),
         *fallback = node_new(p, NODE_BREAK, pos);
    TRY(parse_condition(p, subject) && node_add(p, block, subject) && expect(p, "{"));
    while (!take(p, "}")) TRY(parse_section(p, subject->name, choice, &fallback));
    return add_with(p, block, choice, fallback) && node_add(p, parent, block);
}

static bool mentions(const Token *first, const Token *end, Str name) {
    for (const Token *token = first; token < end; token++) {
        if (token->kind == TOKEN_WORD && str_equal(token->name, name)) return true;
    }
    return false;
}

// catch = "catch" [ "(" namespace_name [ name ] ")" ] block
static bool parse_catch(Parser *p, Node *attempt) {
    Name class = {STR("Exception"), advance(p)->pos}, variable = {0};
    if (take(p, "(")) {
        TRY(usql_parse_namespace_name(p, &class) && (at(p, ")") || parse_name(p, &variable)));
        TRY(expect(p, ")"));
    }
    if (!words_contain("Exception System.Exception", class.text, false))
        TRY(refuse_at(p, class.pos, "catching one kind of exception"));
    const Token *first = p->token;
    TRY(usql_parse_block(p, attempt));
    return !variable.text.len || !mentions(first, p->token, variable.text) ||
           refuse_at(p, variable.pos, "using a caught exception");
}

// try = "try" block { catch } [ "finally" block ]
bool usql_parse_try(Parser *p, Node *parent) {
    Node *attempt = node_new(p, NODE_TRY, advance(p)->pos);
    TRY(usql_parse_block(p, attempt) && (at_any(p, "catch finally") || expect(p, "catch")));
    while (at(p, "catch")) TRY(parse_catch(p, attempt));
    if (at(p, "finally")) TRY(refuse(p, "'finally'") && advance(p) && usql_parse_block(p, attempt));
    return node_add(p, parent, attempt);
}

// throw = "throw" [ "new" namespace_name "(" [ expression { "," expression } ] ")" | expression ]
// ";"
bool usql_parse_throw(Parser *p, Node *parent) {
    Node *node = node_new(p, NODE_THROW, advance(p)->pos);
    if (take(p, "new")) {
        TRY(usql_parse_namespace_name(p, &node->name) &&
            parse_arguments(p, usql_parse_argument, node));
    } else {
        TRY(refuse_at(p, node->pos, "throwing a caught exception"));
        TRY(at(p, ";") || parse_operand(p, 0, node));
    }
    return expect(p, ";") && node_add(p, parent, node);
}
