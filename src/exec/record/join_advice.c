// Finds joins of two tables that would need no exchange if the tables were hashed alike.
#include "exec/record/internal.h"
#include "load/load.h"
#include "plan/bounds.h"

typedef struct {
    const Table *table;  // Null if the value is no table's column, or its rows have moved since.
    int column;
} Stored;

static Stored stored_as(const Rel *rel, const Expr *e) {
    const Expr *column = expr_hashed_column(e, rel->fields);
    if (!column) return (Stored){0};
    int place = fields_find(rel->fields, column->column);
    if (rel->kind == REL_TABLE) {
        bool is_usable = place < (int)rel->table->columns.count && !table_is_hidden(rel->table);
        return (Stored){is_usable ? rel->table : NULL, place};
    }
    if (rel->kind == REL_PROJECT) return stored_as(rel->inputs.items[0], rel->exprs.items[place]);
    if (rel->kind != REL_FILTER && rel->kind != REL_JOIN) return (Stored){0};
    Rels inputs = logical_inputs(rel);
    for (size_t side = 0; side < inputs.count; side++) {
        if (!rel->notes->exchanges[side] &&
            fields_find(inputs.items[side]->fields, column->column) >= 0)
            return stored_as(inputs.items[side], column);
    }
    return (Stored){0};
}

static bool is_hashed_on(Stored key) {
    const Layout *layout = &key.table->layout;
    return layout_is_hashed(layout) && layout->distribution_key.count == 1 &&
           layout->distribution_key.items->column == key.column;
}

static Str column_of(Arena *arena, Stored key) {
    Str table = object_text(arena, key.table->name);
    return str_format(arena, "%.*s by HASH(%.*s)", STR_ARG(table),
                      STR_ARG(key.table->columns.items[key.column].name));
}

static Str hint_for(Arena *arena, const Stored keys[2]) {
    bool hashed[2] = {is_hashed_on(keys[0]), is_hashed_on(keys[1])};
    Str names[2] = {column_of(arena, keys[0]), column_of(arena, keys[1])};
    int buckets[2] = {keys[0].table->layout.buckets, keys[1].table->layout.buckets};
    if (hashed[0] && hashed[1] && buckets[0] != buckets[1] && buckets[0] && buckets[1])
        return str_format(arena, "They have %d and %d buckets. Give both the same number.",
                          buckets[0], buckets[1]);
    if (hashed[0] && hashed[1])
        return STR(
            "Give both keys one type and both tables one number of buckets, and optimize "
            "a table that another engine wrote to.");
    if (!hashed[0] && !hashed[1])
        return str_format(arena, "Distribute %.*s and %.*s, with the same number of buckets.",
                          STR_ARG(names[0]), STR_ARG(names[1]));
    return str_format(arena, "Distribute %.*s, with as many buckets as the other has.",
                      STR_ARG(names[hashed[0]]));
}

// Prefers a key that one of the tables is hashed on already.
void advise_on_join(const Sketch *d, const Stage *stage) {
    const Rel *join = stage->nodes.items[0];
    if (join->notes->merged_joins) {
        add_advice(d, stage, "rewrite",
                   str_format(d->arena, "%zu joins of the same two inputs run as one, in stage %zu",
                              join->notes->merged_joins, stage_id(d, stage)),
                   STR("The script need not change: each input is read once."));
    }
    if (!join->notes->exchanges[0] && !join->notes->exchanges[1]) return;
    Stored best[2] = {0};
    EACH (key, join->keys) {
        Stored left = stored_as(join->inputs.items[0], key->sides[0]);
        Stored right = stored_as(join->inputs.items[1], key->sides[1]);
        bool is_one_table =
            left.table && right.table && object_name_equal(left.table->name, right.table->name);
        if (!left.table || !right.table || (is_one_table && left.column != right.column)) continue;
        if (best[0].table && !is_hashed_on(left) && !is_hashed_on(right)) continue;
        best[0] = left;
        best[1] = right;
    }
    if (!best[0].table) return;
    Str left = object_text(d->arena, best[0].table->name);
    Str right = object_text(d->arena, best[1].table->name);
    add_advice(d, stage, "join_exchange",
               str_format(d->arena,
                          "the join of %.*s and %.*s would need no exchange if both were hashed "
                          "alike on its key",
                          STR_ARG(left), STR_ARG(right)),
               hint_for(d->arena, best));
}
