// Finds out what other statements have done to a plain target since its last load.
#include "load/key.h"

// Its numbers, and its fixed rows, are whatever it has now.
static bool survey_numbers(Load *l, bool is_known) {
    Binder *b = l->binder;
    const Table *table = l->parts[TARGET].table;
    if (!l->design.surrogate.len || l->task == TASK_FREE) return true;
    l->lacks_fixed_row[0] = l->lacks_fixed_row[1] = !table->files.count;
    if (is_known) return true;
    Rel *rows = table_scan(b, table, l->pos);
    const Expr *number, *key = column_in(l, rows, l->design.key.items[0]);
    TRY(bind_assign(b, column_in(l, rows, l->design.surrogate), NULLABLE(INT64), l->pos, &number));
    static const Function survey[] = {
        {.name = "MAX", .sql = "max($1)", .aggregate = true},
        {.name = "COUNT", .sql = "count_if($1 = -1)::BIGINT", .aggregate = true},
        {.name = "COUNT", .sql = "count_if($1 = -9)::BIGINT", .aggregate = true},
        {.name = "COUNT",
         .sql = "count_if($1 IS NULL AND $2 IS NOT NULL)::BIGINT",
         .aggregate = true}};
    Exprs questions = {0};
    for (size_t i = 0; i < COUNT_OF(survey); i++)
        APPEND(
            l->arena, &questions,
            expr_call(l->arena, &survey[i], NULLABLE(INT64), EXPRS(l->arena, number, key), l->pos));
    Tuples answer;
    TRY(fetch_rows(b, rel_group(b->maker, rows, questions, 0), &answer));
    Row found = {.cells = answer.items[0].items};
    l->design.next_number = MAX(l->design.next_number, cell_of(&found, 0) + 1);
    l->lacks_fixed_row[0] = !cell_of(&found, 1);
    l->lacks_fixed_row[1] = !cell_of(&found, 2);
    l->lacks_numbers = cell_of(&found, 3);
    return true;
}

// Only a lookup and a snapshot's shortcut need to know. The reducer sees the rows of its own keys.
static bool survey_keys(Load *l) {
    if (!l->may_repeat_keys || l->task != TASK_LOAD || !(l->design.surrogate.len || is_snapshot(l)))
        return true;
    Values repeated;
    TRY(find_repeated_key(l, l->parts[TARGET].table, l->design.key, &repeated));
    l->may_repeat_keys = repeated.count;
    return true;
}

bool survey_target(Load *l) {
    const Table *table = l->parts[TARGET].table;
    bool is_known =
        !table->files.count || !l->is_plain || l->design.surveyed == files_fingerprint(table);
    l->may_repeat_keys = !is_known;
    return survey_numbers(l, is_known) && survey_keys(l);
}
