// Writes a typed expression as DuckDB's SQL. Whatever can fail is a volatile kernel, which DuckDB
// neither moves nor shares, and is guarded by CASE, the only operator that is surely lazy.
#include "engine/internal.h"

static void sql_bare(Request *r, const Expr *e, bool only_truth);

// For a place whose type another operand settles, which is `type`. DuckDB takes over twice as long
// to plan a constant with a cast.
static void sql_like_typed(Request *r, const Expr *e, Type type) {
    bool is_plain = e->kind == EXPR_CONSTANT && !e->value.null && e->type.kind == type.kind;
    if (is_plain && type.kind == TYPE_STRING) {
        sql_string(&r->sql, e->value.text);
    } else if (is_plain && (type.kind == TYPE_INT32 || type.kind == TYPE_INT64) &&
               e->value.integer >= 0 && e->value.integer <= INT32_MAX) {
        SQL(r, "%d", (int)e->value.integer);
    } else {
        sql_expr(r, e);
    }
}

void sql_exprs(Request *r, Exprs exprs) {
    EACH (e, exprs) {
        if (e > exprs.items) SQL(r, ", ");
        sql_item(r, *e);
    }
}

void sql_order(Request *r, SortKeys keys) {
    EACH (key, keys) {
        SQL(r, key == keys.items ? " ORDER BY " : ", ");
        sql_expr(r, key->value);
        SQL(r, " %s NULLS %s", key->descending ? "DESC" : "ASC",
            key->nulls_first ? "FIRST" : "LAST");
    }
}

// Fills in a template, as `Function.sql` and expr/aggregate.h describe it.
static void sql_template(Request *r, const char *template, const Expr *e) {
    for (const char *c = template; *c; c++) {
        if (*c != '$') {
            builder_char(&r->sql, *c);
            continue;
        }
        switch (*++c) {
        case '*': sql_exprs(r, e->args); break;
        case 'T': builder_add(&r->sql, sql_type(r->arena, e->type)); break;
        case 'D': builder_add(&r->sql, e->distinct ? STR("DISTINCT ") : STR("")); break;
        case 'W': sql_order(r, framed_order(r->arena, e)); break;
        case 'O': break;
        default: sql_expr(r, e->args.items[*c - '1']);
        }
    }
}

static void sql_frame_end(Request *r, int64_t rows) {
    if (rows == FRAME_START || rows == FRAME_END) {
        SQL(r, "UNBOUNDED");
    } else if (rows) {
        SQL(r, "%lld", (long long)(rows < 0 ? -rows : rows));
    }
    SQL(r, rows < 0 ? " PRECEDING" : rows ? " FOLLOWING" : "CURRENT ROW");
}

void sql_window(Request *r, const Window *window) {
    const char *template = window->call->function->sql, *over = strstr(template, "$O");
    if (!over) over = template + strlen(template);
    sql_template(r, str_to_c(r->arena, (Str){template, (size_t)(over - template)}), window->call);
    SQL(r, window->partition.count ? " OVER (PARTITION BY " : " OVER (");
    sql_exprs(r, window->partition);
    sql_order(r, window->order);
    if (window->order.count || !window->by_range) {
        SQL(r, window->by_range ? " RANGE BETWEEN " : " ROWS BETWEEN ");
        sql_frame_end(r, window->from);
        SQL(r, " AND ");
        sql_frame_end(r, window->to);
    }
    SQL(r, ")");
    sql_template(r, over, window->call);
}

static void sql_compare(Request *r, const Expr *e, bool only_truth) {
    const Expr *a = e->args.items[0], *b = e->args.items[1];
    int nullable = a->type.nullable + b->type.nullable;
    bool null_can_be_true = e->op == OP_NOT_EQUAL || (e->op == OP_EQUAL && nullable == 2);
    if (!e->two_valued || !nullable || (only_truth && !null_can_be_true)) {
        sql_expr(r, a);
        SQL(r, " %s ", operator_sql(e->op));
        sql_like_typed(r, b, a->type);
    } else if (e->op == OP_EQUAL || e->op == OP_NOT_EQUAL) {
        sql_template(r, e->op == OP_EQUAL ? "$1 IS NOT DISTINCT FROM $2" : "$1 IS DISTINCT FROM $2",
                     e);
    } else {
        sql_template(r, str_format(r->arena, "($1 %s $2) IS TRUE", operator_sql(e->op)).ptr, e);
    }
}

static void sql_in(Request *r, const Expr *e, bool only_truth) {
    const Expr *quicker = choices_of_in(r->arena, e);
    if (quicker) {
        sql_expr(r, quicker);
        return;
    }
    bool has_null = false;
    for (size_t i = 1; i < e->args.count; i++) {
        has_null |= e->args.items[i]->type.nullable &&
                    (e->args.items[i]->kind != EXPR_CONSTANT || e->args.items[i]->value.null);
    }
    if (e->two_valued && has_null && e->args.items[0]->type.nullable) {
        // Lists compare their nulls as values.
        SQL(r, "list_contains([");
        for (size_t i = 1; i < e->args.count; i++) {
            SQL(r, i > 1 ? ", [" : "[");
            sql_expr(r, e->args.items[i]);
            SQL(r, "]");
        }
        sql_template(r, "], [$1])", e);
    } else {
        sql_template(r, "($1 IN (", e);
        for (size_t i = 1; i < e->args.count; i++) {
            if (i > 1) SQL(r, ", ");
            sql_like_typed(r, e->args.items[i], e->args.items[0]->type);
        }
        SQL(r, e->two_valued && !only_truth && (has_null || e->args.items[0]->type.nullable)
                   ? ")) IS TRUE"
                   : "))");
    }
}

static bool guards_failure(const Expr *e) {
    for (size_t i = 1; i < e->args.count; i++) {
        if (e->args.items[i]->can_fail) return true;
    }
    return false;
}

static void sql_logic(Request *r, const Expr *e, bool only_truth) {
    bool is_and = e->kind == EXPR_AND;
    if (!guards_failure(e)) {
        Exprs tests = is_and ? e->args : join_alternatives(r->arena, e->args);
        EACH (arg, tests) {
            if (arg > tests.items) SQL(r, is_and ? " AND " : " OR ");
            only_truth ? sql_condition(r, *arg) : sql_expr(r, *arg);
        }
        return;
    }
    SQL(r, "CASE");
    EACH (arg, e->args) {
        SQL(r, " WHEN ");
        sql_expr(r, *arg);
        SQL(r, !is_and      ? " THEN true"
               : only_truth ? " IS NOT TRUE THEN false"
                            : " IS FALSE THEN false");
    }
    EACH (arg, e->args) {
        if (only_truth || !(*arg)->type.nullable) continue;
        SQL(r, " WHEN ");
        sql_expr(r, *arg);
        SQL(r, " IS NULL THEN NULL");
    }
    SQL(r, is_and ? " ELSE true END" : " ELSE false END");
}

// `kind` is EXPR_CASE, or EXPR_COALESCE where later operands can fail.
static void sql_case(Request *r, const Expr *e) {
    bool coalesces = e->kind == EXPR_COALESCE;
    const Expr *quicker = coalesces ? NULL : choices_of_case(r->arena, e);
    if (quicker) {
        sql_expr(r, quicker);
        return;
    }
    SQL(r, "CASE");
    for (size_t i = 0; i + 1 < e->args.count; i++) {
        SQL(r, " WHEN ");
        coalesces ? sql_expr(r, e->args.items[i]) : sql_bare(r, e->args.items[i++], true);
        SQL(r, coalesces ? " IS NOT NULL THEN " : " THEN ");
        sql_expr(r, e->args.items[i]);
    }
    SQL(r, " ELSE ");
    sql_like_typed(r, e->args.items[e->args.count - 1], e->args.items[e->args.count - 2]->type);
    SQL(r, " END");
}

// With `only_truth`, false and null may stand for each other, which lets scans use the test.
static void sql_bare(Request *r, const Expr *e, bool only_truth) {
    switch (e->kind) {
    case EXPR_COLUMN: SQL(r, "c%d", e->column); break;
    case EXPR_CONSTANT: sql_value(&r->sql, &e->value); break;
    case EXPR_CALL:
        e->function->sql ? sql_template(r, e->function->sql, e) : sql_kernel(r, e);
        break;
    case EXPR_COMPARE: sql_compare(r, e, only_truth); break;
    case EXPR_IN: sql_in(r, e, only_truth); break;
    case EXPR_IS_NULL: sql_template(r, "$1 IS NULL", e); break;
    case EXPR_NOT: sql_template(r, "NOT $1", e); break;
    case EXPR_AND:
    case EXPR_OR: sql_logic(r, e, only_truth); break;
    case EXPR_COALESCE:
        guards_failure(e) ? sql_case(r, e) : sql_template(r, "coalesce($*)", e);
        break;
    default: sql_case(r, e);
    }
}

// DuckDB parses each pair of parentheses as slowly as a call, so none are written in vain.
static void sql_enclosed(Request *r, const Expr *e, bool only_truth) {
    bool is_whole = e->kind == EXPR_COLUMN || e->kind == EXPR_CONSTANT || e->kind == EXPR_CASE ||
                    (e->kind == EXPR_CALL && !e->function->sql);
    if (!is_whole) SQL(r, "(");
    sql_bare(r, e, only_truth);
    if (!is_whole) SQL(r, ")");
}

void sql_expr(Request *r, const Expr *e) { sql_enclosed(r, e, false); }
void sql_condition(Request *r, const Expr *e) { sql_enclosed(r, e, true); }
void sql_item(Request *r, const Expr *e) { sql_bare(r, e, false); }
