// Follows how rows are spread over vertices, and marks where a join or grouping must move them.
#include "bind/remote/remote.h"
#include "catalog/bucket.h"
#include "expr/aggregate.h"
#include "plan/bounds.h"
#include "plan/passes.h"

// Estimates serve only to choose between a broadcast and two redistributions.
enum { LARGEST_BROADCAST_ROWS = 100000, GUESSED_FIELD_BYTES = 8 };

// The column by whose place a value's can be told, or 0.
static int column_of(const Expr *e, const Rel *input) {
    const Expr *column = expr_hashed_column(e, input->fields);
    return column ? column->column : 0;
}

static int place_among(Exprs exprs, const Rel *input, int id) {
    for (size_t i = 0; i < exprs.count; i++) {
        if (column_of(exprs.items[i], input) == id) return (int)i;
    }
    return -1;
}

static bool is_by_buckets(const Placement *placement) {
    return placement->scheme > SCHEME_EVERYWHERE;
}

static void place_table(Arena *arena, Rel *rel) {
    const Layout *layout = &rel->table->layout;
    Notes *notes = rel->notes;
    notes->estimated_rows = (double)notes->scan.rows;
    if (layout->distribution == DISTRIBUTION_REPLICATE) {
        PUSH(arena, &notes->placements)->scheme = SCHEME_EVERYWHERE;
        return;
    }
    Placement partitions = {.scheme = SCHEME_BY_PARTITION}, buckets = {0};
    EACH (column, layout->partition_columns)
        APPEND(arena, &partitions.ids, rel->fields.items[*column].id);
    if (partitions.ids.count) APPEND(arena, &notes->placements, partitions);
    if (!layout->distribution_key.count) return;
    buckets.scheme = layout_id(layout, rel->table->columns);
    EACH (kept, notes->scan.files) {
        if (kept->file->layout_id != buckets.scheme) return;
    }
    EACH (part, layout->distribution_key)
        APPEND(arena, &buckets.ids, rel->fields.items[part->column].id);
    APPEND(arena, &notes->placements, buckets);
}

// Keeps the input's placements whose columns are all among `exprs`, which give `rel`'s fields.
static void carry(Arena *arena, Rel *rel, Exprs exprs) {
    const Rel *input = rel->inputs.items[0];
    EACH (placement, input->notes->placements) {
        Placement carried = {.scheme = placement->scheme};
        EACH (id, placement->ids) {
            int place = place_among(exprs, input, *id);
            if (place >= 0) APPEND(arena, &carried.ids, rel->fields.items[place].id);
        }
        if (carried.ids.count == placement->ids.count)
            APPEND(arena, &rel->notes->placements, carried);
    }
}

static void keep_all(Arena *arena, Notes *to, const Notes *from) {
    EACH (placement, from->placements) APPEND(arena, &to->placements, *placement);
}

static bool lies_together(Notes *notes, const Rel *input, Exprs keys) {
    EACH (placement, notes->placements) {
        bool is_covered = true;
        EACH (id, placement->ids) is_covered &= place_among(keys, input, *id) >= 0;
        if (!is_covered) continue;
        notes->needs_buckets |= is_by_buckets(placement) && !notes->exchanges[0];
        return true;
    }
    return notes->in_one_place;
}

// Under a collation, what is read above a grouping is not the key but one row's spelling of it. So
// this gives the group's expressions, with each such column in the place of its spelling.
static Exprs spelled_keys(Arena *arena, const Rel *group, Exprs keys) {
    const Rel *input = group->inputs.items[0];
    Exprs exprs = exprs_from(arena, group->exprs.items, group->exprs.count);
    EACH (e, exprs) {
        int id = (*e)->function == &any_value ? column_of((*e)->args.items[0], input) : 0;
        int key = id ? place_among(keys, input, id) : -1;
        if (key < 0) continue;
        exprs.items[key] = *e;
        *e = (*e)->args.items[0];
    }
    return exprs;
}

static void place_group(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    const Rel *input = rel->inputs.items[0];
    Exprs keys = {rel->exprs.items, rel->key_count, 0};
    Exprs exprs = spelled_keys(arena, rel, keys);
    notes->in_one_place |= !keys.count;
    if (!keys.count) notes->estimated_rows = 1;
    carry(arena, rel, exprs);
    notes->needs_buckets = notes->placements.count && is_by_buckets(notes->placements.items);
    if (notes->in_one_place || notes->placements.count) return;
    notes->exchanges[0] = EXCHANGE_REDISTRIBUTE;
    notes->exchange_keys[0] = keys;
    Placement *placement = PUSH(arena, &notes->placements);
    placement->scheme = SCHEME_BY_EXCHANGE;
    for (int i = 0; i < (int)keys.count; i++) {
        int id = column_of(keys.items[i], input);
        APPEND(arena, &placement->ids,
               rel->fields.items[id ? place_among(exprs, input, id) : i].id);
    }
}

static void place_windows(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    const Rel *input = rel->inputs.items[0];
    keep_all(arena, notes, input->notes);
    EACH (window, rel->windows) {
        if (lies_together(notes, input, window->partition)) continue;
        notes->placements.count = 0;
        notes->in_one_place = !window->partition.count;
        if (notes->in_one_place) return;
        if (!notes->exchanges[0]) notes->exchange_keys[0] = window->partition;
        notes->exchanges[0] = EXCHANGE_REDISTRIBUTE;
        Placement *placement = PUSH(arena, &notes->placements);
        placement->scheme = SCHEME_BY_EXCHANGE;
        EACH (key, window->partition) APPEND(arena, &placement->ids, column_of(*key, input));
    }
}

static int key_column(const Rel *join, const JoinKey *key, int side) {
    return column_of(key->sides[side], join->inputs.items[side]);
}

// Null if no key is this column of the side.
static const JoinKey *key_on(const Rel *join, int side, int id) {
    EACH (key, join->keys) {
        if (key_column(join, key, side) == id) return key;
    }
    return NULL;
}

// Where the rows of the other side must lie to meet this side's. False if the keys don't say.
static bool counterpart(Arena *arena, const Rel *join, int side, const Placement *own,
                        Placement *out) {
    *out = (Placement){.scheme = own->scheme};
    TRY(own->scheme != SCHEME_EVERYWHERE);
    EACH (id, own->ids) {
        const JoinKey *key = key_on(join, side, *id);
        TRY(key);
        APPEND(arena, &out->ids, key_column(join, key, !side));
    }
    return true;
}

static bool same_placement(Placement a, Placement b) {
    TRY(a.scheme == b.scheme && a.ids.count == b.ids.count);
    for (size_t i = 0; i < a.ids.count; i++) TRY(a.ids.items[i] == b.ids.items[i]);
    return true;
}

static bool has_placement(const Notes *notes, Placement wanted) {
    EACH (placement, notes->placements) {
        if (same_placement(*placement, wanted)) return true;
    }
    return false;
}

// Sends the other side's rows to where those of the side that `stays` lie.
static void move_other_side(Arena *arena, const Rel *join, int stays, const Placement *placement) {
    Notes *notes = join->notes;
    notes->exchanges[!stays] = EXCHANGE_REDISTRIBUTE;
    notes->needs_buckets = is_by_buckets(placement);
    EACH (id, placement->ids)
        APPEND(arena, &notes->exchange_keys[!stays], key_on(join, stays, *id)->sides[!stays]);
}

static void choose_exchanges(Arena *arena, const Rel *join) {
    Notes *notes = join->notes;
    const Notes *sides[2] = {join->inputs.items[0]->notes, join->inputs.items[1]->notes};
    const Placement *kept = NULL;
    int stays = 0;
    for (int side = 0; side < 2; side++) {
        EACH (own, sides[side]->placements) {
            Placement other;
            if (!counterpart(arena, join, side, own, &other)) continue;
            if (has_placement(sides[!side], other)) {
                notes->needs_buckets = is_by_buckets(own);
                return;
            }
            if (kept && sides[side]->estimated_rows <= sides[stays]->estimated_rows) continue;
            kept = own;
            stays = side;
        }
    }
    // A side whose unmatched rows are kept can't be copied to every vertex.
    int small = join->join != JOIN_INNER || sides[1]->estimated_rows <= sides[0]->estimated_rows;
    if (kept) {
        move_other_side(arena, join, stays, kept);
    } else if (join->join != JOIN_FULL &&
               (!join->keys.count || sides[small]->estimated_rows <= LARGEST_BROADCAST_ROWS)) {
        notes->exchanges[small] = EXCHANGE_BROADCAST;
    } else {
        for (int side = 0; side < 2; side++) {
            notes->exchanges[side] = EXCHANGE_REDISTRIBUTE;
            EACH (key, join->keys) APPEND(arena, &notes->exchange_keys[side], key->sides[side]);
        }
    }
}

// A replicated side meets the other wherever that lies, unless its own rows are each kept once.
static bool joins_in_place(Arena *arena, Rel *rel, int replicated) {
    const Notes *other = rel->inputs.items[!replicated]->notes;
    bool is_kept = rel->join == JOIN_FULL || (rel->join != JOIN_INNER && !replicated);
    TRY(is_replicated(rel->inputs.items[replicated]->notes) &&
        (!is_kept || other->in_one_place || is_replicated(other)));
    rel->notes->in_one_place = other->in_one_place;
    keep_all(arena, rel->notes, other);
    return true;
}

// A side that may be missing has nulls at every vertex, and so loses its placements.
static void place_join(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    if (notes->in_one_place || joins_in_place(arena, rel, 1) || joins_in_place(arena, rel, 0))
        return;
    choose_exchanges(arena, rel);
    int whole_sides = rel->join == JOIN_INNER ? 2 : rel->join != JOIN_FULL;
    for (int side = 0; side < whole_sides; side++) {
        const Notes *input = rel->inputs.items[side]->notes;
        if (!notes->exchanges[side] && !is_replicated(input)) keep_all(arena, notes, input);
        if (!notes->exchanges[0] || !notes->exchanges[1]) continue;
        Placement *placement = PUSH(arena, &notes->placements);
        placement->scheme = SCHEME_BY_EXCHANGE;
        EACH (key, rel->keys) APPEND(arena, &placement->ids, key_column(rel, key, side));
    }
}

static void place_set(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    bool all_replicated = true;
    EACH (input, rel->inputs) all_replicated &= is_replicated((*input)->notes);
    if (all_replicated) {
        PUSH(arena, &notes->placements)->scheme = SCHEME_EVERYWHERE;
    } else if (rel->kind != REL_UNION && !notes->in_one_place) {
        for (size_t side = 0; side < MIN(rel->inputs.count, 2); side++) {
            notes->exchanges[side] = EXCHANGE_REDISTRIBUTE;
            notes->exchange_keys[side] = fields_exprs(arena, rel->inputs.items[side]->fields);
        }
    }
}

void place_rows(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    notes->in_one_place = rel->kind == REL_VALUES || rel->inputs.count;
    notes->estimated_rows = (double)rel->rows.count;
    EACH (input, rel->inputs) {
        notes->in_one_place &= (*input)->notes->in_one_place;
        notes->estimated_rows += (*input)->notes->estimated_rows;
    }
    switch (rel->kind) {
    case REL_TABLE: place_table(arena, rel); break;
    case REL_REMOTE: notes->estimated_rows = GUESSED_REMOTE_ROWS; break;
    case REL_RECEIVED: notes->estimated_rows = (double)rel->source->estimated_rows; break;
    case REL_EXTRACT:
        notes->estimated_rows +=
            (double)file_scan_bytes(&rel->files) / GUESSED_FIELD_BYTES / (double)rel->fields.count;
        break;
    case REL_PROJECT: carry(arena, rel, rel->exprs); break;
    case REL_EXPAND:
    case REL_FILTER: keep_all(arena, notes, rel->inputs.items[0]->notes); break;
    case REL_GROUP: place_group(arena, rel); break;
    case REL_WINDOW: place_windows(arena, rel); break;
    case REL_JOIN: place_join(arena, rel); break;
    case REL_RECURSION:
    case REL_PREVIOUS:
    case REL_SORT: notes->in_one_place = true; break;
    case REL_UNION:
    case REL_INTERSECT:
    case REL_EXCEPT: place_set(arena, rel); break;
    default: break;
    }
}
