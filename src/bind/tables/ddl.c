// Binds USE, and CREATE and DROP of databases, schemas, tables and indexes.
#include "bind/tables/tables.h"

static Level level_of(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_USE_DATABASE:
    case STATEMENT_CREATE_DATABASE:
    case STATEMENT_DROP_DATABASE: return LEVEL_DATABASE;
    case STATEMENT_USE_SCHEMA:
    case STATEMENT_CREATE_SCHEMA:
    case STATEMENT_DROP_SCHEMA: return LEVEL_SCHEMA;
    default: return LEVEL_TABLE;
    }
}

bool bind_use(Binder *b, const Statement *s) {
    ObjectName name;
    TRY(bind_existing(b, s->name, level_of(s), &name));
    if (!name.schema.len) name.schema = STR("dbo");
    b->environment->place = name;
    return true;
}

// `*wanted` is false if IF NOT EXISTS finds the object.
static bool bind_new_name(Binder *b, const Statement *s, ObjectName *name, bool *wanted) {
    bool exists;
    TRY(bind_object(b, s->name, level_of(s), name, &exists));
    *wanted = !exists;
    if (!exists || s->lenient) return true;
    Str text = object_text(b->arena, *name);
    diag_set(b->diag, E_NAME_TAKEN, s->name.items[0].pos, "%.*s exists already", STR_ARG(text));
    diag_hint(b->diag, "Add IF NOT EXISTS to keep it, or DROP it first.");
    return false;
}

bool bind_create_namespace(Binder *b, const Statement *s) {
    ObjectName name;
    bool wanted;
    TRY(bind_new_name(b, s, &name, &wanted));
    return !wanted || catalog_create_namespace(b->transaction, name, b->diag);
}

bool bind_drop(Binder *b, const Statement *s) {
    ObjectName name;
    bool exists = true;
    if (!bind_object(b, s->name, level_of(s), &name, s->lenient ? &exists : NULL)) {
        return s->lenient && b->diag->code == E_UNKNOWN_OBJECT;
    }
    if (level_of(s) != LEVEL_TABLE &&
        (name.schema.len ? str_is(name.schema, "dbo") : str_is(name.database, "master"))) {
        Str text = object_text(b->arena, name);
        return FAIL(b->diag, E_INVALID, s->pos, "%.*s is built in, and cannot be dropped",
                    STR_ARG(text));
    }
    return !exists || catalog_drop(b->transaction, name, b->diag);
}

bool add_table_column(Binder *b, Columns *columns, Column column, Pos pos) {
    EACH (other, *columns) {
        if (!str_equal_fold(other->name, column.name)) continue;
        diag_set(b->diag, E_NAME_TAKEN, pos, "the table already has a column named '%.*s'",
                 STR_ARG(other->name));
        diag_hint(b->diag, "The names of a table's columns must differ in more than case.");
        return false;
    }
    if (!type_is_storable(column.type)) {
        return FAIL(b->diag, E_TYPE_MISMATCH, pos, "a table cannot store '%.*s', of type %s",
                    STR_ARG(column.name), type_name(column.type));
    }
    column.type.nullable |= column.type.kind == TYPE_STRING || column.type.kind == TYPE_BINARY;
    APPEND(b->arena, columns, column);
    return true;
}

bool bind_create_table(Binder *b, const Statement *s) {
    ObjectName name;
    bool wanted;
    TRY(bind_new_name(b, s, &name, &wanted));
    Columns columns = {0};
    Rel *rows = NULL;
    EACH (column, s->columns)
        TRY(add_table_column(b, &columns, (Column){.name = column->name.text, .type = column->type},
                             column->name.pos));
    if (s->query) {
        TRY(bind_query(b, s->query, &rows));
        EACH (field, rows->fields)
            TRY(add_table_column(b, &columns, (Column){.name = field->name, .type = field->type},
                                 s->query->pos));
    }
    Layout layout;
    TRY(bind_layout(b, &s->layout, columns, &layout));
    if (rows && (layout.partition_columns.count || !layout.clustered.count)) {
        return FAIL(b->diag, E_INVALID, s->pos,
                    "a table made from a query needs a clustered index, and cannot be partitioned");
    }
    if (!wanted) return true;
    TableTarget target = {0};
    TRY(catalog_create_table(b->transaction, name, columns, &layout, &target.table, b->diag));
    *table_state(b, target.table) = (TableState){.folder = target.table->folder, .emptied = true};
    return !rows || add_insert(b, target, rows, s->pos);
}

bool bind_create_index(Binder *b, const Statement *s) {
    const Table *table;
    Layout layout;
    TRY(bind_table(b, s->name, &table) && bind_layout(b, &s->layout, table->columns, &layout));
    if (table->layout.clustered.count) {
        return FAIL(b->diag, E_NAME_TAKEN, s->pos, "%.*s has a clustered index already",
                    STR_ARG(table->name.table));
    }
    if (!layout.partition_columns.count) {
        layout.partition_columns = table->layout.partition_columns;
        layout.partitions = table->layout.partitions;
    } else if (table->files.count || table->layout.partition_columns.count) {
        return FAIL(
            b->diag, E_INVALID, s->pos,
            "an index cannot change the partitioning of a table that has rows or partitions");
    }
    return catalog_alter_table(b->transaction, table, table->columns, &layout, &table, b->diag);
}

// Every file has statistics of its own, so only the names are checked.
bool bind_statistics(Binder *b, const Statement *s) {
    const Table *table;
    int place;
    TRY(bind_table(b, s->name, &table));
    EACH (name, s->column_names) TRY(bind_column_name(b, table->columns, *name, &place));
    return true;
}
