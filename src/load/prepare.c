// Checks a load against its query and its target's earlier runs, before any row is read.
#include "convert/tsql_time.h"
#include "load/key.h"

static bool read_settings(Load *l) {
    Value time = value_integer(TYPE(TIMESTAMP), l->host->environment->now_us),
          limit = value_real(TYPE(DOUBLE), 0);
    const LoadDef *def = l->def;
    if (def->as_of) TRY(bind_constant(l->binder, def->as_of, TYPE(NULL), &time));
    if (time.null) return FAIL(l->diag, E_BAD_ARGUMENT, def->as_of->pos, "AS OF cannot be null");
    // Text may have an offset.
    if (!tsql_is_dated(time.type))
        TRY(bind_constant(l->binder, def->as_of, tsql_datetimeoffset(MOST_FRACTION_DIGITS), &time));
    l->time_us = moment_utc(tsql_moment(&time));
    if (!def->delete_limit) return true;
    TRY(bind_constant(l->binder, def->delete_limit, NULLABLE(DOUBLE), &limit));
    l->delete_limit = limit.real;
    return (!limit.null && limit.real >= 0 && limit.real <= 100) ||
           FAIL(l->diag, E_BAD_ARGUMENT, def->delete_limit->pos,
                "DELETE LIMIT takes 0 to 100 PERCENT");
}

// The columns take the target's types, and ON NEW COLUMN decides about those that it lacks.
static bool match_columns(Load *l, const Table *target) {
    LoadColumns kept = {0};
    EACH (column, l->design.columns) {
        const Column *own = NULL;
        EACH (candidate, target->columns)
            own = str_equal_fold(candidate->name, column->name) ? candidate : own;
        if (own && !column->is_lookup) column->type = type_nullable(own->type, true);
        bool is_new = !own && !column->is_lookup;
        if (is_new &&
            (l->def->on_new_column == NEW_COLUMN_FAIL || column->is_key || column->is_sequence))
            return FAIL(l->diag, E_UNKNOWN_COLUMN, l->pos,
                        "the source has a column '%.*s' that %.*s does not", STR_ARG(column->name),
                        STR_ARG(target->name.table));
        if (!is_new || l->def->on_new_column == NEW_COLUMN_ADD) APPEND(l->arena, &kept, *column);
    }
    l->design.columns = kept;
    return true;
}

// After TRUNCATE a load may be stated anew. `*is_first` says that it is.
static bool continue_design(Load *l, const Design *stored, bool *is_first) {
    Design *design = &l->design;
    const char *conflict = design_conflict(l->arena, stored, design);
    if (conflict && stored->runs) {
        diag_set(l->diag, E_INVALID, l->pos, "the first load of %.*s fixed it with %s",
                 STR_ARG(l->parts[TARGET].name.table), conflict);
        diag_hint(l->diag, "State the same, or load a new table.");
        return false;
    }
    *is_first = conflict;
    if (conflict && !design_has_key_of(design, stored))
        TRY(drop_if_there(l, hidden_name(l, "state")) && load_flush(l, NULL));
    design->parks = stored->parks;
    design->next_number = stored->next_number;
    design->runs = stored->runs;
    design->last_us = stored->last_us;
    design->reached = stored->reached;
    design->surveyed = stored->surveyed;
    design->generation = stored->generation;
    if (!stored->runs) return true;
    bool overwrites = design->key.count && design_is_plain(design);
    EACH (column, design->columns) {
        const LoadColumn *old = design_column(stored, column->name);
        column->generation = old                               ? old->generation
                             : overwrites || column->is_lookup ? 0
                                                               : stored->generation + 1;
        design->generation = MAX(design->generation, column->generation);
    }
    return design_is_plain(stored) == design_is_plain(design) ||
           FAIL(l->diag, E_INVALID, l->pos,
                "the first load of %.*s fixed whether all its columns are of SCD TYPE 1",
                STR_ARG(l->parts[TARGET].name.table));
}

static bool check_time(Load *l) {
    const Design *d = &l->design;
    bool dates_by_run =
        d->key.count && !d->is_calendar &&
        (!l->sequence.count || !tsql_is_dated(l->slot_types.items[l->sequence.items[0]]));
    if (!dates_by_run || !d->runs || l->time_us >= d->last_us) return true;
    Str now = value_shown(l->arena, value_integer(TYPE(TIMESTAMP), l->time_us));
    Str last = value_shown(l->arena, value_integer(TYPE(TIMESTAMP), d->last_us));
    diag_set(l->diag, E_INVALID, l->def->as_of ? l->def->as_of->pos : l->pos,
             "this run is AS OF %.*s, before the last load of %.*s at %.*s", STR_ARG(now),
             STR_ARG(l->parts[TARGET].name.table), STR_ARG(last));
    diag_hint(l->diag,
              "Load extracts in the order of their times, or SEQUENCE BY a column of time.");
    return false;
}

bool load_prepare(Load *l) {
    const Table *target;
    Design *stored = NULL;
    Rel *rows;
    const Expr *is_delete;
    bool is_first = true;
    TRY(read_settings(l) && find_table(l->binder, l->parts[TARGET].name, &target) &&
        (!target || design_read(l->binder, target, &stored)));
    if (target && !stored) TRY(check_not_loaded(l->binder, target, l->pos));
    l->id = stored ? str_copy(l->arena, target->layout.load_id) : random_uuid(l->arena);
    if (stored && str_equal_fold(stored->watermark, l->def->watermark.text))
        l->design.reached = stored->reached;
    int place = target ? columns_find_fold(target->columns, l->def->watermark.text) : -1;
    l->watermark_type = place < 0 ? TYPE(NULL) : target->columns.items[place].type;
    Statement stated = *l->statement;
    stated.load = l->def;
    TRY(design_check_clauses(l->binder, &stated) && source_survey(l) && source_rows(l, &rows) &&
        source_delete_condition(l, rows, &is_delete) &&
        design_state(l->binder, &stated, source_fields(l, rows), is_delete, &l->design) &&
        (!target || match_columns(l, target)) &&
        (!stored || continue_design(l, stored, &is_first)));
    l->is_plain = design_is_plain(&l->design);
    slots_assign(l);
    return check_time(l) && lookups_open(l) && tables_prepare(l, is_first);
}
