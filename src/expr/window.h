// The functions that exist only with OVER. They are typed as aggregates; `bind` adds the window.
#pragma once

#include "expr/aggregate.h"
#include "expr/language.h"

// What the two languages do differently.
typedef struct {
    bool (*value)(Typer *t, const Node *node, const Expr **out);
    bool (*convert)(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out);
    const Expr *(*key)(Typer *t, const Expr *e, bool ordering);
    bool (*is_number)(Type type);
    bool needs_order;     // In the OVER of all but the percentiles.
    bool ranks_nullable;  // As a type only.
} WindowRules;

typedef struct WindowFunction WindowFunction;
const WindowFunction *window_function_named(Str name);  // Null if there is none.
void window_function_offer(Nearest *nearest);

// The call's position is that of its node.
MUST_USE bool type_window_function(Typer *t, const WindowRules *rules,
                                   const WindowFunction *function, const Node *call, Exprs args,
                                   const Expr **out);
