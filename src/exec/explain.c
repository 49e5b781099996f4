#include "exec/explain.h"

#include "bind/remote/remote.h"
#include "exec/files.h"

typedef struct {
    Arena *arena;
    Rel lines;
    bool *shown;  // By node.
} Explanation;

static void add_line(Explanation *x, int depth, Str text) {
    Str line = str_format(x->arena, "%*s%.*s", 2 * depth, "", STR_ARG(text));
    APPEND(x->arena, &x->lines.rows, EXPRS(x->arena, expr_string(x->arena, line, NOWHERE)));
}

static Str describe_scan(Arena *arena, const Rel *rel) {
    const Scan *scan = &rel->notes->scan;
    Builder text = {.arena = arena};
    Str name = object_text(arena, rel->table->name);
    builder_format(&text, "scan %.*s: %zu of %zu files, %llu rows", STR_ARG(name),
                   scan->files.count, rel->table->files.count, (unsigned long long)scan->rows);
    if (scan->partitions)
        builder_format(&text, ", %llu partitions", (unsigned long long)scan->partitions);
    if (scan->buckets) builder_format(&text, ", %llu buckets", (unsigned long long)scan->buckets);
    return builder_str(&text);
}

// Empty for a node that only computes columns.
static Str describe(Arena *arena, const Rel *rel) {
    static const char *const joins[] = {[JOIN_INNER] = "inner",
                                        [JOIN_LEFT] = "left",
                                        [JOIN_FULL] = "full",
                                        [JOIN_LEFT_SEMI] = "semi",
                                        [JOIN_LEFT_ANTI] = "anti"};
    switch (rel->kind) {
    case REL_VALUES: return str_format(arena, "values: %zu rows", rel->rows.count);
    case REL_TABLE: return describe_scan(arena, rel);
    case REL_EXTRACT: return str_format(arena, "read %.*s", STR_ARG(file_scan_name(rel)));
    case REL_REMOTE: return str_format(arena, "read %.*s", STR_ARG(remote_scan_name(arena, rel)));
    case REL_FILTER: return STR("filter");
    case REL_JOIN:
        return str_format(arena, "%s join on %zu keys", joins[rel->join], rel->keys.count);
    case REL_GROUP: return str_format(arena, "group by %zu keys", rel->key_count);
    case REL_SORT: return rel->order.count ? STR("sort") : STR("top");
    case REL_WINDOW: return STR("window");
    case REL_UNION: return rel->inputs.count > 1 ? STR("union") : STR("");
    case REL_INTERSECT: return STR("intersect");
    case REL_EXCEPT: return STR("except");
    default: return STR("");
    }
}

static void explain_node(Explanation *x, const Rel *rel, int depth) {
    if (x->shown[rel->notes->number]) {
        add_line(x, depth, STR("rows that are computed above"));
        return;
    }
    x->shown[rel->notes->number] = true;
    Str text = describe(x->arena, rel);
    if (text.len) add_line(x, depth++, text);
    for (size_t i = 0; i < rel->inputs.count && !rel->notes->is_own_join; i++) {
        Exchange exchange =
            i < COUNT_OF(rel->notes->exchanges) ? rel->notes->exchanges[i] : EXCHANGE_NONE;
        if (exchange)
            add_line(x, depth,
                     exchange == EXCHANGE_BROADCAST ? STR("broadcast") : STR("redistribute"));
        explain_node(x, rel->inputs.items[i], depth + !!exchange);
    }
}

static Str describe_outlet(Arena *arena, const Outlet *outlet) {
    if (!outlet->write) return STR("one side of a full join");
    if (outlet->write->kind == WRITE_RESULT) return STR("result");
    return str_format(arena, "%s %.*s", outlet->write->kind >= WRITE_CHANGES ? "change" : "write",
                      STR_ARG(outlet->write->name));
}

bool explain_job(Work *work, Job *job, Diag *diag) {
    Plan plan;
    plan_job(job, work->environment.transaction, work->environment.evaluator, &plan);
    Explanation x = {
        work->arena, {.kind = REL_VALUES}, NEW_ARRAY(work->arena, bool, plan.node_count)};
    EACH (pipeline, plan.pipelines) {
        EACH (tap, pipeline->taps) {
            EACH (outlet, tap->outlets) add_line(&x, 0, describe_outlet(x.arena, outlet));
            explain_node(&x, tap->rows, 1);
        }
    }
    Job result = {.maker = job->maker};
    APPEND(x.arena, &x.lines.fields, rel_field(&result.maker, STR("explain"), TYPE(STRING)));
    APPEND(x.arena, &result.writes,
           (Write){.kind = WRITE_RESULT, .rows = rel_new(&result.maker, x.lines, NULL, NULL)});
    return work_run(work, &result, diag);
}
