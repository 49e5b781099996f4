// Calls of the functions that are not a language's own.
#include "bind/change/tracking.h"
#include "bind/files/files.h"
#include "bind/modules/modules.h"
#include "bind/system/system.h"
#include "bind/usql/code.h"
#include "usql/usql.h"

bool bind_call(Typer *t, const Node *node, const Expr **out) {
    Binder *b = (Binder *)t;
    if (b->language == &usql_language) {
        Str owner = node->operands.items[0]->operands.items[0]->name.text;
        return (str_is(owner, "FILE")        ? bind_file_function
                : str_is(owner, "PARTITION") ? bind_partition_test
                                             : bind_resource_read)(b, node, out);
    }
    if (node->operands.items[0]->kind == NODE_NAME)
        return bind_connection_function(b, node, out) &&
               (*out || bind_catalog_function(b, node, out)) &&
               (*out || bind_tracking_function(b, node, out));
    return bind_file_function(b, node, out) && (*out || bind_user_function(b, node, out));
}

bool bind_call_arguments(Binder *b, const Node *call, Exprs *out) {
    *out = (Exprs){0};
    for (size_t i = 1; i < call->operands.count; i++) {
        const Node *node = call->operands.items[i];
        const Expr **argument = PUSH(b->arena, out);
        if (node->kind != NODE_DEFAULT || call->operands.items[0]->kind == NODE_NAME)
            TRY(b->language->value(&b->typer, node, argument));
    }
    return true;
}

bool fetch_rows(Binder *b, Rel *rows, Tuples *out) {
    RowFetcher *fetcher = b->environment->fetcher;
    return fetcher->fetch(fetcher, b->maker, rows, out, b->diag);
}
