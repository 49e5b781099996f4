#include "catalog/ranges.h"

#include "catalog/properties.h"
#include "convert/collation.h"
#include "delta/values.h"

Value range_key(Arena *arena, Value value) {
    if (value.null || !type_has_cells(value.type)) return value;
    Builder buffer = {.arena = arena};
    return value_text(TYPE(BINARY), collation_order_key(&buffer, value.type, value.text));
}

RangeMap range_map(Arena *arena, const Ranges *ranges) {
    RangeMap map = {.ranges = *ranges};
    EACH (boundary, ranges->boundaries) APPEND(arena, &map.keys, range_key(arena, *boundary));
    return map;
}

int boundaries_below(const RangeMap *map, const Value *key, bool inclusive) {
    size_t low = 0, high = key->null ? 0 : map->keys.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (value_compare(&map->keys.items[middle], key) < inclusive) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (int)low;
}

// A search without branches, as neighbouring rows may lie anywhere.
SPECIALIZED void search_integers(const RangeMap *map, const Vector *column, size_t rows,
                                 size_t width, Arena *arena, uint32_t *out) {
    int64_t *boundaries = NEW_ARRAY(arena, int64_t, map->keys.count);
    for (size_t i = 0; i < map->keys.count; i++)
        boundaries[i] = (int64_t)map->keys.items[i].integer;
    // Under RANGE LEFT, a value passes a boundary if the one below it reaches that boundary.
    int64_t step = !map->ranges.right;
    for (size_t row = 0; row < rows; row++) {
        int64_t value = width == sizeof(int32_t) ? ((const int32_t *)column->data)[row]
                                                 : ((const int64_t *)column->data)[row];
        bool is_lowest = __builtin_sub_overflow(value, step, &value) || vector_is_null(column, row);
        size_t first = 0;
        for (size_t count = map->keys.count; count > 1; count -= count / 2)
            first += boundaries[first + count / 2] <= value ? count / 2 : 0;
        out[row] = is_lowest ? 0 : (uint32_t)(first + (boundaries[first] <= value));
    }
}

static void search_values(const RangeMap *map, const Vector *column, size_t rows, Arena *arena,
                          uint32_t *out) {
    Builder buffer = {.arena = arena};
    for (size_t row = 0; row < rows; row++) {
        Value key = vector_get(column, row);
        if (!key.null && type_has_cells(key.type)) {
            Type type = map->ranges.boundaries.items->type;
            key = value_text(TYPE(BINARY), collation_order_key(&buffer, type, key.text));
        }
        out[row] = (uint32_t)boundaries_below(map, &key, map->ranges.right);
    }
}

void ranges_of_rows(const RangeMap *map, const Vector *column, size_t rows, Arena *arena,
                    uint32_t *out) {
    Type type = column->type;
    size_t width = type_is_real(type) || type_is_unsigned(type) ? 0 : type_width(type);
    if (!map->keys.count) {
        memset(out, 0, rows * sizeof *out);
    } else if (width == sizeof(int32_t)) {
        search_integers(map, column, rows, sizeof(int32_t), arena, out);
    } else if (width == sizeof(int64_t)) {
        search_integers(map, column, rows, sizeof(int64_t), arena, out);
    } else {
        search_values(map, column, rows, arena, out);
    }
}

Str range_tag(Arena *arena, const Ranges *ranges, Columns columns, size_t partition) {
    Values boundaries = ranges->boundaries;
    if (!boundaries.count) return (Str){0};
    json_t *tag = json_pack("{s:o,s:b}", "column", json_of_str(columns.items[ranges->column].name),
                            "right", ranges->right);
    if (partition > 0)
        json_object_set_new(tag, "low", delta_value_json(arena, &boundaries.items[partition - 1]));
    if (partition < boundaries.count)
        json_object_set_new(tag, "high", delta_value_json(arena, &boundaries.items[partition]));
    return json_to_text(arena, json_owned(arena, tag));
}

static bool read_end(Arena *arena, const json_t *tag, const char *name, Type type, Value *key) {
    const json_t *json = json_object_get(tag, name);
    TRY(json_is_string(json) && properties_read_value(arena, json, type, key));
    *key = range_key(arena, *key);
    return true;
}

static void narrow_by_tag(Arena *arena, const RangeMap *map, const Column *column, Str text,
                          RangeSpan *span) {
    const json_t *tag = json_parse(arena, text);
    if (!str_equal(json_get_str(tag, "column"), column->name)) return;
    // Of its two ends, the file's range holds the low one under RANGE RIGHT, and else the high one.
    bool holds_low = json_is_true(json_object_get(tag, "right")), right = map->ranges.right;
    Value key;
    if (read_end(arena, tag, "low", column->type, &key))
        span->first = MAX(span->first, boundaries_below(map, &key, right || !holds_low));
    if (read_end(arena, tag, "high", column->type, &key))
        span->last = MIN(span->last, boundaries_below(map, &key, right && !holds_low));
}

static void narrow_by_stats(Arena *arena, const RangeMap *map, const DataFile *file, Type type,
                            RangeSpan *span) {
    ColumnStats stats = file->stats[map->ranges.column];
    if (file->rows >= 0 && stats.nulls == file->rows) span->last = 0;
    if (type_has_cells(type)) {
        // Bounds in byte order tell something only if they meet.
        if (!stats.has_min || !stats.has_max || !str_equal(stats.min.text, stats.max.text)) return;
        stats.min = stats.max = range_key(arena, value_text(type, stats.min.text));
    }
    if (stats.has_min && !stats.nulls)
        span->first = boundaries_below(map, &stats.min, map->ranges.right);
    if (stats.has_max) span->last = boundaries_below(map, &stats.max, map->ranges.right);
}

RangeSpan range_span(const RangeMap *map, Columns columns, const DataFile *file) {
    RangeSpan span = {0, (int)map->keys.count};
    if (!span.last) return span;
    const Column *column = &columns.items[map->ranges.column];
    Arena *arena = arena_open(NULL);
    if (file->stats) narrow_by_stats(arena, map, file, column->type, &span);
    if (span.first < span.last && file->range.len)
        narrow_by_tag(arena, map, column, file->range, &span);
    arena_close(arena);
    // Bounds that contradict each other tell nothing.
    return span.first <= span.last ? span : (RangeSpan){0, (int)map->keys.count};
}
