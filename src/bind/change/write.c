// The write that every change of a table's rows ends in.
#include "bind/change/change.h"

// Patches spare the scan the columns that no update sets.
static const Expr *new_value(Arena *arena, const RowChanges *changes, bool patches, size_t place) {
    const Expr *value = changes->values.items[place];
    if (!changes->updated.count || ints_contain(changes->updated, (int)place)) return value;
    const Expr *kept = changes->old_values.items[place];
    Value null = value_null(kept->type);
    if (patches) kept = expr_constant(arena, null, NOWHERE);
    if (!changes->old_row->type.nullable) return kept;
    return expr_case(arena, null.type,
                     EXPRS(arena, expr_is_null(arena, changes->old_row), value, kept), NOWHERE);
}

bool add_changes(Binder *b, const Table *table, RowChanges changes, Pos pos) {
    ChangeTarget change = {.target = {.store = b->environment->store, .table = table},
                           .transaction = b->transaction,
                           .repeats_fail = changes.repeats_fail};
    TRY((changes.values.count ? catalog_begin_insert : catalog_begin_rewrite)(
        b->transaction, table, &change.target.insert, b->diag));
    Exprs columns = EXPRS(b->arena, changes.old_row, changes.has_new_row);
    bool patches = table_takes_patches(table, changes.updated);
    if (patches) change.patched_columns = changes.updated;
    for (size_t i = 0; i < changes.values.count; i++)
        APPEND(b->arena, &columns, new_value(b->arena, &changes, patches, i));
    APPEND(b->arena, &b->job->writes,
           (Write){WRITE_CHANGES, pos, object_text(b->arena, table->name),
                   rel_project(b->maker, changes.rows, columns, (Fields){0}), .change = change});
    return true;
}
