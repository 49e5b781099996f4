// Finds, makes and measures the tables of a load.
#include "catalog/bucket.h"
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

int64_t target_fingerprint(const Load *l) {
    uint64_t sum = 0;
    EACH (file, l->parts[TARGET].table->files) {
        Value facts[] = {value_text(TYPE(BINARY), file->path),
                         value_integer(TYPE(INT64), file->deleted_rows)};
        sum += bucket_hash((Values){facts, COUNT_OF(facts), 0});
    }
    return (int64_t)sum;
}
