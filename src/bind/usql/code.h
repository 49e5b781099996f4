// Binds what U-SQL settles while it compiles: variables, table types, packages, and the views,
// functions and procedures that are inlined where they are used.
#pragma once

#include "bind/modules/modules.h"

BindStatement bind_declare, bind_rowset, bind_rowsets, bind_define, bind_procedure_call,
    bind_import, bind_return, bind_raise, bind_deploy;

// Whether a U-SQL script made it, and not a T-SQL one.
bool is_usql_definition(const Definition *definition);

// The object that a script declared under the variable's name, or null.
const struct Code *find_declared(const Binder *b, Str name);
// A stored or a declared view.
MUST_USE bool bind_usql_view(Binder *b, Names name, Rel **out);
MUST_USE bool bind_stored_usql_view(Binder *b, const Definition *view, Pos pos, Rel **out);
MUST_USE bool bind_usql_function(Binder *b, const Query *call, Rel **out);

// `written`, if there is one, and otherwise `plain`.
MUST_USE bool bind_type(Binder *b, Type plain, const WrittenType *written, Type *out);
// Spells out each `type.*`, and turns each `written` into a `type`.
MUST_USE bool bind_column_types(Binder *b, ColumnDefs written, ColumnDefs *out);

// PARTITION.EXISTS(table, value, ...), as a constant.
MUST_USE bool bind_partition_test(Binder *b, const Node *call, const Expr **out);

// A property with its path, as in "@@JobInfo.Submit.Date".
MUST_USE bool bind_job_info(Binder *b, Name name, const Expr **out);
// File.ReadAllText(name) and its kin, as a constant. `*out` is null for any other method.
MUST_USE bool bind_resource_read(Binder *b, const Node *call, const Expr **out);

// `*out` is null unless the name is that of a catalog view, such as usql.tables.
MUST_USE bool bind_catalog_view(Binder *b, Names name, Rel **out);
