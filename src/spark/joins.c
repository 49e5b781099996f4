// Brings a join's matching rows together, by the cheapest way that is right for its kind.
#include "spark/cutter.h"

static bool sides_lie_alike(const Rel *join, Placed **sides) {
    TRY(!crew_of(sides[0])->is_single && !crew_of(sides[1])->is_single);
    EACH (left, sides[0]->arrangements) {
        EACH (right, sides[1]->arrangements) {
            if (!sides_meet(join, left, right)) continue;
            rely_on(left);
            rely_on(right);
            return true;
        }
    }
    return false;
}

// Every vertex can read a replicated table for itself, if all would come to the same rows.
static Placed *replicated_scan(Placed *node) {
    Placed *scan = sole_scan(node);
    if (!scan || !scan->rel->table ||
        scan->rel->table->layout.distribution != DISTRIBUTION_REPLICATE)
        return NULL;
    while (node != scan && !node_varies(node->rel)) node = node->inputs.items[0];
    return node == scan ? scan : NULL;
}

// A side whose rows are kept without a match, or each kept once, can't be on every vertex.
static bool copy_side(Cutter *c, const Rel *join, Placed **sides) {
    int small = join->join != JOIN_INNER || placed_bytes(sides[1]) <= placed_bytes(sides[0]);
    TRY(join->join != JOIN_FULL && is_scattered(c, sides[!small]));
    Placed *scan = replicated_scan(sides[small]);
    TRY(scan || !join->keys.count || placed_bytes(sides[small]) <= c->sizing.broadcast_bytes);
    if (scan) {
        scan->sharing = SHARE_ALL;
        sides[small]->arrangements.count = 0;
    } else {
        sides[small] = exchanged(c, sides[small], SEND_BROADCAST, (Exprs){0});
    }
    return true;
}

static bool move_one_side(Cutter *c, const Rel *join, Placed **sides) {
    int larger = placed_bytes(sides[1]) > placed_bytes(sides[0]);
    for (int turn = 0; turn < 2; turn++) {
        int stays = larger ^ turn;
        EACH (own, sides[stays]->arrangements) {
            Arrangement other;
            if (!is_scattered(c, sides[stays]) || !counterpart(c->arena, join, stays, own, &other))
                continue;
            rely_on(own);
            sides[!stays] = rearranged(c, sides[!stays], other);
            return true;
        }
    }
    return false;
}

static bool move_by(Cutter *c, const Rel *join, Placed **sides, int side, Arrangement own) {
    Arrangement other;
    TRY(counterpart(c->arena, join, side, &own, &other));
    sides[side] = rearranged(c, sides[side], own);
    sides[!side] = rearranged(c, sides[!side], other);
    return true;
}

// The last way hashes the keys as the join compares them, byte for byte.
static bool move_both_sides(Cutter *c, const Rel *join, Placed **sides) {
    Arrangement wish = join->notes->memo->wish, raw[2] = {0};
    EACH (key, join->keys) {
        if (key->sides[0]->varies || key->sides[1]->varies) continue;
        const Expr *right = key->sides[1];
        Type type = type_nullable(key->sides[0]->type, right->type.nullable);
        APPEND(c->arena, &raw[0].keys, key->sides[0]);
        APPEND(c->arena, &raw[1].keys, expr_retype(c->arena, right, type));
    }
    TRY(raw[0].keys.count);
    if (move_by(c, join, sides, 0, wish) || move_by(c, join, sides, 1, wish) ||
        move_by(c, join, sides, 0, by_keys(c->arena, raw[0].keys, true)))
        return true;
    for (int side = 0; side < 2; side++) sides[side] = rearranged(c, sides[side], raw[side]);
    return true;
}

// A side that may be missing has nulls on every vertex.
static void keep_arrangements(Cutter *c, Placed *node) {
    JoinKind kind = node->rel->join;
    for (int side = 0; side < (kind == JOIN_LEFT_SEMI || kind == JOIN_LEFT_ANTI ? 1 : 2); side++) {
        EACH (a, node->inputs.items[side]->arrangements) {
            APPEND(c->arena, &node->arrangements, *a);
            node->arrangements.items[node->arrangements.count - 1].is_loose |=
                kind == JOIN_FULL || (kind == JOIN_LEFT && side);
        }
    }
}

Placed *place_join(Cutter *c, const Rel *join, Placeds inputs) {
    Placed **sides = inputs.items;
    bool is_shared_out = (is_scattered(c, sides[0]) || is_scattered(c, sides[1])) &&
                         (sides_lie_alike(join, sides) || copy_side(c, join, sides) ||
                          move_one_side(c, join, sides) || move_both_sides(c, join, sides));
    Placed *node = is_shared_out ? placed_over(c, join, inputs)
                                 : in_one_place(c, join, inputs, "a join with no keys");
    keep_arrangements(c, node);
    if (join->join == JOIN_LEFT_SEMI || join->join == JOIN_LEFT_ANTI) {
        node->rows = sides[0]->rows;
    } else if (!join->keys.count) {
        node->rows = MAX(node->rows, MIN(sides[0]->rows * sides[1]->rows, 1e18));
    }
    return node;
}
