// Binds what U-SQL says about files: EXTRACT, OUTPUT, and FILE.EXISTS and its kin.
#pragma once

#include "bind/binder.h"
#include "bind/files/template.h"

MUST_USE bool bind_extract(Binder *b, const Query *query, Rel **out);
BindStatement bind_output;
MUST_USE bool bind_file_test(Binder *b, const Node *call, const Expr **out);
MUST_USE bool bind_path_template(Binder *b, const Node *node, PathTemplate *out);
