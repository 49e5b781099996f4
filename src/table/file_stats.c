#include "table/file_stats.h"

#include "delta/values.h"

static ColumnStats nested_stats(RowGroups groups, size_t leaf) {
    ColumnStats stats = {0};
    EACH (group, groups) stats.nulls += (int64_t)group->chunks[leaf].null_rows;
    return stats;
}

static ColumnStats merge_chunks(Arena *arena, RowGroups groups, const SchemaNode *leaf) {
    ColumnStats stats = {0};
    bool unbounded = false;
    EACH (group, groups) {
        const ChunkSummary *chunk = &group->chunks[leaf->first_leaf];
        ChunkBounds bounds = chunk->bounds;
        if (leaf->is_guid && !bounds.max.null) {
            bounds.min.text = delta_guid_in_case(arena, bounds.min.text, CASE_LOWER);
            bounds.max.text = delta_guid_in_case(arena, bounds.max.text, CASE_LOWER);
        }
        stats.nulls += (int64_t)chunk->nulls;
        if (bounds.min.null) continue;
        if (!stats.has_min || value_compare(&bounds.min, &stats.min) < 0) stats.min = bounds.min;
        if (!stats.has_min || value_compare(&bounds.max, &stats.max) > 0) stats.max = bounds.max;
        stats.has_min = true;
        unbounded |= bounds.max.null;
    }
    stats.has_max = stats.has_min && !unbounded;
    return stats;
}

const ColumnStats *file_stats(Arena *arena, const DataFile *file, RowGroups groups,
                              const RowFormat *format, Ints partition_columns) {
    ColumnStats *all = NEW_ARRAY(arena, ColumnStats, format->columns.count + file->partition.count);
    for (size_t i = 0; i < format->columns.count; i++) {
        const StoredColumn *column = &format->columns.items[i];
        const SchemaNode *node = format->schema.columns.items[i];
        ColumnStats stats = node->nesting ? nested_stats(groups, node->first_leaf)
                                          : merge_chunks(arena, groups, node);
        stats.min.type = stats.max.type = column->declared;
        stats.min = value_copy(arena, stats.min);
        stats.max = value_copy(arena, stats.max);
        all[column->column] = stats;
    }
    for (size_t i = 0; i < file->partition.count; i++) {
        Value value = file->partition.items[i];
        all[partition_columns.items[i]] =
            (ColumnStats){!value.null, !value.null, value, value, value.null ? file->rows : 0};
    }
    return all;
}
