// Computes a script's single values, and keeps its variables.
#include "bind/modules/modules.h"
#include "exec/script/script.h"
#include "exec/values.h"
#include "expr/compute.h"

Local *locals_add(Arena *arena, Locals *locals, Str name, Type type) {
    APPEND_NAMED(arena, locals,
                 (Local){.name = name, .value = value_null(type), .storage.arena = arena});
    return &locals->items[locals->count - 1];
}

Local *add_local(Frame *f, Str name, Type type) {
    return locals_add(f->arena, &f->locals, name, type);
}

void local_set(Local *local, Value value) {
    value.type = local->value.type;
    local->value = value_keep(&local->storage, value);
}

// Without a query there is one row, of no columns.
static bool fetch(Work *work, Computation *computation, Tuples *out, Diag *diag) {
    *out = (Tuples){0};
    if (!computation->job.writes.count) {
        PUSH(work->arena, out);
        return true;
    }
    computation->job.writes.items->sink =
        values_sink_open(work->arena, !computation->row_by_row, out);
    return work_run(work, &computation->job, diag);
}

static bool compute_for(Arena *arena, const Computation *computation, const Expr *e, Values row,
                        Value *out, Diag *diag) {
    if (!e->has_column) return expr_compute_value(arena, e, out, diag);
    Exprs constants = {0};
    EACH (value, row) APPEND(arena, &constants, expr_constant(arena, *value, NOWHERE));
    return expr_compute_value(arena, expr_substitute(arena, e, computation->fields, constants), out,
                              diag);
}

static bool compute(Frame *f, Arena *arena, const Node *node, const Type *type, Value *out) {
    Connection *c = f->connection;
    Work work;
    Computation computation;
    Tuples rows;
    bool reads_lake = node_reads_lake(node);
    TRY(!reads_lake || write_held_rows(c, f->diag));
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, reads_lake, &work, f->diag) &&
              bind_computation(work.arena, &work.environment, node, type, &computation, f->diag) &&
              fetch(&work, &computation, &rows, f->diag) &&
              compute_for(work.arena, &computation, computation.values.items[0], rows.items[0], out,
                          f->diag);
    if (ok) *out = value_copy(arena, *out);
    return work_end(&work, ok, f->diag);
}

bool compute_value(Frame *f, Arena *arena, const Node *node, Type type, Value *out) {
    return compute(f, arena, node, &type, out);
}

// A condition is a statement of its own, for @@ROWCOUNT and @@ERROR.
bool compute_condition(Frame *f, const Node *node, bool *out) {
    Value truth = {0};
    TRY(compute(f, f->arena, node, NULL, &truth));
    *out = !truth.null && truth.integer;
    f->connection->session.row_count = f->connection->session.error_number = 0;
    return true;
}

bool compute_text(Frame *f, Arena *arena, const Node *node, Str *out) {
    Value text = {0};
    TRY(compute_value(f, arena, node, NULLABLE(STRING), &text));
    *out = text.null ? STR("") : text.text;
    return true;
}

static bool assign(Frame *f, Name variable, const Node *node) {
    Local *local = local_find(f->locals, variable.text);
    assert(local);
    Arena *arena = arena_open(f->arena);
    Value value;
    bool ok = compute_value(f, arena, node, local->value.type, &value);
    if (ok) local_set(local, value);
    arena_close(arena);
    return ok;
}

bool assign_value(Frame *f, Name variable, Value value) {
    return assign(f, variable, &(Node){.kind = NODE_LITERAL, .pos = variable.pos, .value = value});
}

bool run_set_variable(Frame *f, const Statement *s) {
    TRY(assign(f, s->name.items[0], s->value));
    f->connection->session.row_count = 1;
    return true;
}

bool run_declare(Frame *f, const Statement *s) { return !s->value || run_set_variable(f, s); }

// Every value sees the @@ROWCOUNT and @@ERROR of the statement before.
bool run_declarations(Frame *f, const Statement *s) {
    bool assigned = false;
    EACH (declaration, s->body) {
        if (declaration->value) TRY(assign(f, declaration->name.items[0], declaration->value));
        assigned |= declaration->value != NULL;
    }
    if (!assigned) return true;
    f->connection->session.row_count = 1;
    f->connection->session.error_number = 0;
    return true;
}

static bool assign_rows(Frame *f, const Statement *s, Work *work) {
    Computation computation;
    Tuples rows;
    TRY(bind_assignments(work->arena, &work->environment, s, &computation, f->diag) &&
        fetch(work, &computation, &rows, f->diag));
    Arena *scratch = arena_open(work->arena);
    EACH (row, rows) {
        for (size_t i = 0; i < s->column_names.count; i++) {
            Value value;
            TRY(compute_for(scratch, &computation, computation.values.items[i], *row, &value,
                            f->diag));
            local_set(local_find(f->locals, s->column_names.items[i].text), value);
        }
        arena_reset(scratch);
    }
    return true;
}

// Assigns from left to right, and row by row; so the last row wins, and no row changes nothing.
bool run_select_variables(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (query_is_only_a_list(s->query)) {
        for (size_t i = 0; i < s->column_names.count; i++)
            TRY(assign(f, s->column_names.items[i], s->query->select.items.items[i].value));
        c->session.row_count = 1;
        return true;
    }
    begin_implicitly(f, s);
    TRY(write_held_rows(c, f->diag));
    Work work;
    bool ok =
        work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) && assign_rows(f, s, &work);
    c->session.row_count = MAX(work.rows, 0);
    ok = work_end(&work, ok, f->diag);
    // Scripts read the latest request's rows this way, which must not hide that request.
    if (s->label.len) note_request(c, s, work.environment.now_us, work.rows, ok);
    return ok;
}
