#include "tsql/builtin.h"

const Builtin tsql_windows[] = {{.parameters = NULL}};
