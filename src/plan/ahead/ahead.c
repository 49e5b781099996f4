#include "plan/ahead/ahead.h"

#include <math.h>

#include "bind/files/file_set.h"
#include "bind/query/query.h"

// For a file whose log entry does not say.
enum { GUESSED_FILE_ROWS = 100000 };
// Fewer pairs are tested in about the time that another query takes.
#define LEAST_PAIRS 1e7
// Trying a row with fewer takes about as long as reading it again.
enum { LEAST_LONG_ROWS = 50 };

Traits *traits_of(const Lookahead *l, const Rel *rel) { return &l->traits[rel->notes->number]; }

bool is_repeatable(const Lookahead *l, const Rel *rel) { return isfinite(traits_of(l, rel)->rows); }

static void note_varying(void *varies, const Expr *e) { *(bool *)varies |= e->varies; }

// A load of new files notes how many rows each has.
static bool counts_rows(const ListedFiles *list) {
    return list && list->files.count && list->files.items[0].rows_read;
}

// A kernel that varies may count or keep the rows that it sees. On a cluster, files may be far too
// large for the coordinator.
static bool has_own_effects(const Lookahead *l, const Rel *rel) {
    bool varies = false;
    rel_visit_exprs(rel, note_varying, &varies);
    if (rel->kind == REL_EXTRACT)
        return rel->files.set->rejects_folder.len || counts_rows(rel->files.list) ||
               l->environment->on_cluster;
    return varies || !(rel->inputs.count || rel->kind == REL_VALUES || rel->kind == REL_TABLE);
}

static double own_rows(const Rel *rel) {
    if (rel->kind == REL_EXTRACT) return INFINITY;
    if (rel->kind != REL_TABLE) return (double)rel->rows.count;
    double rows = 0;
    EACH (file, rel->table->files) rows += file->rows < 0 ? GUESSED_FILE_ROWS : (double)file->rows;
    return rows;
}

static void note_traits(const Lookahead *l, Rel *rel) {
    Traits *own = traits_of(l, rel);
    *own = (Traits){.shares = rel->notes->consumers > 1, .has_effects = has_own_effects(l, rel)};
    own->rows = own->has_effects ? INFINITY : own_rows(rel);
    EACH (input, rel->inputs) {
        Traits *below = traits_of(l, *input);
        own->rows += below->rows;
        own->shares |= below->shares;
        own->has_effects |= below->has_effects;
        if ((*input)->notes->consumers == 1) below->consumer = rel;
    }
}

Rel *wanted_rows(Lookahead *l, const Rel *rel, Rel *rows) {
    Arena *arena = l->maker->arena;
    if (!l->has_demands) follow_needs(l->job, l->nodes);
    l->has_demands = true;
    Exprs all = expr_conjuncts(arena, demand_of(arena, rel)), safe = {0};
    EACH (test, all) {
        if (!(*test)->can_fail) APPEND(arena, &safe, *test);
    }
    return safe.count ? rel_filter(l->maker, rows, expr_logic(arena, EXPR_AND, safe)) : rows;
}

bool has_one_row_at_most(const Rel *rel) {
    while (rel->kind == REL_PROJECT) rel = rel->inputs.items[0];
    return (rel->kind == REL_GROUP && !rel->key_count) ||
           (rel->kind == REL_SORT && rel->fetch == 1);
}

bool may_have_many_pairs(const Lookahead *l, const Rel *join) {
    Rel **sides = join->inputs.items;
    return traits_of(l, sides[0])->rows * traits_of(l, sides[1])->rows >= LEAST_PAIRS;
}

static bool is_long(Lookahead *l, const Rel *rel) {
    Arena *arena = l->maker->arena;
    Traits *traits = traits_of(l, rel);
    if (traits->has_effects || traits->is_long) return true;
    Rel *rows = rel_limit(l->maker, wanted_rows(l, rel, copy_for_query(l, rel)), LEAST_LONG_ROWS);
    Rel *query = rel_project(l->maker, rows, EXPRS(arena, expr_bool(arena, true)), (Fields){0});
    Tuples found;
    return traits->is_long = run_ahead(l, query, &found) && found.count == LEAST_LONG_ROWS;
}

// The right side is more often the short one.
bool has_long_sides(Lookahead *l, const Rel *join) {
    EACH (side, join->inputs)
        TRY(!has_one_row_at_most(*side) && traits_of(l, *side)->rows >= LEAST_LONG_ROWS);
    return is_long(l, join->inputs.items[1]) && is_long(l, join->inputs.items[0]);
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

Fields pair_fields(Arena *arena, const Rel *join) {
    return fields_concat(arena, join->inputs.items[0]->fields, join->inputs.items[1]->fields);
}

Exprs join_tests(const Lookahead *l, const Rel *join) {
    Arena *arena = l->maker->arena;
    Exprs all = {0};
    Rels filters = filters_above(l, join);
    if (join->condition) APPEND(arena, &all, join->condition);
    EACH (filter, filters) APPEND(arena, &all, (*filter)->condition);
    return all.count ? expr_conjuncts(arena, expr_logic(arena, EXPR_AND, all)) : all;
}

bool is_keyed(const Lookahead *l, const Rel *join) {
    Exprs tests = join_tests(l, join);
    EACH (test, tests) {
        if (!(*test)->can_fail &&
            key_side(*test, join->inputs.items[0], join->inputs.items[1]) >= 0)
            return true;
    }
    return join->keys.count;
}

// A node that the pass has added has no notes, and is copied for each consumer.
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

// The job reads the same files, and gives their warnings.
bool run_ahead(const Lookahead *l, Rel *query, Tuples *out) {
    RowFetcher *fetcher = l->environment->fetcher;
    Runtime *runtime = l->environment->runtime;
    runtime->is_quiet = true;
    bool ok = fetcher->fetch(fetcher, l->maker, query, out, &(Diag){0});
    runtime->is_quiet = false;
    return ok;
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
    if (!run_pass(job, environment, compute_lone_row)) return;
    run_pass(job, environment, prove_join_keys);
    run_pass(job, environment, split_alternatives);
}
