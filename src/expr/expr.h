// Typed expressions, in which every conversion, overflow check, null rule and collation is
// explicit. Nothing that reads one asks which language it came from.
// Invariants:
//   1. An expression never changes once it is built, and may be shared.
//   2. One whose type is not nullable never gives null.
//   3. Operands that are compared, or are the results of one CASE or COALESCE, have one kind,
//      precision and scale.
#pragma once

#include "expr/function.h"
#include "syntax/tree.h"

typedef enum {
    EXPR_CONSTANT,  // value
    EXPR_COLUMN,    // column
    EXPR_CALL,      // function(args...)
    // args[0] op args[1], in the order of `value_compare`. A null gives null; if `two_valued`,
    // it equals null, differs from any value, and makes the other tests false.
    EXPR_COMPARE,
    EXPR_IN,  // args[0] equals one of the rest, with the same choice of null rule.
    EXPR_IS_NULL,
    EXPR_NOT,
    // These four evaluate from left to right, and only what they must. Logic has three values.
    EXPR_AND,
    EXPR_OR,
    EXPR_CASE,  // when, then, ..., else
    EXPR_COALESCE,
    // `bind` turns these two into columns, so nothing after it sees them.
    EXPR_WINDOW,    // function(args...) over `framing`
    EXPR_SUBQUERY,  // A `column` of `subquery`, whose parameters have the values `args`.
} ExprKind;

typedef struct {
    bool descending, nulls_first;
} Direction;

// Of a window, or of an aggregate that takes its rows in order. The call's own arguments are
// followed by the keys of the partition, and those by one key for each direction.
typedef struct {
    size_t partition_count;
    LIST(Direction) order;
    bool by_range;     // Otherwise by rows.
    int64_t from, to;  // As in `Over`.
} Framing;

typedef struct Expr Expr;
typedef LIST(const Expr *) Exprs;
struct Expr {
    ExprKind kind;
    Type type;
    Pos pos;
    Exprs args;
    Value value;
    int column;  // Unique in its job.
    const Function *function;
    Operator op;
    bool two_valued;
    bool distinct;  // Of an aggregate.
    const Framing *framing;
    const struct Subquery *subquery;
    // Derived from the whole subtree. A window or a subquery counts as a column.
    bool can_fail, has_column, has_aggregate, has_window, has_subquery, varies;
    uint32_t size;  // Its nodes when written out, but for constants; at most UINT32_MAX.
};

// EXPRS(arena, a, b, c)
#define EXPRS(arena, ...)                            \
    exprs_from(arena, (const Expr *[]){__VA_ARGS__}, \
               sizeof((const Expr *[]){__VA_ARGS__}) / sizeof(Expr *))
Exprs exprs_from(Arena *arena, const Expr *const *items, size_t count);

// Copies `shape` and fills in what is derived.
const Expr *expr_new(Arena *arena, Expr shape);

const Expr *expr_constant(Arena *arena, Value value, Pos pos);
const Expr *expr_bool(Arena *arena, bool truth);
const Expr *expr_count(Arena *arena, int64_t count);
const Expr *expr_string(Arena *arena, Str text, Pos pos);
const Expr *expr_null(Arena *arena, Type type);
const Expr *expr_column(Arena *arena, int column, Type type, Pos pos);
const Expr *expr_call(Arena *arena, const Function *function, Type type, Exprs args, Pos pos);
const Expr *expr_compare(Arena *arena, Operator op, bool two_valued, const Expr *a, const Expr *b);
const Expr *expr_in(Arena *arena, bool two_valued, Exprs args);
const Expr *expr_is_null(Arena *arena, const Expr *operand);
const Expr *expr_not(Arena *arena, const Expr *operand);
// EXPR_AND or EXPR_OR of any number of operands; nested ones of the same kind are flattened.
const Expr *expr_logic(Arena *arena, ExprKind kind, Exprs operands);
const Expr *expr_case(Arena *arena, Type type, Exprs args, Pos pos);
const Expr *expr_coalesce(Arena *arena, Type type, Exprs args, Pos pos);
// The one of `choices` at `place`, a count from 0.
const Expr *expr_choose(Arena *arena, Type type, const Expr *place, Exprs choices);
// The same value under a type with the same layout, such as a nullable one.
const Expr *expr_retype(Arena *arena, const Expr *e, Type type);

// Of a comparison: its sign, the one for swapped operands, and its opposite.
const char *operator_sql(Operator op);
Operator operator_mirrored(Operator op);
Operator operator_negated(Operator op);

// Whether both compute the same thing in the same way. Positions and nullability don't count.
bool expr_equal(const Expr *a, const Expr *b);
int exprs_find(Exprs exprs, const Expr *e);  // The place of an equal one, or -1.
static inline bool expr_is_null_constant(const Expr *e) {
    return e->kind == EXPR_CONSTANT && e->value.null;
}

static inline bool expr_is_foldable(const Expr *e) {
    return !e->has_column && !e->has_aggregate && !e->varies;
}

// Rebuilds `e` from the top down. `replace` gives a subtree's replacement, or null to look inside.
typedef const Expr *Replacer(void *context, const Expr *e);
const Expr *expr_rewrite(Arena *arena, const Expr *e, Replacer *replace, void *context);

// The operands of an AND, or `e` alone; none if `e` is null.
Exprs expr_conjuncts(Arena *arena, const Expr *e);
// `e` without the widening casts around it.
const Expr *expr_unwidened(const Expr *e);

// Computes constants for the layers below `engine`, which implements this.
typedef struct Evaluator Evaluator;
struct Evaluator {
    // Every expression is foldable. `out` has room for one value each.
    bool (*evaluate)(Evaluator *evaluator, Arena *arena, Exprs exprs, Value *out, Diag *diag);
};
