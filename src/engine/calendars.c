// Spark before 3.0, and later ones in their LEGACY mode, store the days before October 1582 in the
// Julian calendar, and say so only in the file's footer. Read as they are, those days would shift.
#include "convert/calendar.h"
#include "engine/files.h"
#include "parquet/footer_reader.h"
#include "table/writer.h"

static bool reaches_julian_days(const DataFile *file, size_t place) {
    const ColumnStats *stats = file->stats ? &file->stats[place] : NULL;
    TRY(stats && stats->has_min);
    int64_t first_gregorian_day = days_from_civil(1582, 10, 15);
    if (stats->min.type.kind == TYPE_DATE) return stats->min.integer < first_gregorian_day;
    return stats->min.type.kind == TYPE_TIMESTAMP &&
           stats->min.integer < first_gregorian_day * DAY_US;
}

// As Spark's DataSourceUtils.getRebaseSpec decides it.
static bool is_julian(const Footer *footer, Str column) {
    bool is_int96 = false;
    EACH (leaf, footer->leaves)
        is_int96 |= leaf->physical == PHYSICAL_INT96 && str_equal(leaf->name, column);
    Str version = footer_value(footer, STR("org.apache.spark.version"));
    Str mark =
        is_int96 ? STR("org.apache.spark.legacyINT96") : STR("org.apache.spark.legacyDateTime");
    return footer_value(footer, mark).ptr ||
           (version.ptr && str_compare(version, is_int96 ? STR("3.1.0") : STR("3.0.0")) < 0);
}

static bool check_column(Store *store, KnownFile known, const Column *column, Arena *arena,
                         Diag *diag) {
    InFile *file;
    Footer footer;
    TRY(store_open_known(store, known, READ_FOOTER_FIRST, arena, &file, diag) &&
        footer_read(arena, file, &footer, diag));
    if (!is_julian(&footer, name_in_files(column))) return true;
    diag_set(
        diag, E_UNSUPPORTED, NOWHERE,
        "Spark's legacy calendar is not supported: in %s, column '%.*s' has days before 1582-10-15",
        diag_show(known.path).text, STR_ARG(column->name));
    diag_hint(diag,
              "Have Spark rewrite the table, with its RebaseModeInWrite settings at CORRECTED.");
    return false;
}

// A change may write all of a row anew.
bool refuse_julian_days(Request *r, const Rel *scan, const DataFile *file, KnownFile known,
                        Diag *diag) {
    bool ok = true;
    for (size_t i = 0; ok && !is_own_file(file) && i < scan->table->columns.count; i++) {
        if (!(scan->notes->live[i] || scan->numbers_rows) || !reaches_julian_days(file, i))
            continue;
        Arena *arena = arena_open(r->arena);
        ok = check_column(r->engine->store, known, &scan->table->columns.items[i], arena, diag);
        arena_close(arena);
    }
    return ok;
}
