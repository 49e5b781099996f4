// What the files that type T-SQL's expressions share.
// Invariant: a kernel may read its result's length and flavor, so a call's type is never changed
// but for its nullability.
#pragma once

#include "convert/collation.h"
#include "syntax/lexer.h"
#include "tsql/tsql.h"
#include "tsql/types.h"

// For "%s".
#define TYPE_NAME(arena, type) str_to_c(arena, tsql_type_name(arena, type))

// typing.c

// A value of one of T-SQL's own types.
MUST_USE bool tsql_operand(Typer *t, const Node *node, const Expr **out);
MUST_USE bool tsql_condition(Typer *t, const Node *node, const Expr **out);
// `args` are when, then, ..., else.
MUST_USE bool tsql_case(Typer *t, Exprs args, Pos pos, const Expr **out);
MUST_USE bool tsql_wrong_operand(Typer *t, const char *operation, Type type, Pos pos);
MUST_USE bool tsql_wrong_argument(Typer *t, const char *function, const Expr *argument);

// call.c

// The result is nullable if `type` is or, unless the kernel sees nulls, if an argument is. A kernel
// with constant arguments runs at once; if it fails, that is left for the rows that reach it.
const Expr *tsql_call(Typer *t, const Function *function, Type type, Exprs args, Pos pos);
const Expr *tsql_int(Typer *t, int n, Pos pos);
// As `call_take_text`, and cuts the string to the result's length.
void tsql_take_text(Call *call, size_t row, Builder *built);
void tsql_set_value(Call *call, size_t row, const Value *value);
// A value that is not null, for a message.
Shown tsql_show(Arena *arena, const Value *value);
// Fails with "arithmetic overflow", naming the function and its result's type.
MUST_USE bool tsql_overflow(Call *call);

// conversion.c

MUST_USE bool tsql_unite(Typer *t, Type a, Type b, Pos pos, Type *out);
// Converts all of `values` to the highest of their types.
MUST_USE bool tsql_unite_values(Typer *t, Exprs values, Pos pos, Type *out);
// An implicit conversion. The result is nullable if `e` is, whatever `to` says.
MUST_USE bool tsql_convert(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out);
// `e` without the conversions around it that change only its type's name.
const Expr *tsql_unlabelled(const Expr *e);
// `e` if it is a string, and otherwise its text.
MUST_USE bool tsql_to_text(Typer *t, const Expr *e, const Expr **out);
// `e` as its `tsql_native_type`.
const Expr *tsql_native(Typer *t, const Expr *e);
// Fails at run time unless `e` is in the range of its own type.
const Expr *tsql_check_range(Typer *t, const Expr *e);
MUST_USE bool tsql_cast(Typer *t, const Node *node, const Expr **out);

// nested.c

const Expr *tsql_nested_text(Arena *arena, const Expr *e);  // Of an array or map.

// arithmetic.c

MUST_USE bool tsql_arithmetic(Typer *t, const Node *node, const Expr **out);
// A literal, perhaps with a sign.
bool tsql_is_literal(const Node *node);
// Divides numbers as `type`'s "/" does. Both are reals if it is one, and else both are exact.
const Expr *tsql_quotient(Typer *t, const Expr *a, const Expr *b, Type type, Pos pos);

// comparison.c

MUST_USE bool tsql_compare(Typer *t, Operator op, const Expr *a, const Expr *b, Pos pos,
                           const Expr **out);
MUST_USE bool tsql_in(Typer *t, Exprs args, Pos pos, const Expr **out);

// functions/search.c

MUST_USE bool tsql_like(Typer *t, Exprs args, Pos pos, const Expr **out);

// collation.c

const Expr *tsql_key(Typer *t, const Expr *e, bool ordering);
MUST_USE bool tsql_collate(Typer *t, const Node *node, const Expr **out);
// Gives all of `values` that are text the collation that wins among them. Two that are equally
// strong are an error if the values are to be compared.
MUST_USE bool tsql_share_collation(Typer *t, Exprs values, bool compared, Pos pos);

// store.c: the two of Language

MUST_USE bool tsql_assign(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out);
MUST_USE bool tsql_store(Typer *t, const Expr *e, const Column *to, Pos pos, const Expr **out);

// Only a column limits a parameter's length: elsewhere a limit would cut a pattern or a key.
static inline void tsql_expect(Typer *t, const Expr *e, Type type, bool keeps_length) {
    if (e->type.kind != TYPE_NULL || type.kind == TYPE_NULL || !t->expects) return;
    if (tsql_has_length(type) && !keeps_length) type = (Type){type.kind, .nullable = true};
    t->expects(t, e, type);
}
