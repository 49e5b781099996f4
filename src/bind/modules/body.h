// Binds the body of a view or function where it is used, apart from all that surrounds the use.
#pragma once

#include "bind/modules/modules.h"

// A scalar function, once it is bound.
typedef struct {
    const Definition *definition;
    const Function *function;  // Null while it is being bound.
} BoundFunction;

typedef struct Expansions {
    int depth, count;
    size_t bytes;         // Of the text that was inlined.
    uintptr_t stack_top;  // At the outermost call.
    LIST(BoundFunction) functions;
} Expansions;

// What `body_enter` put aside.
typedef struct {
    Binder binder;
    ObjectName place;
    Str home_schema;
} Surroundings;

Expansions *expansions_of(Binder *b);
MUST_USE bool note_inlined(Binder *b, Inlined use);
MUST_USE bool refuse_other_language(Diag *diag, const Definition *definition, Pos pos);
// Of a T-SQL module.
MUST_USE bool module_parse(Arena *arena, const Definition *definition, Module *out, Diag *diag);
// Names are then found from `home`, and no column or variable is in sight.
MUST_USE bool body_enter(Binder *b, const Language *language, ObjectName home, Pos pos,
                         Surroundings *out);
// Goes back to the caller's surroundings for a while; a second call returns to the body's.
void body_swap(Binder *b, Surroundings *other);
// Passes `ok` on.
MUST_USE bool body_leave(Binder *b, const Surroundings *outer, bool ok);
// Converts the arguments to the parameters' types, in place, and fills in defaults.
MUST_USE bool convert_arguments(Binder *b, const Module *function, Exprs arguments, Pos pos);
// `arguments` has a value for each parameter.
MUST_USE bool bind_module_query(Binder *b, const Module *module, Exprs arguments, Pos pos,
                                Rel **out);
// Binds a scalar function's statements, as a kernel that runs them.
MUST_USE bool bind_function_body(Binder *b, const Module *module, Pos pos, const Function **out);
