// LINQ's query form, as calls of its methods. As in C#, several range variables travel together
// in an anonymous object:
//   from x in a from y in b select x + y
//   a.SelectMany(x => b.Select(y => new {x, y})).Select(both => both.x + both.y)
#include "usql/parse/rules.h"

typedef struct {
    Node *items;
    Name variable;  // For one item.
    Names carried;  // The range variables that are its members, if there are several.
} Sequence;

static Node *name_node(Parser *p, Name name) {
    Node *node = node_new(p, NODE_NAME, name.pos);
    node->name = name;
    return node;
}

// No lambda inside may reuse a range variable's name, so each mention is of that variable.
static void unpack(Parser *p, const Sequence *range, Node *node) {
    EACH (operand, node->operands) {
        unpack(p, range, *operand);
        node->depth = MAX(node->depth, (*operand)->depth + 1);
    }
    if (node->initializer) {
        unpack(p, range, (Node *)node->initializer);
        node->depth = MAX(node->depth, node->initializer->depth + 1);
    }
    EACH (name, range->carried) {
        if (node->kind != NODE_NAME || !str_equal(node->name.text, name->text)) continue;
        node->kind = NODE_MEMBER;
        node->depth++;
        APPEND(p->arena, &node->operands, name_node(p, (Name){range->variable.text, node->pos}));
    }
}

static bool add_parameter(Parser *p, Node *lambda, Name name) {
    Node *local = node_new(p, NODE_LOCAL, name.pos);
    local->name = name;
    return node_add(p, lambda, local);
}

// Adds `variable => body` to the call's arguments; with `second`, `(variable, second) => body`.
static bool add_lambda(Parser *p, const Sequence *range, const Name *second, Node *body,
                       Node *call) {
    Node *lambda = node_new(p, NODE_LAMBDA, body->pos);
    unpack(p, range, body);
    TRY(add_parameter(p, lambda, range->variable) &&
        (!second || add_parameter(p, lambda, *second)));
    return node_add(p, lambda, body) && node_add(p, call, lambda);
}

static bool call_with(Parser *p, Sequence *range, const char *method, Node *body) {
    return usql_wrap_call(p, method, body->pos, &range->items) &&
           add_lambda(p, range, NULL, body, range->items);
}

static bool parse_call(Parser *p, Sequence *range, const char *method) {
    Node *body;
    return parse_expression(p, &body) && call_with(p, range, method, body);
}

// range = [ type ] name "in" expression
static bool parse_range(Parser *p, Sequence *out) {
    WrittenType cast = {.name.pos = p->token->pos};
    const WrittenType *written = NULL;
    if (!at_ahead(p, 1, "in")) TRY(usql_parse_type(p, &cast.type, &written));
    TRY(parse_name(p, &out->variable) && expect(p, "in") && parse_expression(p, &out->items));
    if (!written && cast.type.kind == TYPE_NULL) return true;
    TRY(usql_wrap_call(p, "Cast", cast.name.pos, &out->items));
    APPEND(p->arena, &out->items->operands.items[0]->type_arguments, written ? *written : cast);
    return true;
}

// new {the range variables so far, added = value}
static bool pack(Parser *p, const Sequence *range, Name added, Node *value, Node **out) {
    enum { MOST_VARIABLES = 32 };
    if (range->carried.count == MOST_VARIABLES) {
        return FAIL(p->diag, E_LIMIT, added.pos, "a query has at most %d range variables",
                    MOST_VARIABLES);
    }
    *out = node_new(p, NODE_ANONYMOUS, added.pos);
    Names names = range->carried.count ? range->carried : (Names){(Name *)&range->variable, 1, 1};
    EACH (name, names) {
        Node *member = name_node(p, *name);
        member->label = *name;
        TRY(node_add(p, *out, member));
    }
    value->label = added;
    return node_add(p, *out, value);
}

// From here on each item is what `pack` made.
static void carry(Parser *p, Sequence *range, Name added) {
    if (!range->carried.count) APPEND(p->arena, &range->carried, range->variable);
    APPEND(p->arena, &range->carried, added);
    range->variable = (Name){str_format(p->arena, "range %u", added.pos.offset), added.pos};
}

// from = range
static bool parse_inner_range(Parser *p, Sequence *range) {
    Sequence inner = {0};
    Node *packed;
    TRY(parse_range(p, &inner));
    TRY(pack(p, range, inner.variable, name_node(p, inner.variable), &packed));
    TRY(call_with(p, &inner, "Select", packed) && call_with(p, range, "SelectMany", inner.items));
    carry(p, range, inner.variable);
    return true;
}

// let = name "=" expression
static bool parse_let(Parser *p, Sequence *range) {
    Name name;
    Node *value;
    TRY(parse_name(p, &name) && expect(p, "=") && parse_expression(p, &value));
    TRY(pack(p, range, name, value, &value) && call_with(p, range, "Select", value));
    carry(p, range, name);
    return true;
}

// where = expression
static bool parse_where(Parser *p, Sequence *range) { return parse_call(p, range, "Where"); }

// join = range "on" expression "equals" expression [ "into" name ]
static bool parse_join(Parser *p, Sequence *range) {
    Sequence inner = {0};
    Node *key, *inner_key, *packed;
    TRY(parse_range(p, &inner) && expect(p, "on") && parse_expression(p, &key));
    TRY(expect(p, "equals") && parse_expression(p, &inner_key));
    Name added = inner.variable;
    bool groups = take(p, "into");
    if (groups) TRY(parse_name(p, &added));
    TRY(pack(p, range, added, name_node(p, added), &packed));
    TRY(usql_wrap_call(p, groups ? "GroupJoin" : "Join", key->pos, &range->items));
    Node *call = range->items;
    TRY(node_add(p, call, inner.items) && add_lambda(p, range, NULL, key, call));
    TRY(add_lambda(p, &inner, NULL, inner_key, call) && add_lambda(p, range, &added, packed, call));
    carry(p, range, added);
    return true;
}

// keys = key { "," key }
// key = expression [ "ascending" | "descending" ]
static bool parse_keys(Parser *p, Sequence *range) {
    static const char *const methods[2][2] = {{"OrderBy", "OrderByDescending"},
                                              {"ThenBy", "ThenByDescending"}};
    for (bool is_later = false; !is_later || take(p, ","); is_later = true) {
        Node *key;
        TRY(parse_expression(p, &key));
        bool descending = !take(p, "ascending") && take(p, "descending");
        TRY(call_with(p, range, methods[is_later][descending], key));
    }
    return true;
}

// group = expression "by" expression
static bool parse_group(Parser *p, Sequence *range) {
    Node *element;
    TRY(parse_expression(p, &element) && expect(p, "by") && parse_call(p, range, "GroupBy"));
    bool is_whole =
        element->kind == NODE_NAME && str_equal(element->name.text, range->variable.text);
    return is_whole || add_lambda(p, range, NULL, element, range->items);
}

// clauses = { "from" from | "let" let | "join" join | "where" where | "orderby" keys }
//           ( "select" expression | "group" group )
static bool parse_clauses(Parser *p, Sequence *range) {
    while (at_any(p, "from let join where orderby")) {
        bool (*rule)(Parser *, Sequence *) = at(p, "from")    ? parse_inner_range
                                             : at(p, "let")   ? parse_let
                                             : at(p, "join")  ? parse_join
                                             : at(p, "where") ? parse_where
                                                              : parse_keys;
        TRY(advance(p) && rule(p, range));
    }
    TRY(take(p, "group") ? parse_group(p, range)
                         : expect(p, "select") && parse_call(p, range, "Select"));
    range->carried = (Names){0};
    return true;
}

bool usql_at_linq(const Parser *p) {
    return at(p, "from") && token_is_name(peek(p, 1)) &&
           (at_ahead(p, 2, "in") || at_ahead(p, usql_type_length(p, 1) + 2, "in"));
}

// linq = "from" range clauses { "into" name clauses }
bool usql_parse_linq(Parser *p, Node **out) {
    Sequence range = {0};
    TRY(expect(p, "from") && parse_range(p, &range) && parse_clauses(p, &range));
    while (take(p, "into")) TRY(parse_name(p, &range.variable) && parse_clauses(p, &range));
    *out = range.items;
    return true;
}
