// The names that an expression can see, and the typing of expressions among them.
#pragma once

#include "bind/rel.h"
#include "expr/language.h"

typedef struct Binder Binder;

// A column that an expression can name.
typedef struct {
    Strs qualifier;  // Its source's alias or full name.
    Str name;
    const Expr *value;
    int id;       // Of its field, if it comes from FROM.
    bool hidden;  // From * and from hints, as the column behind `alias.filename()` is.
} Visible;

// A name is looked for in `outer` only if this scope lacks it.
typedef struct Scope Scope;
struct Scope {
    LIST(Visible) columns;
    const Scope *outer;
    Exprs grouped;  // The keys of GROUP BY, for the clauses after it.
};

// A scalar variable, a rowset variable or a common table.
typedef struct {
    Str name;
    const Expr *value;
    Rel *rows;
} Variable;

// scope.c: columns and variables
void typer_connect(Binder *b);
bool names_match(const Binder *b, Str a, Str c);
MUST_USE bool no_such_column(Binder *b, Name name, Strs in_sight);
void scope_add(Binder *b, Scope *scope, Strs qualifier, Fields fields);
bool qualifier_matches(const Binder *b, Strs qualifier, Names written);
const Variable *variable_find(const Binder *b, Str name);
MUST_USE bool variable_missing(Binder *b, Name name);
// The place of the named column, which must exist.
MUST_USE bool bind_column_name(Binder *b, Columns columns, Name name, int *out);
MUST_USE bool check_distinct_names(Binder *b, Fields fields, Pos pos);

// value.c: expressions, by the language's rules
MUST_USE bool bind_value(Binder *b, const Scope *scope, const Node *node, const Expr **out);
MUST_USE bool bind_condition(Binder *b, const Scope *scope, const Node *node, const Expr **out);
// The two above refuse subqueries and windows. These leave them in the expression, for the query
// that it ends up in.
MUST_USE bool bind_deferred_value(Binder *b, const Scope *scope, const Node *node,
                                  const Expr **out);
MUST_USE bool bind_deferred_condition(Binder *b, const Scope *scope, const Node *node,
                                      const Expr **out);
MUST_USE bool refuse_window(Binder *b, const Expr *e);
// Refuses windows too.
MUST_USE bool refuse_aggregate(Binder *b, const Expr *e, const char *clause);
MUST_USE bool bind_assign(Binder *b, const Expr *e, Type to, Pos pos, const Expr **out);
// A `type` of TYPE_NULL takes the expression's own.
MUST_USE bool bind_constant(Binder *b, const Node *node, Type type, Value *out);
MUST_USE bool evaluate(Binder *b, const Expr *e, Value *out);
