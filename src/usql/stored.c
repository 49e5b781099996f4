// Converts what a Parquet file holds to the type that EXTRACT declares, and loses nothing unseen.
#include "usql/classes.h"
#include "usql/collections/collections.h"
#include "usql/rows.h"

static const Expr *convert_stored_part(const Site *at, const Expr *e, Type to) {
    return convert_stored_value(at, e, to, &e) ? e : NULL;
}

bool convert_stored_value(const Site *at, const Expr *e, Type to, const Expr **out) {
    static const Function to_bytes = {"cast", .sql = "encode($1)"};
    Type from = e->type;
    if (shape_kind(to) && shape_kind(from) == shape_kind(to) && !type_same(from, to))
        return (*out = convert_parts(at, e, to, convert_stored_part)) != NULL;
    e = to_csharp(at, e);
    if (from.kind == TYPE_STRING && to.kind == TYPE_BINARY) {
        e = lifted_call(at, &to_bytes, to, EXPRS(at->arena, e));
    } else if (from.kind == TYPE_GUID && to.kind == TYPE_STRING) {
        e = expr_retype(at->arena, e, to);
    } else if (from.kind == TYPE_STRING && to.kind == TYPE_GUID) {
        const Expr *null = expr_null(at->arena, to), *parsed;
        Access parse = {class_of(to), .name = STR("Parse"), .called = true, EXPRS(at->arena, e)};
        TRY(type_member(at, &parse, &parsed));
        e = expr_case(at->arena, null->type,
                      EXPRS(at->arena, expr_is_null(at->arena, e), null, parsed), at->pos);
    }
    // Writers keep small and unsigned integers in wider types.
    bool is_whole = type_is_integer(from) || (from.kind == TYPE_DECIMAL && !from.scale);
    if (!(is_whole && is_arithmetic(to)) && !type_converts(e->type, to)) {
        return REFUSE(at, E_TYPE_MISMATCH, "cannot read a %s as %s",
                      csharp_name(at->arena, type_nullable(e->type, type_is_reference(e->type))),
                      csharp_name(at->arena, to));
    }
    Site checked = *at;
    checked.checked = true;
    return convert_explicitly(&checked, e, to, out);
}
