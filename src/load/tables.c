// A load's tables: which columns each must have, and which slot each column holds.
#include "load/internal.h"
#include "tsql/tsql.h"

typedef struct {
    Column column;
    int slot;
    bool follows;  // Its type is that of a column of the target.
} Wanted;
typedef LIST(Wanted) WantedColumns;

static void want(Load *l, WantedColumns *list, Str name, int slot, bool follows) {
    Column column = {.name = name, .type = l->slot_types.items[slot]};
    column.upper_case = l->binder->language == &tsql_language && column.type.kind == TYPE_GUID;
    APPEND(l->arena, list, (Wanted){column, slot, follows});
}

static void want_prefixed(Load *l, WantedColumns *list, const char *prefix,
                          const LoadColumn *column, int slot) {
    if (slot)
        want(l, list, str_format(l->arena, "%s_%.*s", prefix, STR_ARG(column->name)), slot, true);
}

static bool marks_deletes(const Load *l) {
    const Table *target = l->parts[TARGET].table;
    if (target && columns_find_fold(target->columns, STR("deleted_at")) >= 0 &&
        !design_column(&l->design, STR("deleted_at")))
        return true;
    return l->task == TASK_LOAD && l->def->on_delete == DELETE_MARK &&
           (l->def->source == FROM_SNAPSHOT || l->def->delete_when);
}

static WantedColumns visible_columns(Load *l, Part part) {
    const Design *d = &l->design;
    WantedColumns list = {0};
    if (design_counts_keys(d)) want(l, &list, d->surrogate, SLOT_NUMBER, false);
    EACH (column, d->columns) want(l, &list, column->name, column->slot, part == HISTORY);
    if (part == HISTORY || (design_has_versions(d) && d->scd != 4)) {
        want(l, &list, STR("valid_from"), SLOT_FROM, false);
        want(l, &list, STR("valid_to"), SLOT_TO, false);
        want(l, &list, STR("is_current"), SLOT_IS_CURRENT, false);
    } else if (d->key.count && marks_deletes(l)) {
        want(l, &list, STR("deleted_at"), SLOT_TO, false);
    }
    if (design_counts_keys(d) && part == TARGET)
        want(l, &list, STR("is_inferred"), SLOT_IS_INFERRED, false);
    EACH (column, d->columns) {
        want_prefixed(l, &list, "current", column, column->current_slot);
        want_prefixed(l, &list, "previous", column, column->previous_slot);
    }
    return list;
}

static WantedColumns columns_of(Load *l, Part part) {
    if (part <= HISTORY) return visible_columns(l, part);
    WantedColumns list = {0};
    bool has_values = part == PARKED_ROWS || !l->key.count || (l->sequence.count && !l->is_plain);
    EACH (column, l->design.columns) {
        if (!column->is_lookup && (has_values || column->is_key || column->is_sequence))
            want(l, &list, column->name, column->slot, true);
    }
    if (part == STATE && !l->key.count) want(l, &list, STR(FILE_COLUMN), SLOT_FILE, true);
    if (part == PARKED_ROWS || !l->key.count) return list;
    want(l, &list, STR("tarn.kind"), SLOT_KIND, false);
    want(l, &list, STR("tarn.time"), SLOT_FROM, false);
    want(l, &list, STR("tarn.generation"), SLOT_GENERATION, false);
    want(l, &list, STR("tarn.number"), SLOT_NUMBER, false);
    return list;
}

static bool check_distinct(Load *l, WantedColumns list) {
    EACH (wanted, list) {
        for (const Wanted *earlier = list.items; earlier < wanted; earlier++) {
            if (!str_equal_fold(earlier->column.name, wanted->column.name)) continue;
            diag_set(l->diag, E_NAME_TAKEN, l->pos,
                     "the load makes a column named '%.*s', so no other can have that name",
                     STR_ARG(wanted->column.name));
            diag_hint(l->diag, "Give it another name in the query.");
            return false;
        }
    }
    return true;
}

static bool holds_kind(Type have, Type wanted) {
    if (wanted.kind == TYPE_TIMESTAMP) return have.kind == TYPE_TIMESTAMP || have.kind == TYPE_DATE;
    return tsql_is_whole(have) || (have.kind == TYPE_DECIMAL && !have.scale);
}

static bool rewrite(Load *l, Shape *shape, Columns columns) {
    Binder *b = l->binder;
    const Table *table = shape->table;
    Rel *scan = table_scan(b, table, l->pos);
    Exprs values = {0};
    EACH (column, columns) {
        const Expr *old = column_in(l, scan, column->name);
        TRY(b->language->store(&b->typer, old ? old : expr_null(l->arena, TYPE(NULL)), column,
                               l->pos, PUSH(l->arena, &values)));
    }
    TableTarget target = {0};
    return catalog_truncate(b->transaction, table, NULL, l->diag) &&
           catalog_alter_table(b->transaction, table, columns, &table->layout, &target.table,
                               l->diag) &&
           add_insert(b, target, project_as(b, scan, values.items, columns), l->pos) &&
           load_flush(l, NULL);
}

static int slot_named(WantedColumns wanted, Str name) {
    EACH (w, wanted) {
        if (str_equal_fold(w->column.name, name)) return w->slot;
    }
    return NO_SLOT;
}

// Adds the columns that the table lacks, and follows the target's types. Parked rows and the state
// also lose what the target has lost, or a later column of that name would find old values.
static bool conform(Load *l, Shape *shape, WantedColumns wanted) {
    const Table *table = shape->table;
    Columns columns = {0};
    bool sheds = l->task == TASK_LOAD && shape - l->parts > HISTORY;
    EACH (column, table->columns) {
        if (!sheds || slot_named(wanted, column->name) != NO_SLOT)
            APPEND(l->arena, &columns, *column);
    }
    bool retypes = columns.count < table->columns.count;
    EACH (w, wanted) {
        int place = columns_find_fold(columns, w->column.name);
        assert(place < 0 || columns.items);
        if (place < 0 && l->task == TASK_LOAD) APPEND(l->arena, &columns, w->column);
        if (place < 0 || type_same(columns.items[place].type, w->column.type)) continue;
        if (!w->follows && !holds_kind(columns.items[place].type, w->column.type)) {
            Str type = l->binder->language->type_name(l->arena, w->column.type);
            return FAIL(l->diag, E_TYPE_MISMATCH, l->pos,
                        "the load fills the column '%.*s' of %.*s, which must be a %.*s",
                        STR_ARG(w->column.name), STR_ARG(table->name.table), STR_ARG(type));
        }
        if (w->follows) columns.items[place].type = w->column.type;
        retypes |= w->follows;
    }
    if (retypes) return rewrite(l, shape, columns);
    return columns.count == table->columns.count ||
           catalog_alter_table(l->binder->transaction, table, columns, &table->layout,
                               &shape->table, l->diag);
}

static bool map_slots(Load *l, Part part, WantedColumns wanted) {
    Shape *shape = &l->parts[part];
    EACH (column, shape->table->columns) {
        int slot = slot_named(wanted, column->name);
        if (slot == NO_SLOT && part <= HISTORY && l->task == TASK_LOAD) {
            diag_set(l->diag, E_UNKNOWN_COLUMN, l->pos,
                     "%.*s has a column '%.*s' that the source does not",
                     STR_ARG(shape->name.table), STR_ARG(column->name));
            diag_hint(l->diag,
                      "Select it in the query, or remove it with ALTER TABLE ... DROP COLUMN.");
            return false;
        }
        APPEND(l->arena, &shape->slots, slot);
    }
    return true;
}

static bool is_needed(const Load *l, Part part) {
    const Design *d = &l->design;
    if (part == STATE)
        return d->key.count ? d->sequence.count || design_counts_keys(d) || d->generation
                            : l->def->source == FROM_NEW_FILES;
    EACH (lookup, l->lookups) {
        if (part == PARKED_ROWS && lookup->def->on_missing == MISSING_PARK) return true;
    }
    return part == TARGET || (part == HISTORY && d->scd == 4);
}

static bool claim(Load *l, Part part) {
    Shape *shape = &l->parts[part];
    Layout layout = shape->table->layout;
    layout.only_loads = part == HISTORY || (part == TARGET && !l->is_plain);
    if (part <= HISTORY)
        layout.load_id =
            part == TARGET ? l->id : str_format(l->arena, "%.*s" HISTORY_SUFFIX, STR_ARG(l->id));
    if (part > HISTORY || (layout.only_loads == shape->table->layout.only_loads &&
                           str_equal(layout.load_id, shape->table->layout.load_id)))
        return true;
    return catalog_alter_table(l->binder->transaction, shape->table, shape->table->columns, &layout,
                               &shape->table, l->diag);
}

static bool find_part(Load *l, Part part) {
    Shape *shape = &l->parts[part];
    if (part != TARGET) shape->name = l->parts[TARGET].name;
    if (part == HISTORY || part == PARKED_ROWS)
        shape->name = suffixed_name(l->arena, shape->name,
                                    part == HISTORY ? HISTORY_TABLE_SUFFIX : PARKED_TABLE_SUFFIX);
    if (part == STATE) shape->name = hidden_name(l, "state");
    bool may_exist = part == PARKED_ROWS ? l->design.parks : part != HISTORY || l->design.scd == 4;
    return !may_exist || find_table(l->binder, shape->name, &shape->table);
}

static bool check_start(Load *l, Part part, bool is_first) {
    const Shape *shape = &l->parts[part];
    const Table *target = l->parts[TARGET].table;
    if (part == HISTORY && !shape->table && !is_first && target->files.count) {
        diag_set(l->diag, E_UNKNOWN_OBJECT, l->pos, "the history table %.*s is missing",
                 STR_ARG(shape->name.table));
        diag_hint(l->diag, "Give it that name again, or start afresh with TRUNCATE TABLE.");
        return false;
    }
    if (part == PARKED_ROWS && !shape->table && l->design.parks && l->design.runs) {
        diag_set(l->diag, E_UNKNOWN_OBJECT, l->pos, "the table of parked rows %.*s is missing",
                 STR_ARG(shape->name.table));
        diag_hint(l->diag,
                  "Give it that name again. To give its rows up, create an empty "
                  "table of that name.");
        return false;
    }
    if (part > HISTORY || !is_first || l->is_plain || !shape->table || !shape->table->files.count)
        return true;
    diag_set(l->diag, E_INVALID, l->pos,
             "%.*s must be empty at its first load, since not all its columns are of SCD TYPE 1",
             STR_ARG(shape->name.table));
    diag_hint(l->diag, "Rename it, and load its rows into the new table first.");
    return false;
}

static bool check_free(Load *l, ObjectName name) {
    const Table *table;
    TRY(find_table(l->binder, name, &table));
    return !table ||
           FAIL(l->diag, E_NAME_TAKEN, l->pos,
                "the load needs the name %.*s, which another table has", STR_ARG(name.table));
}

static bool prepare_part(Load *l, Part part, bool is_first) {
    Shape *shape = &l->parts[part];
    TRY(find_part(l, part));
    if (!shape->table && !is_needed(l, part)) return true;
    WantedColumns wanted = columns_of(l, part);
    Columns columns = {0};
    EACH (w, wanted) APPEND(l->arena, &columns, w->column);
    return check_distinct(l, wanted) && (shape->table || check_free(l, shape->name)) &&
           check_start(l, part, is_first) &&
           (shape->table ? conform(l, shape, wanted)
                         : create_table(l, shape->name, columns, l->design.key, &shape->table)) &&
           claim(l, part) && map_slots(l, part, wanted);
}

bool tables_prepare(Load *l, bool is_first) {
    for (Part part = TARGET; part < PARTS; part++) TRY(prepare_part(l, part, is_first));
    l->design.parks = l->parts[PARKED_ROWS].table;
    return true;
}

bool tables_open(Load *l, const Table *target) {
    l->id = str_copy(l->arena, target->layout.load_id);
    l->is_plain = design_is_plain(&l->design);
    l->design.columns = (LoadColumns){0};
    for (size_t i = 0; i < l->design.key.count + l->design.sequence.count; i++) {
        bool is_key = i < l->design.key.count;
        Str name =
            is_key ? l->design.key.items[i] : l->design.sequence.items[i - l->design.key.count];
        int place;
        TRY(bind_column_name(l->binder, target->columns, (Name){name, l->pos}, &place));
        if (!design_column(&l->design, name))
            APPEND(l->arena, &l->design.columns,
                   (LoadColumn){name, type_nullable(target->columns.items[place].type, true),
                                .scd = 1, .is_key = is_key, .is_sequence = !is_key});
    }
    slots_assign(l);
    for (Part part = TARGET; part < PARTS; part++) {
        TRY(find_part(l, part));
        WantedColumns wanted = columns_of(l, part);
        if (l->parts[part].table)
            TRY(conform(l, &l->parts[part], wanted) && map_slots(l, part, wanted));
    }
    return true;
}
