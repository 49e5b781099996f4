// Calls of the functions that are not a language's own.
#include "bind/files/files.h"

bool bind_call(Typer *t, const Node *node, const Expr **out) {
    return bind_file_function((Binder *)t, node, out);
}

bool fetch_rows(Binder *b, Rel *rows, Tuples *out) {
    RowFetcher *fetcher = b->environment->fetcher;
    return fetcher->fetch(fetcher, b->maker, rows, out, b->diag);
}
