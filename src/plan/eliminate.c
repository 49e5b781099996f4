// Drops the partitions, buckets and files of a scan that can hold no demanded row.
#include <stdlib.h>

#include "catalog/bucket.h"
#include "catalog/ranges.h"
#include "plan/bounds.h"
#include "plan/passes.h"

enum {
    MOST_KEYS = 1 << 16,      // Past this, a key's combinations reach every bucket anyway.
    MOST_RANGED_FILES = 100,  // Past this, one scan of whole files beats a range for each.
};

typedef struct {
    Values values;
    size_t place;  // In the layout.
    const Value *answers;
} Partition;

typedef struct {
    Arena *arena;
    const Table *table;
    const Expr *demand;
    Bounds bounds;
    LIST(Partition) partitions;  // In order of their values.
    RangeMap ranges;
    int *kept_below;  // For each range and one more, how many before it are kept; or null.
    bool *kept_partitions, *kept_buckets;  // Null to keep all.
} Elimination;

static int compare_partitions(const void *a, const void *b) {
    Values left = ((const Partition *)a)->values, right = ((const Partition *)b)->values;
    int order = 0;
    for (size_t i = 0; !order && i < left.count; i++)
        order = value_compare(&left.items[i], &right.items[i]);
    return order;
}

static ColumnStats *unknown_stats(const Elimination *e) {
    ColumnStats *stats = NEW_ARRAY(e->arena, ColumnStats, e->table->columns.count);
    for (size_t i = 0; i < e->table->columns.count; i++) stats[i].nulls = -1;
    return stats;
}

// The tests on partition columns alone that bounds can't decide, such as month.StartsWith("2024").
static void find_settled(Elimination *e, const Expr *test, Fields columns) {
    if (test->kind == EXPR_AND || test->kind == EXPR_OR || test->kind == EXPR_NOT) {
        EACH (arg, test->args) find_settled(e, *arg, columns);
        return;
    }
    bool is_plain = test->size <= 2 && test->kind != EXPR_CALL && test->kind != EXPR_COLUMN;
    if (!is_plain && test->has_column && expr_is_over(test, columns))
        APPEND(e->arena, &e->bounds.settled, test);
}

// A test that fails for some partition settles nothing; the rows will tell whether that matters.
static void answer_settled(Elimination *e, Evaluator *evaluator) {
    Fields columns = {0};
    EACH (column, e->table->layout.partition_columns)
        APPEND(e->arena, &columns, e->bounds.fields.items[*column]);
    find_settled(e, e->demand, columns);
    Exprs questions = {0};
    EACH (partition, e->partitions) {
        Exprs values = {0};
        EACH (value, partition->values)
            APPEND(e->arena, &values, expr_constant(e->arena, *value, NOWHERE));
        EACH (test, e->bounds.settled)
            APPEND(e->arena, &questions, expr_substitute(e->arena, *test, columns, values));
    }
    Value *answers = NEW_ARRAY(e->arena, Value, questions.count);
    if (!questions.count ||
        !evaluator->evaluate(evaluator, e->arena, questions, answers, &(Diag){0}))
        return;
    for (size_t i = 0; i < e->partitions.count; i++)
        e->partitions.items[i].answers = answers + i * e->bounds.settled.count;
}

static Tuples keep_partitions(Elimination *e, Evaluator *evaluator) {
    const Layout *layout = &e->table->layout;
    Tuples kept = {0};
    EACH (values, layout->partitions)
        APPEND(e->arena, &e->partitions,
               (Partition){.values = *values, .place = e->partitions.count});
    if (!e->partitions.items) return kept;
    e->kept_partitions = NEW_ARRAY(e->arena, bool, e->partitions.count);
    qsort(e->partitions.items, e->partitions.count, sizeof(Partition), compare_partitions);
    if (e->demand) answer_settled(e, evaluator);
    ColumnStats *stats = unknown_stats(e);
    Bounds bounds = e->bounds;
    bounds.stats = stats;
    bounds.rows = 1;
    EACH (partition, e->partitions) {
        for (size_t i = 0; i < partition->values.count; i++) {
            Value value = partition->values.items[i];
            stats[layout->partition_columns.items[i]] =
                (ColumnStats){!value.null, !value.null, value, value, value.null};
        }
        bounds.answers = partition->answers;
        e->kept_partitions[partition->place] = may_hold(&bounds, e->demand);
        if (e->kept_partitions[partition->place]) APPEND(e->arena, &kept, partition->values);
    }
    return kept;
}

static bool partition_may_hold(const Elimination *e, ColumnStats *stats, size_t partition) {
    Values keys = e->ranges.keys;
    bool right = e->ranges.ranges.right;
    ColumnStats *own = &stats[e->ranges.ranges.column];
    *own = (ColumnStats){partition > 0, partition < keys.count, .nulls = partition ? 0 : -1};
    if (own->has_min) own->min = keys.items[partition - 1];
    if (own->has_max) own->max = keys.items[partition];
    Bounds bounds = e->bounds;
    bounds.stats = stats;
    bounds.collated = true;
    if (keys.count && (type_is_integer(keys.items->type) || keys.items->type.kind == TYPE_DATE)) {
        own->min.integer += !right && own->min.integer < type_max(keys.items->type);
        own->max.integer -= right && own->max.integer > type_min(keys.items->type);
    } else {
        bounds.excludes_min = !right;
        bounds.excludes_max = right;
    }
    return may_hold(&bounds, e->demand);
}

static uint64_t keep_ranges(Elimination *e, Scan *scan) {
    size_t count = range_count(&e->table->layout.ranges);
    if (!e->demand) return count;
    e->ranges = range_map(e->arena, &e->table->layout.ranges);
    e->kept_below = NEW_ARRAY(e->arena, int, count + 1);
    ColumnStats *stats = unknown_stats(e);
    bool *kept = NEW_ARRAY(e->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        kept[i] = partition_may_hold(e, stats, i);
        e->kept_below[i + 1] = e->kept_below[i] + kept[i];
    }
    scan->kept_partitions = kept;
    return (uint64_t)e->kept_below[count];
}

static bool is_in_kept_range(const Elimination *e, const DataFile *file) {
    if (!e->kept_below) return true;
    RangeSpan span = range_span(&e->ranges, e->table->columns, file);
    return e->kept_below[span.last + 1] > e->kept_below[span.first];
}

// Keeps the buckets of the keys that the demand lists. False if it leaves a key column open.
static bool keep_listed_keys(Elimination *e) {
    Key key = e->table->layout.distribution_key;
    Values *choices = NEW_ARRAY(e->arena, Values, key.count);
    size_t combinations = 1;
    for (size_t i = 0; i < key.count; i++) {
        Field field = e->bounds.fields.items[key.items[i].column];
        bool hashed = e->table->layout.distribution == DISTRIBUTION_HASH;
        TRY(possible_values(e->arena, e->demand, field, hashed, &choices[i]));
        combinations *= choices[i].count;
        TRY(combinations <= MOST_KEYS);
    }
    Values values = {NEW_ARRAY(e->arena, Value, key.count), key.count, key.count};
    for (size_t n = 0; n < combinations; n++) {
        for (size_t i = 0, rest = n; i < key.count; rest /= choices[i++].count)
            values.items[i] = choices[i].items[rest % choices[i].count];
        e->kept_buckets[bucket_of_key(&e->table->layout, values)] = true;
    }
    return true;
}

// The boundaries on either side of a bucket bound the first column of its keys.
static bool range_may_hold(const Elimination *e, ColumnStats *stats, size_t bucket) {
    const Layout *layout = &e->table->layout;
    KeyColumn first = layout->distribution_key.items[0];
    Value ends[2] = {{.null = true}, {.null = true}};
    if (bucket > 0 && bucket <= layout->boundaries.count)
        ends[first.descending] = layout->boundaries.items[bucket - 1].items[0];
    if (bucket < layout->boundaries.count)
        ends[!first.descending] = layout->boundaries.items[bucket].items[0];
    stats[first.column] = (ColumnStats){!ends[0].null, !ends[1].null, ends[0], ends[1], -1};
    Bounds bounds = e->bounds;
    bounds.stats = stats;
    return may_hold(&bounds, e->demand);
}

static uint64_t keep_buckets(Elimination *e) {
    const Layout *layout = &e->table->layout;
    size_t count = (size_t)layout->buckets, kept = 0;
    if (!e->demand || !count || !layout->distribution_key.count) return count;
    e->kept_buckets = NEW_ARRAY(e->arena, bool, count);
    bool listed = keep_listed_keys(e);
    ColumnStats *stats = unknown_stats(e);
    for (size_t i = 0; i < count; i++) {
        if (!listed)
            e->kept_buckets[i] =
                layout->distribution != DISTRIBUTION_RANGE || range_may_hold(e, stats, i);
        kept += e->kept_buckets[i];
    }
    if (kept == count) e->kept_buckets = NULL;
    return kept;
}

static bool keep_file(const Elimination *e, const DataFile *file) {
    const Partition *partition =
        !e->partitions.count ? NULL
                             : bsearch(&(Partition){.values = file->partition}, e->partitions.items,
                                       e->partitions.count, sizeof(Partition), compare_partitions);
    Bounds bounds = e->bounds;
    bounds.stats = file->stats;
    bounds.rows = file->rows;
    bounds.answers = partition ? partition->answers : NULL;
    return file->rows != file->deleted_rows &&
           (!partition || e->kept_partitions[partition->place]) && may_hold(&bounds, e->demand) &&
           is_in_kept_range(e, file);
}

// False if the file has no row in a kept bucket.
static bool keep_rows(const Elimination *e, ScanFile *kept) {
    size_t runs = 0;
    EACH (run, kept->file->buckets) {
        if (run->bucket >= e->table->layout.buckets || !e->kept_buckets[run->bucket]) continue;
        runs++;
        if (!kept->ranges.count ||
            kept->ranges.items[kept->ranges.count - 1].end != run->first_row) {
            PUSH(e->arena, &kept->ranges)->first = run->first_row;
        }
        kept->ranges.items[kept->ranges.count - 1].end = run->first_row + run->rows;
    }
    if (runs == kept->file->buckets.count) kept->ranges.count = 0;
    return runs;
}

static void keep_files(const Elimination *e, Scan *scan) {
    uint64_t layout = e->kept_buckets ? layout_id(&e->table->layout, e->table->columns) : 0;
    size_t ranged = 0;
    EACH (file, e->table->files) {
        ScanFile kept = {.file = file};
        if (!keep_file(e, file) || (layout && file->layout_id == layout && !keep_rows(e, &kept)))
            continue;
        APPEND(e->arena, &scan->files, kept);
        ranged += kept.ranges.count > 0;
    }
    EACH (kept, scan->files) {
        if (ranged > MOST_RANGED_FILES) kept->ranges.count = 0;
        if (!kept->ranges.count) scan->rows += (uint64_t)MAX(kept->file->rows, 0);
        EACH (range, kept->ranges) scan->rows += (uint64_t)(range->end - range->first);
    }
}

void eliminate(Arena *arena, Rel *rel, Transaction *transaction, Evaluator *evaluator) {
    Fields columns = {rel->fields.items, rel->table->columns.count, 0};  // Without a row id.
    Elimination e = {.arena = arena,
                     .table = rel->table,
                     .demand = demand_of(arena, rel),
                     .bounds = {.arena = arena, .fields = columns, .rows = -1}};
    Scan *scan = &rel->notes->scan;
    Tuples partitions = keep_partitions(&e, evaluator);
    scan->partitions =
        e.table->layout.ranges.partitioned ? keep_ranges(&e, scan) : partitions.count;
    if (!e.table->layout.ranges.partitioned) scan->kept_partitions = e.kept_partitions;
    scan->buckets = keep_buckets(&e);
    scan->kept_buckets = e.kept_buckets;
    keep_files(&e, scan);
    // Tools ask for no rows to learn the columns, and others' rows cannot conflict with that.
    if (e.demand && e.demand->kind == EXPR_CONSTANT && !e.demand->value.integer) return;
    catalog_note_read(transaction, e.table,
                      partitions.count < e.partitions.count ? CLONE(arena, partitions) : NULL);
}
