// Binds the call of a table function: one of the language's own, or else a user's.
#include "bind/modules/modules.h"
#include "bind/query/internal.h"

bool bind_table_call(Binder *b, const Query *query, Rel **out) {
    TRY(bind_generator(b, query, out));
    if (*out) return true;
    if (query->columns.count)
        return FAIL(b->diag, E_SYNTAX, query->pos, "this function cannot take WITH and columns");
    return bind_table_function(b, query, out);
}
