// Binds views, procedures and functions: their definitions and their uses.
#pragma once

#include "bind/query/query.h"

BindStatement bind_create_module, bind_create_principal, bind_drop_object, bind_ignored;

// Whether the query is SELECT and values, which always gives one row.
bool query_is_only_a_list(const Query *query);

// The use whose body holds `pos`; null in the job's own script.
const Inlined *inlined_at(const Job *job, Pos pos);

// "view", "table type" and so on.
const char *object_word(ObjectKind object);
DefinitionKind object_definition_kind(ObjectKind object);
ObjectKind definition_object(const Definition *definition);

// A call such as dbo.f(x).
MUST_USE bool bind_user_function(Binder *b, const Node *call, const Expr **out);
// A query of tarn's own, in T-SQL, as if it were a view in `database`.
MUST_USE bool bind_query_text(Binder *b, Str database, Str text, Pos pos, Rel **out);

// Of either language.
MUST_USE bool bind_view(Binder *b, const Definition *view, Pos pos, Rel **out);
// A user's table-valued function. T-SQL's arguments may use the columns of APPLY's left side.
MUST_USE bool bind_table_function(Binder *b, const Query *call, Rel **out);
