#include "delta/statistics.h"

#include <inttypes.h>
#include <math.h>

#include "base/shape.h"
#include "base/utf8.h"
#include "delta/values.h"

enum { LONGEST_BOUND_BYTES = 64, MILLISECOND_US = 1000, DOUBLE_DIGITS = 14, LAST_ASCII = 0x7F };

// Makes `text` greater than every string that starts with it. Raising an ASCII character keeps it
// valid UTF-8, and passes over the high character with which Spark ends a cut string.
static bool raise_prefix(Arena *arena, Str *text) {
    size_t len = text->len;
    while (len && (unsigned char)text->ptr[len - 1] >= LAST_ASCII) len--;
    if (!len) return false;
    char *raised = arena_copy(arena, text->ptr, len);
    raised[len - 1]++;
    *text = (Str){raised, len};
    return true;
}

static bool cut_bound(Str *text) {
    if (text->len <= LONGEST_BOUND_BYTES) return false;
    text->len = utf8_start(*text, LONGEST_BOUND_BYTES);
    return true;
}

// The bounds that JSON can hold and other engines read rightly.
static ColumnStats storable_bounds(Arena *arena, ColumnStats stats, Type type) {
    if (type.kind == TYPE_BINARY) stats.has_min = stats.has_max = false;
    // These hold whichever case the file has.
    if (type.kind == TYPE_GUID && stats.has_min)
        stats.min.text = delta_guid_in_case(arena, stats.min.text, CASE_UPPER);
    // A struct would need a count for each field.
    if (shape_kind(type) == SHAPE_STRUCT) stats.nulls = -1;
    if (type_is_real(type)) {
        // Some readers take a bound as true of NaN too.
        stats.has_max = stats.has_max && isfinite(stats.max.real);
        stats.has_min = stats.has_min && stats.has_max && isfinite(stats.min.real);
    }
    if (type.kind == TYPE_STRING && stats.has_min) cut_bound(&stats.min.text);
    if (type.kind == TYPE_STRING && stats.has_max && cut_bound(&stats.max.text)) {
        stats.has_max = raise_prefix(arena, &stats.max.text);
    }
    return stats;
}

static Str quoted(Arena *arena, Str text) {
    return json_to_text(arena, json_owned(arena, json_of_str(text)));
}

static void add_member(Builder *members, Str quoted_name, Str json) {
    if (!json.len) return;
    if (members->len) builder_char(members, ',');
    builder_format(members, "%.*s:%.*s", STR_ARG(quoted_name), STR_ARG(json));
}

static Str bound_json(Arena *arena, const Column *column, const Value *bound) {
    Str text = delta_value_text(arena, bound);
    text.len -= stored_form(column->storage) == FORM_UNZONED;  // The Z.
    TypeKind kind = bound->type.kind;
    bool bare = type_is_number(bound->type) || kind == TYPE_BOOL || kind == TYPE_CHAR;
    return bare ? text : quoted(arena, text);
}

// Built as text, because Jansson's numbers can't hold a decimal.
Str delta_write_statistics(Arena *arena, const DeltaSchema *schema, const DataFile *file) {
    Builder least = {.arena = arena}, greatest = {.arena = arena}, nulls = {.arena = arena};
    for (size_t i = 0; file->stats && i < schema->columns.count; i++) {
        if (ints_contain(schema->partition_columns, (int)i)) continue;
        const Column *column = &schema->columns.items[i];
        Str name = quoted(arena, name_in_files(column));
        ColumnStats stats = storable_bounds(arena, file->stats[i], column->type);
        if (stats.has_min) add_member(&least, name, bound_json(arena, column, &stats.min));
        if (stats.has_max) add_member(&greatest, name, bound_json(arena, column, &stats.max));
        if (stats.nulls >= 0) add_member(&nulls, name, str_format(arena, "%" PRId64, stats.nulls));
    }
    return str_format(arena,
                      "{\"numRecords\":%" PRId64
                      ",\"minValues\":{%.*s},\"maxValues\":{%.*s},\"nullCount\":{%.*s}%s}",
                      file->rows, STR_ARG(least), STR_ARG(greatest), STR_ARG(nulls),
                      file->deleted_rows ? ",\"tightBounds\":false" : "");
}

static bool read_bound(Arena *arena, const json_t *json, Type type, Value *out) {
    if (!json_is_string(json) || type.kind >= TYPE_BINARY) return false;
    Str text = type_has_cells(type) ? str_copy(arena, json_as_str(json)) : json_as_str(json);
    return delta_parse_value(arena, text, type, out) && !(type_is_real(type) && isnan(out->real));
}

static int64_t read_count(Arena *arena, const json_t *json) {
    Value count;
    bool known = read_bound(arena, json, TYPE(INT64), &count) && count.integer >= 0;
    return known ? (int64_t)count.integer : -1;
}

// Times are cut to milliseconds, and decimals may have passed through a double. A whole decimal
// past 64 bits may have been clamped.
static bool widen_number(Value *bound, int direction) {
    Int128 size = bound->integer < 0 ? -bound->integer : bound->integer;
    if (bound->type.kind == TYPE_TIMESTAMP) {
        bound->integer += direction * MILLISECOND_US;
    } else if (bound->type.kind == TYPE_DECIMAL || bound->type.kind == TYPE_UINT64) {
        if (!bound->type.scale && size >= INT64_MAX) return false;
        bound->integer += direction * (size / power_of_ten(DOUBLE_DIGITS) + 1);
    } else {
        return true;
    }
    return bound->integer >= type_min(bound->type) && bound->integer <= type_max(bound->type);
}

static void widen(Arena *arena, ColumnStats *stats, Type type) {
    if (type_is_real(type)) {
        stats->has_max = false;  // Parquet's bounds leave NaN out.
    } else if (type.kind == TYPE_GUID) {
        stats->has_min = stats->has_max = false;  // The file may mix cases, which sort apart.
    } else if (type_has_cells(type)) {
        stats->has_max = stats->has_max && raise_prefix(arena, &stats->max.text);
    } else {
        stats->has_min = stats->has_min && widen_number(&stats->min, -1);
        stats->has_max = stats->has_max && widen_number(&stats->max, 1);
    }
}

// A float's digits, read as a double, are another number. A variant's bounds are of its fields.
static bool has_bounds(const Column *column) {
    const ColumnStorage *storage = column->storage;
    return !storage ||
           (storage->form != FORM_VARIANT && !(storage->widened && type_is_real(column->type)));
}

void delta_read_statistics(Arena *arena, const DeltaSchema *schema, Str text, bool exact,
                           DataFile *file) {
    Arena *scratch = arena_open(arena);
    const json_t *root = json_parse_quoting(scratch, text, QUOTE_ALL);
    const json_t *least = json_object_get(root, "minValues");
    const json_t *greatest = json_object_get(root, "maxValues");
    const json_t *nulls = json_object_get(root, "nullCount");
    file->rows = read_count(arena, json_object_get(root, "numRecords"));
    ColumnStats *all = NEW_ARRAY(arena, ColumnStats, schema->columns.count);
    for (size_t i = 0; i < schema->columns.count; i++) {
        const Column *column = &schema->columns.items[i];
        Str name = name_in_files(column);
        ColumnStats *stats = &all[i];
        stats->nulls = read_count(arena, json_find(nulls, name));
        if (!has_bounds(column)) continue;
        stats->has_min = read_bound(arena, json_find(least, name), column->type, &stats->min);
        stats->has_max = read_bound(arena, json_find(greatest, name), column->type, &stats->max);
        if (!exact) widen(arena, stats, column->type);
    }
    for (size_t i = 0; i < file->partition.count; i++) {
        Value value = file->partition.items[i];
        all[schema->partition_columns.items[i]] =
            (ColumnStats){!value.null, !value.null, value, value, value.null ? file->rows : 0};
    }
    file->stats = all;
    arena_close(scratch);
}
