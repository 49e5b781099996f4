// Kernels that hold a lambda, and run it on many rows at once.
#include "expr/compute.h"
#include "expr/wire.h"
#include "usql/collections/lambda.h"

enum { MOST_INLINED_NODES = 100, MOST_CHEAP_NODES = 3 };

static bool same_routine(const Function *left, const Function *right) {
    const Routine *a = (const Routine *)left, *b = (const Routine *)right;
    TRY(a->stages.count == b->stages.count && left->variant == right->variant);
    for (size_t i = 0; i < a->stages.count; i++) {
        const Stage *x = &a->stages.items[i], *y = &b->stages.items[i];
        TRY(x->kind == y->kind && x->captures == y->captures &&
            x->lambda.parameter_count == y->lambda.parameter_count &&
            x->lambda.variables.count == y->lambda.variables.count);
        TRY(!x->lambda.body || expr_equal(x->lambda.body, y->lambda.body));
    }
    return true;
}

// A kernel only counts them: their values are among its arguments.
static void wire_capture(Wire *w, const Expr **capture) {
    (void)capture;
    wire_expr(w, &(const Expr *){NULL});
}

static void wire_lambda(Wire *w, Lambda *l) {
    WIRE_STRUCT(Lambda, WIRE_AS(w, l->body, wire_expr), WIRE_AS(w, l->variables, wire_exprs),
                WIRE_LIST(w, l->captures, wire_capture), WIRE_NUMBER(w, l->parameter_count),
                WIRE_NUMBER(w, l->assigns));
}

static void wire_stage(Wire *w, Stage *stage) {
    WIRE_STRUCT(Stage, WIRE_NUMBER(w, stage->kind), WIRE_AS(w, stage->lambda, wire_lambda),
                WIRE_NUMBER(w, stage->captures));
}

static void wire_routine(Wire *w, void *object) {
    Routine *r = object;
    WIRE_STRUCT(Routine, WIRE_AS(w, r->function, wire_function_members),
                WIRE_LIST(w, r->stages, wire_stage));
}
static const Portable portable_routine = {sizeof(Routine), wire_routine};

const Expr *routine_call(const Site *at, Function function, const Routine *before, Stage stage,
                         Exprs args, Type type) {
    Routine *routine = CLONE(at->arena, (Routine){.function = function});
    routine->function.same = same_routine;
    routine->function.portable = &portable_routine;
    routine->function.sees_null = true;
    if (before)
        EACH (earlier, before->stages) APPEND(at->arena, &routine->stages, *earlier);
    stage.captures = args.count;
    APPEND(at->arena, &routine->stages, stage);
    EACH (each, routine->stages)
        routine->function.varies |= each->lambda.body && each->lambda.body->varies;
    args = exprs_from(at->arena, args.items, args.count);
    EACH (capture, stage.lambda.captures) APPEND(at->arena, &args, *capture);
    return site_call(at, &routine->function, type, args);
}

static Ints counting(Arena *arena, size_t count) {
    Ints numbers = {NEW_ARRAY(arena, int, count), count, count};
    for (size_t i = 0; i < count; i++) numbers.items[i] = (int)i;
    return numbers;
}

bool stage_compute(Arena *arena, const Call *call, const Stage *stage, const Vector *parameters,
                   Ints places, Ints rows, Vector *out) {
    const Lambda *lambda = &stage->lambda;
    size_t variables = lambda->variables.count, count = variables + lambda->captures.count;
    Vector *columns = NEW_ARRAY(arena, Vector, count);
    for (size_t i = 0; i < count; i++) {
        if (i < lambda->parameter_count) {
            columns[i] = vector_pick(arena, &parameters[i], places);
        } else if (i < variables) {
            columns[i] = vector_new(arena, lambda->variables.items[i]->type, places.count);
        } else {
            columns[i] = vector_pick(arena, &call->args[stage->captures + i - variables], rows);
        }
        if (!lambda->assigns && !vector_has_null(&columns[i], places.count))
            columns[i].valid = NULL;
    }
    PickedRows all = {counting(arena, count), columns, counting(arena, places.count)};
    return expr_compute(arena, lambda->body, all, out, call->diag);
}

static const Stage *only_stage(const Call *call) {
    return ((const Routine *)call->function)->stages.items;
}

static bool call_kernel(Call *call) {
    Ints rows = counting(call->arena, call->rows);
    Vector values;
    TRY(stage_compute(call->arena, call, only_stage(call), call->args, rows, rows, &values));
    if (type_has_cells(call->result.type) || values.type.kind == TYPE_NULL) {
        EACH_ROW (row, call) call_set_item(call, row, vector_item(&values, row));
        return true;
    }
    memcpy(call->result.data, values.data, call->rows * type_width(values.type));
    for (size_t word = 0; values.valid && word * 64 < call->rows; word++)
        call->result.valid[word] &= values.valid[word];
    return true;
}

typedef struct {
    Arena *arena;
    Exprs values;
} Inlining;

static const Expr *substitute(void *context, const Expr *e) {
    const Inlining *inlining = context;
    if (e->kind != EXPR_COLUMN) return NULL;
    return expr_retype(inlining->arena, inlining->values.items[e->column], e->type);
}

const Expr *lambda_call(const Site *at, const Lambda *lambda, Exprs args) {
    bool inlines = !lambda->assigns && lambda->body->size <= MOST_INLINED_NODES;
    EACH (arg, args)
        inlines &= !(*arg)->can_fail && !(*arg)->varies && (*arg)->size <= MOST_CHEAP_NODES;
    if (!inlines) {
        Function call = {"a lambda", .kernel = call_kernel, .safe = !lambda->body->can_fail};
        return routine_call(at, call, NULL, (Stage){.lambda = *lambda}, args, lambda->body->type);
    }
    Inlining inlining = {at->arena, {0}};
    EACH (arg, args) APPEND(at->arena, &inlining.values, *arg);
    EACH (capture, lambda->captures) APPEND(at->arena, &inlining.values, *capture);
    return expr_rewrite(at->arena, lambda->body, substitute, &inlining);
}

typedef struct {
    Call *call;
    Pack *sources;
    Str *totals;
    Builder *storage;  // For each row's total.
} Folding;

// Takes the element at `place` of each of the `rows`.
static bool fold_round(Folding *f, Arena *arena, Ints rows, size_t place) {
    const Stage *stage = only_stage(f->call);
    Vector parameters[2], totals;
    for (size_t i = 0; i < 2; i++)
        parameters[i] = vector_new(arena, stage->lambda.variables.items[i]->type, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        vector_set_item(&parameters[0], i, f->totals[rows.items[i]]);
        vector_set_item(&parameters[1], i, pack_item(&f->sources[rows.items[i]], place));
    }
    TRY(stage_compute(arena, f->call, stage, parameters, counting(arena, rows.count), rows,
                      &totals));
    for (size_t i = 0; i < rows.count; i++) {
        Str total = vector_item(&totals, i);
        Builder *storage = &f->storage[rows.items[i]];
        storage->arena = f->call->arena;
        f->totals[rows.items[i]] =
            total.ptr ? value_keep(storage, value_text(TYPE(BINARY), total)).text : total;
    }
    return true;
}

// The variant is 1 if there is a seed.
static bool fold_kernel(Call *call) {
    Folding f = {call, NEW_ARRAY(call->arena, Pack, call->rows),
                 NEW_ARRAY(call->arena, Str, call->rows),
                 NEW_ARRAY(call->arena, Builder, call->rows)};
    bool seeded = call->function->variant;
    EACH_ROW (row, call) {
        f.sources[row] = call_pack(call, 0, row);
        if (!seeded && !f.sources[row].count)
            return FAIL(call->diag, E_BAD_ARGUMENT, NOWHERE, "Aggregate found no element");
        f.totals[row] = seeded ? vector_item(&call->args[1], row) : pack_item(&f.sources[row], 0);
    }
    Ints rows = counting(call->arena, call->rows);
    Arena *round = arena_open(call->arena);
    for (size_t place = !seeded; rows.count; place++) {
        size_t left = 0;
        EACH (row, rows) {
            if (place < f.sources[*row].count) rows.items[left++] = *row;
        }
        rows.count = left;
        TRY(fold_round(&f, round, rows, place));
        arena_reset(round);
    }
    EACH_ROW (row, call) call_set_item(call, row, f.totals[row]);
    return true;
}

const Expr *lambda_fold(const Site *at, const Lambda *step, const Expr *source, const Expr *seed) {
    Function fold = {"Aggregate", .kernel = fold_kernel, .variant = !!seed, .required = 1};
    Exprs args = seed ? EXPRS(at->arena, source, seed) : EXPRS(at->arena, source);
    return routine_call(at, fold, NULL, (Stage){.lambda = *step}, args, step->body->type);
}
