// DBCC: the commands that report sizes, and those that only clear caches.
#include "bind/system/internal.h"

static const struct {
    const char *name, *query;  // The query ends with a test of the table's id.
    const char *order;
} reports[] = {
    {"PDW_SHOWSPACEUSED",
     "SELECT SUM(row_count) AS ROWS, SUM(reserved_page_count) * 8 AS RESERVED_SPACE, "
     "SUM(used_page_count) * 8 AS DATA_SPACE,"
     " CAST(0 AS bigint) AS INDEX_SPACE, CAST(0 AS bigint) AS UNUSED_SPACE, 1 AS PDW_NODE_ID, "
     "distribution_id AS DISTRIBUTION_ID"
     " FROM sys.dm_pdw_nodes_db_partition_stats WHERE ",
     "GROUP BY distribution_id ORDER BY distribution_id"},
    {"PDW_SHOWPARTITIONSTATS",
     "SELECT partition_number, used_page_count, reserved_page_count, row_count, pdw_node_id, "
     "distribution_id"
     " FROM sys.dm_pdw_nodes_db_partition_stats WHERE ",
     "ORDER BY partition_number, distribution_id"},
};

static bool bind_test(Binder *b, const Statement *s, Str *out) {
    *out = STR("1 = 1");
    if (!s->values.count) return true;
    Value text, id;
    const Expr *e;
    TRY(bind_constant(b, s->values.items[0], NULLABLE(STRING), &text) &&
        bind_object_id(b, EXPRS(b->arena, expr_constant(b->arena, text, s->pos)), s->pos, &e) &&
        evaluate(b, e, &id));
    *out = str_format(b->arena, "object_id = %d", (int)id.integer);
    return !id.null || FAIL(b->diag, E_UNKNOWN_OBJECT, s->values.items[0]->pos, "no table named %s",
                            diag_show(text.null ? STR("") : text.text).text);
}

bool bind_dbcc(Binder *b, const Statement *s) {
    Name name = s->name.items[0];
    if (words_contain("DROPCLEANBUFFERS FREEPROCCACHE DROPRESULTSETCACHE FREESYSTEMCACHE "
                      "FREESESSIONCACHE SHRINKDATABASE SHRINKLOG UPDATEUSAGE",
                      name.text, true))
        return true;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        if (!str_equal_fold(name.text, str_from(reports[i].name))) continue;
        Write write = {.kind = WRITE_RESULT, .pos = s->pos};
        Str test;
        TRY(bind_test(b, s, &test) &&
            bind_query_text(b, b->environment->place.database,
                            str_format(b->arena, "%s%.*s %s OFFSET 0 ROWS", reports[i].query,
                                       STR_ARG(test), reports[i].order),
                            s->pos, &write.rows));
        APPEND(b->arena, &b->job->writes, write);
        return true;
    }
    return fail_unsupported(b->diag, name.pos,
                            str_format(b->arena, "DBCC %.*s", STR_ARG(name.text)).ptr);
}
