// Writes the scan of a table's kept files as DuckDB's SQL.
#include "engine/internal.h"

typedef LIST(const ScanFile *) FileGroup;

// A partition column is in the log, not in the files.
static void sql_partition_value(Request *r, FileGroup files, int place) {
    const Value *first = &files.items[0]->file->partition.items[place];
    bool varies = false;
    EACH (kept, files) varies |= value_compare(first, &(*kept)->file->partition.items[place]) != 0;
    if (!varies) {
        sql_value(&r->sql, first);
        return;
    }
    EACH (kept, files) {
        SQL(r, kept == files.items ? "[" : ", ");
        sql_value(&r->sql, &(*kept)->file->partition.items[place]);
    }
    SQL(r, "][file_index::BIGINT + 1]");
}

// Files are matched by column name, and a column that one lacks is null. Times arrive zoned.
static void sql_file_schema(Request *r, const Rel *scan) {
    const char *separator = "";
    for (size_t i = 0; i < scan->fields.count; i++) {
        Field field = scan->fields.items[i];
        if (ints_find(scan->table->layout.partition_columns, (int)i) >= 0) continue;
        Str type =
            field.type.kind == TYPE_TIMESTAMP ? STR("TIMESTAMPTZ") : sql_type(r->arena, field.type);
        SQL(r, "%s", separator);
        sql_string(&r->sql, field.name);
        SQL(r, ": {name: 'f%zu', type: '%.*s', default_value: NULL}", i, STR_ARG(type));
        separator = ", ";
    }
}

static bool sql_files(Request *r, const Rel *scan, FileGroup files, Diag *diag) {
    for (size_t i = 0; i < scan->fields.count; i++) {
        Field field = scan->fields.items[i];
        int place = ints_find(scan->table->layout.partition_columns, (int)i);
        SQL(r, i ? ", " : "SELECT ");
        if (place >= 0) {
            sql_partition_value(r, files, place);
        } else {
            SQL(r, field.type.kind == TYPE_TIMESTAMP ? "make_timestamp(epoch_us(f%zu))" : "f%zu",
                i);
        }
        SQL(r, " AS c%d", field.id);
    }
    EACH (kept, files) {
        Str path = str_format(r->arena, "%.*s/%.*s", STR_ARG(scan->table->folder),
                              STR_ARG((*kept)->file->path));
        TRY(store_local_path(r->engine->store, path, r->arena, &path, diag));
        SQL(r, kept == files.items ? " FROM read_parquet([" : ", ");
        sql_path(&r->sql, path);
    }
    SQL(r, "], hive_partitioning = false, schema = MAP {");
    sql_file_schema(r, scan);
    SQL(r, "})");
    EACH (range, files.items[0]->ranges) {
        SQL(r, " %s file_row_number BETWEEN %lld AND %lld",
            range == files.items[0]->ranges.items ? "WHERE" : "OR", (long long)range->first,
            (long long)range->end - 1);
    }
    return true;
}

// Whole files are read together, and each other one by its own ranges.
bool sql_scan(Request *r, const Rel *scan, Diag *diag) {
    FileGroup whole = {0};
    const char *separator = "";
    EACH (kept, scan->notes->scan.files) {
        const ScanFile *file = kept;
        if (!file->ranges.count) {
            APPEND(r->arena, &whole, file);
            continue;
        }
        SQL(r, "%s", separator);
        TRY(sql_files(r, scan, (FileGroup){&file, 1, 1}, diag));
        separator = " UNION ALL ";
    }
    if (whole.count) {
        SQL(r, "%s", separator);
        return sql_files(r, scan, whole, diag);
    }
    if (*separator) return true;
    EACH (field, scan->fields) {
        Str type = sql_type(r->arena, field->type);
        SQL(r, "%s NULL::%.*s AS c%d", field == scan->fields.items ? "SELECT" : ",", STR_ARG(type),
            field->id);
    }
    SQL(r, " WHERE false");
    return true;
}
