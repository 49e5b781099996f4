// Turns what a query demands of a scan's declared columns into tests of the server's own values.
// A value may be rounded or cut on its way in, so a bound moves out by as much as that can move it.
#include "streams/remote_filter.h"

#include "convert/tsql_time.h"

enum { MOST_TESTS = 500 };

typedef struct {
    Arena *arena;
    const Remote *remote;
    const RemoteTable *table;
    Fields fields;
    int tests;
} Filter;

// A declared column and the server's.
typedef struct {
    Type type;
    const RemoteColumn *column;
} Subject;

static bool is_lower_bound(Operator op) {
    return op == OP_EQUAL || op == OP_GREATER || op == OP_GREATER_EQUAL;
}

// An empty part is true.
static Str join_parts(Filter *f, bool all, Strs parts) {
    Builder sql = {.arena = f->arena};
    EACH (part, parts) {
        if (!part->len && !all) return (Str){0};
        if (part->len)
            builder_format(&sql, "%s%.*s", !sql.len ? "(" : all ? " AND " : " OR ", STR_ARG(*part));
    }
    if (sql.len) builder_char(&sql, ')');
    return builder_str(&sql);
}

static bool find_subject(const Filter *f, const Expr *e, Subject *out) {
    e = expr_unwidened(e);
    if (e->kind == EXPR_CALL && (e->function->match_key || e->function->order_key))
        e = expr_unwidened(e->args.items[0]);
    int place = e->kind == EXPR_COLUMN ? fields_find(f->fields, e->column) : -1;
    TRY(place >= 0);
    *out = (Subject){f->fields.items[place].type,
                     remote_column(f->table, f->fields.items[place].name)};
    return out->column;
}

// The declared value differs from the server's by less than `slack`, or with 0 not at all.
static Str test_order(Filter *f, Subject s, Operator op, Value bound, Int128 slack) {
    if (!slack) return remote_test_order(f->arena, f->remote, s.column, operator_sql(op), bound);
    Str sides[2] = {0};
    if (is_lower_bound(op))
        sides[0] =
            test_order(f, s, OP_GREATER, value_integer(bound.type, bound.integer - slack), 0);
    if (is_lower_bound(operator_mirrored(op)))
        sides[1] = test_order(f, s, OP_LESS, value_integer(bound.type, bound.integer + slack), 0);
    return join_parts(f, true, (Strs){sides, 2, 2});
}

static Str test_number(Filter *f, Subject s, Operator op, Value bound) {
    Type theirs = s.column->type;
    if (type_is_real(s.type)) {
        bool is_kept = theirs.kind == TYPE_FLOAT || theirs.kind == s.type.kind;
        return is_kept && type_is_real(bound.type) ? test_order(f, s, op, bound, 0) : (Str){0};
    }
    if (s.type.kind == TYPE_BOOL || theirs.kind == TYPE_BOOL || bound.type.kind == TYPE_BOOL) {
        bool are_bits = s.type.kind == theirs.kind && theirs.kind == bound.type.kind;
        return are_bits ? test_order(f, s, op, bound, 0) : (Str){0};
    }
    if (!tsql_is_exact(bound.type) || !(s.column->is_numeral || tsql_is_exact(theirs)) ||
        bound.type.scale < s.type.scale || bound.type.scale >= MOST_PRECISION)
        return (Str){0};
    bool is_kept = !s.column->is_numeral && theirs.scale <= s.type.scale;
    bound.type = DECIMAL(MOST_PRECISION, bound.type.scale);
    return test_order(f, s, op, bound, is_kept ? 0 : power_of_ten(bound.type.scale - s.type.scale));
}

// The key by which a datetimeoffset is compared is its own text, in UTC.
static Str test_time(Filter *f, Subject s, Operator op, Value bound) {
    Type theirs = s.column->type;
    if (tsql_is_offset(s.type)) bound.type = s.type;
    if (!tsql_is_dated(theirs) || !tsql_is_dated(bound.type)) return (Str){0};
    int64_t slack_us = 0;
    if (theirs.kind != TYPE_DATE) {
        if (tsql_fraction_digits(s.type) < MIN(tsql_fraction_digits(theirs), 6))
            slack_us = SECOND_US;
        if (tsql_is_datetime(s.type))
            slack_us = s.type.flavor == FLAVOR_DATETIME ? SECOND_US : MINUTE_US;
        if (s.type.kind == TYPE_DATE) slack_us = DAY_US;
    }
    return test_order(f, s, op, value_integer(TYPE(TIMESTAMP), moment_utc(tsql_moment(&bound))),
                      slack_us);
}

static Str test_compare(Filter *f, Operator op, const Expr *left, const Expr *right) {
    if (left->kind == EXPR_CONSTANT && right->kind != EXPR_CONSTANT)
        return test_compare(f, operator_mirrored(op), right, left);
    Subject s;
    if (right->kind != EXPR_CONSTANT || right->value.null || !find_subject(f, left, &s) ||
        ++f->tests > MOST_TESTS)
        return (Str){0};
    Value bound = right->value;
    bound.type = right->type;
    if (tsql_is_numeric(s.type)) return test_number(f, s, op, bound);
    if (tsql_is_dated(s.type)) return test_time(f, s, op, bound);
    if (bound.type.kind != s.type.kind || s.column->type.kind != s.type.kind) return (Str){0};
    // A binary's key has lost its trailing zeros, so it is a bound from below only.
    if (s.type.kind == TYPE_BINARY && is_lower_bound(op))
        return test_order(f, s, OP_GREATER_EQUAL, bound, 0);
    if (op != OP_EQUAL) return (Str){0};
    if (s.type.kind == TYPE_GUID) return test_order(f, s, op, bound, 0);
    return tsql_is_text(s.type) && tsql_is_text(s.column->type)
               ? remote_test_text(f->arena, f->remote, s.column, bound.text)
               : (Str){0};
}

// Holds wherever `e` is true, or with `wanted` false wherever it is false.
static Str test(Filter *f, const Expr *e, bool wanted) {
    const Expr *const *args = e->args.items;
    Strs parts = {0};
    Subject s;
    if (e->two_valued && e->kind != EXPR_IS_NULL) return (Str){0};
    switch (e->kind) {
    case EXPR_NOT: return test(f, args[0], !wanted);
    case EXPR_IS_NULL:
        if (!find_subject(f, args[0], &s)) return (Str){0};
        return remote_test_null(f->arena, f->remote, s.column, wanted);
    case EXPR_COMPARE:
        return test_compare(f, wanted ? e->op : operator_negated(e->op), args[0], args[1]);
    case EXPR_IN:
        for (size_t i = 1; i < e->args.count; i++)
            APPEND(f->arena, &parts,
                   test_compare(f, wanted ? OP_EQUAL : OP_NOT_EQUAL, args[0], args[i]));
        return join_parts(f, !wanted, parts);
    case EXPR_AND:
    case EXPR_OR:
        EACH (arg, e->args) APPEND(f->arena, &parts, test(f, *arg, wanted));
        return join_parts(f, (e->kind == EXPR_AND) == wanted, parts);
    default: return (Str){0};
    }
}

Str remote_filter(Arena *arena, const Remote *r, const RemoteTable *table, Fields fields,
                  const Expr *demand) {
    return test(&(Filter){arena, r, table, fields, 0}, demand, true);
}
