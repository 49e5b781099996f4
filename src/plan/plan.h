// plan: decides what a job reads, what it computes once, where its rows move, and which queries
// run it. README.md works an example through.
#pragma once

#include "bind/bind.h"
#include "table/reader.h"

// What is left of a table after partition, bucket and file elimination.
typedef struct {
    ScanFiles files;
    uint64_t rows, partitions, buckets;
    const bool *kept_partitions, *kept_buckets;  // In the layout's order; null for all.
    bool is_share;  // Of a vertex: rows outside its ranges may be wanted, but are another's.
} Scan;

// Beside the ids of table layouts. The last has no columns: every vertex has all rows.
enum { SCHEME_BY_PARTITION = 1, SCHEME_BY_EXCHANGE, SCHEME_EVERYWHERE };

// Rows with equal values in `ids` lie together, at a place that `scheme` decides.
typedef struct {
    Ints ids;
    uint64_t scheme;
} Placement;

typedef enum { EXCHANGE_NONE, EXCHANGE_REDISTRIBUTE, EXCHANGE_BROADCAST } Exchange;

// What the planner knows about a node.
typedef struct Notes {
    int number;     // Inputs have lower numbers than their consumers.
    int consumers;  // With more than one, the node is computed once and kept.
    int visit;
    int group;  // The same for the nodes of one pipeline.

    size_t merged_joins;  // How many of the script's joins it stands for, if several.

    bool *live;  // For each field, whether anything uses it.
    // The columns of the source that gives its rows; none if DuckDB computes them.
    Fields source_fields;
    // For a join that `join/` runs, apart from its inputs: what each passes to it, keys first.
    bool is_own_join;
    Exprs join_inputs[2];
    const Expr *twin_test;   // Of the filter that is its one consumer (`expr/twins.h`), or null.
    bool has_few_spellings;  // A grouping's keys do, before their collations apply.

    // The consumers' conditions: rows for which none is true can change no result.
    Exprs demands;
    bool all_demanded;
    Scan scan;
    uint64_t skipped_files, skipped_folders;  // Of a file set, by their names.

    bool in_one_place;
    LIST(Placement) placements;
    Exchange exchanges[2];   // On the way from each input.
    Exprs exchange_keys[2];  // Over that input, for a redistribution.
    bool needs_buckets;      // It does without an exchange because a table's buckets lie whole.
    double estimated_rows;

    struct Memo *memo;  // Of `spark`.
} Notes;

// Whether the field at `place` is used: by a consumer, or to tell the node's own rows apart.
static inline bool is_computed(const Rel *rel, size_t place) {
    return rel->notes->live[place] || place < rel->key_count || rel->kind >= REL_INTERSECT;
}

static inline bool is_replicated(const Notes *notes) {
    return notes->placements.count && notes->placements.items->scheme == SCHEME_EVERYWHERE;
}

// The text that a collation's key is made of; any other expression itself.
static inline const Expr *expr_spelling(const Expr *e) {
    return e->kind == EXPR_CALL && e->function->match_key && !e->function->sql ? e->args.items[0]
                                                                               : e;
}

// Those of tarn's own join too, from which the plan has cut it off.
static inline Rels logical_inputs(const Rel *rel) {
    return rel->notes->is_own_join ? (Rels){rel->inputs.items, 2, 2} : rel->inputs;
}

// A write, or else one side of a join.
typedef struct {
    const Write *write;
    const Rel *join;
    int side;
    Pos pos;
    // Over the tap's rows. It takes those for which `condition` is true, or all if that is null.
    const Expr *condition;
    Exprs values;
    size_t number;  // Unique in the plan, from 0.
} Outlet;

typedef enum {
    ROWS_UNORDERED,
    ROWS_SORTED,        // They come from a sort.
    ROWS_IN_FILE_ORDER  // They stream from one EXTRACT.
} RowOrder;

// Writes that take the same rows, in one pass.
typedef struct {
    Rel *rows;
    RowOrder order;
    LIST(Outlet) outlets;
} Tap;

// Taps that share rowsets run together.
typedef struct {
    LIST(Tap) taps;
    Rels nodes;       // Inputs first.
    bool holds_rows;  // DuckDB joins, groups, sorts or keeps some.
} Pipeline;

typedef struct {
    LIST(Pipeline) pipelines;  // In the order to run them.
    size_t node_count, outlet_count;
} Plan;

void plan_job(Job *job, const Environment *environment, Plan *out);
// Before `plan_job`, for a job that is going to run: this runs queries of its own.
void plan_look_ahead(Job *job, const Environment *environment);
// For a part of a job that has been planned. Its scans keep the files that they have.
void plan_fragment(Job *job, Plan *out);
