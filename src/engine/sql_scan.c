// Writes the scan of a table's kept files as DuckDB's SQL.
#include "delta/paths.h"
#include "engine/files.h"
#include "engine/pieces.h"
#include "parquet/outline.h"
#include "table/change/row_id.h"
#include "table/writer.h"

typedef LIST(const ScanFile *) FileGroup;

// A function of a row's id: whether no deletion vector masks the row.
typedef struct {
    Function function;
    roaring_bitmap_t **deleted;  // For each of the table's files.
} Unmasked;

// The files that one call of read_parquet reads.
typedef struct {
    FileGroup files;
    Portions portions;
    const Expr *demand;  // Null if all rows are wanted.
} Reading;

static const DataFile *file_of(const Rel *scan, const Portion *portion) {
    return scan->notes->scan.files.items[portion->file].file;
}

// A partition column is in the log, not in the files.
static void sql_partition_value(Request *r, const Rel *scan, Portions portions, int place) {
    Values values = {0};
    EACH (portion, portions)
        APPEND(r->arena, &values, file_of(scan, portion)->partition.items[place]);
    sql_by_portion(r, values);
}

static void sql_row_id(Request *r, const Rel *scan, Portions portions) {
    Values firsts = {0};
    EACH (portion, portions)
        APPEND(r->arena, &firsts,
               value_integer(TYPE(INT64), first_row_id(scan->table, file_of(scan, portion))));
    sql_by_portion(r, firsts);
    SQL(r, " | ");
    sql_row_number(r, portions);
}

// How the files' columns are found. A schema is the last resort: with one, DuckDB reads no
// statistics from the files to plan by.
typedef enum { ALL_HAVE_COLUMNS, SOME_HAVE_COLUMNS, BY_SCHEMA } Matching;

// Statistics show that a file has a column. Another engine may also count nulls in one that it
// lacks.
static bool shows_column(const DataFile *file, size_t place) {
    int64_t nulls = file->stats ? file->stats[place].nulls : -1;
    return nulls >= 0 && (is_own_file(file) || nulls < file->rows);
}

static Matching column_matching(FileGroup files, size_t place) {
    size_t count = 0;
    EACH (kept, files) count += shows_column((*kept)->file, place);
    return count == files.count ? ALL_HAVE_COLUMNS : count ? SOME_HAVE_COLUMNS : BY_SCHEMA;
}

static bool is_in_files(const Rel *scan, size_t place) {
    return stored_form(scan->table->columns.items[place].storage) != FORM_VOID &&
           !ints_contain(scan->table->layout.partition_columns, (int)place);
}

// Without a schema, every file is read as if it had the types of the first.
static bool has_one_type(const Column *column) {
    const ColumnStorage *storage = column->storage;
    return !storage || (storage->mapping != MAPPING_BY_ID && !storage->widened &&
                        storage->form != FORM_VARIANT && !storage->parts.count);
}

static Matching choose_matching(const Rel *scan, FileGroup files) {
    Matching matching = ALL_HAVE_COLUMNS;
    for (size_t i = 0; i < scan->table->columns.count; i++) {
        const Column *column = &scan->table->columns.items[i];
        Str name = name_in_files(column);
        if (str_equal_fold(name, STR("file_index")) ||
            str_equal_fold(name, STR("file_row_number")) || memchr(name.ptr, '"', name.len) ||
            memchr(name.ptr, 0, name.len))
            return BY_SCHEMA;
        if (!scan->notes->live[i] || !is_in_files(scan, i)) continue;
        Matching own = has_one_type(column) ? column_matching(files, i) : BY_SCHEMA;
        matching = MAX(matching, own);
    }
    return matching;
}

// Statistics that were edited may show a column that is in no file.
static bool names_live_columns(Request *r, const Rel *scan, KnownFile known) {
    Arena *arena = arena_open(r->arena);
    InFile *file;
    Str footer;
    Outline outline;
    bool ok =
        store_open_known(r->engine->store, known, READ_FOOTER_FIRST, arena, &file, &(Diag){0}) &&
        footer_bytes(arena, file, &footer, &(Diag){0}) && footer_outline(footer, &outline);
    for (size_t i = 0; ok && i < scan->table->columns.count; i++) {
        Str name = name_in_files(&scan->table->columns.items[i]);
        ok = !scan->notes->live[i] || !is_in_files(scan, i) ||
             memmem(outline.schema.ptr, outline.schema.len, name.ptr, name.len);
    }
    arena_close(arena);
    return ok;
}

// Whether DuckDB sees the column in `test`, and might skip row groups by it.
static bool exposes(const Expr *test, int column) {
    if (test->kind == EXPR_COLUMN) return test->column == column;
    TRY(test->kind != EXPR_CALL || test->function->sql);
    EACH (arg, test->args) {
        if (exposes(*arg, column)) return true;
    }
    return false;
}

// A bound that could be read lies within the years that tarn has.
static TimeSource time_source(FileGroup files, size_t place, bool is_tested) {
    bool are_own = true;
    EACH (kept, files) {
        const DataFile *file = (*kept)->file;
        const ColumnStats *stats = file->stats ? &file->stats[place] : &(ColumnStats){0};
        if (!is_own_file(file) && !(stats->has_min && stats->has_max)) return TIMES_UNCHECKED;
        are_own &= is_own_file(file);
    }
    return are_own && !is_tested ? TIMES_OWN : TIMES_IN_RANGE;
}

// Left alone, DuckDB would take the scan for one row, and so build joins on the wrong side.
static void sql_file_schema(Request *r, const Rel *scan, FileGroup files) {
    enum { GUESSED_ROW_BYTES = 50 };
    size_t entries = 0;
    for (size_t i = 0; i < scan->table->columns.count; i++) {
        if (!scan->notes->live[i] || !is_in_files(scan, i)) continue;
        SQL(r, entries++ ? ", " : ", schema = MAP {");
        sql_schema_entry(r, &scan->table->columns.items[i], str_format(r->arena, "f%zu", i));
    }
    if (!entries) {
        SQL(r, ", schema = MAP {");
        sql_schema_entry(r, &(Column){STR("no column"), .type = TYPE(INT32)}, STR("f"));
    }
    double rows = 0;
    EACH (kept, files) {
        const DataFile *file = (*kept)->file;
        rows += (double)(file->rows >= 0 ? file->rows : MAX(file->size, 0) / GUESSED_ROW_BYTES);
    }
    SQL(r, "}, explicit_cardinality = %.0f", MIN(rows, 1e15));
}

static void sql_stored_column(Request *r, const Rel *scan, Reading reading, Matching matching,
                              size_t place) {
    const Column *column = &scan->table->columns.items[place];
    if (!is_in_files(scan, place)) {
        Str type = sql_type(r->arena, column->type);
        SQL(r, "NULL::%.*s", STR_ARG(type));
        return;
    }
    Str name = matching == BY_SCHEMA ? str_format(r->arena, "f%zu", place) : name_in_files(column);
    bool is_tested = reading.demand && exposes(reading.demand, scan->fields.items[place].id);
    sql_stored_value(r, str_format(r->arena, "f.\"%.*s\"", STR_ARG(name)), column->type,
                     column->storage, time_source(reading.files, place, is_tested));
}

static void sql_fields(Request *r, const Rel *scan, Reading reading, Matching matching) {
    size_t written = 0;
    for (size_t i = 0; i < scan->fields.count; i++) {
        if (!scan->notes->live[i]) continue;
        int place = ints_find(scan->table->layout.partition_columns, (int)i);
        SQL(r, written++ ? ", " : "SELECT ");
        if (i == scan->table->columns.count) {
            sql_row_id(r, scan, reading.portions);
        } else if (place >= 0) {
            sql_partition_value(r, scan, reading.portions, place);
        } else {
            sql_stored_column(r, scan, reading, matching, i);
        }
        SQL(r, " AS c%d", scan->fields.items[i].id);
    }
    if (!written) SQL(r, "SELECT 1");
}

static bool find_file(Request *r, const Table *table, const DataFile *file, Str *out, Diag *diag) {
    *out = data_file_path(r->arena, table, file);
    return !file->elsewhere ||
           delta_file_path(r->engine->store, table->folder, file->add, r->arena, out, diag);
}

static bool list_reads(Request *r, const Rel *scan, FileReads *reads, Diag *diag) {
    *reads = (FileReads){.demand = scan_demand(r->arena, scan)};
    EACH (kept, scan->notes->scan.files) {
        ReadFile read = {.file.size = (uint64_t)MAX(kept->file->size, 0),
                         .place = reads->files.count,
                         .ranges = kept->ranges};
        TRY(find_file(r, scan->table, kept->file, &read.file.path, diag) &&
            refuse_julian_days(r, scan, kept->file, read.file, diag));
        APPEND(r->arena, &reads->files, read);
    }
    for (size_t i = 0; i < scan->table->columns.count; i++) {
        const Column *column = &scan->table->columns.items[i];
        if (!scan->notes->live[i] || !is_in_files(scan, i)) continue;
        Fields fields = {&scan->fields.items[i], stored_form(column->storage) != FORM_VARIANT, 1};
        APPEND(r->arena, &reads->columns,
               (ReadColumn){.column = column, .fields = fields, .type = column->type});
    }
    return true;
}

// With masks, the row's id follows as column 0, which no field has.
static void sql_files(Request *r, const Rel *scan, const FileReads *reads, FileGroup files) {
    Reading reading = {.files = files, .demand = reads->demand};
    EACH (kept, files)
        add_portions(r->arena, reads, (size_t)(*kept - scan->notes->scan.files.items),
                     &reading.portions);
    assert(reading.portions.count);
    const Portion *first = reading.portions.items;
    Matching matching = choose_matching(scan, files);
    if (matching == ALL_HAVE_COLUMNS && !is_own_file(file_of(scan, first)) &&
        !names_live_columns(r, scan, reads->files.items[first->file].file))
        matching = BY_SCHEMA;
    sql_fields(r, scan, reading, matching);
    if (files.items[0]->file->deleted_rows) {
        SQL(r, ", ");
        sql_row_id(r, scan, reading.portions);
        SQL(r, " AS c0");
    }
    sql_read_portions(r, reading.portions);
    if (matching == SOME_HAVE_COLUMNS) SQL(r, ", union_by_name = true");
    if (matching == BY_SCHEMA) sql_file_schema(r, scan, files);
    SQL(r, ") AS f");
    EACH (range, files.items[0]->ranges) {
        SQL(r, range == files.items[0]->ranges.items ? " WHERE " : " OR ");
        sql_row_number(r, reading.portions);
        SQL(r, " BETWEEN %lld AND %lld", (long long)range->first, (long long)range->end - 1);
    }
}

static bool test_unmasked(Call *call) {
    RowCursor deleted = {.sets = ((const Unmasked *)call->function)->deleted};
    for (size_t row = 0; row < call->rows; row++)
        RESULT(call, bool)[row] = !row_cursor_holds(&deleted, ARG(call, 0, int64_t)[row]);
    return true;
}

typedef struct {
    Store *store;
    const Table *table;
    FileGroup files;
    Unmasked *unmasked;
} Masks;

static bool read_mask(void *context, size_t index, Arena *arena, Diag *diag) {
    const Masks *m = context;
    const DataFile *file = m->files.items[index]->file;
    return table_deleted_rows(m->store, m->table, file, arena,
                              &m->unmasked->deleted[file - m->table->files.items], diag);
}

static bool sql_masked_files(Request *r, const Rel *scan, const FileReads *reads, FileGroup files,
                             Unmasked *unmasked, Diag *diag) {
    Masks masks = {r->engine->store, scan->table, files, unmasked};
    TRY(store_run_errands(masks.store, scan->table->folder, files.count, read_mask, &masks,
                          r->arena, diag));
    SQL(r, "SELECT * EXCLUDE (c0) FROM (");
    sql_files(r, scan, reads, files);
    SQL(r, ") WHERE ");
    const Expr *id = expr_column(r->arena, 0, TYPE(INT64), scan->pos);
    sql_expr(r, expr_call(r->arena, &unmasked->function, TYPE(BOOL), EXPRS(r->arena, id), id->pos));
    return true;
}

typedef LIST(FileGroup) FileGroups;

// DuckDB takes every file for as large as the first. Too high a guess costs less than too low.
static void lead_with_typical_file(FileGroup files) {
    int64_t total = 0;
    EACH (kept, files) total += (*kept)->file->size;
    int64_t mean = total / (int64_t)files.count;
    EACH (kept, files) {
        const ScanFile *first = files.items[0], *other = *kept;
        if (other->file->size < mean ||
            (first->file->size >= mean && first->file->size <= other->file->size))
            continue;
        *kept = first;
        files.items[0] = other;
    }
}

// Whole files are read together, with or without masks, and each other one by its own ranges.
static FileGroups group_files(Arena *arena, const Scan *scan) {
    FileGroups groups = {0};
    FileGroup whole[2] = {0};
    EACH (kept, scan->files) {
        FileGroup *group =
            kept->ranges.count ? PUSH(arena, &groups) : &whole[kept->file->deleted_rows > 0];
        APPEND(arena, group, kept);
    }
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        if (!whole[i].count) continue;
        lead_with_typical_file(whole[i]);
        APPEND(arena, &groups, whole[i]);
    }
    return groups;
}

// The same scan, of only the files that are read.
static const Rel *narrow_scan(Arena *arena, const Rel *whole, const FileReads *reads) {
    Rel *scan = arena_copy(arena, whole, sizeof *whole);
    scan->notes = CLONE(arena, *whole->notes);
    scan->notes->scan = (Scan){0};
    EACH (read, reads->files)
        APPEND(arena, &scan->notes->scan.files, whole->notes->scan.files.items[read->place]);
    return scan;
}

static bool sql_table_rows(Request *r, const void *whole, const FileReads *reads, Diag *diag) {
    const Rel *scan = narrow_scan(r->arena, whole, reads);
    FileGroups groups = group_files(r->arena, &scan->notes->scan);
    Unmasked *unmasked = CLONE(
        r->arena, (Unmasked){{.name = "unmasked", .kernel = test_unmasked, .safe = true},
                             NEW_ARRAY(r->arena, roaring_bitmap_t *, scan->table->files.count)});
    EACH (files, groups) {
        if (files > groups.items) SQL(r, " UNION ALL ");
        if (files->items[0]->file->deleted_rows) {
            TRY(sql_masked_files(r, scan, reads, *files, unmasked, diag));
        } else {
            sql_files(r, scan, reads, *files);
        }
    }
    if (groups.count) return true;
    EACH (field, scan->fields) {
        Str type = sql_type(r->arena, field->type);
        SQL(r, "%s NULL::%.*s AS c%d", field == scan->fields.items ? "SELECT" : ",", STR_ARG(type),
            field->id);
    }
    SQL(r, " WHERE false");
    return true;
}

// The demand's tests that DuckDB would move into a scan of its own.
static const Expr *safe_demand(Arena *arena, const Expr *demand, Fields live) {
    Exprs tests = expr_conjuncts(arena, demand), safe = {0};
    EACH (test, tests) {
        if (!(*test)->can_fail && expr_is_over(*test, live)) APPEND(arena, &safe, *test);
    }
    return safe.count ? expr_logic(arena, EXPR_AND, safe) : NULL;
}

bool sql_scan(Request *r, const Rel *scan, Diag *diag) {
    ParquetScan rows = {.write = sql_table_rows, .context = scan, .pos = scan->pos};
    for (size_t i = 0; i < scan->fields.count; i++) {
        if (scan->notes->live[i]) APPEND(r->arena, &rows.fields, scan->fields.items[i]);
    }
    TRY(list_reads(r, scan, &rows.reads, diag));
    rows.filter = safe_demand(r->arena, rows.reads.demand, rows.fields);
    return sql_parquet_scan(r, &rows, diag);
}
