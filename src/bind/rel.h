// The typed relational tree. A rowset that is used twice is one node with two parents.
// Invariants:
//   1. An expression refers only to the fields of its node's inputs, by id. While a subquery is
//      being bound it may also refer to `outer` columns, until it is joined to their rows.
//   2. The two inputs of a join have no id in common.
#pragma once

#include "bind/files/scan.h"
#include "catalog/catalog.h"
#include "expr/expr.h"

typedef struct {
    int id;
    Str name;  // Empty for an unnamed column.
    Type type;
    bool hidden;  // FROM brings it into sight, but * leaves it out.
} Field;
typedef LIST(Field) Fields;

typedef enum {
    REL_VALUES,    // rows
    REL_TABLE,     // table; with `numbers_rows`, a last field holds each row's id
    REL_EXTRACT,   // files
    REL_REMOTE,    // remote
    REL_RECEIVED,  // source: rows that other vertices have sent
    REL_PROJECT,   // exprs, one for each field
    REL_FILTER,    // condition
    REL_JOIN,      // join, keys, condition (may be null); the fields are the inputs' own
    REL_GROUP,     // exprs: `key_count` keys, then aggregates
    REL_SORT,      // order, offset, fetch
    REL_WINDOW,    // The input's fields, then one for each of `windows`.
    REL_EXPAND,    // Each row `copies` times; a last field counts the copies from 0.
    REL_PREVIOUS,  // In the second input of the recursion `loop`: the rows of the round before.
    // These match their inputs' fields by position, and keep duplicates.
    REL_UNION,
    REL_INTERSECT,
    REL_EXCEPT,
    REL_RECURSION,  // The first input, then the second again and again until it gives no row.
} RelKind;

typedef struct {
    const Expr *sides[2];
    bool nulls_match;
} JoinKey;
typedef LIST(JoinKey) JoinKeys;

typedef struct {
    const Expr *value;
    bool descending, nulls_first;
} SortKey;
typedef LIST(SortKey) SortKeys;

typedef struct {
    const Expr *call;
    Exprs partition;
    SortKeys order;
    bool by_range;     // Otherwise by rows.
    int64_t from, to;  // As in `Over`.
} Window;

enum { FETCH_ALL = -1 };

typedef struct Rel Rel;
typedef LIST(Rel *) Rels;
struct Rel {
    RelKind kind;
    Pos pos;
    Fields fields;
    Rels inputs;
    // Derived from the whole subtree.
    int depth;
    // The columns that it reads but no input gives, and with no type the loops that it is inside.
    Fields outer;
    bool can_fail;
    bool has_computed_partition;  // Of a window.

    LIST(Exprs) rows;
    const Table *table;
    bool numbers_rows;
    FileScan files;
    const struct RemoteScan *remote;
    struct Source *source;
    bool in_order;  // The source's splits are an order to keep.
    Exprs exprs;
    size_t key_count;
    const Expr *condition;
    JoinKind join;  // JOIN_INNER, JOIN_LEFT, JOIN_FULL, JOIN_LEFT_SEMI or JOIN_LEFT_ANTI.
    JoinKeys keys;
    SortKeys order;
    int64_t offset, fetch;
    LIST(Window) windows;
    const Expr *copies;
    int loop;  // An id like a field's.

    // The planner's.
    struct Notes *notes;
    const Rel *computed_ahead;  // What gave a projection its constants.
};

// Makes nodes, and gives out ids that are unique in a job.
typedef struct {
    Arena *arena;
    int last_id;
} RelMaker;

Field rel_field(RelMaker *m, Str name, Type type);
// Copies `shape`; `left` and `right` may be null, and follow the inputs that it has.
Rel *rel_new(RelMaker *m, Rel shape, Rel *left, Rel *right);
Rel *rel_scan(RelMaker *m, const Table *table, Pos pos);
// The table's columns, and then each row's id.
Rel *rel_numbered_scan(RelMaker *m, const Table *table, Pos pos);
// `fields` may be empty, for new unnamed ones.
Rel *rel_project(RelMaker *m, Rel *input, Exprs exprs, Fields fields);
// The same rows under new ids.
Rel *rel_rename(RelMaker *m, Rel *input);
// The input's fields and then a new one, for which it gives an expression.
const Expr *rel_extend(RelMaker *m, Rel **input, const Expr *value);
// The same with several.
Rel *rel_append(RelMaker *m, Rel *input, Exprs values, Fields added);
// Only these of the input's fields, in this order.
Rel *rel_pick(RelMaker *m, Rel *input, Fields fields);
// One row of no fields.
Rel *rel_one_row(RelMaker *m);
bool rel_is_one_row(const Rel *rel);
Rel *rel_limit(RelMaker *m, Rel *input, int64_t fetch);
// The keys of a window or an ordered aggregate.
SortKeys framed_order(Arena *arena, const Expr *e);
// A count of all rows, or a numbering of them in this order.
Window window_of_all(Arena *arena, const Function *function, SortKeys order);
// These give an expression for the field that they add.
const Expr *rel_expand(RelMaker *m, Rel **input, const Expr *copies);
const Expr *rel_expand_as(RelMaker *m, Rel **input, const Expr *copies, Field place);
const Expr *rel_window(RelMaker *m, Rel **input, Window window);
// Its fields are new.
Rel *rel_group(RelMaker *m, Rel *input, Exprs exprs, size_t key_count);
Rel *rel_filter(RelMaker *m, Rel *input, const Expr *condition);
Rel *rel_join(RelMaker *m, JoinKind kind, Rel *left, Rel *right, JoinKeys keys,
              const Expr *condition);
// The fields take the first input's names, and are nullable where any input's is.
Rel *rel_set(RelMaker *m, RelKind kind, Rels inputs);

// Shows each of the node's own expressions.
void rel_visit_exprs(const Rel *rel, void (*visit)(void *context, const Expr *e), void *context);

// Whether it only picks and renames its input's fields.
bool rel_is_renaming(const Rel *rel);

// For a node with no `exprs`: the place in `input` that its field at `place` comes from, or -1.
int rel_input_place(const Rel *rel, const Rel *input, size_t place);

// The field's place, or -1.
int fields_find(Fields fields, int id);
// A new list.
Fields fields_concat(Arena *arena, Fields first, Fields second);
// New unnamed fields of their types.
Fields fields_for(RelMaker *m, Exprs exprs);
// `fields` has one for each of `exprs`. Gives that of `e`, which is added to both if it is new.
const Expr *field_for(RelMaker *m, const Expr *e, Exprs *exprs, Fields *fields);
bool aggregate_merges(const Expr *e);
// Adds what `e`, an aggregate that merges, needs to the grouping `first`. Gives the aggregate of
// those fields that has the value of `e`.
const Expr *aggregate_in_two(RelMaker *m, Rel *first, const Expr *e);
// Like fields under new ids.
Fields fields_renew(RelMaker *m, Fields fields);
const Expr *field_expr(Arena *arena, Field field);
Exprs fields_exprs(Arena *arena, Fields fields);
// A column of bare nulls is an int.
Columns fields_columns(Arena *arena, Fields fields);
// Whether every column of `e` is one of `fields`.
bool expr_is_over(const Expr *e, Fields fields);
// Whether any is.
bool expr_reads(const Expr *e, Fields fields);
// `e` with each of `fields` replaced by the expression in its place.
const Expr *expr_substitute(Arena *arena, const Expr *e, Fields fields, Exprs values);
