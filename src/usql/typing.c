// Types each kind of node, and the expressions that choose among values.
#include "usql/typing.h"

#include "expr/apply.h"
#include "usql/collections/collections.h"
#include "usql/kernels.h"

enum { MOST_REPEATED_NODES = 20000 };

const Expr *site_constant(const Site *at, Value value) {
    return expr_constant(at->arena, value, at->pos);
}

const Expr *site_call(const Site *at, const Function *function, Type type, Exprs args) {
    return expr_apply(at->arena, function, type, args, at->pos);
}

const Expr *lifted_call(const Site *at, const Function *function, Type type, Exprs args) {
    type.nullable = type_is_reference(type);
    EACH (arg, args) type.nullable |= (*arg)->type.nullable;
    return site_call(at, function, type, args);
}

static bool has_at_most(const Expr *e, int *nodes) {
    TRY((*nodes)-- > 0);
    EACH (arg, e->args) TRY(has_at_most(*arg, nodes));
    return true;
}

bool check_repeatable(const Site *at, const Expr *e) {
    if (has_at_most(e, &(int){MOST_REPEATED_NODES})) return true;
    diag_set(at->diag, E_LIMIT, at->pos, "this expression is too complex");
    diag_hint(at->diag, "Compute a part of it in an earlier SELECT.");
    return false;
}

bool refuse_label(const Site *at, const Node *argument) {
    return !argument->label.text.len ||
           FAIL(at->diag, E_UNSUPPORTED, argument->label.pos,
                "tarn does not support named arguments such as '%.*s:' here yet",
                STR_ARG(argument->label.text));
}

bool type_operands(const Site *at, const Node *node, size_t first, Exprs *out) {
    *out = (Exprs){0};
    for (size_t i = first; i < node->operands.count; i++) {
        const Node *operand = node->operands.items[i];
        TRY(refuse_label(at, operand) && type_node(at, operand, PUSH(at->arena, out)));
    }
    return true;
}

static bool to_condition(const Site *at, const Expr **e) {
    Site there = site_at(at, (*e)->pos.script ? (*e)->pos : at->pos);
    return convert_implicitly(&there, *e, TYPE(BOOL), e);
}

static bool all_convert(Exprs values, Type to) {
    EACH (e, values) TRY(value_converts(*e, to));
    return true;
}

bool common_type(const Site *at, Exprs values, Type *out) {
    Type widest = values.items[0]->type, other = widest;
    bool nullable = false;
    EACH (e, values) {
        if (type_converts(widest, (*e)->type)) widest = (*e)->type;
        if (!type_converts((*e)->type, widest)) other = (*e)->type;
        nullable |= (*e)->type.nullable;
    }
    *out = type_nullable(all_convert(values, widest) ? widest : other, nullable);
    if (all_convert(values, *out)) return true;
    diag_set(at->diag, E_TYPE_MISMATCH, at->pos, "the values have no type in common: %s and %s",
             csharp_name(at->arena, widest), csharp_name(at->arena, other));
    diag_hint(at->diag, "Convert one of them to the other's type.");
    return false;
}

static bool type_case(const Site *at, const Node *node, Exprs operands, const Expr **out) {
    if (!node->has_else) APPEND(at->arena, &operands, site_constant(at, value_null(TYPE(NULL))));
    if (node->has_subject) TRY(check_repeatable(at, operands.items[0]));
    Exprs args = exprs_from(at->arena, operands.items + node->has_subject,
                            operands.count - node->has_subject);
    Exprs results = {0};
    for (size_t i = 0; i + 1 < args.count; i += 2) {
        const Expr **when = &args.items[i];
        TRY(node->has_subject ? type_comparison(at, OP_EQUAL, operands.items[0], *when, when)
                              : to_condition(at, when));
        APPEND(at->arena, &results, args.items[i + 1]);
    }
    APPEND(at->arena, &results, args.items[args.count - 1]);
    Type type;
    TRY(common_type(at, results, &type));
    for (size_t i = 0; i < results.count; i++) {
        args.items[MIN(2 * i + 1, args.count - 1)] = convert(at, results.items[i], type);
    }
    *out = expr_case(at->arena, type, args, at->pos);
    return true;
}

static bool type_coalesce(const Site *at, Exprs operands, const Expr **out) {
    const Expr *first = operands.items[0], *second = operands.items[1];
    if (second->can_fail) TRY(check_repeatable(at, first));
    Type type = first->type;
    if (!value_converts(second, type)) type = second->type;
    if (!type_converts(first->type, type)) return refuse_operands(at, "??", first->type, type);
    type.nullable = first->type.nullable && second->type.nullable;
    operands = convert_all(at, operands, type);
    *out = first->type.nullable ? expr_coalesce(at->arena, type, operands, at->pos)
                                : operands.items[0];
    return true;
}

static bool type_operator(const Site *at, Operator op, Exprs operands, const Expr **out) {
    if (op == OP_COALESCE) return type_coalesce(at, operands, out);
    if (op == OP_AND || op == OP_OR) {
        EACH (operand, operands) TRY(to_condition(at, operand));
        *out = expr_logic(at->arena, op == OP_AND ? EXPR_AND : EXPR_OR, operands);
        return true;
    }
    if (operands.count == 2) operands = offsets_in_utc(at, op, operands);
    const Expr *first = operands.items[0];
    if (operands.count == 1) return type_unary(at, op, first, out);
    if (op >= OP_EQUAL) return type_comparison(at, op, first, operands.items[1], out);
    return type_binary(at, op, first, operands.items[1], out);
}

static bool type_between(const Site *at, Exprs operands, const Expr **out) {
    const Expr *subject = operands.items[0], *low, *high;
    TRY(check_repeatable(at, subject));
    TRY(type_comparison(at, OP_GREATER_EQUAL, subject, operands.items[1], &low));
    TRY(type_comparison(at, OP_LESS_EQUAL, subject, operands.items[2], &high));
    *out = expr_logic(at->arena, EXPR_AND, EXPRS(at->arena, low, high));
    return true;
}

static bool type_new_array(const Site *at, const Node *node, Exprs items, const Expr **out) {
    Type element;
    TRY(node_type(at, node, &element));
    if (!element.kind && items.count) TRY(common_type(at, items, &element));
    if (!element.kind)
        return REFUSE(at, E_TYPE_MISMATCH, "this array needs a type, as in new int[]");
    return new_packed(at, array_type(element), items, out);
}

bool type_as(const Site *at, const Node *node, Type type, const Expr **out) {
    bool is_function = node->kind == NODE_LAMBDA || node->kind == NODE_MEMBER;
    return is_function && shape_kind(type) == SHAPE_FUNCTION ? type_function(at, node, type, out)
                                                             : type_node(at, node, out);
}

// A cast, or default(T).
static bool type_cast(const Site *at, const Node *node, const Expr **out) {
    Type type;
    TRY(node_type(at, node, &type));
    if (node->kind == NODE_CAST)
        return type_as(at, node->operands.items[0], type, out) &&
               convert_explicitly(at, *out, type, out);
    *out = default_of(at, type);
    return true;
}

// A node whose operands are all plain values.
static bool type_compound(const Site *at, const Node *node, const Expr **out) {
    Exprs operands;
    TRY(type_operands(at, node, 0, &operands));
    if (node->kind == NODE_ARRAY) return type_new_array(at, node, operands, out);
    assert(operands.count);
    switch (node->kind) {
    case NODE_OPERATOR: return type_operator(at, node->op, operands, out);
    case NODE_CASE: return type_case(at, node, operands, out);
    case NODE_IN: TRY(type_in(at, operands, out)); break;
    case NODE_BETWEEN: TRY(type_between(at, operands, out)); break;
    case NODE_LIKE: TRY(type_like(at, operands, out)); break;
    default: *out = expr_is_null(at->arena, operands.items[0]);
    }
    if (node->negated) *out = expr_not(at->arena, *out);
    return true;
}

bool type_node(const Site *outer, const Node *node, const Expr **out) {
    Site at = site_at(outer, node->pos);
    switch (node->kind) {
    case NODE_LITERAL: *out = to_csharp(&at, site_constant(&at, node->value)); return true;
    case NODE_NAME:
    case NODE_VARIABLE:
    case NODE_MEMBER:
    case NODE_CALL:
    case NODE_INDEX: return type_access(&at, node, out);
    case NODE_NEW: return type_new(&at, node, out);
    case NODE_CAST:
    case NODE_DEFAULT_OF: return type_cast(&at, node, out);
    case NODE_ANONYMOUS: return type_anonymous(&at, node, out);
    case NODE_LAMBDA:
        return REFUSE(&at, E_TYPE_MISMATCH,
                      "a lambda needs a type here, such as Func<string, int>");
    case NODE_OUT: return REFUSE(&at, E_UNSUPPORTED, "tarn does not support out for this method");
    case NODE_INITIALIZER:
    case NODE_DEFAULT: return REFUSE(&at, E_SYNTAX, "this cannot stand for a value here");
    case NODE_CHECKED:
        at.checked = !node->negated;
        return type_node(&at, node->operands.items[0], out);
    case NODE_STAR: return REFUSE(&at, E_SYNTAX, "* can stand only in a select list or COUNT(*)");
    default: return type_compound(&at, node, out);
    }
}
