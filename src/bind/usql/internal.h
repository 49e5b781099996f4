// What the files of `bind/usql` share.
#pragma once

#include "bind/modules/body.h"
#include "bind/usql/code.h"

// A view, function, procedure, table type or package, whether stored or declared by the script.
typedef struct Code Code;
struct Code {
    ObjectKind object;
    Str name;  // For messages.
    Script source;
    // What was in force where it was made.
    ObjectName home;
    LIST(Using) usings;
    const Code *earlier;  // The declared objects in its sight, the latest first.
};

// define.c
const Code *stored_code(Arena *arena, const Definition *definition);
MUST_USE bool find_code(Binder *b, Names name, ObjectKind object, const Code **out);

// inline.c

// Parses the code for one use, and makes its surroundings the binder's until `body_leave`.
MUST_USE bool code_enter(Binder *b, const Code *code, Pos pos, const Statement **out,
                         Surroundings *outer);

// table_types.c
MUST_USE bool bind_table_type(Binder *b, const Code *type, Pos pos, ColumnDefs *out);
// Gives `*rows` the columns that a parameter or a result declares, if it declares any.
MUST_USE bool conform_rows(Binder *b, const Parameter *declared, Pos pos, Rel **rows);

// variables.c
MUST_USE bool check_name_is_free(Binder *b, Name name);
// Types a value with no column in sight. A lambda takes its parameters' types from `type`.
MUST_USE bool bind_scalar(Binder *b, const Node *node, Type type, const Expr **out);
// Converts `e`, unless `type` is TYPE_NULL, and computes it.
MUST_USE bool fold_variable(Binder *b, const Expr *e, Type type, Pos pos, const Expr **out);
MUST_USE bool assign_rowset(Binder *b, Name name, Rel *rows);

// The parts of an argument that is a variable or a dotted name; none if it is anything else.
Names argument_name(Binder *b, const Node *node);
