// Binds T-SQL's alias.filename() and alias.filepath(...), which read hidden fields of the alias's
// scan, and U-SQL's FILE.EXISTS and its kin, which are constants.
#include "bind/files/code.h"
#include "bind/files/files.h"
#include "bind/files/source.h"

Str fact_name(Arena *arena, int fact) {
    return fact == FACT_PATH   ? STR("filepath()")
           : fact == FACT_NAME ? STR("filename()")
                               : str_format(arena, "filepath(%d)", fact - FACT_FIRST_PART + 1);
}

// False if the node is more than a dotted name.
static bool add_name_parts(Arena *arena, const Node *node, Names *out) {
    TRY(node->kind == NODE_NAME ||
        (node->kind == NODE_MEMBER && add_name_parts(arena, node->operands.items[0], out)));
    APPEND(arena, out, node->name);
    return true;
}

static bool bind_fact(Binder *b, const Node *call, bool is_path, int *out) {
    size_t arguments = call->operands.count - 1;
    *out = is_path ? FACT_PATH : FACT_NAME;
    if (arguments > (size_t)is_path) {
        return FAIL(b->diag, E_ARGUMENT_COUNT, call->pos, "%s",
                    is_path ? "filepath takes at most one argument" : "filename takes no argument");
    }
    if (!arguments) return true;
    const Scope *scope = b->scope;
    Value number;
    TRY(bind_constant(b, call->operands.items[1], NULLABLE(INT16), &number));
    b->scope = scope;
    *out = FACT_FIRST_PART + (int)number.integer - 1;
    return (!number.null && number.integer > 0) ||
           FAIL(b->diag, E_NO_FILE_PART, call->pos, "filepath counts wildcards from 1");
}

static bool bind_file_test(Binder *b, const Node *call, Str name, const Expr **out) {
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

bool bind_file_function(Binder *b, const Node *call, const Expr **out) {
    Typer *t = &b->typer;
    Names name = {0};
    *out = NULL;
    if (!add_name_parts(b->arena, call->operands.items[0], &name)) return true;
    Name *last = &name.items[name.count - 1];
    if (!b->language->names_ignore_case)
        return !str_is(name.items[0].text, "FILE") || bind_file_test(b, call, last->text, out);
    bool is_path = str_equal_fold(last->text, STR("filepath"));
    if (!is_path && !str_equal_fold(last->text, STR("filename"))) return true;
    // Anything else may be a user's function in a schema.
    if (name.count > 1 && !t->is_source(t, last[-1].text)) return true;
    last->text = fact_name(b->arena, FACT_PATH);
    if (!t->is_column(t, name)) {
        diag_set(b->diag, E_NO_FILE_PART, call->pos, "these rows do not know their files");
        diag_hint(b->diag,
                  "Use the alias of an external table or OPENROWSET over text or Parquet. A view "
                  "passes the value on as a column.");
        return false;
    }
    int fact;
    TRY(bind_fact(b, call, is_path, &fact));
    last->text = fact_name(b->arena, fact);
    if (t->is_column(t, name)) return t->column(t, name, out);
    return FAIL(b->diag, E_NO_FILE_PART, call->pos, "the path has too few wildcards for %.*s",
                STR_ARG(last->text));
}
