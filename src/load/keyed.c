// A load with a KEY: gathers each key's incoming and stored rows, sorted for the reducer.
#include "load/key.h"

bool check_deletes(const Load *l, Diag *diag) {
    enum { FEW_KEYS = 100 };
    int64_t deleted = l->counts.of[DELETED];
    if (l->task != TASK_LOAD || l->def->source != FROM_SNAPSHOT || !deleted) return true;
    bool too_many = l->def->delete_limit
                        ? 100 * (double)deleted > l->delete_limit * (double)l->live_keys
                        : !l->has_batch || (deleted > FEW_KEYS && 2 * deleted > l->live_keys);
    if (!too_many) return true;
    diag_set(diag, E_INVALID, l->pos,
             "the snapshot would delete %lld of the %lld live keys of %.*s, which is %s",
             (long long)deleted, (long long)l->live_keys, STR_ARG(l->parts[TARGET].name.table),
             l->def->delete_limit ? "over its DELETE LIMIT" : "too many without a DELETE LIMIT");
    diag_hint(diag,
              "Check that the extract is whole. If it is, allow the deletes with DELETE LIMIT 100 "
              "PERCENT.");
    return false;
}

static const Expr *is_given(Load *l, Stream s, int slot) {
    return expr_not(l->arena, expr_is_null(l->arena, stream_slot(l, s, slot)));
}

// Adds a value of the batch and one of the stored row, each as a column of its own side.
static void add_pair(Load *l, Stream sides[2], const Expr *const pair[2], Exprs *values) {
    for (int i = 0; i < 2; i++) {
        APPEND(l->arena, values,
               pair[i]->kind == EXPR_COLUMN ? pair[i]
                                            : rel_extend(l->binder->maker, &sides[i].rel, pair[i]));
    }
}

// 0 if all the tests hold, so that the sides' marks are equal only if both pass.
static const Expr *mark_of(Load *l, Exprs tests, int failure) {
    const Expr *passed = expr_constant(l->arena, value_integer(TYPE(INT8), 0), l->pos);
    const Expr *failed = expr_constant(l->arena, value_integer(TYPE(INT8), failure), l->pos);
    return expr_case(l->arena, TYPE(INT8),
                     EXPRS(l->arena, expr_logic(l->arena, EXPR_AND, tests), passed, failed),
                     l->pos);
}

// Values that pair off only if the batch's row leaves the stored one as it is. A null in a column
// that was added may be the key's first value for it, which must be noted.
static Exprs telling_values(Load *l, Stream sides[2]) {
    Stream batch = sides[0], stored = sides[1];
    Exprs values = {0}, of_batch = EXPRS(l->arena, is_given(l, batch, l->key.items[0]));
    Exprs of_stored = EXPRS(l->arena, expr_is_null(l->arena, stream_slot(l, stored, SLOT_TO)),
                            expr_not(l->arena, slot_equals(l, stored, SLOT_IS_INFERRED, true)));
    if (l->lookups.count) APPEND(l->arena, &of_batch, slot_equals(l, batch, SLOT_FATE, FATE_LOAD));
    EACH (lookup, l->lookups) {
        const Expr *has_member[2] = {
            is_given(l, batch, lookup->found_slot),
            expr_not(l->arena, slot_equals(l, stored, lookup->slot, ORPHAN_NUMBER))};
        add_pair(l, sides, has_member, &values);
        APPEND(l->arena, &of_stored, is_given(l, stored, lookup->slot));
    }
    EACH (column, l->design.columns) {
        if (column->is_lookup) continue;
        add_pair(l, sides, (const Expr *[]){batch.slots[column->slot], stored.slots[column->slot]},
                 &values);
        if (column->generation) APPEND(l->arena, &of_batch, is_given(l, batch, column->slot));
    }
    add_pair(l, sides, (const Expr *[]){mark_of(l, of_batch, 1), mark_of(l, of_stored, 2)},
             &values);
    return values;
}

// Most of a snapshot changes nothing. One full join with the current rows leaves those keys out,
// and `*target` keeps only the other versions.
static bool drop_unchanged(Load *l, Stream *incoming, Stream *target, Unchanged **unchanged) {
    bool has_versions = target->slots[SLOT_IS_CURRENT];
    const Expr *is_current = slot_equals(l, *target, SLOT_IS_CURRENT, true), *on;
    if (l->lookups.count) TRY(lookups_join(l, incoming));
    Stream sides[2] = {
        stream_project(l, *incoming),
        stream_project(l, has_versions ? stream_filter(l, *target, is_current) : *target)};
    TRY(streams_match(l, sides[0], sides[1], l->key, &on) && stream_of_part(l, TARGET, target));
    const Expr *stays = expr_differ(l->arena, note_unchanged(l, unchanged),
                                    telling_values(l, sides), sides[1].slots[SLOT_ROW_ID], l->pos);
    Rel *pairs = rel_filter(l->binder->maker,
                            join_on(l->binder, JOIN_FULL, sides[0].rel, sides[1].rel, on), stays);
    for (int i = 0; i < 2; i++) {
        sides[i].rel = pairs;
        sides[i] = stream_filter(l, sides[i], is_given(l, sides[i], l->key.items[0]));
    }
    *incoming = stream_union(l, sides, 2);
    *target = has_versions ? stream_filter(
                                 l, *target,
                                 expr_not(l->arena, slot_equals(l, *target, SLOT_IS_CURRENT, true)))
                           : (Stream){0};
    return true;
}

// An earlier version may have an orphan to mend.
static bool can_drop_unchanged(const Load *l) {
    const Table *target = l->parts[TARGET].table;
    EACH (file, target->files) TRY(file->rows >= 0);
    return target->files.count && !is_on_cluster(l) && !l->lacks_numbers && !l->may_repeat_keys &&
           !part_rows(l, PARKED_ROWS) && !(l->lookups.count && design_has_versions(&l->design));
}

static bool gather(Load *l, Stream incoming, Stream *out, Unchanged **unchanged) {
    Stream all[PARTS + 1] = {0};
    TRY(stream_of_part(l, TARGET, &all[TARGET]) && stream_of_part(l, HISTORY, &all[HISTORY]) &&
        stream_of_part(l, STATE, &all[STATE]));
    if (is_snapshot(l) && can_drop_unchanged(l))
        TRY(drop_unchanged(l, &incoming, &all[TARGET], unchanged));
    bool takes_all = !incoming.rel || l->lacks_numbers || (is_snapshot(l) && !*unchanged);
    if (!takes_all && !is_snapshot(l)) leave_unread(l, &all[TARGET]);
    for (Part part = TARGET; part < PARTS; part++) {
        if (!all[part].rel) continue;
        if (!takes_all) TRY(stream_semi_join(l, &all[part], incoming, l->key));
        EACH (slot, takes_all ? l->key : (Ints){0})
            all[part] = stream_filter(l, all[part], is_given(l, all[part], *slot));
    }
    all[BATCH] = incoming;
    *out = stream_union(l, all, PARTS + 1);
    return true;
}

// Rows that others insert must not get the numbers that the load has given.
static bool advance_identity(Load *l) {
    const Table *table = l->parts[TARGET].table;
    Identity identity =
        table->columns.items[columns_find_fold(table->columns, l->design.surrogate)].identity;
    return !identity.step || identity_skip(l->binder->transaction, table, identity,
                                           l->design.next_number - 1, l->diag);
}

bool run_keyed(Load *l, Stream incoming) {
    Binder *b = l->binder;
    Stream rows;
    Unchanged *unchanged = NULL;
    TRY(survey_target(l) && gather(l, incoming, &rows, &unchanged));
    if (!rows.rel) return true;
    TRY(lookups_join(l, &rows));
    Rel sort = {.kind = REL_SORT, .fields = rows.rel->fields, .fetch = FETCH_ALL};
    EACH (slot, l->key)
        APPEND(l->arena, &sort.order,
               (SortKey){.value = b->language->key(&b->typer, rows.slots[*slot], true)});
    rows.rel = rel_new(b->maker, sort, rows.rel, NULL);
    int64_t first_number = l->design.next_number;
    const Reducer *reducer;
    TRY(add_reducer(l, rows, unchanged, &reducer) && load_flush(l, NULL) &&
        (!reducer->spools.count || apply_spools(l, reducer, first_number)));
    if (l->task == TASK_LOAD && !l->may_repeat_keys)
        l->design.surveyed = files_fingerprint(l->parts[TARGET].table);
    return l->design.next_number == first_number || advance_identity(l);
}
