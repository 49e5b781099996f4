// C#'s typing rules, shared by the files that implement `usql_language`.
// Invariants, of every expression that they build:
//   1. A decimal is DECIMAL(38,18), a time is a TYPE_TIMESTAMP, and a string has no length.
//   2. A reference type is nullable.
//   3. A TYPE_PACKED has a shape, or else its flavor says which class it is.
#pragma once

#include "usql/usql.h"

#define CSHARP_DECIMAL DECIMAL(38, 18)

typedef struct LambdaFrame LambdaFrame;

// The place in a script that is being typed.
typedef struct {
    Typer *typer;
    Arena *arena;
    Diag *diag;
    Pos pos;
    bool checked;        // Inside checked(...).
    LambdaFrame *frame;  // Of the innermost lambda, or null.
} Site;

#define REFUSE(at, code, ...) FAIL((at)->diag, code, (at)->pos, __VA_ARGS__)

static inline Site site_at(const Site *at, Pos pos) {
    Site moved = *at;
    moved.pos = pos;
    return moved;
}

// typing.c
MUST_USE bool type_node(const Site *outer, const Node *node, const Expr **out);
// The same, but a lambda or a method's name may stand for a `type` that is a Func.
MUST_USE bool type_as(const Site *at, const Node *node, Type type, const Expr **out);
MUST_USE bool refuse_label(const Site *at, const Node *argument);  // If it has one.
// The type, among those of `values`, that they all convert to.
MUST_USE bool common_type(const Site *at, Exprs values, Type *out);
// Types the operands from `first` on.
MUST_USE bool type_operands(const Site *at, const Node *node, size_t first, Exprs *out);
const Expr *site_constant(const Site *at, Value value);
const Expr *site_call(const Site *at, const Function *function, Type type, Exprs args);
// A call that is null if an argument is.
const Expr *lifted_call(const Site *at, const Function *function, Type type, Exprs args);
// Call this before using `e` twice: nested repeats would grow without bound.
MUST_USE bool check_repeatable(const Site *at, const Expr *e);

// access.c: names, members, calls, indexers and `new`.
MUST_USE bool type_access(const Site *at, const Node *node, const Expr **out);
MUST_USE bool type_new(const Site *at, const Node *node, const Expr **out);
// `name` with a USING alias at its start spelled out.
Str without_alias(const Site *at, Str name);
// Fails for a class or member that tarn lacks.
bool refuse_code(const Site *at, Str name);

// aggregates.c: a call of a bare name.
MUST_USE bool type_aggregate(const Site *at, const Node *call, const Expr **out);

// classes.c
bool type_is_reference(Type type);
// As a script would write it.
const char *csharp_name(Arena *arena, Type type);

static inline bool is_arithmetic(Type t) { return type_is_number(t) || t.kind == TYPE_CHAR; }
// A number, a char or an enumeration.
bool is_castable(Type type);
// Whether there is an implicit conversion, nullability aside.
bool type_converts(Type from, Type to);
// The same, but a constant may also narrow to an integer type that holds it.
bool value_converts(const Expr *e, Type to);
// The type in which an operator takes these numbers; false if there is none.
MUST_USE bool promote(Exprs operands, Type *out);
// Makes a conversion that exists. The result is nullable if `e` is.
const Expr *convert(const Site *at, const Expr *e, Type to);
Exprs convert_all(const Site *at, Exprs operands, Type to);
// These two give exactly the type `to`.
MUST_USE bool convert_implicitly(const Site *at, const Expr *e, Type to, const Expr **out);
MUST_USE bool convert_explicitly(const Site *at, const Expr *e, Type to, const Expr **out);
// The value of a `T?`, which fails on null.
const Expr *unwrap(const Site *at, const Expr *e);
// C#'s view of a type that T-SQL or another engine declared.
Type csharp_type(Type type);
const Expr *to_csharp(const Site *at, const Expr *e);
// The way back: `e` has the type csharp_type(to).
const Expr *from_csharp(const Site *at, const Expr *e, Type to);

// operators.c
MUST_USE bool type_unary(const Site *at, Operator op, const Expr *operand, const Expr **out);
MUST_USE bool type_binary(const Site *at, Operator op, const Expr *a, const Expr *b,
                          const Expr **out);
// Fails with "cannot apply `op`" and the operands' types.
bool refuse_operands(const Site *at, const char *op, Type a, Type b);
const char *operator_text(Operator op);

// comparison.c
MUST_USE bool type_comparison(const Site *at, Operator op, const Expr *a, const Expr *b,
                              const Expr **out);
MUST_USE bool type_in(const Site *at, Exprs operands, const Expr **out);
MUST_USE bool type_like(const Site *at, Exprs operands, const Expr **out);
