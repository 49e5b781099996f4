// Cuts a job into pipelines: taps that share a rowset run together, and each input of tarn's own
// join runs before the join is read.
#include "expr/compute.h"
#include "plan/lookup.h"
#include "plan/passes.h"

typedef struct {
    Arena *arena;
    Pipeline *pipelines;  // By group.
    Ints *feeders;        // By group: those that fill its joins.
    bool *listed;
    Plan plan;
} Cutter;

static int root_of(Rels nodes, int number) {
    while (nodes.items[number]->notes->group != number) {
        Notes *notes = nodes.items[number]->notes;
        number = notes->group = nodes.items[notes->group]->notes->group;
    }
    return number;
}

void group_nodes(Rels nodes) {
    EACH (node, nodes) {
        Notes *notes = (*node)->notes;
        notes->group = notes->number;
        if (notes->is_own_join) continue;
        EACH (input, (*node)->inputs)
            nodes.items[root_of(nodes, (*input)->notes->number)]->notes->group = notes->number;
    }
    EACH (node, nodes) (*node)->notes->group = root_of(nodes, (*node)->notes->number);
}

// A test of a flag, such as `is_current`, seldom rules out a row group.
static bool fills_join_by_flags(Arena *arena, const Rel *rel, const Pipeline *pipeline) {
    Fields flags = {0};
    EACH (field, rel->fields) {
        if (field->type.kind == TYPE_BOOL) APPEND(arena, &flags, *field);
    }
    EACH (demand, rel->notes->demands) TRY(expr_is_over(*demand, flags));
    return pipeline->taps.items->outlets.items->join;
}

// tarn's reader is the quicker where every row is wanted. DuckDB's can skip row groups, by a
// filter or by the keys of a join, and reads other engines' files.
static bool suits_own_scan(Arena *arena, const Rel *rel, const Pipeline *pipeline) {
    TRY(rel->kind == REL_TABLE && rel->notes->scan.files.count && is_flat(rel->table));
    EACH (kept, rel->notes->scan.files) TRY(is_own_file(kept->file));
    if (is_small_inquiry(rel, pipeline)) return true;
    return !pipeline->holds_rows &&
           (rel->notes->all_demanded || fills_join_by_flags(arena, rel, pipeline));
}

static bool suits_own_values(const Rel *rel) {
    TRY(rel->kind == REL_VALUES);
    EACH (row, rel->rows) {
        EACH (cell, *row) TRY(!(*cell)->has_column && expr_is_computable(*cell));
    }
    return true;
}

static void choose_sources(Arena *arena, Pipeline *pipeline) {
    EACH (node, pipeline->nodes) {
        RelKind kind = (*node)->kind;
        pipeline->holds_rows |=
            (*node)->notes->consumers > 1 ||
            (kind >= REL_JOIN && kind != REL_UNION && !(*node)->notes->is_own_join);
    }
    EACH (node, pipeline->nodes) {
        if (((*node)->kind == REL_EXTRACT && (*node)->files.format == FORMAT_TEXT) ||
            (*node)->kind == REL_REMOTE || (*node)->kind == REL_RECEIVED ||
            suits_own_scan(arena, *node, pipeline) || suits_own_values(*node) ||
            (!pipeline->holds_rows && find_lookup(*node, &(KeyLookup){0})))
            (*node)->notes->source_fields = (*node)->fields;
    }
}

static RowOrder order_of(const Rel *rel) {
    while (is_streamed(rel)) rel = rel->inputs.items[0];
    if (rel->notes->consumers > 1) return ROWS_UNORDERED;
    return rel->kind == REL_SORT                       ? ROWS_SORTED
           : rel->kind == REL_EXTRACT || rel->in_order ? ROWS_IN_FILE_ORDER
                                                       : ROWS_UNORDERED;
}

static void list_pipeline(Cutter *c, int group) {
    if (c->listed[group]) return;
    c->listed[group] = true;
    EACH (feeder, c->feeders[group]) list_pipeline(c, *feeder);
    choose_sources(c->arena, &c->pipelines[group]);
    APPEND(c->arena, &c->plan.pipelines, c->pipelines[group]);
}

Plan cut_pipelines(Arena *arena, Taps taps, Rels nodes) {
    Cutter c = {arena,
                NEW_ARRAY(arena, Pipeline, nodes.count),
                NEW_ARRAY(arena, Ints, nodes.count),
                NEW_ARRAY(arena, bool, nodes.count),
                {.node_count = nodes.count}};
    group_nodes(nodes);
    EACH (node, nodes) APPEND(arena, &c.pipelines[(*node)->notes->group].nodes, *node);
    EACH (tap, taps) {
        int group = tap->rows->notes->group;
        tap->order = order_of(tap->rows);
        APPEND(arena, &c.pipelines[group].taps, *tap);
        EACH (outlet, tap->outlets) {
            outlet->number = c.plan.outlet_count++;
            if (outlet->join) APPEND(arena, &c.feeders[outlet->join->notes->group], group);
        }
    }
    EACH (tap, taps) list_pipeline(&c, tap->rows->notes->group);
    return c.plan;
}
