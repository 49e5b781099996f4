// Binds FILE.EXISTS and its kin, which are constants.
#include "bind/extract/extract.h"
#include "bind/files/facts.h"

bool bind_file_test(Binder *b, const Node *call, const Expr **out) {
    Str name = call->operands.items[0]->name.text;
    VirtualColumn property;
    bool tests_existence = str_is(name, "EXISTS");
    if (!tests_existence && (!file_property_named(name, &property) || property.kind == VIRTUAL_URI))
        return FAIL(b->diag, E_UNKNOWN_FUNCTION, call->pos,
                    "expected FILE.EXISTS, LENGTH, MODIFIED or CREATED");
    if (call->operands.count != 2)
        return FAIL(b->diag, E_ARGUMENT_COUNT, call->pos, "FILE.%.*s takes one path",
                    STR_ARG(name));
    Store *store = b->environment->store;
    PathTemplate written;
    Str path;
    Entry entry;
    TRY(bind_path_template(b, call->operands.items[1], &written));
    if (written.holes.count)
        return FAIL(b->diag, E_BAD_PATH, call->pos, "FILE.%.*s takes one file, not a file set",
                    STR_ARG(name));
    TRY(store_resolve(store, written.fixed.items[0], PATH_INPUT, b->arena, &path, b->diag) &&
        store_stat(store, path, &entry, b->diag));
    *out = tests_existence ? expr_bool(b->arena, entry.kind == ENTRY_FILE)
                           : expr_constant(b->arena, file_property_of(property, entry), call->pos);
    return true;
}
