// Follows how rows are spread over vertices, and marks where a join or grouping must move them.
#include "catalog/bucket.h"
#include "plan/passes.h"

// Beside the ids of table layouts.
enum { SCHEME_BY_PARTITION = 1, SCHEME_BY_EXCHANGE };

// Estimates serve only to choose between a broadcast and two redistributions.
enum { LARGEST_BROADCAST_ROWS = 100000, GUESSED_FIELD_BYTES = 8 };

// The column by whose place a value's can be told, or 0.
static int column_of(const Expr *e) {
    e = expr_unwidened(e);
    return e->kind == EXPR_COLUMN ? e->column : 0;
}

static int place_among(Exprs exprs, int id) {
    for (size_t i = 0; i < exprs.count; i++) {
        if (column_of(exprs.items[i]) == id) return (int)i;
    }
    return -1;
}

static void place_table(Arena *arena, Rel *rel) {
    const Layout *layout = &rel->table->layout;
    Notes *notes = rel->notes;
    notes->estimated_rows = (double)notes->scan.rows;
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
static void carry(Arena *arena, Rel *rel, const Notes *input, Exprs exprs) {
    EACH (placement, input->placements) {
        Placement carried = {.scheme = placement->scheme};
        EACH (id, placement->ids) {
            int place = place_among(exprs, *id);
            if (place >= 0) APPEND(arena, &carried.ids, rel->fields.items[place].id);
        }
        if (carried.ids.count == placement->ids.count)
            APPEND(arena, &rel->notes->placements, carried);
    }
}

static void keep_all(Arena *arena, Notes *to, const Notes *from) {
    EACH (placement, from->placements) APPEND(arena, &to->placements, *placement);
}

static void place_group(Arena *arena, Rel *rel, const Notes *input) {
    Notes *notes = rel->notes;
    notes->in_one_place |= !rel->key_count;
    if (!rel->key_count) notes->estimated_rows = 1;
    carry(arena, rel, input, (Exprs){rel->exprs.items, rel->key_count, 0});
    if (notes->in_one_place || notes->placements.count) return;
    notes->exchanges[0] = EXCHANGE_REDISTRIBUTE;
    Placement *placement = PUSH(arena, &notes->placements);
    placement->scheme = SCHEME_BY_EXCHANGE;
    for (size_t i = 0; i < rel->key_count; i++)
        APPEND(arena, &placement->ids, rel->fields.items[i].id);
}

// Where the rows of the other side must lie to meet this side's. False if the keys don't say.
static bool counterpart(Arena *arena, const Rel *join, int side, const Placement *own,
                        Placement *out) {
    *out = (Placement){.scheme = own->scheme};
    EACH (id, own->ids) {
        const JoinKey *key = join->keys.items, *end = key + join->keys.count;
        while (key < end && column_of(key->sides[side]) != *id) key++;
        TRY(key < end);
        APPEND(arena, &out->ids, column_of(key->sides[!side]));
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

static void choose_exchanges(Arena *arena, const Rel *join, Exchange *exchanges) {
    const Notes *sides[2] = {join->inputs.items[0]->notes, join->inputs.items[1]->notes};
    int stays = -1;
    for (int side = 0; side < 2; side++) {
        EACH (own, sides[side]->placements) {
            Placement other;
            if (!counterpart(arena, join, side, own, &other)) continue;
            if (has_placement(sides[!side], other)) return;
            if (stays < 0 || sides[side]->estimated_rows > sides[stays]->estimated_rows)
                stays = side;
        }
    }
    // A side whose unmatched rows are kept can't be copied to every vertex.
    int small = join->join != JOIN_INNER || sides[1]->estimated_rows <= sides[0]->estimated_rows;
    if (stays >= 0) {
        exchanges[!stays] = EXCHANGE_REDISTRIBUTE;
    } else if (join->join != JOIN_FULL &&
               (!join->keys.count || sides[small]->estimated_rows <= LARGEST_BROADCAST_ROWS)) {
        exchanges[small] = EXCHANGE_BROADCAST;
    } else {
        exchanges[0] = exchanges[1] = EXCHANGE_REDISTRIBUTE;
    }
}

// A side that may be missing has nulls at every vertex, and so loses its placements.
static void place_join(Arena *arena, Rel *rel) {
    Notes *notes = rel->notes;
    if (notes->in_one_place) return;
    choose_exchanges(arena, rel, notes->exchanges);
    int whole_sides = rel->join == JOIN_INNER ? 2 : rel->join != JOIN_FULL;
    for (int side = 0; side < whole_sides; side++) {
        if (!notes->exchanges[side]) keep_all(arena, notes, rel->inputs.items[side]->notes);
        if (!notes->exchanges[0] || !notes->exchanges[1]) continue;
        Placement *placement = PUSH(arena, &notes->placements);
        placement->scheme = SCHEME_BY_EXCHANGE;
        EACH (key, rel->keys) APPEND(arena, &placement->ids, column_of(key->sides[side]));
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
    case REL_EXTRACT:
        notes->estimated_rows +=
            (double)file_scan_bytes(&rel->files) / GUESSED_FIELD_BYTES / (double)rel->fields.count;
        break;
    case REL_PROJECT: carry(arena, rel, rel->inputs.items[0]->notes, rel->exprs); break;
    case REL_FILTER: keep_all(arena, notes, rel->inputs.items[0]->notes); break;
    case REL_GROUP: place_group(arena, rel, rel->inputs.items[0]->notes); break;
    case REL_JOIN: place_join(arena, rel); break;
    case REL_SORT: notes->in_one_place = true; break;
    case REL_INTERSECT:
    case REL_EXCEPT:
        if (!notes->in_one_place) notes->exchanges[0] = notes->exchanges[1] = EXCHANGE_REDISTRIBUTE;
        break;
    default: break;
    }
}
