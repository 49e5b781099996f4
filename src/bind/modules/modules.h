// Binds views, procedures and functions: their definitions and their uses.
#pragma once

#include "bind/query/query.h"

BindStatement bind_create_module, bind_drop_object;

MUST_USE bool bind_view(Binder *b, const Definition *view, Pos pos, Rel **out);
// A user's table-valued function. `arguments` are typed, and may use the columns of APPLY's left
// side; a null one is DEFAULT.
MUST_USE bool bind_table_function(Binder *b, Names name, Exprs arguments, Rel **out);
