// Binds ALTER TABLE ... ADD COLUMN, DROP COLUMN and REBUILD, which rewrite the table's rows.
#include "bind/tables/tables.h"
#include "usql/usql.h"

// The table's rows as the script has left them so far; null if there are none.
static bool current_rows(Binder *b, const Table *table, Pos pos, Rel **out) {
    const TableState *state = table_state(b, table);
    if (state->unknown) {
        diag_set(b->diag, E_UNSUPPORTED, pos,
                 "%.*s cannot be rewritten after this script has emptied some of its partitions or "
                 "inserted with ON INTEGRITY VIOLATION",
                 STR_ARG(table->name.table));
        diag_hint(b->diag,
                  "Move the ALTER TABLE before those statements, or into a script of its own.");
        return false;
    }
    Rels parts = {0};
    if (!state->emptied) APPEND(b->arena, &parts, table_scan(b, table, pos));
    EACH (added, state->added) APPEND(b->arena, &parts, *added);
    *out = parts.count ? rel_set(b->maker, REL_UNION, parts) : NULL;
    return true;
}

static const Expr *value_in(Binder *b, const Rel *rows, Column column) {
    EACH (field, rows->fields) {
        if (str_equal(field->name, column.name)) return field_expr(b->arena, *field);
    }
    return expr_constant(b->arena, usql_default_value(column.type), NOWHERE);
}

static Rel *with_columns(Binder *b, Rel *rows, Columns columns) {
    Exprs values = {0};
    EACH (column, columns) APPEND(b->arena, &values, value_in(b, rows, *column));
    return project_as(b, rows, values.items, columns);
}

static bool rewrite(Binder *b, const Table *table, Columns columns, Layout layout, Pos pos) {
    Rel *rows;
    TRY(current_rows(b, table, pos, &rows) && truncate_table(b, table, NULL));
    TableState *state = table_state(b, table);
    state->before =
        with_columns(b, state->before ? state->before : table_scan(b, table, pos), columns);
    layout.buckets = layout.distribution == DISTRIBUTION_RANGE ? 0 : layout.declared_buckets;
    layout.boundaries = (Tuples){0};
    TableTarget target = {0};
    TRY(catalog_alter_table(b->transaction, table, columns, &layout, &target.table, b->diag));
    return !rows || add_insert(b, target, with_columns(b, rows, columns), pos);
}

bool bind_rebuild(Binder *b, const Statement *s) {
    const Table *table;
    return bind_table(b, s->name, &table) &&
           rewrite(b, table, table->columns, table->layout, s->pos);
}

bool bind_add_columns(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_table(b, s->name, &table));
    Columns columns = {0};
    bool all_nullable = true;
    EACH (column, table->columns) APPEND(b->arena, &columns, *column);
    EACH (column, s->columns) {
        TRY(add_table_column(b, &columns, (Column){.name = column->name.text, .type = column->type},
                             column->name.pos));
        all_nullable &= column->type.nullable;
    }
    // A column that a file lacks reads as null.
    const TableState *state = table_state(b, table);
    if (all_nullable && !state->added.count && !state->before) {
        return catalog_alter_table(b->transaction, table, columns, &table->layout, &table, b->diag);
    }
    return rewrite(b, table, columns, table->layout, s->pos);
}

// Moves a column's place down past the dropped ones, of which it must not be one.
static bool renumber(Binder *b, const Statement *s, Ints dropped, int *place) {
    int before = *place;
    for (size_t i = 0; i < dropped.count; i++) {
        Name name = s->column_names.items[i];
        if (dropped.items[i] == before) {
            return FAIL(
                b->diag, E_INVALID, name.pos,
                "the column '%.*s' cannot be dropped: the index, partitions or distribution use it",
                STR_ARG(name.text));
        }
        *place -= dropped.items[i] < before;
    }
    return true;
}

static bool renumber_key(Binder *b, const Statement *s, Ints dropped, Key *key) {
    key->items = arena_copy(b->arena, key->items, key->count * sizeof *key->items);
    key->capacity = key->count;
    EACH (part, *key) TRY(renumber(b, s, dropped, &part->column));
    return true;
}

bool bind_drop_columns(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_table(b, s->name, &table));
    Ints dropped = {0};
    EACH (name, s->column_names) TRY(bind_key_column(b, table->columns, *name, &dropped));
    Layout layout = table->layout;
    TRY(renumber_key(b, s, dropped, &layout.clustered) &&
        renumber_key(b, s, dropped, &layout.distribution_key));
    layout.partition_columns = (Ints){0};
    EACH (place, table->layout.partition_columns)
        APPEND(b->arena, &layout.partition_columns, *place);
    EACH (place, layout.partition_columns) TRY(renumber(b, s, dropped, place));
    Columns columns = {0};
    for (int i = 0; i < (int)table->columns.count; i++) {
        if (!ints_contain(dropped, i)) APPEND(b->arena, &columns, table->columns.items[i]);
    }
    if (columns.count == layout.partition_columns.count) {
        return FAIL(b->diag, E_INVALID, s->pos,
                    "this would leave the table with no column to store");
    }
    return rewrite(b, table, columns, layout, s->pos);
}
