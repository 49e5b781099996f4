// Sets DuckDB up for one pipeline: its share of the memory, and the optimizers that it can afford.
#include "engine/internal.h"

// Past these, one of DuckDB's optimizers takes seconds, and soon hours.
enum {
    MOST_FILTERED_SHARES = 8,
    MOST_FILTERED_READERS = 50,
    MOST_REORDERED_JOINS = 24,
    LARGEST_PUSHED_COLUMN = 2000,
};

// DuckDB's share of the memory in eighths: it needs little while rows only pass through.
static size_t engine_eighths(const Pipeline *pipeline) {
    bool fills_table = false;
    EACH (tap, pipeline->taps) {
        EACH (outlet, tap->outlets)
            fills_table |= !outlet->write || outlet->write->kind >= WRITE_TABLE;
    }
    return pipeline->holds_rows ? (fills_table ? 5 : 6) : 2;
}

// Each thread that reads Parquet holds a row group.
static bool needs_memory(const Pipeline *pipeline) {
    EACH (node, pipeline->nodes) {
        bool is_scan = (*node)->kind == REL_TABLE || (*node)->kind == REL_EXTRACT;
        if (is_scan && !(*node)->notes->source_fields.count) return true;
    }
    return pipeline->holds_rows;
}

static size_t number_limit(Rels nodes) {
    return (size_t)nodes.items[nodes.count - 1]->notes->number + 1;
}

// DuckDB tries orders for all the joins that are built on one another.
static bool has_many_joins(Arena *arena, Rels nodes) {
    size_t *joins = NEW_ARRAY(arena, size_t, number_limit(nodes));
    EACH (node, nodes) {
        const Rel *rel = *node;
        size_t count = rel->kind == REL_JOIN;
        EACH (input, rel->inputs) count += joins[(*input)->notes->number];
        if (count > MOST_REORDERED_JOINS && rel->kind == REL_JOIN) return true;
        if (rel->kind == REL_JOIN || rel->inputs.count == 1) joins[rel->notes->number] = count;
    }
    return false;
}

// The size of `e`, if each of the input's fields is written out at the size in its place.
static double expanded_size(const Expr *e, Fields fields, const double *sizes) {
    if (e->kind == EXPR_COLUMN) return sizes[fields_find(fields, e->column)];
    double size = 1;
    EACH (arg, e->args) {
        if ((*arg)->has_column) size += expanded_size(*arg, fields, sizes);
    }
    return size;
}

// `below` has the sizes of the inputs' fields, by node number.
static double field_size(const Rel *rel, size_t place, double *const *below) {
    double largest = 1;
    EACH (input, rel->inputs) {
        const double *sizes = below[(*input)->notes->number];

        if (rel->exprs.count)
            return expanded_size(rel->exprs.items[place], (*input)->fields, sizes);
        int source = rel_input_place(rel, *input, place);
        if (source >= 0) largest = MAX(largest, sizes[source]);
    }
    return largest;
}

// To push a filter down, DuckDB writes out each column that it reads. Rowsets that each use a
// column of the last twice then double it at every step.
static bool has_growing_column(Arena *arena, Rels nodes) {
    double **sizes = NEW_ARRAY(arena, double *, number_limit(nodes));
    EACH (node, nodes) {
        const Rel *rel = *node;
        double *own = sizes[rel->notes->number] = NEW_ARRAY(arena, double, rel->fields.count);
        for (size_t i = 0; i < rel->fields.count; i++) {
            own[i] = field_size(rel, i, sizes);
            if (own[i] > LARGEST_PUSHED_COLUMN) return true;
        }
    }
    return false;
}

static Str costly_optimizers(Arena *arena, Rels nodes) {
    size_t shares = 0;
    bool is_widely_shared = false;
    EACH (node, nodes) {
        shares += (*node)->notes->consumers > 1;
        is_widely_shared |= (*node)->notes->consumers > MOST_FILTERED_READERS;
    }
    bool filters_shares = shares <= MOST_FILTERED_SHARES && !is_widely_shared;
    return str_format(arena, "%s%s%s", filters_shares ? "" : "cte_filter_pusher,",
                      has_many_joins(arena, nodes) ? "join_order," : "",
                      has_growing_column(arena, nodes) ? "filter_pushdown," : "");
}

// Each statement takes a fifth of a small query's time, so only a change is made.
static bool set(Request *r, EngineSetting setting, Str value, Diag *diag) {
    static const char *const names[] = {[SETTING_MEMORY] = "memory_limit",
                                        [SETTING_THREADS] = "threads",
                                        [SETTING_OPTIMIZERS] = "disabled_optimizers",
                                        [SETTING_CACHING] = "enable_caching_operators"};
    Builder *in_force = &r->engine->settings[setting];
    if (str_equal(builder_str(in_force), value)) return true;
    duckdb_result *result;
    in_force->arena = r->engine->arena;
    in_force->len = r->sql.len = 0;
    SQL(r, "SET %s = '%.*s'", names[setting], STR_ARG(value));
    TRY(request_run(r, &result, diag));
    builder_add(in_force, value);
    return true;
}

// Only the last of these is a connection's own in DuckDB.
static bool apply_settings(Request *r, const Pipeline *pipeline, Str disabled, Diag *diag) {
    Runtime *runtime = r->engine->runtime;
    size_t own_bytes = r->engine->shares ? 0 : runtime->memory_bytes / 8 * engine_eighths(pipeline);
    runtime->budget.limit = runtime->memory_bytes - own_bytes;
    if (!r->engine->shares) {
        int threads = runtime->threads;
        if (needs_memory(pipeline)) threads = count_threads(own_bytes, threads);
        TRY(set(r, SETTING_MEMORY, str_format(r->arena, "%zuB", own_bytes), diag) &&
            set(r, SETTING_THREADS, str_format(r->arena, "%d", threads), diag) &&
            set(r, SETTING_OPTIMIZERS,
                str_format(r->arena, "%.*s" UNSAFE_OPTIMIZERS, STR_ARG(disabled)), diag));
    }
    // A filter that gathers small batches would mix the splits of a file.
    bool keeps_splits = false;
    EACH (tap, pipeline->taps) keeps_splits |= tap->order == ROWS_IN_FILE_ORDER;
    return set(r, SETTING_CACHING, keeps_splits ? STR("false") : STR("true"), diag);
}

bool engine_prepare(Engine *engine, const Pipeline *pipeline, Diag *diag) {
    Request *r = request_open(engine);
    Str disabled = costly_optimizers(r->arena, pipeline->nodes);
    bool stands_aside = engine->shares && disabled.len;
    engine_set_aside(
        engine, stands_aside ? engine_open(engine->arena, engine->runtime, engine->store) : NULL);
    if (stands_aside) r->engine = engine->aside;
    r->engine->keeps_join_order = has_many_joins(r->arena, pipeline->nodes);
    bool ok = engine_start(r->engine, diag) && apply_settings(r, pipeline, disabled, diag);
    arena_close(r->arena);
    return ok;
}
