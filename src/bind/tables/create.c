// Binds CREATE TABLE, with declared columns or those of a query.
#include "base/shape.h"
#include "bind/tables/internal.h"
#include "bind/usql/code.h"
#include "syntax/limits.h"

bool add_table_column(Binder *b, Columns *columns, Column column, Pos pos) {
    TRY(check_column_count(columns->count + 1, pos, b->diag));
    EACH (other, *columns) {
        if (!str_equal_fold(other->name, column.name)) continue;
        diag_set(b->diag, is_tsql(b) ? E_COLUMN_TAKEN : E_NAME_TAKEN, pos,
                 "the table already has a column named '%.*s'", STR_ARG(other->name));
        diag_hint(b->diag, "The names of a table's columns must differ in more than case.");
        return false;
    }
    Type *type = &column.type;
    if (!type_is_storable(*type) && !type_is_complex(*type)) {
        return FAIL(b->diag, E_TYPE_MISMATCH, pos, "a table cannot store '%.*s', of type %s",
                    STR_ARG(column.name), type_name(*type));
    }
    if (!is_tsql(b)) {
        *type = type_for_usql(*type);
        type->nullable |= type->kind == TYPE_STRING || type->kind == TYPE_BINARY;
    }
    column.upper_case = is_tsql(b) && type->kind == TYPE_GUID;
    APPEND(b->arena, columns, column);
    return true;
}

bool declare_column(Binder *b, Columns *columns, const ColumnDef *definition) {
    Column column = {definition->name.text, definition->type, .identity = definition->identity};
    Pos pos = definition->name.pos;
    TRY(bind_type(b, definition->type, definition->written, &column.type));
    if (column.identity.step) {
        TRY(check_identity_type(b, &column, pos));
        if (identity_place(*columns) >= 0)
            return FAIL(b->diag, E_IDENTITY_TWICE, pos,
                        "a table can have only one IDENTITY column");
    }
    TRY(add_table_column(b, columns, column, pos));
    return !definition->default_value ||
           declare_default(b, *columns, columns->count - 1, definition);
}

bool bind_query_columns(Binder *b, const Statement *s, Rel **rows, Columns *out) {
    TRY(bind_query(b, s->query, rows));
    Columns columns = fields_columns(b->arena, (*rows)->fields);
    Names names = s->column_names;
    if (names.count && names.count != columns.count) {
        return FAIL(b->diag, E_INVALID, names.items[0].pos, "there are %zu names for %zu columns",
                    names.count, columns.count);
    }
    for (size_t i = 0; i < columns.count; i++) {
        Name name = names.count ? names.items[i] : (Name){columns.items[i].name, s->query->pos};
        if (!name.text.len) {
            diag_set(b->diag, E_COLUMN_UNNAMED, name.pos, "column %zu of the new table has no name",
                     i + 1);
            diag_hint(b->diag, "Give it one with AS.");
            return false;
        }
        Type type = is_tsql(b) ? columns.items[i].type : (*rows)->fields.items[i].type;
        TRY(add_table_column(b, out, (Column){.name = name.text, .type = type}, name.pos));
    }
    return true;
}

static void forbid_null_keys(const Layout *layout, Columns columns) {
    assert(columns.items);
    EACH (note, layout->notes) {
        if (note->kind != NOTE_PRIMARY_KEY) continue;
        EACH (part, note->columns) columns.items[part->column].type.nullable = false;
    }
}

bool bind_create_table(Binder *b, const Statement *s) {
    ObjectName name;
    bool wanted;
    TRY(bind_new_name(b, s, &name, &wanted));
    Columns columns = {0};
    Rel *rows = NULL;
    EACH (column, s->columns) TRY(declare_column(b, &columns, column));
    if (s->query) TRY(bind_query_columns(b, s, &rows, &columns));
    Layout layout;
    TRY(bind_layout(b, &s->layout, columns, &layout) && bind_notes(b, s, columns, &layout));
    forbid_null_keys(&layout, columns);
    if (rows && !is_tsql(b) && (layout.partition_columns.count || !layout.clustered.count)) {
        return FAIL(b->diag, E_INVALID, s->pos,
                    "a table made from a query needs a clustered index, and cannot be partitioned");
    }
    if (!wanted) return true;
    TableTarget target = {0};
    TRY(catalog_create_table(b->transaction, name, columns, &layout, &target.table, b->diag));
    *table_state(b, target.table) = (TableState){.folder = target.table->folder, .emptied = true};
    return !rows || add_insert(b, target, rows, s->pos);
}
