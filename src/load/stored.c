// Finds, makes and measures the tables of a load.
#include "catalog/bucket.h"
#include "expr/aggregate.h"
#include "load/internal.h"

ObjectName hidden_name(Load *l, const char *suffix) {
    return state_name(str_format(l->arena, "%.*s-%s", STR_ARG(l->id), suffix));
}

bool table_is_hidden(const Table *table) {
    return str_is(table->name.database, STATE_DATABASE) ||
           str_starts_with(table->name.table, STR("#tarn "));
}

bool create_table(Load *l, ObjectName name, Columns columns, Strs key, const Table **out) {
    LayoutDef definition = {.scheme = key.count ? SCHEME_HASH : SCHEME_ROUND_ROBIN};
    Layout layout;
    EACH (column, key)
        APPEND(l->arena, &definition.distribute_by, (KeyDef){.column = {*column, l->pos}});
    return bind_layout(l->binder, &definition, columns, &layout) &&
           catalog_create_table(l->binder->transaction, name, columns, &layout, out, l->diag);
}

bool drop_if_there(Load *l, ObjectName name) {
    const Table *table;
    return find_table(l->binder, name, &table) &&
           (!table || catalog_drop(l->binder->transaction, table->name, l->diag));
}

bool need_hidden_table(Load *l, const char *suffix, Columns columns, const Table **out) {
    ObjectName name = hidden_name(l, suffix);
    return find_table(l->binder, name, out) &&
           (*out || create_table(l, name, columns, (Strs){0}, out));
}

int64_t part_rows(const Load *l, Part part) {
    const Table *table = l->parts[part].table;
    int64_t rows = 0;
    EACH (file, table ? table->files : (DataFiles){0})
        rows += file->rows < 0 ? 1 : file->rows - file->deleted_rows;
    return rows;
}

int64_t files_fingerprint(const Table *table) {
    uint64_t sum = 0;
    EACH (file, table->files) {
        Value facts[] = {value_text(TYPE(BINARY), file->path),
                         value_integer(TYPE(INT64), file->deleted_rows)};
        sum += bucket_hash((Values){facts, COUNT_OF(facts), 0});
    }
    return (int64_t)sum;
}

bool find_repeated_key(Load *l, const Table *table, Strs key, Values *out) {
    Binder *b = l->binder;
    Rel *rows = table_scan(b, table, l->pos);
    Exprs parts = {0}, tests = {0};
    Window numbering = window_of_all(l->arena, &number_rows, (SortKeys){0});
    EACH (name, key) {
        int place;
        TRY(bind_column_name(b, table->columns, (Name){*name, l->pos}, &place));
        const Expr *part = field_expr(l->arena, rows->fields.items[place]);
        APPEND(l->arena, &parts, part);
        APPEND(l->arena, &numbering.partition, b->language->key(&b->typer, part, false));
        APPEND(l->arena, &tests, expr_not(l->arena, expr_is_null(l->arena, part)));
    }
    const Expr *second = expr_constant(l->arena, value_integer(TYPE(INT64), 2), l->pos);
    const Expr *number = rel_window(b->maker, &rows, numbering);
    APPEND(l->arena, &tests, expr_compare(l->arena, OP_EQUAL, false, number, second));
    rows = rel_filter(b->maker, rows, expr_logic(l->arena, EXPR_AND, tests));
    rows = rel_project(b->maker, rows, parts, (Fields){0});
    Rel first = {.kind = REL_SORT, .fields = rows->fields, .fetch = 1};
    Tuples found;
    TRY(fetch_rows(b, rel_new(b->maker, first, rows, NULL), &found));
    *out = found.count ? found.items[0] : (Values){0};
    return true;
}
