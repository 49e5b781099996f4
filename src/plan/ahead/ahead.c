#include "plan/ahead/ahead.h"

#include <math.h>

// For a file whose log entry does not say.
enum { GUESSED_FILE_ROWS = 100000 };

Traits *traits_of(const Lookahead *l, const Rel *rel) { return &l->traits[rel->notes->number]; }

bool is_repeatable(const Lookahead *l, const Rel *rel) { return isfinite(traits_of(l, rel)->rows); }

static void note_varying(void *varies, const Expr *e) { *(bool *)varies |= e->varies; }

// A kernel that varies may count or keep the rows that it sees.
static double own_rows(const Rel *rel) {
    bool varies = false;
    rel_visit_exprs(rel, note_varying, &varies);
    if (varies) return INFINITY;
    if (rel->kind != REL_TABLE)
        return rel->inputs.count || rel->kind == REL_VALUES ? (double)rel->rows.count : INFINITY;
    double rows = 0;
    EACH (file, rel->table->files) rows += file->rows < 0 ? GUESSED_FILE_ROWS : (double)file->rows;
    return rows;
}

static void note_traits(const Lookahead *l, Rel *rel) {
    Traits *own = traits_of(l, rel);
    *own = (Traits){.rows = own_rows(rel), .shares = rel->notes->consumers > 1};
    EACH (input, rel->inputs) {
        Traits *below = traits_of(l, *input);
        own->rows += below->rows;
        own->shares |= below->shares;
        if ((*input)->notes->consumers == 1) below->consumer = rel;
    }
}

Exprs safe_demands(Lookahead *l, const Rel *rel) {
    Arena *arena = l->maker->arena;
    if (!l->has_demands) follow_needs(l->job, l->nodes);
    l->has_demands = true;
    Exprs all = expr_conjuncts(arena, demand_of(arena, rel)), safe = {0};
    EACH (test, all) {
        if (!(*test)->can_fail) APPEND(arena, &safe, *test);
    }
    return safe;
}

static bool keeps_inner_rows(const Rel *rel) {
    return rel && (rel->kind == REL_FILTER || (rel->kind == REL_JOIN && rel->join == JOIN_INNER));
}

Rels filters_above(const Lookahead *l, const Rel *join) {
    Rels filters = {0};
    if (!keeps_inner_rows(join)) return filters;
    for (Rel *rel = traits_of(l, join)->consumer; keeps_inner_rows(rel);
         rel = traits_of(l, rel)->consumer) {
        if (rel->kind == REL_FILTER) APPEND(l->maker->arena, &filters, rel);
    }
    return filters;
}

// A node that the pass has added has no notes, and one consumer.
static Rel *copy_tree(const Lookahead *l, const Rel *rel) {
    Traits *traits = rel->notes ? traits_of(l, rel) : &(Traits){0};
    if (traits->copy) return traits->copy;
    Rel *copy = traits->copy = arena_copy(l->maker->arena, rel, sizeof *rel);
    copy->notes = NULL;
    copy->inputs = (Rels){0};
    EACH (input, rel->inputs) APPEND(l->maker->arena, &copy->inputs, copy_tree(l, *input));
    return copy;
}

Rel *copy_for_query(const Lookahead *l, const Rel *rel) {
    for (size_t i = 0; i < l->nodes.count; i++) l->traits[i].copy = NULL;
    return copy_tree(l, rel);
}

bool run_ahead(const Lookahead *l, Rel *query, Tuples *out) {
    RowFetcher *fetcher = l->environment->fetcher;
    return fetcher->fetch(fetcher, l->maker, query, out, &(Diag){0});
}

void become_projection(const Lookahead *l, Rel *rel, Rel *input, Exprs exprs) {
    Notes *notes = rel->notes;
    *rel = *rel_project(l->maker, input, exprs, rel->fields);
    rel->notes = notes;
}

// Gives whether the job has a join. A node can be planned only once, so the notes go again.
static bool run_pass(Job *job, const Environment *environment, void (*pass)(Lookahead *, Rel *)) {
    Rels nodes = job_nodes(job);
    Lookahead l = {job, &job->maker, environment, nodes,
                   .traits = NEW_ARRAY(job->maker.arena, Traits, nodes.count)};
    bool has_join = false;
    EACH (node, nodes) note_traits(&l, *node);
    EACH (node, nodes) {
        if ((*node)->kind != REL_JOIN || (*node)->outer.count) continue;
        has_join = true;
        pass(&l, *node);
    }
    EACH (node, nodes) (*node)->notes = NULL;
    return has_join;
}

void plan_look_ahead(Job *job, const Environment *environment) {
    if (run_pass(job, environment, compute_lone_row)) run_pass(job, environment, prove_join_keys);
}
