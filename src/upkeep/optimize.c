// Rewrites the files of a table that are small, masked, or not laid out as the table declares.
#include "catalog/bucket.h"
#include "catalog/ranges.h"
#include "delta/values.h"
#include "exec/attempts.h"
#include "exec/rewrite.h"
#include "upkeep/internal.h"

// The table writer's full files are well above one of these, so that a second run finds no work.
enum { SMALL_BYTES = 16 << 20, SMALL_ROWS = 1 << 20 };

typedef struct {
    Str table;
    bool full;
    Listing result;
} Optimize;

typedef struct {
    Arena *arena;
    const Table *table;
    RangeMap ranges;
    uint64_t layout_id;
    json_t *crowds;  // For each partition, how many small or misfit files have rows in it.
} Choice;

static bool is_small(const DataFile *file) {
    return file->size < SMALL_BYTES && file->rows < SMALL_ROWS;
}

static bool is_misfit(const Choice *c, const DataFile *file, RangeSpan span) {
    return file->deleted_rows || span.first < span.last ||
           (c->table->layout.distribution && file->layout_id != c->layout_id);
}

static json_t *crowd_of(const Choice *c, const DataFile *file, int range) {
    Str partition = delta_partition_key(c->arena, file->partition);
    Str key = str_format(c->arena, "%d %.*s", range, STR_ARG(partition));
    if (!json_find(c->crowds, key)) json_put(c->crowds, key, json_integer(0));
    return json_find(c->crowds, key);
}

static Ints choose_files(Arena *arena, const Table *table, bool full) {
    Choice c = {arena_open(arena), table, range_map(arena, &table->layout.ranges),
                layout_id(&table->layout, table->columns), json_owned(arena, json_object())};
    Ints chosen = {0};
    EACH (file, table->files) {
        RangeSpan span = range_span(&c.ranges, table->columns, file);
        if (!is_small(file) && !is_misfit(&c, file, span)) continue;
        for (int range = span.first; range <= span.last; range++, arena_reset(c.arena)) {
            json_t *crowd = crowd_of(&c, file, range);
            json_integer_set(crowd, json_integer_value(crowd) + 1);
        }
    }
    EACH (file, table->files) {
        RangeSpan span = range_span(&c.ranges, table->columns, file);
        if (full || is_misfit(&c, file, span) ||
            (is_small(file) && json_integer_value(crowd_of(&c, file, span.first)) > 1))
            APPEND(arena, &chosen, (int)(file - table->files.items));
    }
    return chosen;
}

// A distribution by range has the boundaries of its first insert, which later rows may outgrow.
static bool has_uneven_ranges(Arena *arena, const Table *table) {
    const Layout *layout = &table->layout;
    TRY(layout->distribution == DISTRIBUTION_RANGE && layout->buckets);
    uint64_t id = layout_id(layout, table->columns);
    int64_t *rows = NEW_ARRAY(arena, int64_t, layout->buckets), most = 0, total = 0;
    EACH (file, table->files) {
        if (file->layout_id != id) return true;
        EACH (run, file->buckets) {
            if (run->bucket >= layout->buckets) return true;
            rows[run->bucket] += run->rows;
            most = MAX(most, rows[run->bucket]);
            total += run->rows;
        }
    }
    return most > 3 * (total / layout->buckets) / 2;
}

static void add_size(Listing *result, DataFiles files) {
    int64_t bytes = 0;
    EACH (file, files) bytes += file->size;
    listing_number(result, (int64_t)files.count);
    listing_number(result, bytes);
}

static bool optimize(Work *work, void *context, bool *repeatable, Diag *diag) {
    (void)repeatable;
    Optimize *o = context;
    Transaction *t = work->environment.transaction;
    ObjectName name;
    const Table *table;
    transaction_only_rearranges(t);
    transaction_note_statement(t, NULL,
                               str_format(work->arena, "tarn optimize %.*s%s", STR_ARG(o->table),
                                          o->full ? " --full" : ""),
                               NOWHERE);
    TRY(upkeep_find_table(upkeep_binder(work, diag), o->table, &name) &&
        catalog_open_table(t, name, &table, diag));
    Ints chosen = choose_files(work->arena, table, o->full);
    DataFiles removed = {0}, added = {0};
    EACH (index, chosen) APPEND(work->arena, &removed, table->files.items[*index]);
    if (chosen.count && chosen.count == table->files.count && has_uneven_ranges(work->arena, table))
        table = catalog_unsettle(t, table);
    if (chosen.count) TRY(rewrite_files(work, table, chosen, &added, diag));
    o->result.cells.count = 0;
    listing_text(&o->result, object_text(work->arena, name));
    add_size(&o->result, removed);
    add_size(&o->result, added);
    listing_number(&o->result, live_rows(added));
    return true;
}

bool upkeep_optimize(Connection *c, Str table, bool full, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Optimize o = {table, full,
                  listing_open(arena,
                               "table #files_removed #bytes_removed #files_added #bytes_added "
                               "#rows_rewritten")};
    Work work;
    bool ok = work_attempt(c, DIALECT_TSQL, NOWHERE, optimize, &o, &work, diag) &&
              listing_show(c, &o.result, diag);
    arena_close(arena);
    return ok;
}
