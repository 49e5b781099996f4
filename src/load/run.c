// A run of LOAD INTO, step by step, and its record.
#include "load/ledger.h"

static const char *const outcome_names[OUTCOMES] = {"inserted",  "updated", "deleted",
                                                    "unchanged", "parked",  "dropped"};

static bool load_rows(Load *l) {
    bool stages = l->def->archive;
    EACH (lookup, l->lookups) stages |= lookup->def->on_missing == MISSING_INFER;
    TRY((l->key.count || new_files_take_back(l)) && (!stages || source_stage(l)) &&
        lookups_infer(l));
    Stream rows;
    if (new_keys_can_stream(l)) {
        TRY(new_keys_stream(l, &rows));
    } else {
        TRY(source_batch(l, &rows) && watermark_measure(l));
    }
    if (rows.rel)
        TRY(incoming_rows(l, rows, &rows) && (l->key.count ? run_keyed : run_keyless)(l, rows));
    return watermark_advance(l) && source_finish(l);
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
    return need_hidden_table(l, "runs", fields_columns(l->arena, run->fields), &runs.table) &&
           add_insert(b, runs, run, l->pos) && ledger_record(l, l->arrivals) &&
           design_write(b, l->id, d);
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
    note_statement(b, s);
    l->def = s->load->source == FROM_DATES ? calendar_clauses(l->arena, s->load, s->pos) : s->load;
    TRY(load_prepare(l) && (load_rows(l) || source_blame_column(l)) &&
        (host->only_plans ? design_write(l->binder, l->id, &l->design) : record_run(l)));
    *out = l->counts;
    return host->run(host, l->binder->job, &(int64_t){0}, diag) &&
           (!host->only_plans || source_drop_stages(l));
}
