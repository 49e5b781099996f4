// Lambdas. One is typed in a frame, where its variables are columns with numbers below 0, and then
// closed: what it needs from around it becomes the arguments of the kernel that runs it.
#pragma once

#include "usql/collections/collections.h"

typedef struct {
    Str name;
    const Expr *value;
} LambdaVariable;

struct LambdaFrame {
    const LambdaFrame *outer;
    int outer_variables;          // How many all the frames around have.
    Exprs variables;              // Parameters first.
    LIST(LambdaVariable) locals;  // The names in sight.
    bool assigns;
};

// Its body's columns count from 0: parameters, other variables, captures.
typedef struct {
    const Expr *body;
    Exprs variables, captures;
    size_t parameter_count;
    bool assigns;
} Lambda;

// lambda.c
Site frame_open(const Site *at);
const Expr *frame_add(const Site *inner, Type type);
MUST_USE bool frame_name(const Site *inner, Name name, const Expr *value);
bool frame_owns(const LambdaFrame *frame, const Expr *e);
MUST_USE bool frame_close(const Site *inner, size_t parameter_count, const Expr *body, Lambda *out);
// Applies an argument that is a lambda, a method's name or a Func. `inner` has a frame.
MUST_USE bool apply_argument(const Site *inner, const Node *node, Exprs args, const Expr **out);

// statements.c: the value that a NODE_BLOCK returns, of `type` unless that is TYPE_NULL.
MUST_USE bool type_block(const Site *inner, const Node *block, Type type, const Expr **out);

// routine.c: the kernels that run lambdas.
typedef enum {
    STAGE_SELECT,
    STAGE_WHERE,
    STAGE_SKIP,
    STAGE_SKIP_WHILE,
    STAGE_TAKE,
    STAGE_TAKE_WHILE,
} StageKind;

typedef struct {
    StageKind kind;
    Lambda lambda;    // With no body for Skip and Take, whose count is the one capture.
    size_t captures;  // Where they start among the call's arguments.
} Stage;

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    LIST(Stage) stages;
} Routine;

// A call of `function` on `args`, then the captures of `stage`, which follows those `before`.
const Expr *routine_call(const Site *at, Function function, const Routine *before, Stage stage,
                         Exprs args, Type type);
// Runs the lambda on the `places` of its parameters, and the `rows` of its captures.
MUST_USE bool stage_compute(Arena *arena, const Call *call, const Stage *stage,
                            const Vector *parameters, Ints places, Ints rows, Vector *out);
const Expr *lambda_call(const Site *at, const Lambda *lambda, Exprs args);
// Aggregate: `step` takes the total so far and an element. With no seed, the first element is it.
const Expr *lambda_fold(const Site *at, const Lambda *step, const Expr *source, const Expr *seed);

// pipeline.c: `source` passed through one more stage. A second parameter gets the element's index.
const Expr *pipeline_add(const Site *at, const Expr *source, StageKind kind, Lambda lambda);

static inline const Expr *int_constant(const Site *at, int n) {
    return site_constant(at, value_integer(TYPE(INT32), n));
}
