// The statements of a lambda. Each becomes a test of whether its row goes on to the next, so a
// block is an AND, and expr/compute runs every statement for just the rows that reach it.
#include "expr/compute.h"
#include "usql/collections/lambda.h"

// Holds a returned value until the type of all of them is known.
static const Function returning = {.name = "return"};

static const Expr *assign(const Site *at, const Expr *variable, const Expr *value) {
    at->frame->assigns = true;
    return expr_call(at->arena, &set_column, TYPE(BOOL), EXPRS(at->arena, variable, value),
                     at->pos);
}

static bool find_variable(const Site *at, Name name, const Expr **out) {
    *out = frame_find(at, name.text);
    if (!*out) {
        return REFUSE(at, E_UNKNOWN_VARIABLE, "%.*s is not a variable that a lambda has declared",
                      STR_ARG(name.text));
    }
    return frame_owns(at->frame, *out) ||
           REFUSE(at, E_UNSUPPORTED,
                  "changing %.*s, a Func or a variable of an outer lambda, is "
                  "not supported",
                  STR_ARG(name.text));
}

static bool type_assignment(const Site *at, const Node *node, const Expr **out) {
    const Node *right = node->operands.items[0];
    const Expr *variable, *value;
    TRY(find_variable(at, node->name, &variable) && type_node(at, right, &value));
    // `x += 1` narrows its result to a small x.
    bool narrows = right->kind == NODE_OPERATOR && value->type.kind == TYPE_INT32 &&
                   right->operands.items[0]->pos.offset == node->pos.offset;
    TRY((narrows ? convert_explicitly : convert_implicitly)(at, value, variable->type, &value));
    *out = assign(at, variable, value);
    return true;
}

bool type_out(const Site *at, const Node *target, const Expr *attempt, const Expr **out) {
    const Expr *variable;
    Site there = site_at(at, target->pos);
    TRY(find_variable(&there, target->name, &variable));
    if (!type_same(variable->type, attempt->type)) {
        return REFUSE(&there, E_TYPE_MISMATCH, "out %.*s must be of type %s",
                      STR_ARG(target->name.text),
                      csharp_name(at->arena, type_nullable(attempt->type, false)));
    }
    const Expr *kept = frame_add(at, type_nullable(attempt->type, true));
    const Expr *value = expr_coalesce(
        at->arena, variable->type, EXPRS(at->arena, kept, default_of(at, variable->type)), at->pos);
    *out = expr_logic(at->arena, EXPR_AND,
                      EXPRS(at->arena, assign(at, kept, attempt), assign(at, variable, value),
                            expr_not(at->arena, expr_is_null(at->arena, kept))));
    return true;
}

static bool type_local(const Site *at, const Node *node, const Expr **out) {
    Type type;
    TRY(node_type(at, node, &type));
    const Expr *value = type.kind ? default_of(at, type) : NULL;
    if (node->operands.count) TRY(type_as(at, node->operands.items[0], type, &value));
    if (!value || !value->type.kind)
        return REFUSE(at, E_TYPE_MISMATCH, "%.*s needs a type", STR_ARG(node->name.text));
    if (type.kind) TRY(convert_implicitly(at, value, type, &value));
    if (shape_kind(value->type) == SHAPE_FUNCTION) {
        *out = expr_bool(at->arena, true);
        return frame_name(at, node->name, value);
    }
    const Expr *variable = frame_add(at, value->type);
    *out = assign(at, variable, value);
    return frame_name(at, node->name, variable);
}

static MUST_USE bool type_statement(const Site *outer, const Node *node, Exprs *returned,
                                    const Expr **out);

static bool type_if(const Site *at, const Node *node, Exprs *returned, const Expr **out) {
    const Expr *condition, *then, *otherwise = expr_bool(at->arena, true);
    TRY(type_node(at, node->operands.items[0], &condition) &&
        convert_implicitly(at, condition, TYPE(BOOL), &condition) &&
        type_statement(at, node->operands.items[1], returned, &then));
    if (node->operands.count > 2)
        TRY(type_statement(at, node->operands.items[2], returned, &otherwise));
    *out = expr_case(at->arena, TYPE(BOOL), EXPRS(at->arena, condition, then, otherwise), at->pos);
    return true;
}

static bool type_statement(const Site *outer, const Node *node, Exprs *returned, const Expr **out) {
    Site at = site_at(outer, node->pos);
    const Expr *value;
    switch (node->kind) {
    case NODE_LOCAL: return type_local(&at, node, out);
    case NODE_ASSIGN: return type_assignment(&at, node, out);
    case NODE_IF: return type_if(&at, node, returned, out);
    case NODE_BLOCK: {
        size_t in_sight = at.frame->locals.count;
        Exprs steps = {0};
        EACH (step, node->operands)
            TRY(type_statement(&at, *step, returned, PUSH(at.arena, &steps)));
        at.frame->locals.count = in_sight;
        *out = expr_logic(at.arena, EXPR_AND, steps);
        return true;
    }
    case NODE_RETURN:
        TRY(type_node(&at, node->operands.items[0], &value));
        APPEND(at.arena, returned, value);
        *out = expr_call(at.arena, &returning, TYPE(BOOL), EXPRS(at.arena, value), at.pos);
        return true;
    default:
        TRY(type_node(&at, node, &value));
        *out = assign(&at, frame_add(&at, value->type), value);
        return true;
    }
}

static bool always_returns(const Node *node) {
    if (node->kind == NODE_IF) {
        return node->operands.count > 2 && always_returns(node->operands.items[1]) &&
               always_returns(node->operands.items[2]);
    }
    for (size_t i = 0; node->kind == NODE_BLOCK && i < node->operands.count; i++) {
        if (always_returns(node->operands.items[i])) return true;
    }
    return node->kind == NODE_RETURN;
}

typedef struct {
    const Site *at;
    const Expr *result;
} Returns;

static const Expr *finish_return(void *context, const Expr *e) {
    const Returns *r = context;
    if (e->function != &returning) return NULL;
    const Expr *value = convert(r->at, e->args.items[0], r->result->type);
    return expr_not(r->at->arena, assign(r->at, r->result, value));
}

bool type_block(const Site *inner, const Node *block, Type type, const Expr **out) {
    Exprs returned = {0};
    const Expr *steps;
    TRY(type_statement(inner, block, &returned, &steps) && check_repeatable(inner, steps));
    if (!always_returns(block))
        return REFUSE(inner, E_INVALID, "this lambda can end without returning a value");
    if (!type.kind) TRY(common_type(inner, returned, &type));
    EACH (value, returned) {
        Site there = site_at(inner, (*value)->pos.script ? (*value)->pos : inner->pos);
        TRY(convert_implicitly(&there, *value, type, value));
    }
    Returns returns = {inner, frame_add(inner, type)};
    steps = expr_rewrite(inner->arena, steps, finish_return, &returns);
    *out =
        expr_case(inner->arena, type,
                  EXPRS(inner->arena, steps, default_of(inner, type), returns.result), inner->pos);
    return true;
}
