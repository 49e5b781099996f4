// Drops the files that cannot hold a table's greatest or least value. Of a table that grows by
// time, `SELECT MAX(modified)` then reads only the latest.
#include "expr/aggregate.h"
#include "plan/passes.h"

// Of the file's values in a column, the bound that lies in `direction`; null if it has none.
static const Value *bound_of(const DataFile *file, int column, int direction) {
    if (!file->stats) return NULL;
    const ColumnStats *stats = &file->stats[column];
    if (direction > 0) return stats->has_max ? &stats->max : NULL;
    return stats->has_min ? &stats->min : NULL;
}

// Bounds need not be values, and rows may be deleted. But the extreme is at least as far as the
// near bound of any file that surely has a value.
static void mark_candidates(ScanFiles files, int column, int direction, bool *marks) {
    const Value *reached = NULL;
    EACH (kept, files) {
        const DataFile *file = kept->file;
        const Value *near = bound_of(file, column, -direction);
        int64_t nulls = near ? file->stats[column].nulls : -1;
        if (nulls >= 0 && file->rows - file->deleted_rows > nulls &&
            (!reached || value_compare(near, reached) * direction > 0))
            reached = near;
    }
    for (size_t i = 0; i < files.count; i++) {
        const Value *far = bound_of(files.items[i].file, column, direction);
        marks[i] |= !reached || !far || value_compare(far, reached) * direction >= 0;
    }
}

// The place of the table's column that the aggregate takes the extreme of, or -1.
static int extreme_column(const Rel *scan, const Expr *aggregate) {
    if (aggregate->function != &least_value && aggregate->function != &greatest_value) return -1;
    const Expr *value = expr_unwidened(aggregate->args.items[0]);
    if (value->kind != EXPR_COLUMN || type_has_cells(value->type) || type_is_real(value->type))
        return -1;
    Fields columns = {scan->fields.items, scan->table->columns.count, 0};
    return fields_find(columns, value->column);
}

void keep_extreme_files(Arena *arena, const Rel *group) {
    if (group->key_count) return;
    Exprs aggregates = exprs_from(arena, group->exprs.items, group->exprs.count);
    const Rel *input = group->inputs.items[0];
    for (; is_streamed(input) && rel_is_renaming(input); input = input->inputs.items[0]) {
        if (!inline_project(arena, aggregates, input)) return;
    }
    if (input->kind != REL_TABLE || input->notes->consumers > 1 || !aggregates.count) return;
    Scan *scan = &input->notes->scan;
    bool *marks = NEW_ARRAY(arena, bool, scan->files.count);
    EACH (aggregate, aggregates) {
        int column = extreme_column(input, *aggregate);
        if (column < 0) return;
        mark_candidates(scan->files, column, (*aggregate)->function == &least_value ? -1 : 1,
                        marks);
    }
    size_t kept = 0;
    for (size_t i = 0; i < scan->files.count; i++) {
        if (marks[i]) {
            scan->files.items[kept++] = scan->files.items[i];
        } else {
            scan->rows -= (uint64_t)MAX(scan->files.items[i].file->rows, 0);
        }
    }
    scan->files.count = kept;
}
