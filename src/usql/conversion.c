// Which conversions C# has, and how each is made.
#include "convert/calendar.h"
#include "convert/unicode.h"
#include "expr/cast.h"
#include "usql/classes.h"
#include "usql/collections/collections.h"
#include "usql/kernels.h"

static bool is_whole(Type type) { return type_is_integer(type) || type.kind == TYPE_CHAR; }

bool type_converts(Type from, Type to) {
    if (from.kind == TYPE_NULL || type_same(from, to) || shape_converts(from, to)) return true;
    if (class_of(to) == CS_GROUP) return class_of(from) == CS_MATCH;
    if (class_of(to) == CS_OFFSET) return from.kind == TYPE_TIMESTAMP;
    if (is_whole(from)) return type_is_real(to) || type_widens(from, to);
    return from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE;
}

bool value_converts(const Expr *e, Type to) {
    if (type_converts(e->type, to)) return true;
    TRY(e->kind == EXPR_CONSTANT && !e->type.nullable && type_is_integer(to));
    TRY(e->type.kind == TYPE_INT32 || (e->type.kind == TYPE_INT64 && to.kind == TYPE_UINT64));
    return e->value.integer >= type_min(to) && e->value.integer <= type_max(to);
}

bool promote(Exprs operands, Type *out) {
    static const ClassId order[] = {CS_INT,   CS_UINT,   CS_LONG,   CS_ULONG,
                                    CS_FLOAT, CS_DOUBLE, CS_DECIMAL};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        *out = class_type(order[i]);
        // A ulong and a signed integer do not meet in a type that neither has.
        bool all_convert = true, wanted = type_is_integer(*out);
        EACH (operand, operands) {
            all_convert &= value_converts(*operand, *out);
            wanted |= (*operand)->type.kind == out->kind;
        }
        if (all_convert && wanted) return true;
    }
    return false;
}

const Expr *convert(const Site *at, const Expr *e, Type to) {
    static const Function upcast = {"cast", .kernel = same_bytes, .safe = true};
    if (type_same(e->type, to)) return e;
    if (e->type.kind == TYPE_NULL) return site_constant(at, value_null(to));
    if (shape_kind(to)) return convert_parts(at, e, to, convert);
    if (to.kind == TYPE_PACKED) {
        const Function *change = class_of(to) == CS_OFFSET ? &new_offset : &upcast;
        return lifted_call(at, change, to, EXPRS(at->arena, e));
    }
    if (type_widens(e->type, to)) return expr_widen(at->arena, e, to);
    bool has_decimal = e->type.kind == TYPE_DECIMAL || to.kind == TYPE_DECIMAL;
    bool checked = !type_is_real(to) && (at->checked || has_decimal);
    return lifted_call(at, checked ? &checked_cast : &wrapping_cast, to, EXPRS(at->arena, e));
}

Exprs convert_all(const Site *at, Exprs operands, Type to) {
    Exprs converted = {0};
    EACH (operand, operands) APPEND(at->arena, &converted, convert(at, *operand, to));
    return converted;
}

const Expr *unwrap(const Site *at, const Expr *e) {
    static const Function value = {"a cast or .Value", .kernel = same_bytes, .required = 1};
    if (!e->type.nullable) return e;
    return site_call(at, &value, type_nullable(e->type, false), EXPRS(at->arena, e));
}

bool is_castable(Type type) {
    return is_arithmetic(type) || (type.kind == TYPE_ENUM && !type_is_reference(type));
}

static bool refuse_conversion(const Site *at, Type from, Type to) {
    const char *name = csharp_name(at->arena, to);
    diag_set(at->diag, E_TYPE_MISMATCH, at->pos, "cannot convert %s to %s",
             csharp_name(at->arena, from), name);
    if (from.kind == TYPE_NULL) {
        diag_hint(at->diag, "Only a nullable type, such as %s?, holds null.", name);
    } else if (type_converts(from, to)) {
        diag_hint(at->diag, "It may be null. Give it a default with ??, or cast it with (%s).",
                  name);
    } else if (is_castable(from) && is_castable(to)) {
        diag_hint(at->diag, "That may lose information, so it needs a cast: (%s).", name);
    } else if (type_is_complex(to) && type_is_sequence(from) && !type_is_complex(from)) {
        diag_hint(at->diag, "Write new %s(...) around it.", name);
    } else if (to.kind == TYPE_STRING) {
        diag_hint(at->diag, "Use ToString().");
    } else if (from.kind == TYPE_STRING && type_is_storable(to) && !type_is_reference(to)) {
        diag_hint(at->diag, "Use %s.Parse(...).", type_name(to));
    }
    return false;
}

bool convert_implicitly(const Site *at, const Expr *e, Type to, const Expr **out) {
    if (!value_converts(e, to) || (e->type.nullable && !to.nullable)) {
        return refuse_conversion(at, e->type, to);
    }
    *out = expr_retype(at->arena, convert(at, e, to), to);
    return true;
}

bool convert_explicitly(const Site *at, const Expr *e, Type to, const Expr **out) {
    if (e->type.kind == TYPE_NULL) return convert_implicitly(at, e, to, out);
    if (!type_converts(e->type, to) && !(is_castable(e->type) && is_castable(to))) {
        return refuse_conversion(at, e->type, to);
    }
    *out = expr_retype(at->arena, convert(at, to.nullable ? e : unwrap(at, e), to), to);
    return true;
}

Type csharp_type(Type type) {
    if (type.kind == TYPE_NULL) return NULLABLE(NULL);
    if (type_is_complex(type)) return csharp_shape(type);
    if (!type_is_storable(type)) return type;
    Type plain = class_type(type.kind == TYPE_DATE ? CS_DATETIME : class_of(type));
    return type_nullable(plain, plain.nullable || type.nullable);
}

static const Expr *part_to_csharp(const Site *at, const Expr *e, Type to) {
    return shape_kind(to) == SHAPE_PAIR ? convert_parts(at, e, to, part_to_csharp)
                                        : to_csharp(at, e);
}

const Expr *to_csharp(const Site *at, const Expr *e) {
    Type type = csharp_type(e->type);
    if (type_is_complex(type) && !type_same(e->type, type))
        return convert_parts(at, e, type, part_to_csharp);
    bool same_layout = e->type.kind == type.kind && type.kind != TYPE_DECIMAL;
    return same_layout ? expr_retype(at->arena, e, type) : convert(at, e, type);
}

static bool date_of(Call *call) {
    EACH_ROW (row, call)
        RESULT(call, int32_t)[row] = days_from_timestamp(ARG(call, 0, int64_t)[row]);
    return true;
}

static bool limit_length(Call *call) {
    int32_t most = call->result.type.length;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        if ((call_has(call, 0, TYPE_STRING) ? utf16_length(text) : text.len) <= (size_t)most)
            continue;
        return THROW(call, E_OVERFLOW, "%s is too long for a column of length %d",
                     diag_show(text).text, most);
    }
    return same_bytes(call);
}

const Expr *from_csharp(const Site *at, const Expr *e, Type to) {
    static const Function to_date = {"cast", .kernel = date_of, .safe = true};
    static const Function to_limited = {"cast", .kernel = limit_length};
    if (shape_kind(to) && !type_same(e->type, to)) e = convert_parts(at, e, to, from_csharp);
    if (!to.nullable) e = unwrap(at, e);
    if (shape_kind(to)) return expr_retype(at->arena, e, to);
    const Function *narrowing = to.kind == TYPE_DATE ? &to_date : to.length ? &to_limited : NULL;
    if (to.kind == TYPE_DECIMAL && !type_same(e->type, to)) narrowing = &rounding_cast;
    return narrowing ? site_call(at, narrowing, to, EXPRS(at->arena, e))
                     : expr_retype(at->arena, e, to);
}
