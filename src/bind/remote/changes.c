// What PUBLISH sends: the rows that differ between the files that have gone and those that have
// come. Rows and keys are compared exactly, as the server will, and not by T-SQL's collation.
#include "bind/remote/remote.h"
#include "expr/aggregate.h"
#include "remote/publication.h"

static Rel *pair(Binder *b, RelKind kind, Rel *first, Rel *second) {
    Rels inputs = {0};
    APPEND(b->arena, &inputs, first);
    APPEND(b->arena, &inputs, second);
    return rel_set(b->maker, kind, inputs);
}

// The rows that `rows` has beyond `other`, with two more fields, of which one is null.
static Rel *beyond(Binder *b, const Table *rows, const Table *other, bool are_new, Pos pos) {
    Rel *extra = table_scan(b, rows, pos);
    if (other->files.count) extra = pair(b, REL_EXCEPT, extra, table_scan(b, other, pos));
    const Expr *marks[] = {expr_count(b->arena, 1), expr_null(b->arena, NULLABLE(INT64))};
    rel_extend(b->maker, &extra, marks[are_new]);
    rel_extend(b->maker, &extra, marks[!are_new]);
    return extra;
}

static const Expr *is_only_one(Binder *b, Rel **rows, const Expr *mark, Exprs key) {
    Window window = window_of_all(b->arena, &count_values, (SortKeys){0});
    window.call = expr_call(b->arena, &count_values, TYPE(INT64), EXPRS(b->arena, mark), NOWHERE);
    window.partition = key;
    return expr_compare(b->arena, OP_EQUAL, false, rel_window(b->maker, rows, window),
                        expr_count(b->arena, 1));
}

// A key with one old row and one new one is updated, which rows that refer to it survive.
Rel *bind_row_changes(Binder *b, FileChanges files, Ints key, Pos pos) {
    Arena *arena = b->arena;
    size_t width = files.came->columns.count;
    Rel *rows = pair(b, REL_UNION, beyond(b, files.gone, files.came, false, pos),
                     beyond(b, files.came, files.gone, true, pos));
    Exprs values = fields_exprs(arena, rows->fields), keys = {0};
    const Expr *old = values.items[width], *new = values.items[width + 1];
    const Expr *is_new = expr_is_null(arena, old), *is_update = expr_bool(arena, false);
    EACH (place, key) APPEND(arena, &keys, values.items[*place]);
    if (keys.count && files.gone->files.count) {
        const Expr *one_old = is_only_one(b, &rows, old, keys);
        is_update =
            expr_logic(arena, EXPR_AND, EXPRS(arena, one_old, is_only_one(b, &rows, new, keys)));
        rows = rel_filter(
            b->maker, rows,
            expr_logic(arena, EXPR_OR, EXPRS(arena, is_new, expr_not(arena, is_update))));
    }
    values.count = width;
    APPEND(arena, &values,
           expr_case(arena, TYPE(INT64),
                     EXPRS(arena, is_update, expr_count(arena, ACT_UPDATE), is_new,
                           expr_count(arena, ACT_INSERT), expr_count(arena, ACT_DELETE)),
                     pos));
    rows = rel_project(b->maker, rows, values, (Fields){0});
    if (!files.gone->files.count) return rows;
    Rel sort = {.kind = REL_SORT, .pos = pos, .fields = rows->fields, .fetch = FETCH_ALL};
    APPEND(arena, &sort.order, (SortKey){.value = field_expr(arena, rows->fields.items[width])});
    return rel_new(b->maker, sort, rows, NULL);
}
