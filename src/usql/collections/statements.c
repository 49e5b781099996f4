// The statements of a lambda. Each becomes a test of whether its row goes on to the next, so a
// block is an AND, and expr/compute runs every statement for just the rows that reach it.
#include "expr/flow.h"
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
                  "tarn does not support changing %.*s, a Func or a variable of an outer lambda",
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

// Whether a part of the loop or switch breaks out of it.
static bool has_break(const Node *node) {
    EACH (part, node->operands) {
        NodeKind kind = (*part)->kind;
        if (kind == NODE_BREAK || (kind != NODE_LOOP && kind != NODE_SWITCH && has_break(*part)))
            return true;
    }
    return false;
}

// Whether a row can come to what follows the statement.
static bool can_end(const Node *node) {
    Nodes parts = node->operands;
    switch (node->kind) {
    case NODE_BLOCK:
        EACH (step, parts) TRY(can_end(*step));
        return true;
    case NODE_IF: return parts.count < 3 || can_end(parts.items[1]) || can_end(parts.items[2]);
    case NODE_TRY: return can_end(parts.items[0]) || can_end(parts.items[1]);
    case NODE_LOOP:
        return parts.items[0]->kind != NODE_LITERAL || !parts.items[0]->value.integer ||
               has_break(node);
    case NODE_SWITCH: return has_break(node);
    case NODE_BREAK:
    case NODE_CONTINUE:
    case NODE_RETURN:
    case NODE_THROW: return false;
    default: return true;
    }
}

// Why a row stopped short in a loop or a switch, which a variable of that statement holds.
enum { LEFT_OUTWARDS, LEFT_BY_BREAK, LEFT_BY_CONTINUE };

typedef struct {
    Exprs *returned;
    const Expr *broken, *continued;  // The variables of the statements that those jumps leave.
} Flow;

static MUST_USE bool type_statement(const Site *outer, const Node *node, Flow flow,
                                    const Expr **out);

static const Expr *compare_reason(const Site *at, const Expr *variable, Operator op, int why) {
    return expr_compare(at->arena, op, true, variable, int_constant(at, why));
}

static bool type_test(const Site *at, const Node *node, const Expr **out) {
    return type_node(at, node, out) && convert_implicitly(at, *out, TYPE(BOOL), out);
}

// The operands are pairs of a test and a statement, and perhaps a last statement.
static bool type_choice(const Site *at, const Node *node, Flow flow, const Expr **out) {
    Exprs args = {0};
    for (size_t i = 0; i < node->operands.count; i++) {
        const Node *operand = node->operands.items[i];
        const Expr **arg = PUSH(at->arena, &args);
        bool is_test = i % 2 == 0 && i + 1 < node->operands.count;
        TRY(is_test ? type_test(at, operand, arg) : type_statement(at, operand, flow, arg));
    }
    if (args.count % 2 == 0) APPEND(at->arena, &args, expr_bool(at->arena, true));
    *out = args.count == 1 ? args.items[0] : expr_case(at->arena, TYPE(BOOL), args, at->pos);
    return true;
}

static bool type_switch(const Site *at, const Node *node, Flow flow, const Expr **out) {
    const Expr *why = flow.broken = frame_add(at, TYPE(INT32)), *sections;
    EACH (part, node->operands) {
        if ((*part)->kind == NODE_BLOCK && can_end(*part))
            return FAIL(at->diag, E_INVALID, (*part)->pos, "this case must end in break or return");
    }
    TRY(type_choice(at, node, flow, &sections));
    Exprs ends = EXPRS(at->arena, sections, compare_reason(at, why, OP_EQUAL, LEFT_BY_BREAK));
    *out = expr_logic(at->arena, EXPR_AND,
                      EXPRS(at->arena, assign(at, why, int_constant(at, LEFT_OUTWARDS)),
                            expr_logic(at->arena, EXPR_OR, ends)));
    return true;
}

static bool type_loop(const Site *at, const Node *node, Flow flow, const Expr **out) {
    Arena *arena = at->arena;
    const Expr *why = flow.broken = flow.continued = frame_add(at, TYPE(INT32));
    const Expr *condition, *body, *after;
    TRY(type_test(at, node->operands.items[0], &condition) &&
        type_statement(at, node->operands.items[1], flow, &body) &&
        type_statement(at, node->operands.items[2], flow, &after));
    Exprs ends = EXPRS(arena, body, compare_reason(at, why, OP_EQUAL, LEFT_BY_CONTINUE));
    Exprs steps = EXPRS(arena, assign(at, why, int_constant(at, LEFT_BY_BREAK)), condition,
                        assign(at, why, int_constant(at, LEFT_OUTWARDS)),
                        expr_logic(arena, EXPR_OR, ends), after);
    Exprs round = EXPRS(arena, expr_logic(arena, EXPR_AND, steps));
    *out = expr_logic(arena, EXPR_AND,
                      EXPRS(arena, expr_call(arena, &repeat_round, TYPE(BOOL), round, at->pos),
                            compare_reason(at, why, OP_NOT_EQUAL, LEFT_OUTWARDS)));
    return true;
}

static bool type_jump(const Site *at, const Expr *variable, int why, const Expr **out) {
    if (!variable) return REFUSE(at, E_INVALID, "there is no loop around this to leave");
    *out = expr_not(at->arena, assign(at, variable, int_constant(at, why)));
    return true;
}

static bool type_try(const Site *at, const Node *node, Flow flow, const Expr **out) {
    const Expr *steps, *handler;
    TRY(type_statement(at, node->operands.items[0], flow, &steps) &&
        type_statement(at, node->operands.items[1], flow, &handler));
    steps = expr_call(at->arena, &attempt_steps, NULLABLE(BOOL), EXPRS(at->arena, steps), at->pos);
    *out = expr_coalesce(at->arena, TYPE(BOOL), EXPRS(at->arena, steps, handler), at->pos);
    return true;
}

// The arguments are the exception's class, and its own arguments that are strings.
static bool throw_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    for (size_t i = 0; i < call->arg_count; i++) {
        if (vector_is_null(&call->args[i], 0)) continue;
        builder_format(&text, "%s%.*s", i ? ": " : "", STR_ARG(call_text(call, i, 0)));
    }
    return FAIL(call->diag, E_RAISED, NOWHERE, "the script threw %.*s",
                STR_ARG(builder_str(&text)));
}

static bool type_throw(const Site *at, const Node *node, const Expr **out) {
    static const Function throw = {"throw", .kernel = throw_kernel, .sees_null = true};
    Exprs given,
        args = EXPRS(at->arena, site_constant(at, value_text(TYPE(STRING), node->name.text)));
    TRY(type_operands(at, node, 0, &given));
    EACH (arg, given) {
        if ((*arg)->type.kind == TYPE_STRING) APPEND(at->arena, &args, *arg);
    }
    *out = expr_call(at->arena, &throw, TYPE(BOOL), args, at->pos);
    return true;
}

static bool type_statement(const Site *outer, const Node *node, Flow flow, const Expr **out) {
    Site at = site_at(outer, node->pos);
    const Expr *value;
    switch (node->kind) {
    case NODE_LOCAL: return type_local(&at, node, out);
    case NODE_ASSIGN: return type_assignment(&at, node, out);
    case NODE_IF: return type_choice(&at, node, flow, out);
    case NODE_SWITCH: return type_switch(&at, node, flow, out);
    case NODE_LOOP: return type_loop(&at, node, flow, out);
    case NODE_BREAK: return type_jump(&at, flow.broken, LEFT_BY_BREAK, out);
    case NODE_CONTINUE: return type_jump(&at, flow.continued, LEFT_BY_CONTINUE, out);
    case NODE_TRY: return type_try(&at, node, flow, out);
    case NODE_THROW: return type_throw(&at, node, out);
    case NODE_BLOCK: {
        size_t in_sight = at.frame->locals.count;
        Exprs steps = {0};
        EACH (step, node->operands) TRY(type_statement(&at, *step, flow, PUSH(at.arena, &steps)));
        at.frame->locals.count = in_sight;
        *out = expr_logic(at.arena, EXPR_AND, steps);
        return true;
    }
    case NODE_RETURN:
        TRY(type_node(&at, node->operands.items[0], &value));
        APPEND(at.arena, flow.returned, value);
        *out = expr_call(at.arena, &returning, TYPE(BOOL), EXPRS(at.arena, value), at.pos);
        return true;
    default:
        TRY(type_node(&at, node, &value));
        *out = assign(&at, frame_add(&at, value->type), value);
        return true;
    }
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
    inner->frame->assigns = true;  // The result is a variable, even if the block only throws.
    TRY(type_statement(inner, block, (Flow){.returned = &returned}, &steps) &&
        check_repeatable(inner, steps));
    if (can_end(block))
        return REFUSE(inner, E_INVALID, "this lambda can end without returning a value");
    if (!type.kind && !returned.count)
        return REFUSE(inner, E_INVALID, "this lambda never returns a value");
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
