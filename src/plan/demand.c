// Carries conditions down to the scans, to eliminate by. Filters stay where they are, so leaving
// a condition out is always right.
#include "plan/passes.h"

// Substitution can double a condition at every step, and deepens it along a chain of rowsets.
enum { LARGEST_DEMAND = 4000, DEEPEST_DEMAND = 24 };

static bool is_within_depth(const Expr *e, int depth) {
    if (e->size <= (uint32_t)depth) return true;
    EACH (arg, e->args) TRY(depth && is_within_depth(*arg, depth - 1));
    return true;
}

const Expr *implied_demand(Arena *arena, const Expr *e, Fields fields) {
    if (!e) return NULL;
    if (e->kind != EXPR_AND && e->kind != EXPR_OR) {
        bool is_small = e->size <= LARGEST_DEMAND && is_within_depth(e, DEEPEST_DEMAND);
        return !e->varies && is_small && expr_is_over(e, fields) ? e : NULL;
    }
    Exprs parts = {0};
    size_t size = 0;
    EACH (arg, e->args) {
        const Expr *part = size < LARGEST_DEMAND ? implied_demand(arena, *arg, fields) : NULL;
        if (!part && e->kind == EXPR_OR) return NULL;
        if (!part) continue;
        APPEND(arena, &parts, part);
        size += MAX(part->size, 1);
    }
    return parts.count ? expr_logic(arena, e->kind, parts) : NULL;
}

static const Expr *both(Arena *arena, const Expr *a, const Expr *b) {
    return a && b ? expr_logic(arena, EXPR_AND, EXPRS(arena, a, b)) : a ? a : b;
}

// The demand on `fields`, in terms of the `values` that they come from.
static const Expr *through(Arena *arena, const Expr *demand, Fields fields, Exprs values) {
    demand = implied_demand(arena, demand, fields);
    return demand ? expr_substitute(arena, demand, fields, values) : NULL;
}

static void give_demand(Arena *arena, const Rel *input, const Expr *demand) {
    demand = implied_demand(arena, demand, input->fields);
    if (demand) APPEND(arena, &input->notes->demands, demand);
    input->notes->all_demanded |= !demand;
}

// What holds for one side's keys holds for the keys that they match.
static const Expr *across(Arena *arena, const Rel *join, int from, const Expr *demand) {
    Fields keys = {0};
    Exprs matches = {0};
    EACH (key, join->keys) {
        const Expr *own = key->sides[from];
        if (own->kind != EXPR_COLUMN || type_is_real(own->type)) continue;
        APPEND(arena, &keys, (Field){.id = own->column, .type = own->type});
        APPEND(arena, &matches, key->sides[!from]);
    }
    return keys.count ? through(arena, demand, keys, matches) : NULL;
}

// A row may go only where that turns no match into a row with a missing side.
static void pass_to_join(Arena *arena, const Rel *join, const Expr *demand) {
    const Rel *left = join->inputs.items[0], *right = join->inputs.items[1];
    const Expr *on_left = NULL, *on_right = NULL;
    if (join->join != JOIN_FULL) {
        on_left = demand;
        on_right = both(arena, join->condition, across(arena, join, 0, demand));
    }
    if (join->join == JOIN_INNER) {
        on_left = both(arena, on_left, across(arena, join, 1, demand));
        on_right = both(arena, on_right, demand);
    }
    give_demand(arena, left, on_left);
    give_demand(arena, right, on_right);
}

// Only whole partitions may go.
static const Expr *below_windows(Arena *arena, const Rel *rel, const Expr *demand) {
    EACH (window, rel->windows) {
        Fields keys = {0};
        EACH (key, window->partition) {
            if ((*key)->kind == EXPR_COLUMN && !type_is_real((*key)->type))
                APPEND(arena, &keys, (Field){.id = (*key)->column});
        }
        demand = implied_demand(arena, demand, keys);
    }
    return demand;
}

static const Expr *below_sort(Arena *arena, const Rel *rel, const Expr *demand) {
    if (!rel->fetch) return expr_bool(arena, false);
    return rel->offset || rel->fetch != FETCH_ALL ? NULL : demand;
}

const Expr *demand_of(Arena *arena, const Rel *rel) {
    return rel->notes->all_demanded ? NULL : expr_logic(arena, EXPR_OR, rel->notes->demands);
}

void pass_demands(Arena *arena, const Rel *rel) {
    const Expr *demand = demand_of(arena, rel);
    if (rel->kind == REL_JOIN) {
        pass_to_join(arena, rel, demand);
        return;
    }
    EACH (input, rel->inputs) {
        const Expr *passed;
        switch (rel->kind) {
        case REL_FILTER: passed = both(arena, rel->condition, demand); break;
        case REL_PROJECT: passed = through(arena, demand, rel->fields, rel->exprs); break;
        case REL_GROUP:
            passed =
                through(arena, demand, (Fields){rel->fields.items, rel->key_count, 0}, rel->exprs);
            break;
        case REL_SORT: passed = below_sort(arena, rel, demand); break;
        case REL_WINDOW: passed = below_windows(arena, rel, demand); break;
        case REL_EXPAND: passed = demand; break;
        case REL_RECURSION: passed = NULL; break;
        default:
            passed = through(arena, demand, rel->fields, fields_exprs(arena, (*input)->fields));
        }
        give_demand(arena, *input, passed);
    }
}
