// What `bind` sees of U-SQL.
#include "usql/collections/collections.h"
#include "usql/parse/parser.h"
#include "usql/rows.h"

static Site site_open(Typer *t, Pos pos) {
    return (Site){.typer = t, .arena = t->arena, .diag = t->diag, .pos = pos};
}

static bool value(Typer *t, const Node *node, const Expr **out) {
    Site at = site_open(t, node->pos);
    return type_node(&at, node, out);
}

static bool value_as(Typer *t, const Node *node, Type to, const Expr **out) {
    Site at = site_open(t, node->pos);
    return type_as(&at, node, to, out);
}

static bool written_type(Typer *t, const WrittenType *written, Type *out) {
    Site at = site_open(t, written->name.pos);
    return resolve_type(&at, written, out);
}

static bool condition(Typer *t, const Node *node, const Expr **out) {
    Site at = site_open(t, node->pos);
    return type_node(&at, node, out) && convert_implicitly(&at, *out, TYPE(BOOL), out);
}

// A column takes an array or map whose parts it would take, if they are not null at run time.
static const Expr *assign_part(const Site *at, const Expr *e, Type to) {
    if (shape_kind(to) && shape_kind(e->type) == shape_kind(to))
        return convert_parts(at, e, to, assign_part);
    if (!convert_implicitly(at, to_csharp(at, e), type_nullable(csharp_type(to), true), &e))
        return NULL;
    return from_csharp(at, e, to);
}

// Another engine's struct can only be kept, or be null.
static bool assign_foreign(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out) {
    *out = expr_is_null_constant(e) && to.nullable ? expr_null(t->arena, to) : e;
    if (type_same((*out)->type, to)) return true;
    diag_set(t->diag, E_UNSUPPORTED, pos, "U-SQL cannot write a column that holds structs");
    diag_hint(t->diag, "Leave it out of the column list.");
    return false;
}

static bool assign(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out) {
    if (type_is_foreign(to)) return assign_foreign(t, e, to, pos, out);
    Site at = site_open(t, pos);
    if (type_same(e->type, to) && (to.nullable || !e->type.nullable)) {
        *out = expr_retype(t->arena, e, to);
        return true;
    }
    if (type_is_complex(to) && shape_kind(e->type) == shape_kind(to)) {
        TRY(e = type_same(e->type, to) ? e : convert_parts(&at, e, to, assign_part));
        *out = from_csharp(&at, e, to);
        return true;
    }
    TRY(convert_implicitly(&at, to_csharp(&at, e), csharp_type(to), out));
    *out = from_csharp(&at, *out, to);
    return true;
}

static bool store(Typer *t, const Expr *e, const Column *to, Pos pos, const Expr **out) {
    if (type_is_foreign(to->type)) return assign_foreign(t, e, to->type, pos, out);
    Site at = site_open(t, pos);
    return convert_stored_value(&at, e, to->type, out);
}

static bool unite(Typer *t, Type a, Type b, Pos pos, Type *out) {
    if (!type_same(a, b)) {
        a = csharp_type(a);
        b = csharp_type(b);
    }
    // Neither of int and uint converts to the other, yet 1 and 3000000000 belong in one column.
    const Type candidates[] = {a, b, TYPE(INT32), TYPE(INT64)};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        *out = type_nullable(candidates[i], a.nullable || b.nullable);
        if (type_converts(a, *out) && type_converts(b, *out)) return true;
    }
    diag_set(t->diag, E_TYPE_MISMATCH, pos, "one column cannot hold both %s and %s",
             csharp_name(t->arena, a), csharp_name(t->arena, b));
    diag_hint(t->diag, "Convert one of them to the other's type.");
    return false;
}

static const Expr *key(Typer *t, const Expr *e, bool ordering) {
    (void)t, (void)ordering;
    return e;
}

static Str spelled_type(Arena *arena, Type type) { return str_from(csharp_name(arena, type)); }

Value usql_default_value(Type type) {
    if (type.nullable) return value_null(type);
    if (type.kind == TYPE_GUID)
        return value_text(type, STR("00000000-0000-0000-0000-000000000000"));
    if (type_has_cells(type)) return value_text(type, STR(""));
    if (type_is_real(type)) return value_real(type, 0);
    bool is_time = type.kind == TYPE_TIMESTAMP || type.kind == TYPE_DATE;
    return value_integer(type, is_time ? type_min(type) : 0);
}

const Language usql_language = {
    .parse = usql_parse,
    .value = value,
    .condition = condition,
    .assign = assign,
    .store = store,
    .unite = unite,
    .resolve_type = written_type,
    .value_as = value_as,
    .key = key,
    .type_name = spelled_type,
    .view_schemas = "usql",
    .needs_column_names = true,
};
