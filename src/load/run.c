// A run of LOAD INTO, step by step; and what TRUNCATE and DROP of a target must forget.
#include "convert/format.h"
#include "convert/tsql_time.h"
#include "load/internal.h"

static const char *const outcome_names[OUTCOMES] = {"inserted",  "updated", "deleted",
                                                    "unchanged", "parked",  "dropped"};

static void start_job(Load *l) {
    l->binder = binder_open(l->arena, l->host->environment, NEW(l->arena, Job), l->diag);
    l->binder->statement = l->statement;
}

Load *load_open(LoadHost *host, ObjectName target, LoadTask task, Pos pos, Diag *diag) {
    Load *l =
        CLONE(host->arena,
              (Load){.host = host, .arena = host->arena, .diag = diag, .pos = pos, .task = task});
    l->parts[TARGET].name =
        (ObjectName){str_copy(l->arena, target.database), str_copy(l->arena, target.schema),
                     str_copy(l->arena, target.table)};
    start_job(l);
    return l;
}

// What an earlier job opened is out of date.
static bool reopen(Load *l) {
    l->read = NULL;
    for (Part part = TARGET; part < PARTS; part++) {
        if (l->parts[part].table)
            TRY(find_table(l->binder, l->parts[part].name, &l->parts[part].table));
    }
    return true;
}

bool load_flush(Load *l, int64_t *rows) {
    TRY(l->host->run(l->host, l->binder->job, rows ? rows : &(int64_t){0}, l->diag));
    start_job(l);
    return reopen(l);
}

bool load_share_job(Load *l, const Load *other) {
    l->binder = other->binder;
    return reopen(l);
}

bool sink_finish_nothing(Sink *sink, Diag *diag) {
    (void)sink, (void)diag;
    return true;
}

void add_sink(Load *l, Rel *rows, const Expr *value, Sink *sink) {
    Binder *b = l->binder;
    APPEND(l->arena, &b->job->writes,
           (Write){WRITE_RESULT, l->pos,
                   .rows = rel_project(b->maker, rows, EXPRS(l->arena, value), (Fields){0}),
                   .sink = sink, .uncounted = true});
}

static bool read_settings(Load *l) {
    Value time = value_integer(TYPE(TIMESTAMP), l->host->environment->now_us),
          limit = value_real(TYPE(DOUBLE), 0);
    const LoadDef *def = l->def;
    if (def->as_of) TRY(bind_constant(l->binder, def->as_of, TYPE(NULL), &time));
    if (time.null) return FAIL(l->diag, E_BAD_ARGUMENT, def->as_of->pos, "AS OF cannot be null");
    // Text may have an offset.
    if (!type_dates_changes(time.type))
        TRY(bind_constant(l->binder, def->as_of, tsql_datetimeoffset(MOST_FRACTION_DIGITS), &time));
    l->time_us = moment_utc(tsql_moment(&time));
    if (!def->delete_limit) return true;
    TRY(bind_constant(l->binder, def->delete_limit, NULLABLE(DOUBLE), &limit));
    l->delete_limit = limit.real;
    return (!limit.null && limit.real >= 0 && limit.real <= 100) ||
           FAIL(l->diag, E_BAD_ARGUMENT, def->delete_limit->pos,
                "DELETE LIMIT takes 0 to 100 PERCENT");
}

static bool drop_if_there(Load *l, ObjectName name) {
    const Table *table;
    return find_table(l->binder, name, &table) &&
           (!table || catalog_drop(l->binder->transaction, table->name, l->diag));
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
    design->generation = stored->generation;
    if (!stored->runs) return true;
    EACH (column, design->columns) {
        const LoadColumn *old = design_column(stored, column->name);
        column->generation = old ? old->generation
                             : design_is_plain(design) || column->is_lookup
                                 ? 0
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
        (!l->sequence.count || !type_dates_changes(l->slot_types.items[l->sequence.items[0]]));
    if (!dates_by_run || !d->runs || l->time_us >= d->last_us) return true;
    Str now = format_value(l->arena, &(Value){.type = TYPE(TIMESTAMP), .integer = l->time_us});
    Str last = format_value(l->arena, &(Value){.type = TYPE(TIMESTAMP), .integer = d->last_us});
    diag_set(l->diag, E_INVALID, l->pos,
             "this run is AS OF %.*s, before the last load of %.*s at %.*s", STR_ARG(now),
             STR_ARG(l->parts[TARGET].name.table), STR_ARG(last));
    diag_hint(l->diag,
              "Load extracts in the order of their times, or SEQUENCE BY a column of time.");
    return false;
}

static bool prepare(Load *l) {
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
    Statement stated = *l->statement;
    stated.load = l->def;
    TRY(source_rows(l, &rows) && source_delete_condition(l, rows, &is_delete) &&
        design_state(l->binder, &stated, rows->fields, is_delete, &l->design) &&
        (!target || match_columns(l, target)) &&
        (!stored || continue_design(l, stored, &is_first)));
    l->is_plain = design_is_plain(&l->design);
    slots_assign(l);
    return check_time(l) && lookups_open(l) && tables_prepare(l, is_first);
}

static bool load_rows(Load *l) {
    bool stages = l->def->archive;
    EACH (lookup, l->lookups) stages |= lookup->def->on_missing == MISSING_INFER;
    Stream rows;
    TRY((!stages || source_stage(l)) && lookups_infer(l) && source_batch(l, &rows) &&
        incoming_rows(l, rows, &rows));
    const Gauge *gauge =
        l->design.watermark.len
            ? watermark_measure(l, l->read, column_in(l, l->read, l->design.watermark))
            : NULL;
    TRY((l->key.count ? run_keyed : run_keyless)(l, rows) &&
        (!gauge || watermark_advance(l, gauge)));
    if (gauge && !l->key.count) l->counts.of[UNCHANGED] = l->rows_read - l->unseen_rows;
    return source_finish(l);
}

static void add_constant(RelMaker *m, Rel *row, const char *name, Value value) {
    value.type.nullable = true;
    APPEND(m->arena, &row->fields, rel_field(m, str_from(name), value.type));
    APPEND(m->arena, &row->rows.items[0], expr_constant(m->arena, value, NOWHERE));
}

static Rel *with_counts(RelMaker *m, Rel row, const LoadCounts *counts) {
    for (int i = 0; i < OUTCOMES; i++)
        add_constant(m, &row, outcome_names[i], value_integer(TYPE(INT64), counts->of[i]));
    return rel_new(m, row, NULL, NULL);
}

Job load_result(Arena *arena, const LoadCounts *counts) {
    Job job = {.maker.arena = arena};
    Rel row = {.kind = REL_VALUES};
    PUSH(arena, &row.rows);
    APPEND(arena, &job.writes, (Write){WRITE_RESULT, .rows = with_counts(&job.maker, row, counts)});
    return job;
}

static bool record_run(Load *l) {
    Design *d = &l->design;
    Binder *b = l->binder;
    Rel row = {.kind = REL_VALUES};
    PUSH(l->arena, &row.rows);
    d->last_us = d->runs ? MAX(d->last_us, l->time_us) : l->time_us;
    add_constant(b->maker, &row, "run", value_integer(TYPE(INT64), ++d->runs));
    add_constant(b->maker, &row, "as_of", value_integer(TYPE(TIMESTAMP), l->time_us));
    add_constant(b->maker, &row, "watermark",
                 d->reached.ptr ? value_text(TYPE(STRING), d->reached) : value_null(TYPE(STRING)));
    Rel *run = with_counts(b->maker, row, &l->counts);
    TableTarget runs = {0};
    TRY(find_table(b, hidden_name(l, "runs"), &runs.table) &&
        (runs.table ||
         create_table(l, hidden_name(l, "runs"), fields_columns(l->arena, run->fields), (Strs){0},
                      &runs.table)) &&
        add_insert(b, runs, run, l->pos));
    return design_write(b, l->id, d) && load_flush(l, NULL);
}

bool load_run(LoadHost *host, const Statement *s, LoadCounts *out, Diag *diag) {
    Binder *b = binder_open(host->arena, host->environment, NEW(host->arena, Job), diag);
    ObjectName name;
    const Table *table;
    if (bind_table(b, s->name, &table)) {
        name = table->name;
    } else {
        TRY(diag->code == E_UNKNOWN_OBJECT &&
            bind_object(b, s->name, LEVEL_TABLE, &name, &(bool){0}));
    }
    if (str_is(name.database, TEMP_DATABASE))
        return FAIL(diag, E_INVALID, s->name.items[0].pos,
                    "cannot LOAD INTO a #temp table, as a load's state must last");
    Load *l = load_open(host, name, TASK_LOAD, s->pos, diag);
    l->binder->statement = l->statement = s;
    l->def = s->load->source == FROM_DATES ? calendar_clauses(l->arena, s->load, s->pos) : s->load;
    TRY(prepare(l) && load_rows(l) && record_run(l));
    *out = l->counts;
    return true;
}

// Only the surrogate numbers outlast TRUNCATE.
static bool start_afresh(Load *l, Design *stored) {
    if (design_counts_keys(stored)) {
        TRY(run_keyed(l, (Stream){0}));
    } else {
        TRY(drop_if_there(l, l->parts[STATE].name));
    }
    for (Part part = HISTORY; part <= PARKED_ROWS; part++) {
        if (l->parts[part].table)
            TRY(catalog_truncate(l->binder->transaction, l->parts[part].table, NULL, l->diag));
    }
    stored->runs = stored->generation = 0;
    stored->reached = (Str){0};
    return design_write(l->binder, l->id, stored);
}

static bool drop_parts(Load *l) {
    for (Part part = HISTORY; part < PARTS; part++) {
        if (l->parts[part].table) TRY(drop_if_there(l, l->parts[part].name));
    }
    return design_drop(l->binder, l->id);
}

bool load_forget(LoadHost *host, const Statement *s, Diag *diag) {
    Binder *b = binder_open(host->arena, host->environment, NEW(host->arena, Job), diag);
    const Table *table;
    Design *stored;
    // The statement itself says what is wrong with its name.
    if (s->partitions.count || !bind_table(b, s->name, &table)) return true;
    if (!is_load_target(table))
        return s->kind == STATEMENT_DROP_TABLE || check_not_loaded(b, table, s->pos);
    if (!design_read(b, table, &stored)) return s->kind == STATEMENT_DROP_TABLE;
    Load *l = load_open(host, table->name, TASK_FREE, s->pos, diag);
    l->design = *stored;
    return tables_open(l, table) &&
           (s->kind == STATEMENT_DROP_TABLE ? drop_parts(l) : start_afresh(l, stored)) &&
           drop_if_there(l, hidden_name(l, "runs")) &&
           host->run(host, l->binder->job, &(int64_t){0}, diag);
}
