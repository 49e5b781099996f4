// Types T-SQL's values and conditions, node by node.
#include "tsql/typing.h"

#include "syntax/names.h"
#include "tsql/builtin.h"
#include "tsql/functions/table.h"
#include "tsql/parse/parser.h"

bool tsql_wrong_operand(Typer *t, const char *operation, Type type, Pos pos) {
    return FAIL(t->diag, E_OPERAND_TYPE, pos, "%s cannot take a value of type %s", operation,
                TYPE_NAME(t->arena, type));
}

bool tsql_wrong_argument(Typer *t, const char *function, const Expr *argument) {
    diag_set(t->diag, E_ARGUMENT_TYPE, argument->pos, "%s cannot take a value of type %s", function,
             TYPE_NAME(t->arena, argument->type));
    diag_hint(t->diag, "CAST it first.");
    return false;
}

static bool is_condition(const Node *node) {
    if (node->kind != NODE_OPERATOR) return node->kind >= NODE_IN && node->kind <= NODE_QUANTIFIED;
    return (node->op >= OP_EQUAL && node->op <= OP_OR) || node->op == OP_NOT;
}

bool tsql_case(Typer *t, Exprs args, Pos pos, const Expr **out) {
    Exprs results = {0};
    for (size_t i = 1; i < args.count; i += 2) APPEND(t->arena, &results, args.items[i]);
    APPEND(t->arena, &results, args.items[args.count - 1]);
    Type type;
    TRY(tsql_unite_values(t, results, pos, &type));
    for (size_t i = 0; i < results.count; i++) {
        args.items[MIN(2 * i + 1, args.count - 1)] = results.items[i];
    }
    *out = expr_case(t->arena, type, args, pos);
    return true;
}

static bool type_when(Typer *t, const Expr *subject, const Node *when, const Expr **out) {
    if (!subject) return tsql_condition(t, when, out);
    return tsql_operand(t, when, out) && tsql_compare(t, OP_EQUAL, subject, *out, when->pos, out);
}

static bool type_case(Typer *t, const Node *node, const Expr **out) {
    Node **next = node->operands.items, **end = next + node->operands.count;
    const Expr *subject = NULL,
               *otherwise = expr_constant(t->arena, value_null(TYPE(NULL)), node->pos);
    if (node->has_subject) TRY(tsql_operand(t, *next++, &subject));
    Exprs args = {0};
    for (; end - next >= 2; next += 2) {
        TRY(type_when(t, subject, next[0], PUSH(t->arena, &args)));
        TRY(tsql_operand(t, next[1], PUSH(t->arena, &args)));
    }
    if (node->has_else) TRY(tsql_operand(t, *next, &otherwise));
    APPEND(t->arena, &args, otherwise);
    return tsql_case(t, args, node->pos, out);
}

static const Expr *type_literal(Typer *t, const Node *node) {
    Value value = node->value;
    if (value.type.kind == TYPE_DECIMAL && !value.type.flavor) value.type.flavor = FLAVOR_NUMERIC;
    return expr_constant(t->arena, value, node->pos);
}

// A plain column keeps its type, even one that only U-SQL has.
static bool type_value(Typer *t, const Node *node, const Expr **out) {
    if (is_condition(node)) {
        diag_set(t->diag, E_SYNTAX, node->pos, "expected a value, but found a condition");
        diag_hint(t->diag, "Write IIF(condition, 1, 0), or use CASE.");
        return false;
    }
    switch (node->kind) {
    case NODE_LITERAL: *out = type_literal(t, node); return true;
    case NODE_NAME:
    case NODE_MEMBER: return t->column(t, node_dotted_name(t->arena, node), out);
    case NODE_VARIABLE: return t->variable(t, node->name, out);
    case NODE_SUBQUERY: return t->relational(t, node, out);
    case NODE_CALL:
        TRY(t->call(t, node, out) && (*out || tsql_builtin_call(t, node, out)));
        return (!node->over && !node->within_group.count) || t->relational(t, node, out);
    case NODE_OPERATOR: return tsql_arithmetic(t, node, out);
    case NODE_CAST: return tsql_cast(t, node, out);
    case NODE_COLLATE: return tsql_collate(t, node, out);
    case NODE_AT_TIME_ZONE: return tsql_at_time_zone(t, node, out);
    case NODE_DEFAULT: return FAIL(t->diag, E_SYNTAX, node->pos, "DEFAULT cannot stand here");
    case NODE_CASE: return type_case(t, node, out);
    default:
        assert(node->kind == NODE_STAR);
        return FAIL(t->diag, E_SYNTAX, node->pos, "* stands only in a select list or in COUNT(*)");
    }
}

bool tsql_operand(Typer *t, const Node *node, const Expr **out) {
    TRY(type_value(t, node, out));
    *out = tsql_native(t, *out);
    return true;
}

static bool type_between(Typer *t, Exprs args, Pos pos, const Expr **out) {
    const Expr *above, *below;
    TRY(tsql_compare(t, OP_GREATER_EQUAL, args.items[0], args.items[1], pos, &above));
    TRY(tsql_compare(t, OP_LESS_EQUAL, args.items[0], args.items[2], pos, &below));
    *out = expr_logic(t->arena, EXPR_AND, EXPRS(t->arena, above, below));
    return true;
}

static bool type_predicate(Typer *t, const Node *node, const Expr **out) {
    if (node->query) return t->relational(t, node, out);
    Exprs args = {0};
    EACH (operand, node->operands) TRY(tsql_operand(t, *operand, PUSH(t->arena, &args)));
    assert(args.count);
    switch (node->kind) {
    case NODE_IN: return tsql_in(t, args, node->pos, out);
    case NODE_BETWEEN: return type_between(t, args, node->pos, out);
    case NODE_LIKE: return tsql_like(t, args, node->pos, out);
    case NODE_IS_NULL: *out = expr_is_null(t->arena, args.items[0]); return true;
    default: return tsql_compare(t, node->op, args.items[0], args.items[1], node->pos, out);
    }
}

bool tsql_condition(Typer *t, const Node *node, const Expr **out) {
    if (!is_condition(node)) {
        diag_set(t->diag, E_NOT_A_CONDITION, node->pos, "expected a condition, but found a value");
        diag_hint(t->diag, "Compare it with something, as in flag = 1.");
        return false;
    }
    bool is_logic = node->kind == NODE_OPERATOR && node->op >= OP_AND;
    if (is_logic) {
        Exprs operands = {0};
        EACH (operand, node->operands) TRY(tsql_condition(t, *operand, PUSH(t->arena, &operands)));
        *out = expr_logic(t->arena, node->op == OP_OR ? EXPR_OR : EXPR_AND, operands);
    } else {
        TRY(type_predicate(t, node, out));
    }
    if (is_logic ? node->op == OP_NOT : node->negated) *out = expr_not(t->arena, *out);
    return true;
}

// As in Synapse, a value is NOT NULL only if it is such a column, a literal or an ISNULL.
static bool type_result(Typer *t, const Node *node, const Expr **out) {
    TRY(type_value(t, node, out));
    while (node->kind == NODE_COLLATE) node = node->operands.items[0];
    bool keeps = node->kind == NODE_NAME || node->kind == NODE_MEMBER || tsql_is_literal(node) ||
                 (node->kind == NODE_CALL &&
                  str_equal_fold(node->operands.items[0]->name.text, STR("ISNULL")));
    if (!keeps) *out = expr_retype(t->arena, *out, type_nullable((*out)->type, true));
    return true;
}

const Language tsql_language = {
    .store = tsql_store,
    .compare = tsql_compare,
    .parse = tsql_parse,
    .value = type_result,
    .condition = tsql_condition,
    .assign = tsql_assign,
    .unite = tsql_unite,
    .key = tsql_key,
    .type_name = tsql_type_name,
    .generator = tsql_generator,
    .conditions_commute = true,
    .view_schemas = "sys INFORMATION_SCHEMA",
    .names_ignore_case = true,
    .nulls_sort_lowest = true,
    .orders_by_position = true,
};
