// Brings a grouping's rows together, after aggregating them as far as each vertex can.
#include "expr/aggregate.h"
#include "spark/cutter.h"

// A grouping in two steps. The second's expressions are over the first's fields.
typedef struct {
    Rel first, second;
} Halves;

static Exprs keys_of(const Rel *group) { return (Exprs){group->exprs.items, group->key_count, 0}; }

static const Expr *add_first(Cutter *c, Halves *h, const Expr *e) {
    return field_for(c->maker, e, &h->first.exprs, &h->first.fields);
}

static const Expr *add_key(Cutter *c, Halves *h, const Expr *key) {
    const Expr *field = add_first(c, h, key);
    h->first.key_count = h->first.exprs.count;
    return field;
}

// False if an aggregate needs whole rows. `*distinct` gets the one value, if there is any, that
// aggregates take with DISTINCT.
static bool can_halve(const Rel *group, const Expr **distinct) {
    *distinct = NULL;
    for (size_t i = group->key_count; i < group->exprs.count; i++) {
        const Expr *e = group->exprs.items[i];
        TRY(expr_is_aggregate(e) && !e->framing);
        if (!e->distinct) {
            TRY(e->function->merges);
            continue;
        }
        TRY(e->args.count == 1 && (!*distinct || expr_equal(*distinct, e->args.items[0])));
        *distinct = e->args.items[0];
    }
    return group->exprs.count;
}

// The value under DISTINCT is one more key of the first step.
static Halves halve(Cutter *c, const Rel *group, const Expr *distinct) {
    Halves h = {{REL_GROUP, .pos = group->pos}, *group};
    h.second.exprs = (Exprs){0};
    EACH (key, keys_of(group)) APPEND(c->arena, &h.second.exprs, add_key(c, &h, *key));
    const Expr *value = distinct ? add_key(c, &h, distinct) : NULL;
    for (size_t i = group->key_count; i < group->exprs.count; i++) {
        const Expr *e = group->exprs.items[i];
        APPEND(c->arena, &h.second.exprs,
               e->distinct
                   ? expr_call(c->arena, e->function, e->type, EXPRS(c->arena, value), e->pos)
                   : aggregate_in_two(c->maker, &h.first, e));
    }
    return h;
}

// `a` covers the keys. Under a collation the spelling of a key lies where all of its spellings do.
static bool carry_through(Arena *arena, Arrangement *a, const Rel *group) {
    Exprs values = exprs_from(arena, group->exprs.items, group->exprs.count);
    EACH (e, values) {
        if ((*e)->function == &any_value) *e = (*e)->args.items[0];
    }
    return carry_arrangement(arena, a, values, group->fields);
}

static Placed *group_in_place(Cutter *c, const Rel *group, Placed *input, Arrangement a) {
    Placed *node = placed_above(c, group, input);
    if (carry_through(c->arena, &a, group)) APPEND(c->arena, &node->arrangements, a);
    return node;
}

// `through` is the grouping's first step, or null if whole rows are sent.
static Arrangement choose_arrangement(Cutter *c, const Rel *group, Arrangement wish,
                                      const Rel *through) {
    Exprs keys = keys_of(group);
    Arrangement choices[] = {wish, by_keys(c->arena, keys, true)};
    for (Arrangement *a = choices; a < choices + COUNT_OF(choices); a++) {
        if (covers(a, keys) && (!through || carry_through(c->arena, a, through))) return *a;
    }
    if (!through) return (Arrangement){0};
    Fields fields = {through->fields.items, through->key_count, 0};
    return by_keys(c->arena, fields_exprs(c->arena, fields), false);
}

static Placed *group_in_one_place(Cutter *c, const Rel *group, Placed *input) {
    Placeds inputs = {0};
    APPEND(c->arena, &inputs, input);
    return in_one_place(c, group, inputs, "an aggregate with no keys");
}

static Placed *group_after_exchange(Cutter *c, const Rel *group, Placed *input, Arrangement a) {
    if (!a.keys.count) return group_in_one_place(c, group, input);
    return group_in_place(c, group, rearranged(c, input, a), a);
}

static Placed *spread_group(Cutter *c, const Rel *group, Placed *input, Arrangement wish) {
    if (!is_scattered(c, input)) return group_in_one_place(c, group, input);
    const Arrangement *own = lies_together(input, keys_of(group)), none = {0};
    if (own) return group_in_place(c, group, input, *own);
    const Expr *distinct;
    if (!can_halve(group, &distinct))
        return group_after_exchange(c, group, input, choose_arrangement(c, group, wish, NULL));
    Halves h = halve(c, group, distinct);
    if (distinct) return spread_group(c, &h.second, spread_group(c, &h.first, input, none), none);
    Placed *partial = placed_above(c, &h.first, narrowed(c, input));
    partial->halved = "aggregate";
    if (!group->key_count) partial->rows = crew_vertices(c, crew_of(partial));
    return group_after_exchange(c, &h.second, partial,
                                choose_arrangement(c, group, wish, &h.first));
}

Placed *place_group(Cutter *c, const Rel *group, Placed *input) {
    Placed *node = spread_group(c, group, input, group->notes->memo->wish);
    if (!group->key_count) node->rows = 1;
    return node;
}
