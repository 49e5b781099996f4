// C#'s `new`: objects, arrays, and their initializers.
#include "usql/parse/rules.h"

static bool parse_items(Parser *p, Node *node);

// item = [ name "=" ] ( items | expression )
static bool parse_item(Parser *p, Node *node) {
    Name label = {0};
    if (token_is_name(p->token) && at_ahead(p, 1, "=")) {
        label = token_name(p->token);
        p->token += 2;
    }
    Node *item = node_new(p, NODE_INITIALIZER, p->token->pos);
    TRY(at(p, "{") ? parse_items(p, item) : parse_expression(p, &item));
    item->label = label;
    return node_add(p, node, item);
}

// items = "{" [ item { "," item } [ "," ] ] "}"
static bool parse_items(Parser *p, Node *node) {
    TRY(expect(p, "{") && parser_enter(p));
    while (!at(p, "}")) {
        TRY(parse_item(p, node));
        if (!take(p, ",")) break;
    }
    parser_leave(p);
    return take(p, "}") || unexpected(p, "',' or '}'");
}

static bool parse_initializer(Parser *p, Node *node) {
    Node *initializer = node_new(p, NODE_INITIALIZER, p->token->pos);
    node->initializer = initializer;
    return parse_items(p, initializer);
}

// A member that is not named takes the name of its value.
static bool parse_anonymous(Parser *p, Node *node) {
    node->kind = NODE_ANONYMOUS;
    TRY(parse_items(p, node));
    EACH (member, node->operands) {
        Node *value = *member;
        if (value->label.text.len) continue;
        if (value->kind != NODE_NAME && value->kind != NODE_MEMBER) {
            diag_set(p->diag, E_SYNTAX, value->pos, "this member needs a name");
            diag_hint(p->diag, "Write new { name = value }.");
            return false;
        }
        value->label = value->name;
    }
    return true;
}

// array = ( "[" "]" | type [ "[" expressions "]" ] ) items | type "[" expressions "]"
static bool parse_array(Parser *p, Node *node) {
    node->kind = NODE_ARRAY;
    if (!take(p, "[ ]")) TRY(usql_parse_element_type(p, &node->type, &node->written));
    if (!take(p, "[")) return parse_items(p, node);
    Nodes sizes = {0};
    TRY(parse_expressions(p, &sizes) && expect(p, "]"));
    if (at(p, "{")) TRY(parse_items(p, node));
    const Node *size = sizes.items[0];
    bool is_redundant = sizes.count == 1 && size->kind == NODE_LITERAL &&
                        type_is_integer(size->value.type) &&
                        size->value.integer == node->operands.count;
    return is_redundant || refuse_at(p, size->pos, "arrays made with a size");
}

// new = "new" ( items | array | namespace_name [ type_arguments ] ( arguments [ items ] | items ) )
bool usql_parse_new(Parser *p, Node **out) {
    Node *node = *out = node_new(p, NODE_NEW, advance(p)->pos);
    if (at(p, "{")) return parse_anonymous(p, node);
    ptrdiff_t length = usql_type_length(p, 0);
    if (at_ahead(p, length, "[") || (length && at_ahead(p, length - 1, "]"))) {
        return parse_array(p, node);
    }
    TRY(usql_parse_namespace_name(p, &node->name));
    if (at(p, "<")) TRY(usql_parse_type_arguments(p, &node->type_arguments));
    if (take(p, "?")) TRY(refuse_at(p, node->pos, "'new' of a nullable type"));
    if (!at(p, "{")) TRY(parse_arguments(p, usql_parse_argument, node));
    return !at(p, "{") || parse_part(p, parse_initializer, node);
}
