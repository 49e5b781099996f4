// ON MISSING INFER: before the facts are loaded, a keyed run on each dimension adds what they lack.
#include "load/internal.h"

// The keys that the rows which will be loaded miss, through all lookups of one dimension.
static bool missing_members(Load *l, const Lookup *first, Load *dimension, Stream *out) {
    Binder *b = l->binder;
    Stream rows, *missing = NEW_ARRAY(l->arena, Stream, l->lookups.count);
    Exprs *keys;
    TRY(source_batch(l, &rows) && incoming_rows(l, rows, &rows) &&
        lookups_join_keys(l, &rows, &keys));
    rows = stream_filter(l, rows,
                         expr_logic(l->arena, EXPR_AND,
                                    EXPRS(l->arena, slot_equals(l, rows, SLOT_KIND, KIND_ROW),
                                          slot_equals(l, rows, SLOT_FATE, FATE_LOAD))));
    for (size_t i = 0; i < l->lookups.count; i++) {
        const Lookup *lookup = &l->lookups.items[i];
        if (!same_dimension(first, lookup)) continue;
        missing[i] = stream_new(
            dimension,
            rel_filter(b->maker, rows.rel, expr_is_null(l->arena, rows.slots[lookup->found_slot])));
        for (size_t part = 0; part < keys[i].count; part++) {
            const LoadColumn *column = &dimension->design.columns.items[part];
            TRY(b->language->store(&b->typer, keys[i].items[part],
                                   &(Column){.name = column->name, .type = column->type}, l->pos,
                                   &missing[i].slots[column->slot]));
        }
        missing[i].slots[SLOT_ORIGIN] = number_expr(l, BATCH);
    }
    *out = stream_project(dimension, stream_union(dimension, missing, l->lookups.count));
    return true;
}

static bool infer_into(Load *l, const Lookup *lookup) {
    Load *dimension = load_open(l->host, lookup->dimension, TASK_INFER, l->pos, l->diag);
    const Table *table;
    Stream missing;
    dimension->design = *lookup->design;
    TRY(load_share_job(dimension, l) &&
        catalog_open_table(l->binder->transaction, lookup->dimension, &table, l->diag) &&
        tables_open(dimension, table));
    TRY(load_share_job(l, dimension) && missing_members(l, lookup, dimension, &missing) &&
        run_keyed(dimension, missing));
    l->learned |= dimension->learned;
    lookup->design->next_number = dimension->design.next_number;
    // Only a load numbers the rows that others wrote.
    if (!dimension->lacks_numbers)
        lookup->design->surveyed = files_fingerprint(dimension->parts[TARGET].table);
    if (dimension->learned) TRY(design_write(dimension->binder, dimension->id, lookup->design));
    return load_flush(dimension, NULL) && load_share_job(l, dimension);
}

bool lookups_infer(Load *l) {
    EACH (lookup, l->lookups) {
        bool is_first = lookup->def->on_missing == MISSING_INFER;
        for (const Lookup *earlier = l->lookups.items; earlier < lookup; earlier++)
            is_first &= !same_dimension(earlier, lookup);
        if (is_first) TRY(infer_into(l, lookup));
    }
    return true;
}
