// Cuts a job into pipelines: taps that share a rowset run together, and each input of tarn's own
// join runs before the join is read.
#include <limits.h>

#include "plan/passes.h"

typedef struct {
    Arena *arena;
    int *parents;         // By node number: a forest whose trees are the connected nodes.
    Pipeline *pipelines;  // By the number of their tree's root.
    bool *listed;
    Plan plan;
} Cutter;

static int root_of(const Cutter *c, const Rel *rel) {
    int n = rel->notes->number;
    while (c->parents[n] != n) n = c->parents[n] = c->parents[c->parents[n]];
    return n;
}

// The inputs run apart from the rest, so they must share nothing with it.
static bool suits_own_join(const Rel *rel, const bool *shares) {
    if (rel->kind != REL_JOIN || rel->join != JOIN_FULL || !rel->keys.count || rel->condition)
        return false;
    EACH (key, rel->keys) TRY(!type_is_real(key->sides[0]->type));
    EACH (input, rel->inputs) TRY(!shares[(*input)->notes->number]);
    return true;
}

static Tap join_tap(Arena *arena, const Rel *join, int side) {
    Tap tap = {.rows = join->inputs.items[side]};
    Exprs *values = &join->notes->join_inputs[side];
    EACH (key, join->keys) APPEND(arena, values, key->sides[side]);
    EACH (field, tap.rows->fields) {
        const Expr *value = field_expr(arena, *field);
        bool wanted = join->notes->live[fields_find(join->fields, field->id)];
        EACH (key, join->keys) wanted &= !expr_equal(key->sides[side], value);
        if (wanted) APPEND(arena, values, value);
    }
    APPEND(arena, &tap.outlets,
           (Outlet){.join = join, .side = side, .pos = join->pos, .values = *values});
    return tap;
}

// A join's source has what its inputs pass to it. A key that is no field gets an id of its own.
static void add_join_fields(Arena *arena, Notes *join, int side) {
    Fields *fields = &join->source_fields;
    EACH (e, join->join_inputs[side]) {
        bool is_field = (*e)->kind == EXPR_COLUMN && fields_find(*fields, (*e)->column) < 0;
        APPEND(arena, fields,
               (Field){.id = is_field ? (*e)->column : INT_MAX - (int)fields->count,
                       .type = type_nullable((*e)->type, true)});
    }
}

// tarn's reader is the quicker where every row is wanted. DuckDB's can skip row groups, by a
// filter or by the keys of a join, and reads other engines' files.
static bool suits_own_scan(const Rel *rel, const Pipeline *pipeline) {
    TRY(rel->kind == REL_TABLE && rel->notes->all_demanded && rel->notes->scan.files.count);
    EACH (kept, rel->notes->scan.files) TRY(kept->file->layout_id);
    return !pipeline->holds_rows;
}

static void choose_sources(Pipeline *pipeline) {
    EACH (node, pipeline->nodes) {
        RelKind kind = (*node)->kind;
        pipeline->holds_rows |=
            (*node)->notes->consumers > 1 ||
            (kind >= REL_JOIN && kind != REL_UNION && !(*node)->notes->is_own_join);
    }
    EACH (node, pipeline->nodes) {
        if ((*node)->kind == REL_EXTRACT || suits_own_scan(*node, pipeline))
            (*node)->notes->source_fields = (*node)->fields;
    }
}

static RowOrder order_of(const Rel *rel) {
    while (is_streamed(rel)) rel = rel->inputs.items[0];
    if (rel->notes->consumers > 1) return ROWS_UNORDERED;
    return rel->kind == REL_SORT      ? ROWS_SORTED
           : rel->kind == REL_EXTRACT ? ROWS_IN_FILE_ORDER
                                      : ROWS_UNORDERED;
}

static void list_pipeline(Cutter *c, const Rel *rows) {
    int root = root_of(c, rows);
    if (c->listed[root]) return;
    c->listed[root] = true;
    EACH (node, c->pipelines[root].nodes) {
        if (!(*node)->notes->is_own_join) continue;
        for (int side = 0; side < 2; side++) {
            Tap tap = join_tap(c->arena, *node, side);
            APPEND(c->arena, &c->pipelines[root_of(c, tap.rows)].taps, tap);
            list_pipeline(c, tap.rows);
            add_join_fields(c->arena, (*node)->notes, side);
        }
    }
    choose_sources(&c->pipelines[root]);
    APPEND(c->arena, &c->plan.pipelines, c->pipelines[root]);
}

Plan cut_pipelines(Arena *arena, Taps taps, Rels nodes) {
    Cutter c = {arena,
                NEW_ARRAY(arena, int, nodes.count),
                NEW_ARRAY(arena, Pipeline, nodes.count),
                NEW_ARRAY(arena, bool, nodes.count),
                {.node_count = nodes.count}};
    bool *shares = NEW_ARRAY(arena, bool, nodes.count);  // It, or a node below it, is shared.
    EACH (node, nodes) {
        Notes *notes = (*node)->notes;
        c.parents[notes->number] = notes->number;
        notes->is_own_join = suits_own_join(*node, shares);
        shares[notes->number] = notes->consumers > 1;
        EACH (input, (*node)->inputs) {
            shares[notes->number] |= shares[(*input)->notes->number];
            if (!notes->is_own_join) c.parents[root_of(&c, *input)] = notes->number;
        }
    }
    EACH (node, nodes) APPEND(arena, &c.pipelines[root_of(&c, *node)].nodes, *node);
    EACH (tap, taps) {
        tap->order = order_of(tap->rows);
        APPEND(arena, &c.pipelines[root_of(&c, tap->rows)].taps, *tap);
    }
    EACH (tap, taps) list_pipeline(&c, tap->rows);
    return c.plan;
}
