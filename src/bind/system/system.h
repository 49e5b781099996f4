// What T-SQL can ask about the catalog and the connection: the views in sys and INFORMATION_SCHEMA,
// DBCC, @@ variables and functions. A few `sys.tarn_` views are filled in C, and the rest is T-SQL
// over those.
#pragma once

#include "bind/modules/modules.h"

BindStatement bind_dbcc;

bool is_system_view(const Binder *b, Names name);
MUST_USE bool bind_system_view(Binder *b, Names name, Rel **out);

// For these two, `*out` is null if there is no such function.
MUST_USE bool bind_connection_function(Binder *b, const Node *call, const Expr **out);
MUST_USE bool bind_catalog_function(Binder *b, const Node *call, const Expr **out);
bool is_catalog_function(Str name);

// In the current database. `*out` is null if there is none.
MUST_USE bool find_table_by_id(Binder *b, int32_t id, const Table **out);

// access.c. Each fails with E_NOT_ALLOWED.

// For a statement that reaches the lake, before it is bound.
MUST_USE bool check_statement_access(const Session *session, const Statement *s, Diag *diag);
MUST_USE bool check_job_access(Binder *b);
// `location` is another database's, without its password.
MUST_USE bool check_source_access(Binder *b, Str location, Pos pos);

// `Typer.expects`
void expect_of_parameter(Typer *t, const Expr *null, Type type);

// Whether the expression reads a variable that is `changing`.
bool reads_changing_local(const Expr *e);
