// What the files of bind/query share.
#pragma once

#include "bind/query/query.h"
#include "expr/aggregate.h"

// What an EXPR_SUBQUERY reads: whether `rows` has any, or else a field of a grouping with no keys.
typedef struct Subquery {
    Rel *rows;
    Fields parameters;  // Its outer columns.
    bool tests_existence;
} Subquery;

// Of the subquery that is being bound.
struct QueryState {
    const Scope *scope;  // Around it.
    // Stand-ins for values that only the query around it can compute, such as its aggregates.
    Fields parameters;
    Exprs arguments;
};

// Keeps a node that has two parents one node while a tree is rebuilt.
typedef struct {
    const Rel *from;
    Rel *to;
} Rewrite;
typedef LIST(Rewrite) Rewrites;

static inline Rel *rewritten(Rewrites done, const Rel *rel) {
    EACH (rewrite, done) {
        if (rewrite->from == rel) return rewrite->to;
    }
    return NULL;
}

// Whether a test may run on any rows, in any order.
static inline bool is_safe(const Expr *e) { return !e->can_fail && !e->varies && !e->has_subquery; }

// query.c: refuses a tree that is too deep for the passes over it.
MUST_USE bool check_steps(Binder *b, const Rel *rel, Pos pos);

// Refuses those, and columns of types that live only inside an expression.
MUST_USE bool check_result(Binder *b, const Rel *rel, Pos pos);

// subquery.c: hands the aggregates of nothing but outer columns, and the outer keys of GROUP BY, to
// the query that has them.
const Expr *pass_outer_aggregates(Binder *b, const Expr *e);

// attach.c: gives `rel` the parameters of an EXPR_SUBQUERY as fields, where it lacks them.
Rel *with_parameters(Binder *b, Rel *rel, const Expr *subquery);

// apply.c: joins in which `right` may read the fields of `left`.
// `kind` is one that a REL_JOIN has, but not JOIN_FULL.
Rel *apply_join(Binder *b, JoinKind kind, Rel *left, Rel *right);
// As `join_on`, but if `outer` is a domain that a guard has emptied, no key of `inner` can fail.
Rel *join_to_outer(Binder *b, JoinKind kind, Rel *outer, Rel *inner, const Expr *on);
// The distinct values, under their own ids, of the fields of `left` that `right` reads.
Rel *domain_of(Binder *b, Rel *left, const Rel *right);

// decorrelate.c
bool is_correlated(const Rel *rel, Fields outer);
// For each row of `domain` the rows of `rel`, with the fields of both. With `is_guard`, nothing in
// `rel` can fail if the domain is empty.
Rel *decorrelate(Binder *b, Rel *domain, Rel *rel, bool is_guard);
// The same for a REL_GROUP, but with no row where its input has none.
Rel *decorrelate_group(Binder *b, Rel *domain, const Rel *group, bool is_guard);
// Joins on `shared`, fields that both sides have. The right side's are renamed.
Rel *join_back(Binder *b, JoinKind kind, Rel *left, Rel *right, Fields shared, const Expr *on);

// early.c: the condition has no subquery.
Rel *filter_early(Binder *b, Rel *rel, const Expr *condition);

// where.c: the result has the same fields.
Rel *filter_rows(Binder *b, Rel *rel, const Expr *condition);

// group.c: `sets` are places in `keys`. With none, there is one set of all keys.
typedef struct {
    Exprs keys;
    const Ints *sets;
    size_t set_count;
} GroupBy;
MUST_USE bool group_rows(Binder *b, const Scope *scope, GroupBy by, Exprs uses, Rel **rel);

// window.c
// `*call` is typed already, but for its OVER or WITHIN GROUP.
MUST_USE bool bind_over(Binder *b, const Node *node, const Expr **call);
// Computes the windows of `exprs` over `*rel`, and rewrites `exprs` to read their results.
void attach_windows(Binder *b, Exprs exprs, Rel **rel);

// order.c
// Refuses a value that cannot be sorted, grouped or matched by.
MUST_USE bool check_key(Binder *b, const Expr *key, Pos pos);
SortKey sort_key(Binder *b, const Expr *value, bool descending);
// Sorts by `keys`, one for each of the ordering's, and keeps the rows that it asks for.
MUST_USE bool sort_rows(Binder *b, const Ordering *ordering, Exprs keys, Rel **rel);
// Drops a sort that picks no rows.
Rel *without_order(Binder *b, Rel *rel);

// pivot.c: replaces the rows, whose columns are in `scope`.
MUST_USE bool bind_pivot(Binder *b, const Pivot *pivot, const Scope *scope, Rel **rel);

// generate.c
// `*out` is null if the language has no such table function.
MUST_USE bool bind_generator(Binder *b, const Query *query, Rel **out);
// EXPLODE or an applier. With `keeps_empty`, no element makes one row of nulls.
MUST_USE bool bind_exploded(Binder *b, const Query *query, bool keeps_empty, Rel **out);

// sample.c
MUST_USE bool bind_sample(Binder *b, const Query *query, Rel **out);

// call.c: QUERY_CALL
MUST_USE bool bind_table_call(Binder *b, const Query *query, Rel **out);

// set.c
MUST_USE bool check_same_width(Binder *b, size_t left, size_t right, Pos pos);
// Converts each field to the type of the column in its place.
MUST_USE bool convert_rows(Binder *b, Columns columns, Pos pos, Rel **rel);
