#include "bind/binder.h"

bool bind_session_variable(Binder *, Name, const Expr **out) {
    *out = NULL;
    return true;
}
