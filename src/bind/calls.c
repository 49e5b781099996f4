// Calls of the functions that are not a language's own.
#include "bind/change/tracking.h"
#include "bind/external/external.h"
#include "bind/extract/extract.h"
#include "bind/modules/modules.h"
#include "bind/system/system.h"
#include "bind/usql/code.h"
#include "usql/usql.h"

static Node *column_node(Arena *arena, const Visible *column, Pos pos) {
    Node *node = CLONE(arena, (Node){.kind = NODE_NAME, .pos = pos, .name = {column->name, pos}});
    if (!column->qualifier.count) return node;
    Name source = {column->qualifier.items[column->qualifier.count - 1], pos};
    node->kind = NODE_MEMBER;
    APPEND(arena, &node->operands,
           CLONE(arena, (Node){.kind = NODE_NAME, .pos = pos, .name = source}));
    return node;
}

static bool is_checksum_of_all(const Node *call) {
    const Node *last = call->operands.items[call->operands.count - 1];
    return call->operands.count == 2 && last->kind == NODE_STAR && !last->operands.count &&
           words_contain("CHECKSUM BINARY_CHECKSUM", call->operands.items[0]->name.text, true);
}

static bool bind_checksum_of_all(Binder *b, Node call, const Expr **out) {
    Node *function = call.operands.items[0];
    call.operands = (Nodes){0};
    APPEND(b->arena, &call.operands, function);
    for (size_t i = 0; b->scope && i < b->scope->columns.count; i++) {
        const Visible *column = &b->scope->columns.items[i];
        if (!column->hidden)
            APPEND(b->arena, &call.operands, column_node(b->arena, column, call.pos));
    }
    if (call.operands.count == 1)
        return FAIL_AS(263, b->diag, E_INVALID, call.pos, "* needs a FROM clause");
    return b->language->value(&b->typer, CLONE(b->arena, call), out);
}

bool bind_call(Typer *t, const Node *node, const Expr **out) {
    Binder *b = (Binder *)t;
    if (b->language == &usql_language) {
        Str owner = node->operands.items[0]->operands.items[0]->name.text;
        return (str_is(owner, "FILE")        ? bind_file_test
                : str_is(owner, "PARTITION") ? bind_partition_test
                                             : bind_resource_read)(b, node, out);
    }
    if (is_checksum_of_all(node)) return bind_checksum_of_all(b, *node, out);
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
