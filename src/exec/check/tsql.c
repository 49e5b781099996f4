// Walks a T-SQL script. Every branch and every procedure's body is bound once, in the order of the
// text, with null in each variable.
#include "exec/check/review.h"

typedef struct {
    Walk walk;  // First, so that its callbacks can find the rest.
    Frame frame;
} BatchWalk;

static void walk_statements(BatchWalk *t, Statements statements);

static bool bind_node(Work *work, const Node *node, Type type, Diag *diag) {
    return !node ||
           bind_computation(work->arena, &work->environment, node,
                            type.kind == TYPE_NULL ? NULL : &type, &(Computation){0}, diag);
}

static bool bind_execute(Frame *f, Work *work, const Statement *s) {
    if (s->value) return true;
    bool is_system;
    TRY(find_system_procedure(f, work->arena, s, &is_system));
    Module module;
    const Argument **given;
    return is_system ||
           (bind_procedure(work->arena, &work->environment, s->name, &module, f->diag) &&
            match_arguments(f, work->arena, s, module.statement->parameters, &given));
}

static bool bind_in(Frame *f, Work *work, const Statement *s) {
    Environment *e = &work->environment;
    switch (s->kind) {
    case STATEMENT_WHILE: return bind_node(work, s->value, TYPE(NULL), f->diag);
    case STATEMENT_DECLARE:
    case STATEMENT_SET_VARIABLE:
        return bind_node(work, s->value, local_find(f->locals, s->name.items[0].text)->value.type,
                         f->diag);
    case STATEMENT_PRINT: return bind_node(work, s->value, NULLABLE(STRING), f->diag);
    case STATEMENT_RETURN: return bind_node(work, s->value, NULLABLE(INT32), f->diag);
    case STATEMENT_SELECT_VARIABLES:
        return bind_assignments(work->arena, e, s, &(Computation){0}, f->diag);
    case STATEMENT_EXECUTE: return bind_execute(f, work, s);
    case STATEMENT_PUBLISH:
        return bind_table_name(work->arena, e, s->name, &(const Table *){0}, f->diag);
    default:
        return bind_job(work->arena, e, (Statements){(Statement *)s, 1, 1}, &(Job){0}, f->diag);
    }
}

static bool calls(const Statement *s, const char *procedure) {
    return s->kind == STATEMENT_EXECUTE && s->name.count &&
           words_contain(procedure, s->name.items[s->name.count - 1].text, true);
}

static bool bind_one(Walk *w, const Statement *s) {
    Frame *f = &((BatchWalk *)w)->frame;
    Connection *c = f->connection;
    c->session.locals = f->locals;
    if (s->kind == STATEMENT_SET_OPTION) return run_set_option(f, s);
    if (s->kind == STATEMENT_IDENTITY_INSERT) return run_identity_insert(f, s);
    if (calls(s, "sp_rename")) return run_execute(f, s) || w->conditions;
    Work work;
    work_open(c, DIALECT_TSQL, &work);
    bool ok = diag_at(f->diag, s->pos, bind_in(f, &work, s));
    if (ok && s->kind == STATEMENT_USE_DATABASE) {
        c->place.database = str_copy(f->arena, work.environment.place.database);
    }
    if (!ok && f->diag->pos.script != s->pos.script)
        f->diag->pos = pos_copy(f->arena, f->diag->pos);
    return work_close(&work, ok, f->diag);
}

static void review_condition(BatchWalk *t, const Statement *s, Node *condition) {
    if (!condition || t->walk.wanted.len || s->refusal.text.len) return;
    review_statement(&t->walk,
                     &(Statement){.kind = STATEMENT_WHILE, .pos = s->pos, .value = condition});
}

static void walk_conditionally(BatchWalk *t, Statements statements) {
    t->walk.conditions++;
    walk_statements(t, statements);
    t->walk.conditions--;
}

static void walk_procedure(BatchWalk *t, const Statement *s) {
    Connection *c = t->frame.connection;
    Locals outer = t->frame.locals;
    t->frame.locals = (Locals){0};
    EACH (parameter, s->parameters) add_local(&t->frame, parameter->name.text, parameter->type);
    if (s->name.count > 1) c->home_schema = s->name.items[s->name.count - 2].text;
    t->walk.in_body = true;
    walk_conditionally(t, s->body);
    t->walk.in_body = false;
    c->home_schema = STR("");
    t->frame.locals = outer;
}

// A guess about a column's type outlasts its statement only in an object.
static void review(BatchWalk *t, Statement *s) {
    Walk *w = &t->walk;
    if (w->wanted.len && s->kind != STATEMENT_USE_DATABASE && !walk_wants(w, s)) return;
    bool had_guesses = w->review->has_guesses;
    size_t provided = json_object_size(w->review->provided);
    review_statement(w, s);
    if (!created_name(s).len && provided == json_object_size(w->review->provided)) {
        w->review->has_guesses = had_guesses;
    }
    if (s->kind == STATEMENT_EXECUTE && (s->value || calls(s, "sp_executesql"))) {
        report_unchecked(w, s, "dynamic SQL");
    }
}

// LOAD INTO makes its table as it runs.
static void review_load(BatchWalk *t, const Statement *s) {
    if (s->query)
        review(t, &(Statement){.kind = STATEMENT_SELECT, .pos = s->pos, .query = s->query});
    report_unchecked(&t->walk, s, "the clauses of LOAD INTO");
    note_lost(&t->walk, s);
}

static void walk_statement(BatchWalk *t, Statement *s) {
    if (s->kind == STATEMENT_DECLARE) add_local(&t->frame, s->name.items[0].text, s->type);
    bool holds_others = s->body.count || s->branches.count;
    if (s->refusal.text.len && !holds_others) return review(t, s);
    if (s->refusal.text.len) report_refusal(&t->walk, s, s->refusal);
    switch (s->kind) {
    case STATEMENT_BLOCK:
    case STATEMENT_EXPLAIN: return walk_statements(t, s->body);
    case STATEMENT_IF:
        EACH (branch, s->branches) {
            review_condition(t, s, branch->condition);
            walk_conditionally(t, branch->body);
        }
        return;
    case STATEMENT_WHILE:
    case STATEMENT_TRY:
        review_condition(t, s, s->value);
        walk_conditionally(t, s->body);
        return walk_conditionally(t, s->handler);
    case STATEMENT_CREATE_MODULE:
        review(t, s);
        if (s->object == OBJECT_PROCEDURE) walk_procedure(t, s);
        return;
    case STATEMENT_EXECUTE_TEXT:
        t->walk.created.count = 0;
        return report_unchecked(&t->walk, s, "dynamic SQL");
    case STATEMENT_LOAD: return review_load(t, s);
    case STATEMENT_ROLLBACK: t->walk.created.count = 0; return;
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE:
    case STATEMENT_THROW:
    case STATEMENT_RAISERROR:
    case STATEMENT_WAITFOR:
    case STATEMENT_BEGIN_TRANSACTION:
    case STATEMENT_COMMIT: return;
    default: return review(t, s);
    }
}

static void walk_statements(BatchWalk *t, Statements statements) {
    EACH (s, statements) walk_statement(t, s);
}

// A script that lends an object starts in the borrower's database, as the user would have chosen
// it.
void review_tsql(Review *r, ProjectMember *member, Str wanted) {
    Connection *c = r->connection;
    ObjectName place = c->place;
    Str home_schema = c->home_schema;
    Session session = c->session;
    c->home_schema = STR("");
    BatchWalk t = {
        .walk = {
            .review = r, .member = member, .wanted = wanted, .bind = bind_one, .provide = provide}};
    ParsedBatches batches = walk_batches(&t.walk, r->arena);
    EACH (batch, batches) {
        t.frame = (Frame){.connection = c, .arena = r->arena, .diag = &t.walk.diag};
        walk_statements(&t, batch->statements);
    }
    c->place = place;
    c->home_schema = home_schema;
    c->session = session;
}
