// Writes a pipeline as one DuckDB query. Field n is the column `cn`, and shared node n is `rn`.
// A recursion's rows are `wn`, for its loop n.

#include <limits.h>

#include "engine/internal.h"
#include "expr/aggregate.h"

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

static bool is_inline(const Rel *rel) {
    return rel->notes->consumers == 1 && !rel->notes->source_fields.count;
}

// A filter that needs no query of its own.
static bool is_plain_filter(const Rel *rel) {
    return rel->kind == REL_FILTER && is_inline(rel) && !rel->condition->can_fail &&
           !rel->condition->varies;
}

// What a query reads. Each level of a query adds to DuckDB's planning, so one looks through a plain
// filter, and through the projections that only rename columns.
typedef struct {
    const Rel *input;
    const Expr *condition;  // May be null.
    Exprs exprs;
} Reading;

static Reading read_through(Arena *arena, const Rel *input, Exprs exprs) {
    Reading reading = {input, .exprs = exprs_from(arena, exprs.items, exprs.count)};
    for (;; reading.input = reading.input->inputs.items[0]) {
        const Rel *rel = reading.input;
        if (is_inline(rel) && rel_is_renaming(rel)) {
            EACH (e, reading.exprs) *e = expr_substitute(arena, *e, rel->fields, rel->exprs);
            if (reading.condition)
                reading.condition =
                    expr_substitute(arena, reading.condition, rel->fields, rel->exprs);
        } else if (!reading.condition && is_plain_filter(rel)) {
            reading.condition = rel->condition;
        } else {
            return reading;
        }
    }
}

// " FROM ...", and perhaps " WHERE ...".
static bool sql_rows(const Writer *w, Reading reading) {
    SQL(w->request, " FROM ");
    TRY(sql_input(w, reading.input));
    if (!reading.condition) return true;
    SQL(w->request, " WHERE ");
    sql_condition(w->request, reading.condition);
    return true;
}

static bool sql_from(const Writer *w, const Rel *rel) {
    SQL(w->request, " FROM ");
    return sql_input(w, rel->inputs.items[0]);
}

// Unused fields are left out, as DuckDB takes long over each. The columns are named as `rel`'s.
static void sql_select(Request *r, Exprs exprs, const Rel *rel) {
    assert(exprs.count == rel->fields.count);
    size_t written = 0;
    for (size_t i = 0; i < exprs.count; i++) {
        if (!is_computed(rel, i)) continue;
        SQL(r, written++ ? ", " : "SELECT ");
        sql_item(r, exprs.items[i]);
        int id = rel->fields.items[i].id;
        if (exprs.items[i]->kind != EXPR_COLUMN || exprs.items[i]->column != id)
            SQL(r, " AS c%d", id);
    }
    if (!written) SQL(r, "SELECT 1");
}

static void sql_values(Request *r, const Rel *rel) {
    if (rel->rows.count == 1) {
        sql_select(r, rel->rows.items[0], rel);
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
    sql_select(r, values, rel);
    SQL(r, " FROM source_%d(%zu)", r->engine->number, r->sources.count);
    size_t place = 0;
    while (w->pipeline->nodes.items[place] != rel) place++;
    APPEND(r->arena, &r->sources,
           (SourceSite){lanes_open(r->arena, r->engine->runtime, w->endpoints.sources[place]),
                        given, .pos = rel->pos});
}

// Whether the test reads only one input of a join below, where it could drop rows earlier.
static bool could_precede_join(const Expr *test, const Rel *rel) {
    while (rel->kind == REL_FILTER && is_inline(rel)) rel = rel->inputs.items[0];
    TRY(rel->kind == REL_JOIN && is_inline(rel) && test->has_column && !test->varies);
    return expr_is_over(test, rel->inputs.items[0]->fields) ||
           (rel->join == JOIN_INNER && expr_is_over(test, rel->inputs.items[1]->fields));
}

// DuckDB moves a filter to wherever its columns are, but leaves a volatile projection in place.
// So from the first test that can fail, the condition is computed as a column. A trial of such a
// test, which cannot fail, goes below a join in its place.
static bool sql_filter(const Writer *w, const Rel *rel) {
    Request *r = w->request;
    Exprs tests = expr_conjuncts(r->arena, rel->condition), safe = {tests.items, 0, 0};
    while (safe.count < tests.count && !tests.items[safe.count]->can_fail &&
           !tests.items[safe.count]->varies)
        safe.count++;
    Exprs guarded = {tests.items + safe.count, tests.count - safe.count, 0};
    EACH (test, guarded) {
        const Expr *trial =
            could_precede_join(*test, rel->inputs.items[0]) ? fuse_trial(r->arena, *test) : NULL;
        if (trial) APPEND(r->arena, &safe, trial);
    }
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

// DuckDB binds joins within joins in quadratic time, and a chain of them in less; but it would try
// more orders for a chain. The inputs must differ in their names, as they do if each adds fields.
static bool chains(const Request *r, const Rel *join) {
    TRY(r->engine->keeps_join_order);
    const Rel *left = join->inputs.items[0];
    return left->kind == REL_JOIN && is_inline(left) && left->join != JOIN_LEFT_SEMI &&
           left->join != JOIN_LEFT_ANTI && join->inputs.items[1]->fields.count;
}

// From " FROM" on.
static bool sql_join(const Writer *w, const Rel *rel) {
    static const char *const kinds[] = {[JOIN_INNER] = "INNER",
                                        [JOIN_LEFT] = "LEFT",
                                        [JOIN_FULL] = "FULL",
                                        [JOIN_LEFT_SEMI] = "SEMI",
                                        [JOIN_LEFT_ANTI] = "ANTI"};
    Request *r = w->request;
    TRY(chains(r, rel) ? sql_join(w, rel->inputs.items[0]) : sql_from(w, rel));
    SQL(r, " %s JOIN ", kinds[rel->join]);
    TRY(sql_input(w, rel->inputs.items[1]));
    SQL(r, " ON ");
    EACH (key, rel->keys) {
        if (key > rel->keys.items) SQL(r, " AND ");
        sql_expr(r, key->sides[0]);
        SQL(r, key->nulls_match ? " IS NOT DISTINCT FROM " : " = ");
        sql_expr(r, key->sides[1]);
    }
    if (rel->keys.count && rel->condition) SQL(r, " AND ");
    if (rel->condition) sql_condition(r, rel->condition);
    if (!rel->keys.count && !rel->condition) SQL(r, "true");
    return true;
}

// Gives `exprs`, which are over `input`, as the fields of `rel`.
static bool sql_query(const Writer *w, const Rel *rel, Exprs exprs, const Rel *input) {
    Reading reading = read_through(w->request->arena, input, exprs);
    sql_select(w->request, reading.exprs, rel);
    return sql_rows(w, reading);
}

static bool sql_computed(const Writer *w, const Rel *rel) {
    return sql_query(w, rel, rel->exprs, rel->inputs.items[0]);
}

static MUST_USE bool sql_group(const Writer *w, const Rel *rel);

// Groups by the keys' spellings below the grouping itself, under ids that no field has.
static bool sql_group_twice(const Writer *w, const Rel *rel) {
    Arena *arena = w->request->arena;
    RelMaker maker = {arena, .last_id = INT_MAX / 2};
    Rel first = {.kind = REL_GROUP, .inputs = rel->inputs};
    Exprs exprs = exprs_from(arena, rel->exprs.items, rel->exprs.count);
    for (size_t i = 0; i < rel->key_count; i++) {
        const Expr *key = exprs.items[i], *spelling = expr_spelling(key);
        const Expr *column = field_for(&maker, spelling, &first.exprs, &first.fields);
        exprs.items[i] = spelling == key ? column
                                         : expr_call(arena, key->function, key->type,
                                                     EXPRS(arena, column), key->pos);
    }
    first.key_count = first.exprs.count;
    for (size_t i = rel->key_count; i < exprs.count; i++) {
        const Expr *e = exprs.items[i];
        if (!is_computed(rel, i)) continue;
        Exprs keys = {first.exprs.items, first.key_count, 0};
        if (e->function == &any_value && exprs_find(keys, e->args.items[0]) >= 0) {
            const Expr *spelling = field_for(&maker, e->args.items[0], &first.exprs, &first.fields);
            exprs.items[i] = expr_pick_value(arena, &any_value, spelling);
        } else {
            exprs.items[i] = aggregate_in_two(&maker, &first, e);
        }
    }
    first.notes = CLONE(arena, (Notes){.live = NEW_ARRAY(arena, bool, first.fields.count)});
    memset(first.notes->live, true, first.fields.count);
    sql_select(w->request, exprs, rel);
    SQL(w->request, " FROM (");
    TRY(sql_group(w, &first));
    SQL(w->request, ")");
    return true;
}

static bool sql_group(const Writer *w, const Rel *rel) {
    TRY(rel->notes->has_few_spellings ? sql_group_twice(w, rel) : sql_computed(w, rel));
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
static bool sql_set(const Writer *w, const Rel *rel, const char *keyword, Rels inputs) {
    Request *r = w->request;
    if (inputs.count == 1)
        return sql_query(w, rel, fields_exprs(r->arena, inputs.items[0]->fields), inputs.items[0]);
    size_t half = inputs.count / 2;
    SQL(r, "(");
    TRY(sql_set(w, rel, keyword, (Rels){inputs.items, half, 0}));
    SQL(r, ") %s ALL (", keyword);
    TRY(sql_set(w, rel, keyword, (Rels){inputs.items + half, inputs.count - half, 0}));
    SQL(r, ")");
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
    sql_select(r, fields_exprs(r->arena, given), rel->inputs.items[0]);
    for (size_t i = 0; i < rel->windows.count; i++) {
        Window window = rel->windows.items[i], plain = window;
        plain.partition = (Exprs){0};
        plain.order = (SortKeys){0};
        EACH (key, window.partition) APPEND(r->arena, &plain.partition, early_key(&early, *key));
        EACH (key, window.order) {
            APPEND(r->arena, &plain.order,
                   (SortKey){early_key(&early, key->value), key->descending, key->nulls_first});
        }
        SQL(r, ", ");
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
    case REL_PROJECT: return sql_computed(w, rel);
    case REL_FILTER: return sql_filter(w, rel);
    case REL_JOIN: SQL(w->request, "SELECT *"); return sql_join(w, rel);
    case REL_GROUP: return sql_group(w, rel);
    case REL_SORT: return sql_sort(w, rel);
    case REL_WINDOW: return sql_windows(w, rel);
    case REL_EXPAND: return sql_expand(w, rel);
    case REL_PREVIOUS: sql_loop_rows(w->request, rel); return true;
    case REL_RECURSION: return sql_recursion(w, rel);
    case REL_UNION: return sql_set(w, rel, "UNION", rel->inputs);
    case REL_INTERSECT: return sql_set(w, rel, "INTERSECT", rel->inputs);
    default: return sql_set(w, rel, "EXCEPT", rel->inputs);
    }
}

static void sql_outlet(const Writer *w, const Tap *tap, const Outlet *outlet) {
    Request *r = w->request;
    size_t place = r->sinks.count;
    APPEND(r->arena, &r->sinks,
           CLONE(r->arena, (SinkSite){.sink = w->endpoints.sinks[place],
                                      .values = outlet->values,
                                      .pos = outlet->pos,
                                      .order = tap->order}));
    if (outlet->condition) {
        SQL(r, "CASE WHEN ");
        Exprs condition = EXPRS(r->arena, outlet->condition);
        sql_condition(r, read_through(r->arena, tap->rows, condition).exprs.items[0]);
        SQL(r, " THEN ");
    }
    SQL(r, "sink_%d(%zu, ", r->engine->number, place);
    sql_exprs(r, read_through(r->arena, tap->rows, outlet->values).exprs);
    SQL(r, outlet->condition ? ") END" : ")");
}

// Gives a row for each tap, with the number of rows that its sinks took. Each sink stands in a
// count of its own.
static bool sql_taps(const Writer *w, const Tap *taps, size_t count) {
    Request *r = w->request;
    if (count > 1) {
        SQL(r, "(");
        TRY(sql_taps(w, taps, count / 2));
        SQL(r, ") UNION ALL (");
        TRY(sql_taps(w, taps + count / 2, count - count / 2));
        SQL(r, ")");
        return true;
    }
    bool adds_up = taps->outlets.count > 1;
    SQL(r, adds_up ? "SELECT list_sum([" : "SELECT ");
    EACH (outlet, taps->outlets) {
        SQL(r, outlet == taps->outlets.items ? "count(" : ", count(");
        sql_outlet(w, taps, outlet);
        SQL(r, ")");
    }
    // To name a column itself, DuckDB would write its expression out again.
    SQL(r, adds_up ? "])::BIGINT AS n" : " AS n");
    return sql_rows(w, read_through(r->arena, taps->rows, (Exprs){0}));
}

bool sql_pipeline(Request *r, const Pipeline *pipeline, Endpoints endpoints, Diag *diag) {
    Writer w = {r, pipeline, endpoints, diag};
    return sql_shared(&w, 0) && sql_taps(&w, pipeline->taps.items, pipeline->taps.count);
}

bool sql_keep(Request *r, const Pipeline *pipeline, Endpoints endpoints, const Rel *shared,
              Diag *diag) {
    SQL(r, "CREATE OR REPLACE TEMPORARY TABLE r%d AS ", shared->notes->number);
    return sql_rel(&(Writer){r, pipeline, endpoints, diag}, shared);
}

bool sql_lone_tap(Request *r, const Pipeline *pipeline, Endpoints endpoints, const Tap *tap,
                  Diag *diag) {
    return sql_taps(&(Writer){r, pipeline, endpoints, diag}, tap, 1);
}
