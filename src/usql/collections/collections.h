// C#'s composite values and its functions as values, for the rest of the typing rules.
// Invariants:
//   1. The parts of a shape are C#'s types, as the types of all expressions are.
//   2. Every sequence is packed whole. Only a chain of LINQ's streaming methods is lazy.
#pragma once

#include "expr/packed.h"
#include "usql/typing.h"

// types.c
MUST_USE bool resolve_type(const Site *at, const WrittenType *written, Type *out);
// The type that a node has in `type` or `written`; TYPE_NULL if it has none.
MUST_USE bool node_type(const Site *at, const Node *node, Type *out);
// A class's name without the namespace that scripts need not write.
Str short_name(const Site *at, Str name);
ShapeKind generic_kind(Str short_name);
const char *shape_name(Arena *arena, Type type);  // As a script would write it.
Type tuple_type(Arena *arena, Columns parts);     // Names them.
// Fails if it is a SQL.ARRAY or SQL.MAP of what no column can hold.
MUST_USE bool check_complex(const Site *at, Type type);
Type csharp_shape(Type type);  // `csharp_type` of a SQL.ARRAY or SQL.MAP.
// Whether one shape converts implicitly to another.
bool shape_converts(Type from, Type to);

// construct.c
const Expr *default_of(const Site *at, Type type);
const Expr *new_pair(const Site *at, const Expr *key, const Expr *value);
const Expr *new_tuple(const Site *at, Exprs items);
// A sequence or record of `items`, which are converted to the types of its parts.
MUST_USE bool new_packed(const Site *at, Type type, Exprs items, const Expr **out);
// The elements of all the sequences, which have the element type of `type`.
const Expr *concatenated(const Site *at, Type type, Exprs sequences);
// Makes a sequence or a pair of another, with `change` converting each part. Null stays null.
// Both give null if they have refused a part.
typedef const Expr *Conversion(const Site *at, const Expr *e, Type to);
const Expr *convert_parts(const Site *at, const Expr *e, Type to, Conversion *change);
MUST_USE bool type_anonymous(const Site *at, const Node *node, const Expr **out);
MUST_USE bool type_new_generic(const Site *at, const Node *node, const Expr **out);
// Enumerable, SqlArray, SqlMap and Tuple.
bool is_collection_class(Str short_name);
MUST_USE bool type_collection_static(const Site *at, Str class, const Node *call, const Expr **out);

// members.c
// `e` if it is a sequence, a string's chars or a group's elements; otherwise null.
const Expr *as_sequence(const Site *at, const Expr *e);
MUST_USE bool type_sequence(const Site *at, const Node *node, const Expr **out);
const Expr *field_of(const Site *at, const Expr *record, size_t index);
bool is_collection_member(Str name);
// `step` is a member, an index, or the call of a member. Leaves `*out` null if that is for the
// receiver's class to answer.
MUST_USE bool type_collection_step(const Site *at, const Expr *receiver, const Node *step,
                                   const Expr **out);

// linq.c
bool is_linq_method(Str name);
// `call` is of a member that names such a method, and its arguments start at operand `first`.
MUST_USE bool type_linq(const Site *at, const Expr *source, const Node *call, size_t first,
                        const Expr **out);

// lambda.c
const Expr *frame_find(const Site *at, Str name);  // Null if no lambda around has it.
// A lambda or a method's name, as a value of a Func type.
MUST_USE bool type_function(const Site *at, const Node *node, Type type, const Expr **out);
MUST_USE bool call_function(const Site *at, const Expr *function, Exprs args, const Expr **out);

// statements.c
// Sets the local that a NODE_OUT names to `attempt`, or to a default if that is null. Gives
// whether it was not.
MUST_USE bool type_out(const Site *at, const Node *target, const Expr *attempt, const Expr **out);
