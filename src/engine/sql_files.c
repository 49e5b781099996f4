// Reads Parquet files that belong to no table. DuckDB only decodes them: each value arrives in the
// type that its file gives it, and the scan's own expressions convert it.
#include "base/flavor.h"
#include "base/shape.h"
#include "bind/files/screen.h"
#include "bind/files/stored.h"
#include "engine/files.h"
#include "engine/pieces.h"

// DuckDB 2.0 has this type, which its stable header lacks.
#define TYPE_ID_TIMESTAMP_TZ_NS ((duckdb_type)42)
#define CLOCK .type = {TYPE_INT64, .flavor = FLAVOR_TIME_0 + MOST_FRACTION_DIGITS}
// DuckDB's own casts round nanoseconds, which may change the day.
#define CUT_NANOSECONDS "(epoch_ns($) - (epoch_ns($) % 1000 + 1000) % 1000) // 1000"

// In `reading`, $ is the column.
static const struct {
    duckdb_type id;
    ParquetColumn column;
} stored_types[] = {
    {DUCKDB_TYPE_SQLNULL, {.type.kind = TYPE_NULL}},
    {DUCKDB_TYPE_BOOLEAN, {.type.kind = TYPE_BOOL}},
    {DUCKDB_TYPE_TINYINT, {.type.kind = TYPE_INT8}},
    {DUCKDB_TYPE_UTINYINT, {.type.kind = TYPE_UINT8}},
    {DUCKDB_TYPE_SMALLINT, {.type.kind = TYPE_INT16}},
    {DUCKDB_TYPE_USMALLINT, {.type.kind = TYPE_UINT16}},
    {DUCKDB_TYPE_INTEGER, {.type.kind = TYPE_INT32}},
    {DUCKDB_TYPE_UINTEGER, {.type.kind = TYPE_UINT32}},
    {DUCKDB_TYPE_BIGINT, {.type.kind = TYPE_INT64}},
    {DUCKDB_TYPE_UBIGINT, {.type.kind = TYPE_UINT64}},
    {DUCKDB_TYPE_FLOAT, {.type.kind = TYPE_FLOAT}},
    {DUCKDB_TYPE_DOUBLE, {.type.kind = TYPE_DOUBLE}},
    {DUCKDB_TYPE_DECIMAL, {.type.kind = TYPE_DECIMAL}},
    {DUCKDB_TYPE_DATE, {.type.kind = TYPE_DATE}},
    {DUCKDB_TYPE_VARCHAR, {.type.kind = TYPE_STRING}},
    {DUCKDB_TYPE_UUID, {.type.kind = TYPE_GUID}},
    {DUCKDB_TYPE_BLOB, {.type.kind = TYPE_BINARY}},
    {DUCKDB_TYPE_TIMESTAMP, {.type.kind = TYPE_TIMESTAMP}},
    {DUCKDB_TYPE_TIMESTAMP_MS, {.type.kind = TYPE_TIMESTAMP}},
    {DUCKDB_TYPE_TIMESTAMP_NS,
     {.type.kind = TYPE_TIMESTAMP, .reading = "make_timestamp(" CUT_NANOSECONDS ")"}},
    {TYPE_ID_TIMESTAMP_TZ_NS,
     {.type.kind = TYPE_TIMESTAMP, .reading = "make_timestamp(" CUT_NANOSECONDS ")"}},
    {DUCKDB_TYPE_TIMESTAMP_TZ,
     {.type.kind = TYPE_TIMESTAMP, .reading = "make_timestamp(epoch_us($))"}},
    {DUCKDB_TYPE_TIME, {CLOCK, .reading = "epoch_us($)"}},
    {DUCKDB_TYPE_TIME_NS, {CLOCK, .reading = CUT_NANOSECONDS}},
    {DUCKDB_TYPE_TIME_TZ, {CLOCK, .reading = "epoch_us($::TIME)"}},
    {DUCKDB_TYPE_LIST, {.unsupported = "a list of structs or times"}},
    {DUCKDB_TYPE_STRUCT, {.unsupported = "a struct"}},
    {DUCKDB_TYPE_MAP, {.unsupported = "a map of structs or times"}},
    {DUCKDB_TYPE_INTERVAL, {.unsupported = "an interval"}},
};

static ParquetColumn stored_column(Str name, duckdb_logical_type type);

// Destroys `type`. False if an array or map cannot hold it.
static bool take_part(duckdb_logical_type type, Type *out) {
    *out = stored_column(STR(""), type).type;
    duckdb_destroy_logical_type(&type);
    return out->kind != TYPE_NULL && !tsql_is_time(*out);
}

static ParquetColumn stored_column(Str name, duckdb_logical_type type) {
    Type key, part;
    duckdb_type id = duckdb_get_type_id(type);
    if (id == DUCKDB_TYPE_LIST && take_part(duckdb_list_type_child_type(type), &part))
        return (ParquetColumn){name, .type = sequence_type(SHAPE_SQL_ARRAY, part)};
    if (id == DUCKDB_TYPE_MAP && take_part(duckdb_map_type_key_type(type), &key) &&
        type_is_storable(key) && take_part(duckdb_map_type_value_type(type), &part))
        return (ParquetColumn){name, .type = map_type(key, part)};
    ParquetColumn column = {.unsupported = "of a type that tarn lacks"};
    for (size_t i = 0; i < COUNT_OF(stored_types); i++) {
        if (stored_types[i].id == id) column = stored_types[i].column;
    }
    if (column.type.kind == TYPE_DECIMAL)
        column.type = DECIMAL(duckdb_decimal_width(type), duckdb_decimal_scale(type));
    column.name = name;
    column.type.nullable = true;
    return column;
}

bool describe_parquet(Request *r, KnownFile file, Arena *arena, ParquetColumns *out, Diag *diag) {
    Str local_path;
    TRY(fetch_schema(r, file, &local_path, diag));
    SQL(r, "SELECT * FROM read_parquet(");
    sql_path(&r->sql, local_path);
    SQL(r, ", hive_partitioning = false) LIMIT 0");
    duckdb_result *result;
    TRY(request_run(r, &result, diag));
    for (size_t i = 0; i < duckdb_column_count(result); i++) {
        duckdb_logical_type type = duckdb_column_logical_type(result, i);
        Str name = str_copy(arena, str_from(duckdb_column_name(result, i)));
        APPEND(arena, out, stored_column(name, type));
        duckdb_destroy_logical_type(&type);
    }
    return true;
}

// Rows with nothing wanted are dropped first, since even a null struct is slow to turn into JSON.
// DuckDB refuses a choice of no columns, so `none` is always there.
bool read_parquet_json(Request *r, Str local_path, Strs columns, JsonRowVisitor *visit,
                       void *context, Diag *diag) {
    Builder wanted = {.arena = r->arena};
    builder_add(&wanted, STR("COLUMNS('^(none"));
    EACH (column, columns) builder_format(&wanted, "|%.*s", STR_ARG(*column));
    builder_add(&wanted, STR(")$')"));
    sql_pattern(r,
                "SELECT to_json($)::VARCHAR FROM (SELECT *, $ IS NOT NULL AS \"has \\1\" "
                "FROM (SELECT *, NULL AS none FROM read_parquet(",
                builder_str(&wanted));
    sql_path(&r->sql, local_path);
    SQL(r, ", hive_partitioning = false))) WHERE greatest(*COLUMNS('^has '))");
    duckdb_result *result;
    TRY(request_run(r, &result, diag));
    bool ok = true;
    for (duckdb_data_chunk chunk = NULL; (chunk = result_next(result, chunk));) {
        for (size_t i = 0; i < duckdb_column_count(result); i++) {
            Str name = str_from(duckdb_column_name(result, i));
            Vector values = vector_of(duckdb_data_chunk_get_vector(chunk, i), TYPE(STRING));
            for (size_t row = 0, rows = duckdb_data_chunk_get_size(chunk); ok && row < rows; row++)
                ok = vector_is_null(&values, row) ||
                     visit(context, name, vector_text(&values, row), diag);
        }
    }
    return ok;
}

static bool is_read(const ParquetGroup *group, size_t place) {
    int id = FIRST_STORED_ID + (int)place;
    bool read = group->screen && reads_stored(group->screen, id);
    EACH (value, group->values) read |= *value && reads_stored(*value, id);
    return read;
}

// A screen must see every row, since it counts those that it rejects.
static void list_reads(Request *r, const Rel *scan, const ParquetGroup *group, FileReads *reads) {
    *reads = (FileReads){.demand = group->screen ? NULL : scan_demand(r->arena, scan)};
    EACH (file, group->files)
        APPEND(r->arena, &reads->files,
               (ReadFile){{file->path, file->size}, .place = reads->files.count});
    for (size_t place = 0; place < group->columns.count; place++) {
        ReadColumn read = {(int)place, .type = group->columns.items[place].type};
        if (read.type.kind == TYPE_NULL || !is_read(group, place)) continue;
        for (size_t i = 0; i < scan->fields.count; i++) {
            const Expr *value = group->values.items[i];
            if (value && passes_stored(value, FIRST_STORED_ID + read.place))
                APPEND(r->arena, &read.fields, scan->fields.items[i]);
        }
        APPEND(r->arena, &reads->columns, read);
    }
}

// The files' columns are renamed by position, so that none hides `file_index`.
static bool sql_stored_rows(Request *r, const void *group, const FileReads *reads, Diag *diag) {
    (void)diag;
    ParquetColumns columns = ((const ParquetGroup *)group)->columns;
    Portions portions = {0};
    Values files = {0};
    for (size_t i = 0; i < reads->files.count; i++) add_portions(r->arena, reads, i, &portions);
    bool is_moved = false;
    EACH (portion, portions) {
        size_t place = reads->files.items[portion->file].place;
        is_moved |= place != files.count;
        APPEND(r->arena, &files, value_integer(TYPE(INT64), place));
    }
    SQL(r, "SELECT ");
    is_moved ? sql_by_portion(r, files) : SQL(r, "file_index::BIGINT");
    SQL(r, " AS c%d, ", FILE_PLACE_ID);
    sql_row_number(r, portions);
    SQL(r, " AS c%d", ROW_PLACE_ID);
    EACH (read, reads->columns) {
        size_t i = (size_t)read->place;
        ParquetColumn column = columns.items[i];
        SQL(r, ", (");
        Str value = str_format(r->arena, "f%zu", i);
        type_is_complex(column.type) ? sql_stored_value(r, value, column.type, NULL, TIMES_IN_RANGE)
                                     : sql_pattern(r, column.reading ?: "$", value);
        Str name = sql_type(r->arena, column.type);
        SQL(r, ")::%.*s AS c%zu", STR_ARG(name), FIRST_STORED_ID + i);
    }
    sql_read_portions(r, portions);
    SQL(r, ") AS f(");
    for (size_t i = 0; i < columns.count; i++) SQL(r, "%sf%zu", i ? ", " : "", i);
    SQL(r, ")");
    return true;
}

static bool sql_stored_scan(Request *r, const Rel *scan, const ParquetGroup *group, Diag *diag) {
    ParquetScan stored = {.write = sql_stored_rows, .context = group, .pos = scan->pos};
    list_reads(r, scan, group, &stored.reads);
    APPEND(r->arena, &stored.fields, (Field){.id = FILE_PLACE_ID, .type = TYPE(INT64)});
    APPEND(r->arena, &stored.fields, (Field){.id = ROW_PLACE_ID, .type = TYPE(INT64)});
    EACH (read, stored.reads.columns)
        APPEND(r->arena, &stored.fields,
               (Field){.id = FIRST_STORED_ID + read->place, .type = read->type});
    return sql_parquet_scan(r, &stored, diag);
}

static void sql_fact(Request *r, TextFiles files, int fact) {
    EACH (file, files) {
        SQL(r, file == files.items ? "[" : ", ");
        sql_expr(r, expr_constant(r->arena, file->constants.items[fact], NOWHERE));
    }
    SQL(r, "][c%d + 1]", FILE_PLACE_ID);
}

static bool sql_group(Request *r, const Rel *scan, const ParquetGroup *group, Diag *diag) {
    for (size_t i = 0; i < scan->fields.count; i++) {
        SQL(r, i ? ", " : "SELECT ");
        if (group->values.items[i]) {
            sql_expr(r, group->values.items[i]);
        } else if (scan->notes->live[i]) {
            sql_fact(r, group->files, scan->files.set->input.origins[i].index);
        } else {
            sql_expr(r, expr_null(r->arena, scan->fields.items[i].type));
        }
        SQL(r, " AS c%d", scan->fields.items[i].id);
    }
    SQL(r, " FROM (");
    TRY(sql_stored_scan(r, scan, group, diag));
    SQL(r, ")%s", group->screen ? " WHERE " : "");
    if (group->screen) sql_expr(r, group->screen);
    return true;
}

bool sql_file_scan(Request *r, const Rel *scan, Diag *diag) {
    const ListedFiles *list = scan->files.list;
    EACH (group, list->groups) {
        if (group > list->groups.items) SQL(r, " UNION ALL ");
        TRY(sql_group(r, scan, group, diag));
    }
    if (list->groups.count) return true;
    EACH (field, scan->fields) {
        SQL(r, field == scan->fields.items ? "SELECT " : ", ");
        sql_expr(r, expr_null(r->arena, field->type));
        SQL(r, " AS c%d", field->id);
    }
    SQL(r, " LIMIT 0");
    return true;
}

// Reads one of the scan's fields, or with a null `field` all of them.
static bool read_through(Engine *engine, const Rel *scan, const ParquetGroup *group,
                         const Field *field, Diag *diag) {
    Request *r = request_open(engine);
    Str columns = field ? str_format(r->arena, "c%d", field->id) : STR("COLUMNS(*)");
    SQL(r, "SELECT max(hash(%.*s)) FROM (", STR_ARG(columns));
    duckdb_result *result;
    bool ok = sql_group(r, scan, group, diag);
    SQL(r, ")");
    ok = ok && request_run(r, &result, diag);
    arena_close(r->arena);
    return ok;
}

static void name_bad_column(Engine *engine, const Rel *scan, const ParquetGroup *file, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str place = file->files.items[0].path;
    EACH (field, scan->fields) {
        if (diag->code == E_CORRUPT) break;
        if (read_through(engine, scan, file, field, diag)) continue;
        place = str_format(arena, "%.*s, column %.*s", STR_ARG(place), STR_ARG(field->name));
        break;
    }
    const char *limit = scan->files.set->input.rejects.option;
    if (limit && diag->code != E_CORRUPT) {
        Diag cause = *diag;
        diag_set(diag, E_TOO_MANY_REJECTS, cause.pos, "%s", cause.message);
        diag_hint(diag, "To drop such rows, raise %s.", limit);
    }
    diag_at(diag, scan->pos, blame_file(diag, place, false));
    arena_close(arena);
}

bool find_bad_file(Engine *engine, const Rel *scan, Diag *diag) {
    if (diag->code == E_TOO_MANY_REJECTS) return false;
    EACH (group, scan->files.list->groups) {
        EACH (file, group->files) {
            ParquetGroup alone = {{file, 1, 1}, group->columns, group->values, NULL};
            Diag found = {0};
            if (read_through(engine, scan, &alone, NULL, &found) ||
                (group->screen && found.code != E_CORRUPT))
                continue;
            *diag = found;
            name_bad_column(engine, scan, &alone, diag);
            return true;
        }
    }
    return false;
}
