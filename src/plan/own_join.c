// Hands full outer joins on equal keys to `join/`. Such a join becomes a source, and each of its
// inputs a tap that must run first.
#include <limits.h>

#include "expr/twins.h"
#include "plan/passes.h"

typedef enum { UNSEEN, OPEN, DONE } Mark;

static bool suits_own_join(const Rel *rel) {
    if (rel->kind != REL_JOIN || rel->join != JOIN_FULL || !rel->keys.count || rel->condition ||
        rel->outer.count)
        return false;
    EACH (key, rel->keys) TRY(!type_is_real(key->sides[0]->type));
    return true;
}

// A join whose input has to run with rows that come from the join itself; null if there is none.
static Rel *find_cycle(Rels joins, Mark *marks, int group) {
    if (marks[group] == DONE) return NULL;
    marks[group] = OPEN;
    EACH (join, joins) {
        if (!(*join)->notes->is_own_join || (*join)->notes->group != group) continue;
        EACH (input, (*join)->inputs) {
            int below = (*input)->notes->group;
            Rel *found = marks[below] == OPEN ? *join : find_cycle(joins, marks, below);
            if (found) return found;
        }
    }
    marks[group] = DONE;
    return NULL;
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

// The source has what the inputs pass to it. A key that is no field gets an id of its own.
static void split(Arena *arena, Rel *join, Taps *taps) {
    Fields *fields = &join->notes->source_fields;
    for (int side = 0; side < 2; side++) {
        APPEND(arena, taps, join_tap(arena, join, side));
        EACH (e, join->notes->join_inputs[side]) {
            bool is_field = (*e)->kind == EXPR_COLUMN && fields_find(*fields, (*e)->column) < 0;
            APPEND(arena, fields,
                   (Field){.id = is_field ? (*e)->column : INT_MAX - (int)fields->count,
                           .type = type_nullable((*e)->type, true)});
        }
    }
    join->inputs.count = 0;
}

static void hand_down_twin_test(const Rel *rel) {
    if (rel->kind != REL_FILTER || !twin_test_of(rel->condition)) return;
    Notes *below = rel->inputs.items[0]->notes;
    if (below->consumers == 1) below->twin_test = rel->condition;
}

void split_own_joins(Arena *arena, Rels nodes, Taps *taps) {
    Rels joins = {0};
    EACH (node, nodes) {
        hand_down_twin_test(*node);
        (*node)->notes->is_own_join = suits_own_join(*node);
        if ((*node)->notes->is_own_join) APPEND(arena, &joins, *node);
    }
    Mark *marks = NEW_ARRAY(arena, Mark, nodes.count);
    for (bool settled = false; !settled;) {
        group_nodes(nodes);
        memset(marks, 0, nodes.count * sizeof *marks);
        Rel *cyclic = NULL;
        EACH (join, joins)
            cyclic = cyclic ? cyclic : find_cycle(joins, marks, (*join)->notes->group);
        if (cyclic) cyclic->notes->is_own_join = false;
        settled = !cyclic;
    }
    EACH (join, joins) {
        if ((*join)->notes->is_own_join) split(arena, *join, taps);
    }
}
