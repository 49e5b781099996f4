// What the files of `bind/tables` share.
#pragma once

#include "bind/tables/tables.h"
#include "catalog/ranges.h"
#include "tsql/tsql.h"

// The languages share statements and the catalog, but not their defaults and checks.
static inline bool is_tsql(const Binder *b) { return b->language == &tsql_language; }

// What U-SQL sees of a type: it keeps to no length, flavor or collation.
static inline Type type_for_usql(Type type) {
    if (type.kind == TYPE_PACKED) return type;
    return (Type){type.kind, type.nullable, .precision = type.precision, .scale = type.scale};
}

// A copy of a list that can be changed and pushed to.
#define LIST_COPY(arena, list)                                                                \
    ((__typeof__(list)){arena_copy(arena, (list).items, (list).count * sizeof *(list).items), \
                        (list).count, (list).count})
#define LIST_REMOVE(list, place)                                  \
    memmove((list)->items + (place), (list)->items + (place) + 1, \
            (--(list)->count - (size_t)(place)) * sizeof *(list)->items)

// names.c

// `*wanted` is false if IF NOT EXISTS finds the object.
MUST_USE bool bind_new_name(Binder *b, const Statement *s, ObjectName *name, bool *wanted);

// create.c

// Adds a declared column, with its default and identity.
MUST_USE bool declare_column(Binder *b, Columns *columns, const ColumnDef *definition);

// layout.c

MUST_USE bool bind_key(Binder *b, Columns columns, KeyDefs definitions, Key *out);
// Refuses any that is not among the `known` words.
MUST_USE bool check_options(Binder *b, OptionList options, const char *known);
// `name = ON | OFF`, which is off if it is not among the options.
MUST_USE bool bind_flag(Binder *b, OptionList options, const char *name, bool *out);
MUST_USE bool save_layout(Binder *b, const Table *table, const Layout *layout);

// index.c

// Adds the statement's keys, indexes and statistics to the layout's notes.
MUST_USE bool bind_notes(Binder *b, const Statement *s, Columns columns, Layout *layout);

// defaults.c

// Gives the column at `place` the default that `definition` has.
MUST_USE bool declare_default(Binder *b, Columns columns, size_t place,
                              const ColumnDef *definition);
// Converts by T-SQL's rules, whichever language the script is in.
MUST_USE bool store_as_tsql(Binder *b, const Expr *e, const Column *to, Pos pos, const Expr **out);

// identity.c

// The place of the IDENTITY column, or -1.
MUST_USE bool check_identity_type(Binder *b, const Column *column, Pos pos);
// A new value of the series for each row.
const Expr *identity_next(Binder *b, const Table *table, const Column *column, Pos pos);

// new_row.c

// Fills in `values`, one for each column, where they are null: with a default, an identity or null.
MUST_USE bool complete_row(Binder *b, const Table *table, const Expr **values, Pos pos);
MUST_USE bool bind_tsql_insert(Binder *b, const Statement *s);

// insert.c

// As `add_insert`, for rows that the statement only moves.
MUST_USE bool add_rewrite(Binder *b, const Table *table, Rel *rows, Pos pos);

// alter.c

// A table's next definition. Its columns are the old ones but `dropped`, and then new ones.
typedef struct {
    Columns columns;
    Layout layout;
    Ints dropped;
    Exprs fills;  // What the old rows get in each new column.
} Revision;
// Writes all rows anew, so that no file is left that the new definition would misread.
MUST_USE bool rewrite_table(Binder *b, const Table *table, Revision revision, Pos pos);

// ranges.c

MUST_USE bool bind_ranges(Binder *b, const LayoutDef *definition, Columns columns, Ranges *out);

// range_rows.c

// Some of a table's `files`.
typedef LIST(const DataFile *) FileChoice;
Rel *scan_chosen(Binder *b, const Table *table, FileChoice files, Pos pos);
MUST_USE bool remove_chosen(Binder *b, const Table *table, FileChoice files);
// Keeps those of a table's `rows` that are, or are not, in the partition.
Rel *filter_by_range(Binder *b, Rel *rows, const RangeMap *map, int partition, bool inside);
// Both add to `counts`, which has one for each partition. The second reads only files that may
// span partitions.
MUST_USE bool count_rows_by_range(Binder *b, Rel *rows, const RangeMap *map, int64_t *counts);
MUST_USE bool count_files_by_range(Binder *b, const Table *table, FileChoice files,
                                   const RangeMap *map, int64_t *counts);
