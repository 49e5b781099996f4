// Lists what a job reads and writes, and how each table's rows are spread.
#include "bind/files/file_set.h"
#include "catalog/bucket.h"
#include "catalog/ranges.h"
#include "convert/format.h"
#include "delta/values.h"
#include "exec/record/internal.h"
#include "load/load.h"

enum { MOST_PARTITIONS = MOST_RANGES, MOST_PATHS = 20 };

// Only the list's latest entries are compared, so that a job of thousands of scans stays quick.
static json_t *find_entry(const Sketch *d, const char *list, Str name, const char *of) {
    enum { MOST_COMPARED = 200 };
    const json_t *entries = json_object_get(d->graph, list);
    size_t count = json_array_size(entries);
    for (size_t i = count - MIN(count, MOST_COMPARED); i < count; i++) {
        json_t *entry = json_array_get(entries, i);
        if (str_equal(json_get_str(entry, "name"), name) && str_is(json_get_str(entry, "of"), of))
            return entry;
    }
    return NULL;
}

// Null if the list has an entry of this name already.
static json_t *add_entry(const Sketch *d, const char *list, const char *kind, Str name) {
    if (find_entry(d, list, name, "")) return NULL;
    json_t *entries = json_object_get(d->graph, list);
    json_t *entry = json_pack("{ss so*}", "kind", kind, "name", json_of_str(name));
    json_array_append_new(entries, entry);
    return entry;
}

static Str value_text_of(Arena *arena, const Value *value) {
    return value->null ? STR("NULL") : format_value(arena, value);
}

static Str range_name(Arena *arena, const Ranges *ranges, size_t place) {
    Values ends = ranges->boundaries;
    if (!ends.count) return STR("all");
    Str end = value_text_of(
        arena, &ends.items[ranges->right ? MAX(place, 1) - 1 : MIN(place, ends.count - 1)]);
    const char *word =
        ranges->right ? (place ? "from" : "below") : (place < ends.count ? "up to" : "above");
    return str_format(arena, "%s %.*s", word, STR_ARG(end));
}

static Str partition_name(Arena *arena, const Layout *layout, size_t place) {
    if (layout->ranges.partitioned) return range_name(arena, &layout->ranges, place);
    Strs parts = {0};
    EACH (value, layout->partitions.items[place])
        APPEND(arena, &parts, value_text_of(arena, value));
    return names_text(arena, parts);
}

static uint64_t live_rows(const DataFile *file) {
    return (uint64_t)MAX(file->rows - file->deleted_rows, 0);
}

// Another engine's file that may span ranges is in none.
static void count_by_range(Arena *arena, const Table *table, uint64_t *rows) {
    RangeMap map = range_map(arena, &table->layout.ranges);
    EACH (file, table->files) {
        RangeSpan span = range_span(&map, table->columns, file);
        if (span.first == span.last) rows[span.first] += live_rows(file);
    }
}

static void count_by_values(Arena *arena, const Table *table, uint64_t *rows) {
    Tuples partitions = table->layout.partitions;
    json_t *places = json_owned(arena, json_object());
    for (size_t i = 0; i < partitions.count; i++)
        json_put(places, delta_partition_key(arena, partitions.items[i]),
                 json_integer((json_int_t)i));
    EACH (file, table->files) {
        const json_t *place = json_find(places, delta_partition_key(arena, file->partition));
        if (place) rows[json_integer_value(place)] += live_rows(file);
    }
}

static void put_partitions(Arena *arena, json_t *entry, const Table *table) {
    size_t count = partition_count(table);
    if (!count) return;
    uint64_t *rows = NEW_ARRAY(arena, uint64_t, count);
    (table->layout.ranges.partitioned ? count_by_range : count_by_values)(arena, table, rows);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(count, MOST_PARTITIONS); i++) {
        json_array_append_new(list, json_pack("{so* sI}", "name",
                                              json_of_str(partition_name(arena, &table->layout, i)),
                                              "rows", (json_int_t)rows[i]));
    }
    json_object_set_new(entry, "partitions", list);
    if (count > MOST_PARTITIONS)
        json_set_count(entry, "partitions_left_out", count - MOST_PARTITIONS);
}

static void put_buckets(Arena *arena, json_t *entry, const Table *table) {
    const Layout *layout = &table->layout;
    if (!layout->buckets || layout->distribution == DISTRIBUTION_REPLICATE) return;
    uint64_t id = layout_id(layout, table->columns), untagged = 0;
    uint64_t *rows = NEW_ARRAY(arena, uint64_t, (size_t)layout->buckets);
    EACH (file, table->files) {
        untagged += file->layout_id != id;
        EACH (run, file->buckets) {
            if (file->layout_id == id && run->bucket >= 0 && run->bucket < layout->buckets)
                rows[run->bucket] += (uint64_t)run->rows;
        }
    }
    json_t *list = json_array();
    for (int i = 0; i < layout->buckets; i++)
        json_array_append_new(list, json_integer((json_int_t)rows[i]));
    json_object_set_new(entry, "buckets", list);
    json_set_count(entry, "untagged_files", untagged);
}

static json_t *add_table(const Sketch *d, const Table *table, const char *of) {
    json_t *entry =
        json_pack("{so* ss}", "name", json_of_str(object_text(d->arena, table->name)), "of", of);
    uint64_t rows = 0, bytes = 0;
    bool has_rows = true;
    EACH (file, table->files) {
        has_rows &= file->rows >= 0;
        rows += live_rows(file);
        bytes += (uint64_t)file->size;
    }
    json_set_text(entry, "distribution", distribution_text(d->arena, table));
    json_set_text(entry, "partitioning", partitioning_text(d->arena, table));
    if (has_rows) json_set_count(entry, "rows", rows);
    json_set_count(entry, "bytes", bytes);
    json_set_count(entry, "files", table->files.count);
    if (has_rows) put_partitions(d->arena, entry, table);
    put_buckets(d->arena, entry, table);
    json_array_append_new(json_object_get(d->graph, "tables"), entry);
    return entry;
}

// What no scan of the table has kept so far. The job may have changed its layout between them.
static void mark_skipped(json_t *table, const Rel *rel, bool is_first) {
    const Scan *scan = &rel->notes->scan;
    const json_t *partitions = json_object_get(table, "partitions");
    for (size_t i = 0; i < json_array_size(partitions); i++) {
        if (!scan->kept_partitions || i >= partition_count(rel->table) ||
            scan->kept_partitions[i]) {
            json_object_del(json_array_get(partitions, i), "skipped");
        } else if (is_first) {
            json_object_set_new(json_array_get(partitions, i), "skipped", json_true());
        }
    }
    json_t *skipped = json_array(), *before = json_object_get(table, "skipped_buckets");
    size_t count = json_array_size(is_first ? json_object_get(table, "buckets") : before);
    for (size_t i = 0; scan->kept_buckets && i < count; i++) {
        json_int_t bucket =
            is_first ? (json_int_t)i : json_integer_value(json_array_get(before, i));
        if (bucket < rel->table->layout.buckets && !scan->kept_buckets[bucket])
            json_array_append_new(skipped, json_integer(bucket));
    }
    json_object_set_new(table, "skipped_buckets", skipped);
}

static void put_paths(const Sketch *d, json_t *entry, TextFiles files) {
    Strs paths = {0};
    for (size_t i = 0; i < MIN(files.count, MOST_PATHS); i++)
        APPEND(d->arena, &paths, files.items[i].path);
    json_set_count(entry, "files", files.count);
    json_object_set_new(entry, "paths", texts_json(paths));
}

const char *scan_kind(const Rel *rel) {
    return rel->kind == REL_TABLE     ? "table"
           : rel->kind == REL_EXTRACT ? "file"
           : rel->kind == REL_REMOTE  ? "remote"
                                      : NULL;
}

const json_t *describe_read(const Sketch *d, const Rel *rel) {
    if (!scan_kind(rel) || (rel->kind == REL_TABLE && table_is_hidden(rel->table))) return NULL;
    json_t *entry = add_entry(d, "reads", scan_kind(rel), scan_name(d->arena, rel));
    if (entry && rel->kind == REL_EXTRACT) put_paths(d, entry, rel->files.list->files);
    if (rel->kind != REL_TABLE) return NULL;
    if (entry) {
        json_t *table = add_table(d, rel->table, "table");
        mark_skipped(table, rel, true);
        return table;
    }
    json_t *earlier = find_entry(d, "tables", scan_name(d->arena, rel), "table");
    if (earlier) mark_skipped(earlier, rel, false);
    return NULL;
}

const json_t *describe_write(const Sketch *d, const Stage *stage) {
    const Write *write = stage->write;
    const Table *table = write_table(write);
    if (write->kind == WRITE_RESULT || (table && table_is_hidden(table))) return NULL;
    add_entry(d, "writes", table ? "table" : "file", write->name);
    if (!table || write->kind != WRITE_TABLE || !stage_has_run(d, stage)) return NULL;
    Table written = *table;
    written.layout = *insert_layout(write->table.insert);
    written.files = insert_files(write->table.insert);
    return written.files.count ? add_table(d, &written, "written") : NULL;
}
