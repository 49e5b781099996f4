// The two ends of every change: the scan that names a table's rows, and the write that takes them.
#include "bind/change/change.h"

Rel *rel_numbered_scan(RelMaker *m, const Table *table, Pos pos) {
    Rel scan = {.kind = REL_TABLE, .pos = pos, .table = table, .numbers_rows = true};
    EACH (column, table->columns)
        APPEND(m->arena, &scan.fields, rel_field(m, column->name, column->type));
    APPEND(m->arena, &scan.fields, rel_field(m, STR(""), TYPE(INT64)));
    return rel_new(m, scan, NULL, NULL);
}

bool add_changes(Binder *b, const Table *table, RowChanges changes, Pos pos) {
    ChangeTarget change = {.target = {.store = b->environment->store, .table = table},
                           .transaction = b->transaction,
                           .repeats_fail = changes.repeats_fail};
    TRY(catalog_begin_insert(b->transaction, table, &change.target.insert, b->diag));
    Exprs columns = EXPRS(b->arena, changes.old_row, changes.has_new_row);
    EACH (value, changes.values) APPEND(b->arena, &columns, *value);
    APPEND(b->arena, &b->job->writes,
           (Write){WRITE_CHANGES, pos, object_text(b->arena, table->name),
                   rel_project(b->maker, changes.rows, columns, (Fields){0}), .change = change});
    return true;
}
