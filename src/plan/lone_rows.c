// Computes ahead of the job the one row that a filter compares many with, such as a watermark, and
// puts its values in the filter. Scans can then skip files and row groups by them.
#include "plan/passes.h"

// Below this a table is read in less time than another query takes.
enum { LEAST_LARGE_ROWS = 50000 };

// Of a node and all below it.
typedef struct {
    Rel *consumer;  // Null unless it has just one, which is a node.
    bool is_large;
    bool stands_alone;  // It reads only tables, and nothing else reads a part of it.
} Traits;

typedef struct {
    RelMaker *maker;
    const Environment *environment;
    Traits *traits;  // By node number.
} Lookahead;

static Traits *traits_of(const Lookahead *l, const Rel *rel) {
    return &l->traits[rel->notes->number];
}

static bool is_large_table(const Table *table) {
    int64_t rows = 0;
    EACH (file, table->files) {
        rows += file->rows < 0 ? LEAST_LARGE_ROWS : file->rows;
        if (rows >= LEAST_LARGE_ROWS) return true;
    }
    return false;
}

static void note_traits(const Lookahead *l, Rel *rel) {
    bool is_foreign = !rel->inputs.count && rel->kind != REL_TABLE && rel->kind != REL_VALUES;
    Traits *own = traits_of(l, rel);
    own->is_large = is_foreign || (rel->kind == REL_TABLE && is_large_table(rel->table));
    own->stands_alone = !is_foreign && rel->notes->consumers == 1;
    EACH (input, rel->inputs) {
        Traits *below = traits_of(l, *input);
        own->is_large |= below->is_large;
        own->stands_alone &= below->stands_alone;
        if ((*input)->notes->consumers == 1) below->consumer = rel;
    }
}

static bool is_inner_join(const Rel *rel) {
    return rel->kind == REL_JOIN && rel->join == JOIN_INNER;
}

// The filters that every row of the join must pass, and in which its fields are unchanged.
static Rels filters_above(const Lookahead *l, const Rel *join) {
    Rels filters = {0};
    for (Rel *rel = traits_of(l, join)->consumer;
         rel && (rel->kind == REL_FILTER || is_inner_join(rel));
         rel = traits_of(l, rel)->consumer) {
        if (rel->kind == REL_FILTER) APPEND(l->maker->arena, &filters, rel);
    }
    return filters;
}

static bool has_few_rows(const Lookahead *l, const Rel *rel) {
    while (rel->kind == REL_PROJECT) rel = rel->inputs.items[0];
    return !traits_of(l, rel)->is_large || (rel->kind == REL_GROUP && !rel->key_count) ||
           (rel->kind == REL_SORT && rel->fetch == 1);
}

static Rel *copy_unplanned(Arena *arena, const Rel *rel) {
    Rel *copy = arena_copy(arena, rel, sizeof *rel);
    copy->notes = NULL;
    copy->inputs = (Rels){0};
    EACH (input, rel->inputs) APPEND(arena, &copy->inputs, copy_unplanned(arena, *input));
    return copy;
}

// Up to two of the side's rows that can pass the filters. Null if none compares it with others.
static Rel *query_for(const Lookahead *l, const Rel *side, Rels filters) {
    Arena *arena = l->maker->arena;
    Exprs own = {0};
    bool is_compared = false;
    EACH (filter, filters) {
        Exprs tests = expr_conjuncts(arena, (*filter)->condition);
        EACH (test, tests) {
            if (!expr_is_over(*test, side->fields)) {
                is_compared |= expr_reads(*test, side->fields);
            } else if (!(*test)->can_fail && !(*test)->varies) {
                APPEND(arena, &own, *test);
            }
        }
    }
    if (!is_compared) return NULL;
    Rel *rows = copy_unplanned(arena, side);
    if (own.count) rows = rel_filter(l->maker, rows, expr_logic(arena, EXPR_AND, own));
    return rel_limit(l->maker, rows, 2);
}

// What fails stays, to fail if a row reaches it.
static const Expr *fold_constants(void *context, const Expr *e) {
    const Lookahead *l = context;
    Arena *arena = l->maker->arena;
    Evaluator *evaluator = l->environment->evaluator;
    Value value;
    if (e->kind == EXPR_CONSTANT) return e;
    if (!expr_is_foldable(e) || !type_is_storable(e->type) ||
        !evaluator->evaluate(evaluator, arena, EXPRS(arena, e), &value, &(Diag){0}))
        return NULL;
    return expr_retype(arena, expr_constant(arena, value, e->pos), e->type);
}

// Turns the join into a projection of its other side.
static void put_in_values(Lookahead *l, Rel *join, int side, Values row, Rels filters) {
    Arena *arena = l->maker->arena;
    Fields fields = join->inputs.items[side]->fields;
    Exprs values = {0}, exprs = fields_exprs(arena, join->fields);
    for (size_t i = 0; i < fields.count; i++) {
        const Expr *value = expr_constant(arena, row.items[i], join->pos);
        APPEND(arena, &values, expr_retype(arena, value, fields.items[i].type));
    }
    EACH (e, exprs) *e = expr_substitute(arena, *e, fields, values);
    EACH (filter, filters) {
        const Expr *condition = expr_substitute(arena, (*filter)->condition, fields, values);
        (*filter)->condition = expr_rewrite(arena, condition, fold_constants, l);
    }
    Notes *notes = join->notes;
    *join = *rel_project(l->maker, join->inputs.items[!side], exprs, join->fields);
    join->notes = notes;
}

// If the side fails or has another number of rows, the job computes it as it would have.
static bool compute_side(Lookahead *l, Rel *join, int side) {
    const Rel *few = join->inputs.items[side], *many = join->inputs.items[!side];
    TRY(traits_of(l, many)->is_large && traits_of(l, few)->stands_alone && has_few_rows(l, few));
    EACH (field, few->fields) TRY(type_is_storable(field->type));
    Rels filters = filters_above(l, join);
    Rel *query = query_for(l, few, filters);
    RowFetcher *fetcher = l->environment->fetcher;
    Tuples rows;
    TRY(query && fetcher->fetch(fetcher, l->maker, query, &rows, &(Diag){0}) && rows.count == 1);
    put_in_values(l, join, side, rows.items[0], filters);
    join->computed_ahead = query;
    return true;
}

void compute_lone_rows(Job *job, const Environment *environment) {
    Rels nodes = job_nodes(job);
    Lookahead l = {&job->maker, environment, NEW_ARRAY(job->maker.arena, Traits, nodes.count)};
    EACH (node, nodes) note_traits(&l, *node);
    EACH (node, nodes) {
        Rel *rel = *node;
        if (is_inner_join(rel) && !rel->keys.count && !rel->condition && !rel->outer.count &&
            !compute_side(&l, rel, 1))
            compute_side(&l, rel, 0);
    }
    EACH (node, nodes) (*node)->notes = NULL;
}
