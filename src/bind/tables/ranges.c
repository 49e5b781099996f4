// Binds the boundaries of RANGE partitions, and ALTER TABLE ... SPLIT RANGE and MERGE RANGE.
#include <stdlib.h>

#include "bind/tables/internal.h"
#include "convert/format.h"

typedef struct {
    Value value, key;
    Pos pos;
} Boundary;

static bool bind_boundary(Binder *b, const Node *node, const Column *column, Boundary *out) {
    Column optional = {column->name, .type = type_nullable(column->type, true)};
    const Expr *e;
    TRY(bind_value(b, NULL, node, &e) && store_as_tsql(b, e, &optional, node->pos, &e) &&
        evaluate(b, e, &out->value));
    out->value.type = column->type;
    out->key = range_key(b->arena, out->value);
    out->pos = node->pos;
    return !out->value.null || FAIL(b->diag, E_UNSUPPORTED, node->pos,
                                    "tarn does not support a NULL partition boundary");
}

static int compare_boundaries(const void *a, const void *b) {
    const Boundary *left = a, *right = b;
    return value_compare(&left->key, &right->key) ?: (int)(left->pos.offset - right->pos.offset);
}

static Shown show_boundary(Binder *b, const Boundary *boundary) {
    return diag_show(format_value(b->arena, &boundary->value));
}

static bool check_boundary_count(Binder *b, size_t count, Pos pos) {
    return count < MOST_RANGES ||
           FAIL(b->diag, E_LIMIT, pos, "a table cannot have more than %d partitions", MOST_RANGES);
}

bool bind_ranges(Binder *b, const LayoutDef *definition, Columns columns, Ranges *out) {
    *out = (Ranges){.partitioned = true, .right = definition->range_right};
    size_t count = definition->boundaries.count;
    TRY(bind_column_name(b, columns, definition->range_column, &out->column) &&
        check_boundary_count(b, count, definition->range_column.pos));
    Boundary *all = NEW_ARRAY(b->arena, Boundary, count);
    for (size_t i = 0; i < count; i++)
        TRY(bind_boundary(b, definition->boundaries.items[i], &columns.items[out->column],
                          &all[i]));
    qsort(all, count, sizeof *all, compare_boundaries);
    for (size_t i = 0; i < count; i++) {
        if (i && !value_compare(&all[i - 1].key, &all[i].key))
            return FAIL(b->diag, E_BOUNDARY_TWICE, all[i].pos, "the boundary %s is listed twice",
                        show_boundary(b, &all[i]).text);
        APPEND(b->arena, &out->boundaries, all[i].value);
    }
    return true;
}

// The boundary that a statement names, and its place among those of the table.
typedef struct {
    const Table *table;
    Boundary boundary;
    int place;
    bool exists;
} Cut;

static bool bind_cut(Binder *b, const Statement *s, Cut *out) {
    TRY(bind_subject(b, s, &out->table));
    const Ranges *ranges = &out->table->layout.ranges;
    if (!ranges->partitioned) {
        diag_set(b->diag, E_INVALID, s->name.items[0].pos, "%.*s has no RANGE partitions",
                 STR_ARG(out->table->name.table));
        diag_hint(b->diag, "Make a partitioned copy with CREATE TABLE ... AS SELECT.");
        return false;
    }
    TRY(bind_boundary(b, s->value, &out->table->columns.items[ranges->column], &out->boundary));
    RangeMap map = range_map(b->arena, ranges);
    out->place = boundaries_below(&map, &out->boundary.key, false);
    out->exists = boundaries_below(&map, &out->boundary.key, true) > out->place;
    return true;
}

bool bind_split_range(Binder *b, const Statement *s) {
    Cut cut;
    TRY(bind_cut(b, s, &cut));
    const Table *table = cut.table, *split;
    if (cut.exists)
        return FAIL(b->diag, E_BOUNDARY_TAKEN, s->value->pos, "%.*s already has the boundary %s",
                    STR_ARG(table->name.table), show_boundary(b, &cut.boundary).text);
    Layout layout = table->layout;
    Values old = layout.ranges.boundaries, *new = &layout.ranges.boundaries;
    TRY(check_boundary_count(b, old.count + 1, s->value->pos));
    *new = (Values){0};
    for (int i = 0; i <= (int)old.count; i++)
        APPEND(b->arena, new, i == cut.place ? cut.boundary.value : old.items[i - (i > cut.place)]);

    RangeMap map = range_map(b->arena, &layout.ranges);
    FileChoice spanning = {0};
    EACH (file, table->files) {
        RangeSpan span = range_span(&map, table->columns, file);
        if (span.first <= cut.place && span.last > cut.place) APPEND(b->arena, &spanning, file);
    }
    TRY(remove_chosen(b, table, spanning) &&
        catalog_alter_table(b->transaction, table, table->columns, &layout, &split, b->diag));
    return !spanning.count ||
           add_rewrite(b, split, scan_chosen(b, table, spanning, s->pos), s->pos);
}

bool bind_merge_range(Binder *b, const Statement *s) {
    Cut cut;
    TRY(bind_cut(b, s, &cut));
    if (!cut.exists)
        return FAIL(b->diag, E_NO_SUCH_BOUNDARY, s->value->pos, "%.*s has no boundary %s",
                    STR_ARG(cut.table->name.table), show_boundary(b, &cut.boundary).text);
    Layout layout = cut.table->layout;
    layout.ranges.boundaries = LIST_COPY(b->arena, layout.ranges.boundaries);
    LIST_REMOVE(&layout.ranges.boundaries, cut.place);
    return save_layout(b, cut.table, &layout);
}
