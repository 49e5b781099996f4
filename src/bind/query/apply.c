// Joins a rowset to the rows whose columns it reads, in the cheapest way that fits its shape.
#include "bind/query/internal.h"

// Whether it treats each outer row on its own, so that the rows themselves can be its domain.
static bool is_linear(const Rel *rel, Fields outer) {
    if (!is_correlated(rel, outer) || rel->kind == REL_VALUES) return true;
    if (rel->kind == REL_PROJECT || rel->kind == REL_FILTER || rel->kind == REL_EXPAND)
        return is_linear(rel->inputs.items[0], outer);
    TRY(rel->kind == REL_JOIN && rel->join != JOIN_FULL);
    const Rel *left = rel->inputs.items[0], *right = rel->inputs.items[1];
    if (!is_correlated(right, outer)) return is_linear(left, outer);
    return rel->join == JOIN_INNER && !is_correlated(left, outer) && is_linear(right, outer);
}

static bool only_computes(const Rel *rel) {
    while (rel->kind == REL_PROJECT) rel = rel->inputs.items[0];
    return rel->kind == REL_VALUES && rel->rows.count == 1;
}

// Conditions on their way up, to become those of the join.
typedef struct {
    Binder *binder;
    Fields outer;
    Exprs tests;
} Pull;

static Rel *pull_from_filter(Pull *p, const Rel *filter, Rel *input) {
    Arena *arena = p->binder->arena;
    Exprs tests = expr_conjuncts(arena, filter->condition), staying = {0};
    EACH (test, tests) {
        Exprs *list = (*test)->can_fail || expr_reads(*test, p->outer) ? &p->tests : &staying;
        APPEND(arena, list, *test);
    }
    if (!staying.count) return input;
    return rel_filter(p->binder->maker, input, expr_logic(arena, EXPR_AND, staying));
}

// The projection would now see rows that the tests drop, and so must not be able to fail.
static Rel *pull_through_project(Pull *p, const Rel *project, Rel *input) {
    Binder *b = p->binder;
    EACH (e, project->exprs) {
        if ((*e)->can_fail || expr_reads(*e, p->outer)) return NULL;
    }
    Fields carried = fields_renew(b->maker, input->fields);
    Exprs values = fields_exprs(b->arena, input->fields), moved = fields_exprs(b->arena, carried);
    EACH (test, p->tests) *test = expr_substitute(b->arena, *test, input->fields, moved);
    EACH (e, project->exprs) APPEND(b->arena, &values, *e);
    return rel_project(b->maker, input, values, fields_concat(b->arena, carried, project->fields));
}

// Gives `rel` without its correlated filters, or null if anything else in it is correlated.
static Rel *pull_tests(Pull *p, Rel *rel) {
    if (!is_correlated(rel, p->outer)) return rel;
    if (rel->kind != REL_FILTER && rel->kind != REL_PROJECT) return NULL;
    Rel *input = pull_tests(p, rel->inputs.items[0]);
    if (!input) return NULL;
    return rel->kind == REL_FILTER ? pull_from_filter(p, rel, input)
                                   : pull_through_project(p, rel, input);
}

Rel *domain_of(Binder *b, Rel *left, const Rel *right) {
    Rel group = {.kind = REL_GROUP};
    EACH (field, right->outer) {
        int place = fields_find(left->fields, field->id);
        if (place >= 0) APPEND(b->arena, &group.fields, left->fields.items[place]);
    }
    group.exprs = fields_exprs(b->arena, group.fields);
    if (!group.fields.count) {
        APPEND(b->arena, &group.fields, rel_field(b->maker, STR(""), TYPE(BOOL)));
        APPEND(b->arena, &group.exprs, expr_bool(b->arena, true));
    }
    group.key_count = group.fields.count;
    return rel_new(b->maker, group, left, NULL);
}

Rel *join_to_outer(Binder *b, JoinKind kind, Rel *outer, Rel *inner, const Expr *on) {
    bool has_failing_key = false;
    Exprs tests = expr_conjuncts(b->arena, on);
    EACH (test, tests) {
        int side = key_side(*test, outer, inner);
        has_failing_key |= side >= 0 && (*test)->args.items[!side]->can_fail;
    }
    if (has_failing_key && outer->kind == REL_GROUP) {
        Rel *any = rel_project(b->maker, rel_limit(b->maker, outer, 1),
                               EXPRS(b->arena, expr_bool(b->arena, true)), (Fields){0});
        inner = join_on(b, JOIN_INNER, inner, any, NULL);
    }
    return join_on(b, kind, outer, inner, on);
}

Rel *apply_join(Binder *b, JoinKind kind, Rel *left, Rel *right) {
    assert(right);
    if (!is_correlated(right, left->fields)) return join_on(b, kind, left, right, NULL);
    if (kind == JOIN_INNER ? is_linear(right, left->fields)
                           : kind == JOIN_LEFT && only_computes(right))
        return decorrelate(b, left, right, false);
    Pull pull = {.binder = b, .outer = left->fields};
    Rel *plain = pull_tests(&pull, right);
    if (plain)
        return join_to_outer(b, kind, left, plain, expr_logic(b->arena, EXPR_AND, pull.tests));
    Rel *domain = domain_of(b, left, right);
    return join_back(b, kind, left, decorrelate(b, domain, right, false), domain->fields, NULL);
}
