// The typing of what takes or gives many rows: windows, ARRAY_AGG, EXPLODE and files' columns.
#pragma once

#include "usql/typing.h"

// windows.c: a call of a bare name, with its OVER if it has one.
MUST_USE bool type_bare_call(const Site *at, const Node *call, const Expr **out);

// gather.c: ARRAY_AGG or MAP_AGG.
MUST_USE bool type_gathering(const Site *at, const Node *call, bool is_map, const Expr **out);

// stored.c: `Language.store`, for a value from a Parquet file.
MUST_USE bool convert_stored_value(const Site *at, const Expr *e, Type to, const Expr **out);
