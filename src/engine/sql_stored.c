// The SQL that finds a column in Parquet files, and brings its values to the layout of their type.
#include "base/shape.h"
#include "convert/enclose.h"
#include "engine/files.h"
#include "expr/letter_case.h"

// A writer may have left a variant as a struct of its two encoded parts. $ is the value.
#define VARIANT_AS_JSON                                                        \
    "(CASE WHEN variant_typeof(variant_extract($, 'metadata')) = 'BLOB' THEN " \
    "variant_bytes_to_variant(variant_extract($, 'metadata')::BLOB || "        \
    "variant_extract($, 'value')::BLOB) ELSE $ END)::JSON::VARCHAR"

void sql_pattern(Request *r, const char *pattern, Str value) {
    for (const char *c = pattern; *c; c++)
        *c == '$' ? builder_add(&r->sql, value) : builder_char(&r->sql, *c);
}

static void add_quoted_name(Builder *out, Str name) {
    add_enclosed(out, '"', name, '"');
    builder_char(out, ' ');
}

static void add_stored_type(Builder *out, Type type, const ColumnStorage *storage) {
    ShapeKind kind = shape_kind(type);
    if (!kind) {
        bool is_zoned = type.kind == TYPE_TIMESTAMP && stored_form(storage) != FORM_UNZONED;
        builder_add(out, is_zoned                               ? STR("TIMESTAMPTZ")
                         : stored_form(storage) == FORM_VARIANT ? STR("VARIANT")
                                                                : sql_type(out->arena, type));
        return;
    }
    Columns parts = stored_parts(type);
    if (kind != SHAPE_SQL_ARRAY)
        builder_add(out, kind == SHAPE_STRUCT ? STR("STRUCT(") : STR("MAP("));
    for (size_t i = 0; i < parts.count; i++) {
        if (i) builder_add(out, STR(", "));
        if (kind == SHAPE_STRUCT) add_quoted_name(out, storage_part(storage, i)->name);
        add_stored_type(out, parts.items[i].type, storage_part(storage, i));
    }
    builder_add(out, kind == SHAPE_SQL_ARRAY ? STR("[]") : STR(")"));
}

// The elements of arrays and maps have no ids, so DuckDB finds the fields in those by name. It
// makes a variant of a struct only by that way too.
void sql_schema_entry(Request *r, const Column *column, Str alias) {
    const ColumnStorage *storage = column->storage;
    Builder type = {.arena = r->arena};
    add_stored_type(&type, column->type, storage);
    storage && storage->mapping == MAPPING_BY_ID ? SQL(r, "%d", storage->id)
                                                 : sql_string(&r->sql, name_in_files(column));
    SQL(r, ": {name: ");
    sql_string(&r->sql, alias);
    SQL(r, ", type: ");
    sql_string(&r->sql, builder_str(&type));
    SQL(r, ", default_value: NULL");
    bool has_fields =
        shape_kind(column->type) == SHAPE_STRUCT && !storage_has_form(storage, FORM_VARIANT);
    Columns fields = has_fields ? shape_parts(column->type) : (Columns){0};
    for (size_t i = 0; i < fields.count; i++) {
        Column field = {.type = fields.items[i].type, .storage = storage_part(storage, i)};
        SQL(r, i ? ", " : ", children: MAP {");
        sql_schema_entry(r, &field, name_in_files(&field));
    }
    SQL(r, fields.count ? "}}" : "}");
}

static bool copy_times(Call *call) {
    memcpy(call->result.data, call->args[0].data, call->rows * sizeof(int64_t));
    return true;
}

// A time with a zone has the bits of its time in UTC. DuckDB's ways to drop the zone take longer
// than the scan.
static const Function stored_time = {"time", .kernel = copy_times, .safe = true};

// Other engines have dates before the year 1 and after 9999, which no kernel expects.
static void sql_time(Request *r, Str value, Type type, StoredForm form, TimeSource times) {
    bool is_date = type.kind == TYPE_DATE, checks_range = times == TIMES_UNCHECKED;
    if (checks_range) {
        sql_pattern(r, "CASE WHEN NOT isfinite($) OR ", value);
        sql_pattern(r, is_date ? "$::DATE - DATE '1970-01-01'" : "epoch_us($)", value);
        SQL(r, " NOT BETWEEN %lld AND %lld", (long long)type_min(type), (long long)type_max(type));
        SQL(r, " THEN error('it holds a date outside the years 1 to 9999') ELSE ");
    }
    if (is_date || form != FORM_PLAIN || times != TIMES_OWN) {
        sql_pattern(r, is_date ? "$::DATE" : "make_timestamp(epoch_us($))", value);
    } else {
        sql_open_kernel(r, &stored_time, NULLABLE(TIMESTAMP), NULLABLE(TIMESTAMP));
        sql_pattern(r, "$::TIMESTAMPTZ)", value);
    }
    if (checks_range) SQL(r, " END");
}

typedef struct {
    Request *request;
    TimeSource times;
} Reading;

static bool to_ulong(Call *call) {
    EACH_ROW (row, call) {
        Int128 n = ARG(call, 0, Wide)[row];
        if (n >> 64)
            return FAIL(call->diag, E_OVERFLOW, NOWHERE, "a stored number does not fit a ulong");
        RESULT(call, uint64_t)[row] = (uint64_t)n;
    }
    return true;
}

// DuckDB's own lower() and cast take several times as long as the scan. They count as safe since
// what they refuse is a damaged file, whichever rows are wanted.
static const Function stored_guid = {"guid", .kernel = letter_case_kernel, .variant = CASE_LOWER,
                                     .safe = true};
static const Function stored_ulong = {"ulong", .kernel = to_ulong, .safe = true};

static void sql_leaf(const Reading *reading, Str value, Type type, StoredForm form) {
    Request *r = reading->request;
    Str name = sql_type(r->arena, type);
    if (form == FORM_VARIANT) {
        sql_pattern(r, VARIANT_AS_JSON, value);
    } else if (type.kind == TYPE_TIMESTAMP || type.kind == TYPE_DATE) {
        sql_time(r, value, type, form, reading->times);
    } else if (type.kind == TYPE_GUID) {
        sql_open_kernel(r, &stored_guid, NULLABLE(STRING), NULLABLE(STRING));
        sql_pattern(r, "$::VARCHAR)", value);
    } else if (type.kind == TYPE_UINT64 && form != FORM_VOID) {
        sql_open_kernel(r, &stored_ulong, type_nullable(DECIMAL(20, 0), true), NULLABLE(UINT64));
        sql_pattern(r, "$::DECIMAL(20, 0))", value);
    } else {
        sql_pattern(r, form == FORM_VOID ? "NULL" : "$", value);
        SQL(r, "::%.*s", STR_ARG(name));
    }
}

static void sql_plain(const Reading *reading, Str value, Type type, const ColumnStorage *storage,
                      int depth);

// Of a struct, or a map's entry.
static void sql_plain_parts(const Reading *reading, Str value, Columns parts,
                            const ColumnStorage *storage, int depth) {
    Request *r = reading->request;
    for (size_t i = 0; i < parts.count; i++) {
        SQL(r, "%sp%zu := ", i ? ", " : "struct_pack(", i);
        Str part = str_format(r->arena, "struct_extract_at(%.*s, %zu)", STR_ARG(value), i + 1);
        sql_plain(reading, part, parts.items[i].type, storage_part(storage, i), depth);
    }
    SQL(r, ")");
}

// A map becomes a list of structs.
static void sql_plain(const Reading *reading, Str value, Type type, const ColumnStorage *storage,
                      int depth) {
    Request *r = reading->request;
    ShapeKind kind = shape_kind(type);
    if (!kind) {
        sql_leaf(reading, value, type, stored_form(storage));
    } else if (kind == SHAPE_STRUCT) {
        sql_pattern(r, "CASE WHEN $ IS NOT NULL THEN ", value);
        sql_plain_parts(reading, value, shape_parts(type), storage, depth);
        SQL(r, " END");
    } else {
        Str element = str_format(r->arena, "e%d", depth);
        SQL(r, "list_transform(%s(%.*s), lambda e%d: ", kind == SHAPE_SQL_MAP ? "map_entries" : "",
            STR_ARG(value), depth);
        kind == SHAPE_SQL_MAP
            ? sql_plain_parts(reading, element, stored_parts(type), storage, depth + 1)
            : sql_plain(reading, element, sequence_element(type), storage_part(storage, 0),
                        depth + 1);
        SQL(r, ")");
    }
}

void sql_stored_value(Request *r, Str value, Type type, const ColumnStorage *storage,
                      TimeSource times) {
    if (type_is_complex(type)) SQL(r, "pack_nested_%d(%d, ", r->engine->number, type.shape);
    sql_plain(&(Reading){r, times}, value, type, storage, 0);
    if (type_is_complex(type)) SQL(r, ")");
}
