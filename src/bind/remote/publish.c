// What PUBLISH sends. Keys are compared exactly, as the server will, and not by T-SQL's collation.
#include "bind/change/difference.h"
#include "bind/remote/remote.h"
#include "remote/publication.h"

// A key with one old row and one new one is updated, which rows that refer to it survive.
Rel *bind_row_changes(Binder *b, FileChanges files, Ints key, Pos pos) {
    Arena *arena = b->arena;
    Rel *rows = table_scan(b, files.came, pos);
    if (!files.gone->files.count) {
        rel_extend(b->maker, &rows, expr_count(arena, ACT_INSERT));
        return rows;
    }
    Difference d = bind_difference(b, table_scan(b, files.gone, pos), rows, key, KEYS_EXACT);
    const Expr *is_sent =
        expr_logic(arena, EXPR_OR, EXPRS(arena, d.is_new, expr_not(arena, d.is_update)));
    APPEND(arena, &d.values,
           expr_case(arena, TYPE(INT64),
                     EXPRS(arena, d.is_update, expr_count(arena, ACT_UPDATE), d.is_new,
                           expr_count(arena, ACT_INSERT), expr_count(arena, ACT_DELETE)),
                     pos));
    rows = rel_project(b->maker, rel_filter(b->maker, d.rows, is_sent), d.values, (Fields){0});
    const Expr *action = field_expr(arena, rows->fields.items[d.values.count - 1]);
    Rel sort = {.kind = REL_SORT, .pos = pos, .fields = rows->fields, .fetch = FETCH_ALL};
    APPEND(arena, &sort.order, (SortKey){.value = action});
    return rel_new(b->maker, sort, rows, NULL);
}
