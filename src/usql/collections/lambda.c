// Types lambdas, closes them, and calls functions that are values.
#include "usql/collections/lambda.h"

Site frame_open(const Site *at) {
    Site inner = *at;
    const LambdaFrame *outer = at->frame;
    inner.frame = CLONE(at->arena, (LambdaFrame){.outer = outer});
    if (outer) inner.frame->outer_variables = outer->outer_variables + (int)outer->variables.count;
    return inner;
}

const Expr *frame_add(const Site *inner, Type type) {
    LambdaFrame *frame = inner->frame;
    int column = -1 - frame->outer_variables - (int)frame->variables.count;
    const Expr *variable = expr_column(inner->arena, column, type, inner->pos);
    APPEND(inner->arena, &frame->variables, variable);
    return variable;
}

const Expr *frame_find(const Site *at, Str name) {
    for (const LambdaFrame *frame = at->frame; frame; frame = frame->outer) {
        for (size_t i = frame->locals.count; i--;) {
            if (str_equal(frame->locals.items[i].name, name)) return frame->locals.items[i].value;
        }
    }
    return NULL;
}

bool frame_name(const Site *inner, Name name, const Expr *value) {
    EACH (local, inner->frame->locals) {
        if (!str_equal(local->name, name.text)) continue;
        return FAIL(inner->diag, E_NAME_TAKEN, name.pos, "%.*s is declared already",
                    STR_ARG(name.text));
    }
    APPEND(inner->arena, &inner->frame->locals, (LambdaVariable){name.text, value});
    return true;
}

bool frame_owns(const LambdaFrame *frame, const Expr *e) {
    return e->kind == EXPR_COLUMN && e->column < -frame->outer_variables;
}

static bool uses_frame(const LambdaFrame *frame, const Expr *e) {
    if (!e->has_column) return false;
    EACH (arg, e->args) {
        if (uses_frame(frame, *arg)) return true;
    }
    return frame_owns(frame, e);
}

typedef struct {
    const Site *at;
    Exprs captures;
    const Expr *refused;
} Closing;

// What is the same for all elements is computed once outside, unless it could fail for a row in
// which the lambda never comes to it.
static const Expr *close_over(void *context, const Expr *e) {
    Closing *c = context;
    const LambdaFrame *frame = c->at->frame;
    if (frame_owns(frame, e))
        return expr_column(c->at->arena, -1 - frame->outer_variables - e->column, e->type, e->pos);
    bool is_call = e->kind == EXPR_CALL;
    bool only_outside =
        e->kind >= EXPR_WINDOW || (is_call && !e->function->kernel && !e->function->widens);
    bool is_steady = (e->has_column || e->has_aggregate) && !e->can_fail && !e->varies;
    if (!only_outside && !is_steady) return NULL;
    if (uses_frame(frame, e)) {
        if (only_outside) c->refused = e;
        return NULL;
    }
    int place = exprs_find(c->captures, e);
    if (place < 0) {
        place = (int)c->captures.count;
        APPEND(c->at->arena, &c->captures, e);
    }
    return expr_column(c->at->arena, (int)frame->variables.count + place, e->type, e->pos);
}

bool frame_close(const Site *inner, size_t parameter_count, const Expr *body, Lambda *out) {
    TRY(check_repeatable(inner, body));
    Closing c = {.at = inner};
    body = expr_rewrite(inner->arena, body, close_over, &c);
    *out =
        (Lambda){body, inner->frame->variables, c.captures, parameter_count, inner->frame->assigns};
    if (!c.refused) return true;
    const char *name = c.refused->function ? c.refused->function->name : "a query";
    if (c.refused->kind == EXPR_CALL && c.refused->function && !c.refused->function->aggregate)
        return FAIL(inner->diag, E_UNSUPPORTED, c.refused->pos, "%s cannot run in a lambda", name);
    return FAIL(inner->diag, E_INVALID, c.refused->pos,
                "%s works on rows, and cannot take a lambda's variable", name);
}

static bool name_parameters(const Site *inner, const Node *lambda, Exprs parameters) {
    if (lambda->operands.count - 1 != parameters.count) {
        return REFUSE(inner, E_ARGUMENT_COUNT, "this lambda must have %zu parameter%s",
                      parameters.count, parameters.count == 1 ? "" : "s");
    }
    for (size_t i = 0; i < parameters.count; i++) {
        const Node *parameter = lambda->operands.items[i];
        Type written, given = parameters.items[i]->type;
        TRY(node_type(inner, parameter, &written));
        if (written.kind && (!type_same(written, given) || written.nullable != given.nullable)) {
            return FAIL(inner->diag, E_TYPE_MISMATCH, parameter->pos, "%.*s gets %s, not %s",
                        STR_ARG(parameter->name.text), csharp_name(inner->arena, given),
                        csharp_name(inner->arena, written));
        }
        TRY(frame_name(inner, parameter->name, parameters.items[i]));
    }
    return true;
}

// `int.Parse` stands for `x => int.Parse(x)`.
static bool call_method(const Site *inner, const Node *method, Exprs args, const Expr **out) {
    Node call = {.kind = NODE_CALL, .pos = method->pos};
    APPEND(inner->arena, &call.operands, (Node *)method);
    for (size_t i = 0; i < args.count; i++) {
        Name name = {.text = str_format(inner->arena, "<%zu>", i), .pos = method->pos};
        TRY(frame_name(inner, name, args.items[i]));
        APPEND(inner->arena, &call.operands,
               CLONE(inner->arena, (Node){.kind = NODE_NAME, .pos = name.pos, .name = name}));
    }
    return type_node(inner, &call, out);
}

// The parameters take the types of `like`, and the result has `type` unless that is TYPE_NULL.
static bool type_lambda(const Site *at, const Node *node, Exprs like, Type type, Lambda *out) {
    Site inner = frame_open(at);
    inner.pos = node->pos;
    EACH (e, like) frame_add(&inner, (*e)->type);
    Exprs parameters = inner.frame->variables;
    const Expr *body;
    if (node->kind == NODE_LAMBDA) {
        const Node *last = node->operands.items[node->operands.count - 1];
        TRY(name_parameters(&inner, node, parameters));
        TRY(last->kind == NODE_BLOCK ? type_block(&inner, last, type, &body)
                                     : type_node(&inner, last, &body));
    } else {
        TRY(call_method(&inner, node, parameters, &body));
    }
    if (type.kind) TRY(convert_implicitly(&inner, body, type, &body));
    if (!body->type.kind)
        return REFUSE(&inner, E_TYPE_MISMATCH,
                      "this lambda gives null, which needs a cast to a type");
    return frame_close(&inner, like.count, body, out);
}

bool apply_argument(const Site *inner, const Node *node, Exprs args, const Expr **out) {
    if (node->kind == NODE_LAMBDA || node->kind == NODE_MEMBER) {
        Lambda lambda;
        TRY(type_lambda(inner, node, args, TYPE(NULL), &lambda));
        *out = lambda_call(inner, &lambda, args);
        return true;
    }
    const Expr *function;
    Site there = site_at(inner, node->pos);
    return type_node(inner, node, &function) && call_function(&there, function, args, out);
}

// A Func is a constant that holds the address of its lambda, or this call of that and captures.
static bool closure_kernel(Call *call) {
    EACH_ROW (row, call) call_set_text(call, row, STR(""));
    return true;
}
static const Function closure = {"Func", .kernel = closure_kernel, .sees_null = true, .safe = true};

bool type_function(const Site *at, const Node *node, Type type, const Expr **out) {
    size_t count = shape_parts(type).count - 1;
    Exprs like = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(at->arena, &like, default_of(at, shape_part(type, i)));
    Lambda *lambda = NEW(at->arena, Lambda);
    TRY(type_lambda(at, node, like, shape_part(type, count), lambda));
    uintptr_t address = (uintptr_t)lambda;
    *out = site_constant(
        at, value_text(type, str_copy(at->arena, (Str){(const char *)&address, sizeof address})));
    if (!lambda->captures.count) return true;
    Exprs args = EXPRS(at->arena, *out);
    EACH (capture, lambda->captures) APPEND(at->arena, &args, *capture);
    *out = expr_call(at->arena, &closure, type, args, at->pos);
    return true;
}

bool call_function(const Site *at, const Expr *function, Exprs args, const Expr **out) {
    const char *name = csharp_name(at->arena, function->type);
    if (shape_kind(function->type) != SHAPE_FUNCTION)
        return REFUSE(at, E_TYPE_MISMATCH, "%s is not a method or a Func to call", name);
    Exprs captures = {0};
    if (function->function == &closure) {
        captures = (Exprs){function->args.items + 1, function->args.count - 1, 0};
        function = function->args.items[0];
    }
    if (expr_is_null_constant(function)) return REFUSE(at, E_NULL_VALUE, "this %s is null", name);
    if (function->kind != EXPR_CONSTANT || !function->value.text.len)
        return REFUSE(at, E_UNSUPPORTED, "tarn does not support a Func that is chosen row by row");
    Lambda *lambda = CLONE(at->arena, *(Lambda *)(uintptr_t)load_64(function->value.text.ptr));
    lambda->captures = captures;
    if (args.count != lambda->parameter_count) {
        return REFUSE(at, E_ARGUMENT_COUNT, "%s takes %zu argument%s", name,
                      lambda->parameter_count, lambda->parameter_count == 1 ? "" : "s");
    }
    Exprs passed = {0};
    for (size_t i = 0; i < args.count; i++) {
        TRY(convert_implicitly(at, args.items[i], shape_part(function->type, i),
                               PUSH(at->arena, &passed)));
    }
    *out = lambda_call(at, lambda, passed);
    return true;
}
