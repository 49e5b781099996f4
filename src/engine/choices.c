// DuckDB tries a CASE's arms one by one, and plans each at some length. Where many of them
// compare one subject with constants, a hash table does their work, as it does for IN. A run of
// LIKEs on one subject likewise becomes one call.
#include <xxhash.h>

#include "base/pack.h"
#include "engine/internal.h"

enum { LEAST_ARMS = 16, LEAST_TEXT_KEYS = 2, MOST_ALTERNATIVES = 64 };

typedef struct {
    Str key, result;  // As items of base/pack.h.
} Arm;

// A function of the subject.
typedef struct {
    Function function;
    Arm *arms;
    size_t mask;
    Str otherwise;
} Choices;

static inline Arm *arm_for(const Choices *c, Str key) {
    size_t slot = XXH3_64bits(key.ptr, key.len) & c->mask;
    while (c->arms[slot].key.ptr && !str_equal(c->arms[slot].key, key)) slot = (slot + 1) & c->mask;
    return &c->arms[slot];
}

static bool choose(Call *call) {
    const Choices *c = (const Choices *)call->function;
    for (size_t row = 0; row < call->rows; row++) {
        Str key = vector_item(call->args, row);
        const Arm *arm = key.ptr ? arm_for(c, key) : NULL;
        vector_set_item(&call->result, row, arm && arm->key.ptr ? arm->result : c->otherwise);
    }
    return true;
}

static Str item_of(Arena *arena, const Expr *constant) {
    return value_item(&constant->value, NEW(arena, Int128));
}

static Choices *choices_new(Arena *arena, size_t keys, const Expr *otherwise) {
    size_t slots = 1;
    while (slots < 4 * keys) slots *= 2;
    return CLONE(arena, (Choices){{"CASE", .kernel = choose, .sees_null = true, .safe = true},
                                  NEW_ARRAY(arena, Arm, slots),
                                  slots - 1,
                                  item_of(arena, otherwise)});
}

// The first test that has a key counts.
static void choices_add(Arena *arena, Choices *c, const Expr *test, const Expr *result) {
    for (size_t i = 1; i < test->args.count; i++) {
        Str key = item_of(arena, test->args.items[i]);
        Arm *arm = arm_for(c, key);
        if (!arm->key.ptr) *arm = (Arm){key, item_of(arena, result)};
    }
}

// Equal reals can differ in their bytes.
static bool tests_keys(const Expr *test, const Expr *subject) {
    TRY(test->kind == EXPR_IN || (test->kind == EXPR_COMPARE && test->op == OP_EQUAL));
    Type type = subject->type;
    TRY(subject->has_column && !subject->varies && !type_is_real(type) && type.kind != TYPE_PACKED);
    for (size_t i = 1; i < test->args.count; i++)
        TRY(test->args.items[i]->kind == EXPR_CONSTANT && !test->args.items[i]->value.null);
    return expr_equal(test->args.items[0], subject);
}

// DuckDB compares strings slowly, and no scan can skip rows by a kernel's value.
static bool is_computed_text(const Expr *e) {
    return e->kind == EXPR_CALL && !e->function->sql && type_has_cells(e->type);
}

// A collation's key of a column is then computed only once for each value.
static const Expr *choices_call(Arena *arena, Choices *c, Type type, const Expr *subject, Pos pos) {
    const Expr *call = expr_call(arena, &c->function, type, EXPRS(arena, subject), pos);
    bool is_key = subject->kind == EXPR_CALL && subject->function->match_key;
    return is_key && subject->args.items[0]->kind == EXPR_COLUMN
               ? fuse_arms(arena, type, NULL, EXPRS(arena, call))
               : call;
}

const Expr *choices_of_in(Arena *arena, const Expr *e) {
    const Expr *subject = e->args.items[0];
    size_t keys = e->args.count - 1;
    if (keys < LEAST_TEXT_KEYS || !is_computed_text(subject) || !tests_keys(e, subject))
        return NULL;
    Choices *c = choices_new(arena, keys, expr_bool(arena, false));
    c->function.sees_null = e->two_valued;
    choices_add(arena, c, e, expr_bool(arena, true));
    return choices_call(arena, c, e->type, subject, e->pos);
}

const Expr *choices_of_case(Arena *arena, const Expr *e) {
    const Expr **args = e->args.items;
    if (!args[0]->args.count) return NULL;
    const Expr *subject = args[0]->args.items[0];
    size_t arms = 0, keys = 0;
    bool all_constant = true;
    for (; 2 * arms + 1 < e->args.count && tests_keys(args[2 * arms], subject); arms++) {
        keys += args[2 * arms]->args.count - 1;
        all_constant &= args[2 * arms + 1]->kind == EXPR_CONSTANT;
    }
    Exprs later = {args + 2 * arms, e->args.count - 2 * arms, 0};
    all_constant &= later.items[0]->kind == EXPR_CONSTANT && later.count == 1;
    if (arms < LEAST_ARMS &&
        !(all_constant && keys >= LEAST_TEXT_KEYS && is_computed_text(subject)))
        return NULL;
    const Expr *rest = later.count == 1 ? later.items[0] : expr_case(arena, e->type, later, e->pos);
    Choices *c = choices_new(arena, keys, all_constant ? rest : expr_count(arena, (int64_t)arms));
    Exprs results = {0};
    for (size_t i = 0; i < arms; i++) {
        APPEND(arena, &results, args[2 * i + 1]);
        choices_add(arena, c, args[2 * i],
                    all_constant ? args[2 * i + 1] : expr_count(arena, (int64_t)i));
    }
    APPEND(arena, &results, rest);
    if (all_constant) return choices_call(arena, c, e->type, subject, e->pos);
    const Expr *place = choices_call(arena, c, TYPE(INT64), subject, e->pos);
    return fuse_arms(arena, e->type, place, results) ?: expr_choose(arena, e->type, place, results);
}

static bool is_alternative(const Expr *test, const Expr *first) {
    TRY(test->kind == EXPR_CALL && test->function->of_any && test->function == first->function);
    const Expr *subject = test->args.items[0], *constant = test->args.items[1];
    return constant->kind == EXPR_CONSTANT && !constant->value.null && subject->has_column &&
           !subject->varies && expr_equal(subject, first->args.items[0]);
}

Exprs join_alternatives(Arena *arena, Exprs tests) {
    Exprs joined = {0};
    for (size_t start = 0, count; start < tests.count; start += MAX(count, 1)) {
        const Expr *first = tests.items[start];
        size_t most = MIN(tests.count - start, MOST_ALTERNATIVES);
        for (count = 0; count < most && is_alternative(tests.items[start + count], first);) count++;
        if (count < 2) {
            APPEND(arena, &joined, first);
            continue;
        }
        Exprs args = EXPRS(arena, first->args.items[0]);
        for (size_t i = 0; i < count; i++)
            APPEND(arena, &args, tests.items[start + i]->args.items[1]);
        APPEND(arena, &joined,
               expr_call(arena, first->function->of_any, first->type, args, first->pos));
    }
    return joined;
}
