// FROM DATES: a calendar's days, as the changes of a load whose key is the date.
#include "bind/modules/modules.h"
#include "load/internal.h"

const LoadDef *calendar_clauses(Arena *arena, const LoadDef *def, Pos pos) {
    LoadDef *clauses = arena_copy(arena, def, sizeof *def);
    APPEND(arena, &clauses->key, (Name){STR("date"), pos});
    clauses->surrogate = (Name){STR("date_key"), pos};
    return clauses;
}

#define DAY_COLUMNS                                                                           \
    "CAST(YEAR(d) * 10000 + MONTH(d) * 100 + DAY(d) AS bigint) AS date_key, d AS date, "      \
    "YEAR(d) AS year, DATEPART(quarter, d) AS quarter, MONTH(d) AS month, "                   \
    "CAST(DATENAME(month, d) AS varchar(9)) AS month_name, DAY(d) AS day, w AS day_of_week, " \
    "CAST(DATENAME(weekday, d) AS varchar(9)) AS day_name, YEAR(DATEADD(day, 4 - w, d)) AS "  \
    "iso_year, "                                                                              \
    "DATEPART(iso_week, d) AS iso_week, CAST(w / 6 AS bit) AS is_weekend"

bool calendar_rows(Load *l, Rel **out) {
    enum { DAYS_BEFORE_1970 = 719162 };  // From Monday, 1 January of year 1.
    Binder *b = l->binder;
    Value first, last;
    TRY(bind_constant(b, l->def->dates.items[0], NULLABLE(DATE), &first) &&
        bind_constant(b, l->def->dates.items[1], NULLABLE(DATE), &last));
    if (first.null || last.null || first.integer > last.integer)
        return FAIL(l->diag, E_BAD_ARGUMENT, l->def->dates.items[0]->pos,
                    "DATES needs a first day, and a last one that is not before it");
    Builder offset = {.arena = l->arena}, digits = {.arena = l->arena};
    for (int weight = 1; weight == 1 || weight <= last.integer - first.integer; weight *= 10) {
        builder_format(&offset, " + %d * d%d", weight, weight);
        builder_format(&digits,
                       "%s(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) t%d (d%d)",
                       digits.len ? ", " : "", weight, weight);
    }
    Str text = str_format(
        l->arena,
        "SELECT " DAY_COLUMNS
        " FROM (SELECT DATEADD(day, n, CAST('0001-01-01' AS date)) AS d, n %% 7 + 1 AS w "
        "FROM (SELECT %d%.*s AS n FROM %.*s) numbers WHERE n <= %d) days",
        (int)first.integer + DAYS_BEFORE_1970, STR_ARG(offset), STR_ARG(digits),
        (int)last.integer + DAYS_BEFORE_1970);
    return bind_query_text(b, b->environment->place.database, text, l->pos, out);
}
