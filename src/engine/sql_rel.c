// Writes a pipeline as one DuckDB query. Field n is the column `cn`, and shared node n is `rn`.
// A recursion's rows are `wn`, for its loop n.

#include <limits.h>

#include "engine/internal.h"

typedef struct {
    Request *request;
    const Pipeline *pipeline;
    Endpoints endpoints;
    Diag *diag;
} Writer;

static MUST_USE bool sql_rel(const Writer *w, const Rel *rel);

static void sql_names(Request *r, Fields fields) {
    EACH (field, fields) SQL(r, "%sc%d", field == fields.items ? "" : ", ", field->id);
}

// The node as an item of FROM.
static bool sql_input(const Writer *w, const Rel *rel) {
    if (rel->notes->consumers > 1) {
        SQL(w->request, "r%d", rel->notes->number);
        return true;
    }
    SQL(w->request, "(");
    TRY(sql_rel(w, rel));
    SQL(w->request, ")");
    return true;
}

static bool sql_from(const Writer *w, const Rel *rel) {
    SQL(w->request, " FROM ");
    return sql_input(w, rel->inputs.items[0]);
}

static void sql_select(Request *r, Exprs exprs, Fields fields) {
    assert(exprs.count == fields.count);
    for (size_t i = 0; i < exprs.count; i++) {
        SQL(r, i ? ", " : "SELECT ");
        sql_expr(r, exprs.items[i]);
        SQL(r, " AS c%d", fields.items[i].id);
    }
    if (!fields.count) SQL(r, "SELECT 1");
}

static void sql_values(Request *r, const Rel *rel) {
    if (rel->rows.count == 1) {
        sql_select(r, rel->rows.items[0], rel->fields);
        return;
    }
    EACH (row, rel->rows) {
        SQL(r, row == rel->rows.items ? "SELECT * FROM (VALUES (" : "), (");
        sql_exprs(r, *row);
    }
    SQL(r, ")) AS v(");
    sql_names(r, rel->fields);
    SQL(r, ")");
}

// A field that the source lacks is unused, and null.
static void sql_source(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    Fields given = rel->notes->source_fields;
    Exprs values = {0};
    EACH (field, rel->fields) {
        bool is_given = fields_find(given, field->id) >= 0;
        APPEND(r->arena, &values,
               is_given ? field_expr(r->arena, *field) : expr_null(r->arena, field->type));
    }
    sql_select(r, values, rel->fields);
    SQL(r, " FROM source_%d(%zu)", r->engine->number, r->sources.count);
    size_t place = 0;
    while (w->pipeline->nodes.items[place] != rel) place++;
    APPEND(r->arena, &r->sources,
           (SourceSite){lanes_open(r->arena, r->engine->runtime, w->endpoints.sources[place]),
                        given, .pos = rel->pos});
}

// DuckDB moves a filter to wherever its columns are, but leaves a volatile projection in place.
// So from the first test that can fail, the condition is computed as a column.
static bool sql_filter(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    Exprs tests = expr_conjuncts(r->arena, rel->condition), safe = {tests.items, 0, 0};
    while (safe.count < tests.count && !tests.items[safe.count]->can_fail &&
           !tests.items[safe.count]->varies)
        safe.count++;
    Exprs guarded = {tests.items + safe.count, tests.count - safe.count, 0};
    if (guarded.count) {
        SQL(r, "SELECT * EXCLUDE (keep) FROM (SELECT *, ");
        sql_condition(r, expr_logic(r->arena, EXPR_AND, guarded));
        SQL(r, " AS keep");
    } else {
        SQL(r, "SELECT *");
    }
    TRY(sql_from(w, rel));
    SQL(r, " WHERE ");
    sql_condition(r, expr_logic(r->arena, EXPR_AND, safe));
    if (guarded.count) SQL(r, ") WHERE keep");
    return true;
}

static bool sql_join(const Writer *w, const Rel *rel) {
    static const char *const kinds[] = {[JOIN_INNER] = "INNER",
                                        [JOIN_LEFT] = "LEFT",
                                        [JOIN_FULL] = "FULL",
                                        [JOIN_LEFT_SEMI] = "SEMI",
                                        [JOIN_LEFT_ANTI] = "ANTI"};
    Request *r = w->request;

    SQL(r, "SELECT *");
    TRY(sql_from(w, rel));
    SQL(r, " %s JOIN ", kinds[rel->join]);
    TRY(sql_input(w, rel->inputs.items[1]));
    SQL(r, " ON ");
    EACH (key, rel->keys) {
        sql_expr(r, key->sides[0]);
        SQL(r, key->nulls_match ? " IS NOT DISTINCT FROM " : " = ");
        sql_expr(r, key->sides[1]);
        SQL(r, " AND ");
    }
    sql_condition(r, rel->condition ? rel->condition : expr_bool(r->arena, true));
    return true;
}

static bool sql_group(const Writer *w, const Rel *rel) {
    sql_select(w->request, rel->exprs, rel->fields);
    TRY(sql_from(w, rel));
    for (size_t i = 0; i < rel->key_count; i++)
        SQL(w->request, "%s%zu", i ? ", " : " GROUP BY ", i + 1);
    if (!rel->key_count) SQL(w->request, " GROUP BY ()");
    return true;
}

// Only below an OFFSET does a sort survive, and hand on its rows in order.
static bool sql_sort(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    SQL(r, "SELECT *");
    TRY(sql_from(w, rel));
    sql_order(r, rel->order);
    if (rel->fetch != FETCH_ALL) SQL(r, " LIMIT %lld", (long long)rel->fetch);
    SQL(r, " OFFSET %lld", (long long)rel->offset);
    return true;
}

// Halving keeps a union of thousands of inputs shallow.
static bool sql_set_inputs(const Writer *w, const char *keyword, Rel *const *inputs, size_t count) {
    SQL(w->request, count == 1 ? "(SELECT * FROM " : "(");
    if (count == 1) {
        TRY(sql_input(w, *inputs));
    } else {
        TRY(sql_set_inputs(w, keyword, inputs, count / 2));
        SQL(w->request, " %s ALL ", keyword);
        TRY(sql_set_inputs(w, keyword, inputs + count / 2, count - count / 2));
    }
    SQL(w->request, ")");
    return true;
}

static bool sql_set(const Writer *w, const Rel *rel, const char *keyword) {
    SQL(w->request, "SELECT * FROM ");
    TRY(sql_set_inputs(w, keyword, rel->inputs.items, rel->inputs.count));
    SQL(w->request, " AS s(");
    sql_names(w->request, rel->fields);
    SQL(w->request, ")");
    return true;
}

// Keys that DuckDB refuses in a window, being volatile, are computed below it. They take ids that
// no field has.
typedef struct {
    Arena *arena;
    Exprs values;
} EarlyKeys;

static const Expr *early_key(EarlyKeys *early, const Expr *key) {
    if (!key->can_fail && !key->varies) return key;
    if (exprs_find(early->values, key) < 0) APPEND(early->arena, &early->values, key);
    return expr_column(early->arena, INT_MAX - exprs_find(early->values, key), key->type, key->pos);
}

static bool sql_windows(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    Fields given = rel->inputs.items[0]->fields;
    EarlyKeys early = {.arena = r->arena};
    SQL(r, "SELECT ");
    sql_names(r, given);
    for (size_t i = 0; i < rel->windows.count; i++) {
        Window window = rel->windows.items[i], plain = window;
        plain.partition = (Exprs){0};
        plain.order = (SortKeys){0};
        EACH (key, window.partition) APPEND(r->arena, &plain.partition, early_key(&early, *key));
        EACH (key, window.order) {
            APPEND(r->arena, &plain.order,
                   (SortKey){early_key(&early, key->value), key->descending, key->nulls_first});
        }
        if (given.count + i) SQL(r, ", ");
        sql_window(r, &plain);
        SQL(r, " AS c%d", rel->fields.items[given.count + i].id);
    }
    SQL(r, " FROM (SELECT *");
    for (size_t i = 0; i < early.values.count; i++) {
        SQL(r, ", ");
        sql_expr(r, early.values.items[i]);
        SQL(r, " AS c%d", INT_MAX - (int)i);
    }
    TRY(sql_from(w, rel));
    SQL(r, ")");
    return true;
}

static bool sql_expand(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    int place = rel->fields.items[rel->fields.count - 1].id;
    if (rel->copies->kind != EXPR_CONSTANT) {
        SQL(r, "SELECT *, unnest(places_%d((", r->engine->number);
        sql_expr(r, rel->copies);
        SQL(r, ")::BIGINT)) AS c%d", place);
        return sql_from(w, rel);
    }
    SQL(r, "SELECT *");
    TRY(sql_from(w, rel));
    SQL(r, ", range(%lld) AS copies(c%d)", (long long)rel->copies->value.integer, place);
    return true;
}

static void sql_loop_rows(Request *r, const Rel *rel) {
    SQL(r, "SELECT * FROM w%d AS w(", rel->loop);
    sql_names(r, rel->fields);
    SQL(r, ")");
}

// The innermost recursion that the node is a part of, or 0.
static int loop_of(const Rel *rel) {
    int loop = 0;
    EACH (field, rel->outer) loop = MAX(loop, field->id);
    return loop;
}

// Defines the shared nodes of one loop.
static bool sql_shared(const Writer *w, int loop) {
    const char *separator = "WITH";
    EACH (node, w->pipeline->nodes) {
        if ((*node)->notes->consumers == 1 || loop_of(*node) != loop) continue;
        SQL(w->request, "%s r%d AS MATERIALIZED (", separator, (*node)->notes->number);
        TRY(sql_rel(w, *node));
        SQL(w->request, ") ");
        separator = ",";
    }
    return true;
}

static bool sql_recursion(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    SQL(r, "WITH RECURSIVE w%d AS (SELECT *", rel->loop);
    TRY(sql_from(w, rel));
    SQL(r, " UNION ALL (");
    TRY(sql_shared(w, rel->loop));
    SQL(r, "SELECT * FROM ");
    TRY(sql_input(w, rel->inputs.items[1]));
    SQL(r, ")) ");
    sql_loop_rows(r, rel);
    return true;
}

static bool sql_rel(const Writer *w, const Rel *rel) {
    if (rel->notes->source_fields.count) {
        sql_source(w, rel);
        return true;
    }
    switch (rel->kind) {
    case REL_VALUES: sql_values(w->request, rel); return true;
    case REL_TABLE: return diag_at(w->diag, rel->pos, sql_scan(w->request, rel, w->diag));

    case REL_EXTRACT: return diag_at(w->diag, rel->pos, sql_file_scan(w->request, rel, w->diag));
    case REL_PROJECT: sql_select(w->request, rel->exprs, rel->fields); return sql_from(w, rel);
    case REL_FILTER: return sql_filter(w, rel);
    case REL_JOIN: return sql_join(w, rel);
    case REL_GROUP: return sql_group(w, rel);
    case REL_SORT: return sql_sort(w, rel);
    case REL_WINDOW: return sql_windows(w, rel);
    case REL_EXPAND: return sql_expand(w, rel);
    case REL_PREVIOUS: sql_loop_rows(w->request, rel); return true;
    case REL_RECURSION: return sql_recursion(w, rel);
    case REL_UNION: return sql_set(w, rel, "UNION");
    case REL_INTERSECT: return sql_set(w, rel, "INTERSECT");
    default: return sql_set(w, rel, "EXCEPT");
    }
}

// Gives the number of rows that the tap's sinks took. Each stands in a count of its own.
static bool sql_tap(const Writer *w, const Tap *tap) {
    Request *r = w->request;
    EACH (outlet, tap->outlets) {
        size_t place = r->sinks.count;
        APPEND(r->arena, &r->sinks,
               CLONE(r->arena, (SinkSite){.sink = w->endpoints.sinks[place],
                                          .values = outlet->values,
                                          .pos = outlet->pos,
                                          .order = tap->order}));
        SQL(r, "%scount(CASE WHEN ", outlet == tap->outlets.items ? "SELECT list_sum([" : ", ");
        sql_condition(r, outlet->condition ? outlet->condition : expr_bool(r->arena, true));
        SQL(r, " THEN sink_%d(%zu, ", r->engine->number, place);
        sql_exprs(r, outlet->values);
        SQL(r, ") END)");
    }
    SQL(r, "])::BIGINT FROM ");
    return sql_input(w, tap->rows);
}

bool sql_pipeline(Request *r, const Pipeline *pipeline, Endpoints endpoints, Diag *diag) {
    Writer w = {r, pipeline, endpoints, diag};
    TRY(sql_shared(&w, 0));
    EACH (tap, pipeline->taps) {
        if (tap > pipeline->taps.items) SQL(r, " UNION ALL ");
        TRY(sql_tap(&w, tap));
    }
    return true;
}
