// Draws advice from a stage's plan, its table and what was measured.
#include "exec/record/internal.h"
#include "load/load.h"
#include "plan/bounds.h"
#include "plan/passes.h"

enum {
    LEAST_JUDGED_BUCKET_ROWS = 100,  // On average. With fewer, chance alone looks like skew.
    SKEW_PERCENT = 180,              // Of the average bucket.
    SMALL_FILE_BYTES = 4 << 20,
    MOST_SMALL_FILES = 16,  // For each partition.
};

void add_advice(const Sketch *d, const Stage *stage, const char *kind, Str message, Str hint) {
    if (json_find(d->advised, message)) return;
    json_put(d->advised, message, json_true());
    const json_t *first = json_array_get(json_object_get(stage_json(d, stage), "operators"), 0);
    json_array_append_new(
        json_object_get(d->graph, "advice"),
        json_pack("{ss so* so* sI sI}", "kind", kind, "message", json_of_str(message), "hint",
                  json_of_str(hint), "stage", (json_int_t)stage_id(d, stage), "line",
                  json_get_integer(first, "line")));
}

static void advise_on_skew(const Sketch *d, const Stage *stage, const json_t *table) {
    const json_t *buckets = json_object_get(table, "buckets");
    uint64_t count = json_array_size(buckets), all = 0, most = 0, empty = 0;
    EACH_JSON (bucket, buckets) {
        uint64_t rows = (uint64_t)json_integer_value(bucket);
        all += rows;
        most = MAX(most, rows);
        empty += !rows;
    }
    Str layout = json_get_str(table, "distribution");
    if (count < 2 || all < count * LEAST_JUDGED_BUCKET_ROWS ||
        most * count * 100 < all * SKEW_PERCENT || str_starts_with(layout, STR("ROUND")))
        return;
    bool is_new = str_is(json_get_str(table, "of"), "written");
    add_advice(
        d, stage, "skew",
        str_format(d->arena,
                   "%.*s is skewed by %.*s: one bucket holds %.0f%% of %s, %.1f times the average",
                   STR_ARG(json_get_str(table, "name")), STR_ARG(layout),
                   100.0 * (double)most / (double)all, is_new ? "the new rows" : "its rows",
                   (double)(most * count) / (double)all),
        empty * 2 >= count
            ? str_format(d->arena,
                         "The key reaches only %s. Distribute on a column with more distinct "
                         "values, or round robin.",
                         amount_text(d->arena, count - empty, "bucket"))
            : STR("The key has few values, or some, perhaps null or a default, have many of the "
                  "rows. "
                  "Add a column to it, or distribute round robin."));
}

static void advise_on_files(const Sketch *d, const Stage *stage, const json_t *entry) {
    const Table *table = stage->nodes.items[0]->table;
    Str name = json_get_str(entry, "name");
    uint64_t untagged = (uint64_t)json_get_integer(entry, "untagged_files"), small = 0;
    EACH (file, table->files) small += file->size < SMALL_FILE_BYTES;
    Str hint = str_format(d->arena, "Run: tarn optimize %.*s", STR_ARG(name));
    if (str_is(table->name.database, TEMP_DATABASE)) return;
    if (untagged && table->layout.distribution_key.count) {
        add_advice(d, stage, "untagged_files",
                   str_format(d->arena,
                              "%.*s has %s with no bucket tags, so no bucket there can be skipped "
                              "or joined in place",
                              STR_ARG(name), amount_text(d->arena, untagged, "file")),
                   hint);
    }
    if (small > MOST_SMALL_FILES * MAX(partition_count(table), 1)) {
        add_advice(d, stage, "small_files",
                   str_format(d->arena, "%.*s has %s files under 4 MB", STR_ARG(name),
                              count_text(d->arena, small)),
                   hint);
    }
}

static bool computes_on(const Expr *e, Fields columns) {
    if (!expr_reads(e, columns) || expr_hashed_column(e, columns)) return false;
    bool computes = e->kind == EXPR_CALL || e->kind == EXPR_CASE || e->kind == EXPR_COALESCE;
    EACH (arg, e->args) computes |= computes_on(*arg, columns);
    return computes;
}

static Fields partition_fields(Arena *arena, const Rel *scan) {
    const Layout *layout = &scan->table->layout;
    Fields fields = {0};
    if (layout->ranges.partitioned)
        APPEND(arena, &fields, scan->fields.items[layout->ranges.column]);
    EACH (column, layout->partition_columns) APPEND(arena, &fields, scan->fields.items[*column]);
    return fields;
}

// Says nothing where the filter is right: it wants every partition, or skips buckets instead.
static void advise_on_partitions(const Sketch *d, const Stage *stage, const Rel *scan) {
    Arena *arena = d->arena;
    size_t count = partition_count(scan->table);
    const Expr *demand = count > 1 ? demand_of(arena, scan) : NULL;
    if (!demand || scan->notes->scan.partitions < count || scan->notes->scan.kept_buckets) return;
    Fields columns = partition_fields(arena, scan);
    Str key = partitioning_text(arena, scan->table), why;
    Str tested = names_text(arena, column_names(arena, scan, EXPRS(arena, demand)));
    const char *hint = "Add a test of the partition column, if the query allows one.";
    bool is_alone = false;
    Exprs tests = expr_conjuncts(arena, demand);
    EACH (test, tests) is_alone |= (*test)->has_column && expr_is_over(*test, columns);
    if (!tested.len) return;
    if (!expr_reads(demand, columns)) {
        why = str_format(arena, "it tests %.*s, and the table is partitioned by %.*s",
                         STR_ARG(tested), STR_ARG(key));
    } else if (!is_alone) {
        why = str_format(arena, "it tests %.*s only together with other columns", STR_ARG(key));
        hint = "Join a test of the partition column alone to the rest with AND.";
    } else if (scan->table->layout.ranges.partitioned && computes_on(demand, columns)) {
        why = str_format(arena, "it tests a function of %.*s", STR_ARG(key));
        hint = "Compare the column itself with a range of values.";
    } else {
        return;
    }
    add_advice(d, stage, "no_partition_eliminated",
               str_format(arena, "the filter skips none of the %zu partitions of %.*s: %.*s", count,
                          STR_ARG(scan_name(arena, scan)), STR_ARG(why)),
               str_from(hint));
}

static void advise_on_rejects(const Sketch *d, const Stage *stage, const Rel *scan) {
    uint64_t rejected = d->measures->sources[scan->notes->number].counts[ROWS_REJECTED];
    if (!rejected) return;
    add_advice(
        d, stage, "rejected_rows",
        str_format(d->arena, "%s of %.*s %s rejected", amount_text(d->arena, rejected, "row"),
                   STR_ARG(scan_name(d->arena, scan)), rejected == 1 ? "was" : "were"),
        STR("To see the first, run without silent, REJECT_VALUE or MAXERRORS. T-SQL can "
            "keep them all with REJECTED_ROW_LOCATION or ERRORFILE."));
}

// Spilling is counted for a whole query, and is put down to its last stage.
static void advise_on_spills(const Sketch *d, const Stage *stage) {
    uint64_t bytes = d->measures->spilled_bytes[stage->pipeline];
    bool is_last =
        stage + 1 == d->stages.items + d->stages.count || stage[1].pipeline != stage->pipeline;
    if (!bytes || !is_last) return;
    add_advice(
        d, stage, "spill",
        str_format(d->arena, "the query that ends in stage %zu spilled %s to disk",
                   stage_id(d, stage), bytes_text(d->arena, bytes)),
        str_format(d->arena, "It had %s. Give it more with --memory, or select fewer columns.",
                   bytes_text(d->arena, d->work->connection->runtime->memory_bytes)));
}

void advise_on_stage(const Sketch *d, const Stage *stage, const json_t *table) {
    advise_on_spills(d, stage);
    if (table) advise_on_skew(d, stage, table);
    if (stage->write) return;
    const Rel *first = stage->nodes.items[0];
    if (table) advise_on_files(d, stage, table);
    if (first->kind == REL_TABLE && !table_is_hidden(first->table))
        advise_on_partitions(d, stage, first);
    if (first->kind == REL_EXTRACT) advise_on_rejects(d, stage, first);
    if (first->kind == REL_JOIN) advise_on_join(d, stage);
}
