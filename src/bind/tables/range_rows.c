// Reads the files whose rows' RANGE partitions the log cannot tell.
#include "bind/tables/internal.h"
#include "catalog/wire.h"
#include "expr/aggregate.h"
#include "expr/wire.h"

Rel *scan_chosen(Binder *b, const Table *table, FileChoice files, Pos pos) {
    Table *part = table_without_files(b->arena, table);
    EACH (file, files) APPEND(b->arena, &part->files, **file);
    return table_scan(b, part, pos);
}

bool remove_chosen(Binder *b, const Table *table, FileChoice files) {
    EACH (file, files) TRY(catalog_remove_file(b->transaction, table, *file, b->diag));
    return true;
}

typedef struct {
    Function function;  // First, so that the kernel can find the map.
    RangeMap map;
} RangeFunction;

static bool range_kernel(Call *call) {
    const RangeMap *map = &((const RangeFunction *)call->function)->map;
    ranges_of_rows(map, &call->args[0], call->rows, call->arena, RESULT(call, uint32_t));
    return true;
}

static void wire_range_map(Wire *w, RangeMap *map) {
    WIRE_STRUCT(RangeMap, WIRE_AS(w, map->ranges, wire_ranges), WIRE_AS(w, map->keys, wire_values));
}

static void wire_range_function(Wire *w, void *object) {
    RangeFunction *f = object;
    WIRE_STRUCT(RangeFunction, WIRE_AS(w, f->function, wire_function_members),
                WIRE_AS(w, f->map, wire_range_map));
}
static const Portable portable_range = {sizeof(RangeFunction), wire_range_function};

static const Expr *range_of_row(Binder *b, const Rel *rows, const RangeMap *map) {
    RangeFunction range = {{.name = "partition",
                            .kernel = range_kernel,
                            .sees_null = true,
                            .safe = true,
                            .portable = &portable_range},
                           *map};
    const Expr *column = field_expr(b->arena, rows->fields.items[map->ranges.column]);
    return expr_call(b->arena, &CLONE(b->arena, range)->function, TYPE(INT32),
                     EXPRS(b->arena, column), rows->pos);
}

Rel *filter_by_range(Binder *b, Rel *rows, const RangeMap *map, int partition, bool inside) {
    const Expr *number = expr_constant(b->arena, value_integer(TYPE(INT32), partition), rows->pos);
    return rel_filter(b->maker, rows,
                      expr_compare(b->arena, inside ? OP_EQUAL : OP_NOT_EQUAL, false,
                                   range_of_row(b, rows, map), number));
}

bool count_rows_by_range(Binder *b, Rel *rows, const RangeMap *map, int64_t *counts) {
    Rel group = {.kind = REL_GROUP, .key_count = 1};
    group.exprs = EXPRS(b->arena, range_of_row(b, rows, map), expr_count_rows(b->arena));
    EACH (e, group.exprs) APPEND(b->arena, &group.fields, rel_field(b->maker, STR(""), (*e)->type));
    Tuples groups;
    TRY(fetch_rows(b, rel_new(b->maker, group, rows, NULL), &groups));
    EACH (row, groups) counts[row->items[0].integer] += (int64_t)row->items[1].integer;
    return true;
}

bool count_files_by_range(Binder *b, const Table *table, FileChoice files, const RangeMap *map,
                          int64_t *counts) {
    FileChoice unknown = {0};
    EACH (file, files) {
        RangeSpan span = range_span(map, table->columns, *file);
        if (span.first == span.last && (*file)->rows >= 0) {
            counts[span.first] += (*file)->rows - (*file)->deleted_rows;
        } else {
            APPEND(b->arena, &unknown, *file);
        }
    }
    return !unknown.count ||
           count_rows_by_range(b, scan_chosen(b, table, unknown, NOWHERE), map, counts);
}

bool table_partition_rows(Binder *b, const Table *table, RowCounts *out) {
    RangeMap map = range_map(b->arena, &table->layout.ranges);
    size_t count = range_count(&map.ranges);
    *out = (RowCounts){NEW_ARRAY(b->arena, int64_t, count), count, count};
    FileChoice files = {0};
    EACH (file, table->files) APPEND(b->arena, &files, file);
    return count_files_by_range(b, table, files, &map, out->items);
}
