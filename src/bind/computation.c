// Binds the values that a T-SQL script computes for itself.
#include "bind/change/tracking.h"
#include "bind/system/system.h"
#include "expr/compute.h"

bool node_reads_lake(const Node *node) {
    assert(node);
    const Node *callee = node->kind == NODE_CALL ? node->operands.items[0] : NULL;
    if (node->query ||
        (callee && (callee->kind != NODE_NAME || is_catalog_function(callee->name.text) ||
                    is_tracking_function(callee->name.text))))
        return true;
    EACH (operand, node->operands) {
        if (node_reads_lake(*operand)) return true;
    }
    return false;
}

typedef struct {
    Binder *binder;
    Computation *computation;
    Exprs fetched;
} Splitter;

static const Expr *fetch_part(void *context, const Expr *e) {
    Splitter *s = context;
    if (reads_changing_local(e)) return NULL;
    if (e->kind == EXPR_CONSTANT) return e;
    Field field = rel_field(s->binder->maker, STR(""), e->type);
    APPEND(s->binder->arena, &s->fetched, e);
    APPEND(s->binder->arena, &s->computation->fields, field);
    return field_expr(s->binder->arena, field);
}

// Leaves to a query all that does not depend on a variable that is being assigned.
static void fetch_from(Binder *b, Rel *rows, Computation *out) {
    Splitter s = {.binder = b, .computation = out};
    EACH (value, out->values) *value = expr_rewrite(b->arena, *value, fetch_part, &s);
    if (!s.fetched.count) {
        APPEND(b->arena, &s.fetched, expr_bool(b->arena, true));
        APPEND(b->arena, &out->fields, rel_field(b->maker, STR(""), TYPE(BOOL)));
    }
    APPEND(b->arena, &b->job->writes,
           (Write){.kind = WRITE_RESULT,
                   .pos = rows->pos,
                   .rows = rel_project(b->maker, rows, s.fetched, out->fields)});
}

bool bind_computation(Arena *arena, Environment *environment, const Node *node, const Type *type,
                      Computation *out, Diag *diag) {
    *out = (Computation){0};
    Binder *b = binder_open(arena, environment, &out->job, diag);
    Scope scope = {0};
    Rel *one_row, *rows;
    const Expr **value = PUSH(arena, &out->values);
    TRY(bind_from(b, (FromItems){0}, &scope, &one_row));
    rows = one_row;
    TRY((type ? bind_row_value : bind_row_condition)(b, &scope, node, &rows, value) &&
        refuse_aggregate(b, *value, "a value that has no FROM"));
    if (type) TRY(bind_assign(b, *value, *type, node->pos, value));
    if (rows != one_row || !expr_is_computable(*value)) fetch_from(b, rows, out);
    return true;
}

static bool mentions(const Node *node, Str variable) {
    if (node->kind == NODE_VARIABLE && str_equal_fold(node->name.text, variable)) return true;
    EACH (operand, node->operands) {
        if (mentions(*operand, variable)) return true;
    }
    return false;
}

// As in SELECT @list = @list + name FROM t.
static bool is_read_too(const Query *query, Str variable) {
    EACH (item, query->select.items) {
        if (mentions(item->value, variable)) return true;
    }
    return false;
}

bool bind_assignments(Arena *arena, Environment *environment, const Statement *s, Computation *out,
                      Diag *diag) {
    *out = (Computation){0};
    Binder *b = binder_open(arena, environment, &out->job, diag);
    b->statement = s;
    Locals locals = environment->session->locals;
    EACH (name, s->column_names)
        out->row_by_row |= local_find(locals, name->text)->changing =
            is_read_too(s->query, name->text);
    Rel *rows;
    bool ok = bind_query(b, s->query, &rows);
    EACH (name, s->column_names) local_find(locals, name->text)->changing = false;
    TRY(ok);
    bool projects = rows->kind == REL_PROJECT;
    Exprs items = projects ? rows->exprs : fields_exprs(arena, rows->fields);
    if (projects) rows = rows->inputs.items[0];
    for (size_t i = 0; i < s->column_names.count; i++) {
        Name name = s->column_names.items[i];

        TRY(bind_assign(b, items.items[i], local_find(locals, name.text)->value.type, name.pos,
                        PUSH(arena, &out->values)));
    }
    fetch_from(b, rows, out);
    return true;
}
