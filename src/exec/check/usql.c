// Walks a U-SQL script. The first walk binds the job as it would run. A second one explores what
// the job leaves out: the bodies of its functions and procedures, and the branches not taken.
#include "usql/usql.h"

#include "exec/check/review.h"

typedef struct {
    Walk walk;  // First, so that its callbacks can find the rest.
    Binder *binder;
    Strs needs;     // Objects from other scripts. A job sees only those that were there before it.
    bool has_more;  // For the second walk.
} JobWalk;

static void walk_statements(JobWalk *j, Statements statements);

static bool bind_one(Walk *w, const Statement *s) {
    Binder *b = ((JobWalk *)w)->binder, before = *b;
    Environment environment = *b->environment;
    if (bind_statement(b, s)) return true;
    *b = before;
    *b->environment = environment;
    return false;
}

static bool note_need(Walk *w, Str name) {
    APPEND(w->review->arena, &((JobWalk *)w)->needs, name);
    w->review->starts_again = true;
    return false;
}

// An earlier rowset of the same name must not stand in for one that failed.
static void review(JobWalk *j, Statement *s) {
    if (review_statement(&j->walk, s) || s->kind != STATEMENT_ASSIGN) return;
    EACH (variable, j->binder->variables) {
        if (variable->rows && str_equal(variable->name, s->name.items[0].text))
            variable->name.len = 0;
    }
}

static bool is_taken(JobWalk *j, const Statement *s, const Branch *branch) {
    if (!branch->condition) return true;
    Name name = {str_format(j->walk.review->arena, "@ %u", branch->condition->pos.offset), s->pos};
    Statement test = {.kind = STATEMENT_DECLARE,
                      .pos = s->pos,
                      .refusal = s->refusal,
                      .later_refusals = s->later_refusals,
                      .name = {&name, 1, 1},
                      .type = NULLABLE(BOOL),
                      .value = branch->condition};
    TRY(review_statement(&j->walk, &test));
    Value truth = variable_find(j->binder, name.text)->value->value;
    return !truth.null && truth.integer;
}

static void walk_dead_branch(JobWalk *j, Statements body) {
    j->has_more = true;
    if (!j->walk.explores) return;
    Binder before = *j->binder;
    Walk outer = j->walk;
    j->walk.in_dead_branch = true;
    walk_statements(j, body);
    j->walk = outer;
    *j->binder = before;
}

static void walk_if(JobWalk *j, const Statement *s) {
    const Branch *taken = NULL;
    j->walk.conditions++;
    EACH (branch, s->branches) {
        if (!taken && is_taken(j, s, branch)) {
            taken = branch;
        } else {
            walk_dead_branch(j, branch->body);
        }
    }
    if (taken) walk_statements(j, taken->body);
    j->walk.conditions--;
}

// A parameter with no default has a value of its type that makes sense in a path.
static void declare_parameter(JobWalk *j, Parameter *parameter) {
    Arena *arena = j->walk.review->arena;
    Pos pos = parameter->name.pos;
    Statement s = {.kind = STATEMENT_DECLARE, .pos = pos, .name = {&parameter->name, 1, 1}};
    if (parameter->columns.count) {
        s.kind = STATEMENT_ASSIGN;
        s.query = NEW(arena, Query);
        *s.query = stand_in_query(arena, parameter->columns, pos, &(bool){0});
    } else if (parameter->type.kind == TYPE_NULL) {
        return;
    } else {
        Value value = parameter->type.kind == TYPE_STRING
                          ? value_text(parameter->type, STR("argument"))
                          : usql_default_value(parameter->type);
        s.type = parameter->type;
        s.value = parameter->default_value
                      ?: CLONE(arena, (Node){.kind = NODE_LITERAL, .pos = pos, .value = value});
    }
    review(j, &s);
}

static void walk_body(JobWalk *j, const Statement *s) {
    j->has_more = true;
    if (!j->walk.explores) return;
    Binder *b = j->binder, before = *b;
    ObjectName place = b->environment->place;
    Walk outer = j->walk;
    if (s->name.count == 3)
        b->environment->place = (ObjectName){s->name.items[0].text, STR("dbo"), {0}};
    if (s->name.count > 1 && s->name.items[s->name.count - 2].text.len) {
        b->environment->place.schema = s->name.items[s->name.count - 2].text;
    }
    memset(&b->variables, 0, sizeof b->variables);
    j->walk.in_body = true;
    j->walk.conditions++;
    EACH (parameter, s->parameters) declare_parameter(j, parameter);
    walk_statements(j, s->body);
    j->walk = outer;
    *b = before;
    b->environment->place = place;
}

// Whether a walk for another script's sake needs the statement.
static bool is_needed(const Walk *w, const Statement *s) {
    switch (s->kind) {
    case STATEMENT_USE_DATABASE:
    case STATEMENT_USE_SCHEMA:
    case STATEMENT_USING:
    case STATEMENT_DECLARE:
    case STATEMENT_IMPORT: return true;
    case STATEMENT_ASSIGN:
    case STATEMENT_ASSIGN_MANY: return w->member->creates_from_query;
    default: return walk_wants(w, s) || str_starts_with(created_name(s), STR("@"));
    }
}

static void walk_statements(JobWalk *j, Statements statements) {
    EACH (s, statements) {
        if (s->kind == STATEMENT_IF) {
            walk_if(j, s);
        } else if (s->kind != STATEMENT_RETURN && (!j->walk.wanted.len || is_needed(&j->walk, s))) {
            review(j, s);
        }
        if (s->body.count) walk_body(j, s);
    }
}

// Only a walk for another script's sake leaves its objects behind.
static void walk_once(JobWalk *j) {
    Review *r = j->walk.review;
    bool lends = j->walk.wanted.len;
    Work work;
    Job job;
    work_open(r->connection, DIALECT_USQL, &work);
    ParsedBatches batches = walk_batches(&j->walk, work.arena);
    j->binder = binder_open(work.arena, &work.environment, &job, &j->walk.diag);
    walk_statements(j, batches.items[0].statements);
    work_close(&work, lends && !j->needs.count, &j->walk.diag);
}

// Starts again until it needs nothing more. Says whether there is more to explore.
static bool walk_job(Review *r, ProjectMember *member, Str wanted, bool explores) {
    for (;;) {
        Review before = *r;
        JobWalk j = {.walk = {.review = r,
                              .member = member,
                              .wanted = wanted,
                              .bind = bind_one,
                              .provide = note_need,
                              .explores = explores}};
        walk_once(&j);
        if (!j.needs.count) return j.has_more;
        *r = before;
        j.walk.in_body = explores;
        EACH (name, j.needs) provide(&j.walk, *name);
    }
}

void review_usql(Review *r, ProjectMember *member, Str wanted) {
    if (wanted.len || walk_job(r, member, wanted, false)) walk_job(r, member, wanted, true);
}
