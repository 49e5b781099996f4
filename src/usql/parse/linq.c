// LINQ's query form, as calls of its methods. C# carries several range variables in anonymous
// objects; here each further one opens a lambda that sees the earlier ones:
//   from x in a from y in b where c select e  is  a.SelectMany(x => b.Where(y => c).Select(y => e))
#include "usql/parse/rules.h"

typedef struct {
    Node *items;
    Name variable;
    bool is_inner;  // It runs once for each item of another range, and so cannot order or group.
} Sequence;

static bool parse_clauses(Parser *p, Sequence *range);

// Adds `variable => body` to the arguments of the last call.
static bool add_lambda(Parser *p, Sequence *range, Node *body) {
    Node *lambda = node_new(p, NODE_LOCAL, range->variable.pos);
    lambda->name = range->variable;
    return node_wrap(p, NODE_LAMBDA, body->pos, &lambda) && node_add(p, lambda, body) &&
           node_add(p, range->items, lambda);
}

static bool call_with(Parser *p, Sequence *range, const char *method, Node *body) {
    return usql_wrap_call(p, method, body->pos, &range->items) && add_lambda(p, range, body);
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

// let = name "=" expression
static bool parse_let(Parser *p, Sequence *out) {
    out->items = node_new(p, NODE_ARRAY, p->token->pos);
    return parse_name(p, &out->variable) && expect(p, "=") && parse_operand(p, 0, out->items);
}

// join = range "on" expression "equals" expression [ "into" name ]
static bool parse_join(Parser *p, Sequence *out) {
    TRY(parse_range(p, out) && expect(p, "on"));
    Node *equal = node_new(p, NODE_OPERATOR, p->token->pos);
    equal->op = OP_EQUAL;
    TRY(parse_operand(p, 0, equal) && expect(p, "equals") && parse_operand(p, 0, equal));

    // A null key matches nothing.
    Node *condition = equal->operands.items[0];
    TRY(node_wrap(p, NODE_IS_NULL, equal->pos, &condition));
    condition->negated = true;
    TRY(node_wrap(p, NODE_OPERATOR, equal->pos, &condition) && node_add(p, condition, equal));
    condition->op = OP_AND;
    TRY(call_with(p, out, "Where", condition));
    return !take(p, "into") ||
           (parse_name(p, &out->variable) && node_wrap(p, NODE_ARRAY, equal->pos, &out->items));
}

// inner = ( "from" range | "let" let | "join" join ) clauses
static bool parse_inner(Parser *p, Sequence *outer) {
    Sequence inner = {.is_inner = true};
    bool (*rule)(Parser *, Sequence *) = at(p, "from")  ? parse_range
                                         : at(p, "let") ? parse_let
                                                        : parse_join;
    TRY(advance(p) && parser_enter(p) && rule(p, &inner) && parse_clauses(p, &inner));
    parser_leave(p);
    return call_with(p, outer, "SelectMany", inner.items);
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
    return is_whole || add_lambda(p, range, element);
}

// clauses = { "where" expression | "orderby" keys } ( inner | "select" expression | "group" group )
static bool parse_clauses(Parser *p, Sequence *range) {
    for (;;) {
        if (range->is_inner && at_any(p, "orderby group")) {
            TRY(refuse(p, "LINQ's orderby and group after a let, a join or a second from"));
        }
        if (at_any(p, "from let join")) return parse_inner(p, range);
        if (take(p, "select")) return parse_call(p, range, "Select");
        if (take(p, "group")) return parse_group(p, range);
        if (take(p, "orderby")) {
            TRY(parse_keys(p, range));
        } else {
            TRY((take(p, "where") || unexpected(p, "'select'")) && parse_call(p, range, "Where"));
        }
    }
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
