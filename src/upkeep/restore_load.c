// A load's target goes back together with its watermark, its list of files, its remembered changes,
// its history and its parked rows. The next load then reads again what the restore took away.
#include "load/design.h"
#include "upkeep/internal.h"

typedef struct {
    Binder *now, *then;
    Str old_id, id;  // The load's, which differ if a renamed table has taken the old one along.
} Revival;

static MUST_USE bool state_is_gone(Binder *b, const PastTable *past) {
    Str label = object_text(b->arena, past->table.name);
    diag_set(b->diag, E_NO_SUCH_VERSION, NOWHERE,
             "cannot restore version %lld of %.*s: its load's state from then has been vacuumed",
             (long long)past->snapshot->version, STR_ARG(label));
    diag_hint(b->diag, "Its rows can still be read with FOR VERSION AS OF.");
    return false;
}

// 0 if all are later.
static int64_t record_at(DatedRecords records, int64_t time_us) {
    int64_t number = 0;
    EACH (record, records) {
        if (record->time_us <= time_us) number = record->number;
    }
    return number;
}

// The last commit of the lake at which the table had that version; a run that changes no row makes
// no version. For a time, the last of those that is no later.
static int64_t choose_record(DatedRecords records, const PastTable *past, When when) {
    int64_t first = 0,
            last = past->dropped_by ? past->dropped_by - 1 : record_at(records, INT64_MAX);
    EACH (commit, past->commits) {
        const DatedRecord *record = records_find_commit(records, commit->info);
        if (commit->version > past->snapshot->version) {
            last = record ? record->number - 1 : record_at(records, commit->time_us - 1);
            break;
        }
        if (record) first = record->number;
    }
    if (when.kind == WHEN_TIME) last = MIN(last, record_at(records, when.value));
    return MAX(first, last);
}

static MUST_USE bool binder_at(Binder *b, int64_t record, Binder **out) {
    Environment *environment = CLONE(b->arena, *b->environment);
    TRY(transaction_at(b->transaction, record, &environment->transaction, b->diag));
    *out = binder_open(b->arena, environment, NEW(b->arena, Job), b->diag);
    return true;
}

// Facts may hold the surrogate numbers that were given since, so no other key may get them.
static MUST_USE bool keep_numbers(Binder *b, const PastTable *past, Design *design) {
    Design *latest;
    if (past->dropped_by) TRY(binder_at(b, past->dropped_by - 1, &b));
    if (design_read(b, &past->table, &latest))
        design->next_number = MAX(design->next_number, latest->next_number);
    return true;
}

static Str with_id(const Revival *r, Str text) {
    Str suffix = str_slice(text, r->old_id.len, text.len);
    return str_format(r->now->arena, "%.*s%.*s", STR_ARG(r->id), STR_ARG(suffix));
}

static MUST_USE bool revive_table(const Revival *r, const Table *table, ObjectName name) {
    Binder *b = r->now;
    const Table *rival;
    PastTable *past = NEW(b->arena, PastTable);
    *past = past_of_table(r->then->transaction, table);
    TRY(find_table(b, name, &rival));
    if (rival) {
        return FAIL(b->diag, E_NAME_TAKEN, NOWHERE,
                    "cannot restore the load: it needs the name %.*s, which another table has",
                    STR_ARG(name.table));
    }
    if (str_starts_with(table->layout.load_id, r->old_id))
        past->table.layout.load_id = with_id(r, table->layout.load_id);
    return past_check_files(b->transaction, past, b->arena, b->diag) &&
           catalog_restore_table(b->transaction, name, past, b->diag);
}

static MUST_USE bool revive_tables(const Revival *r, const Table *target, ObjectName name) {
    Binder *then = r->then;
    Companions companions;
    Strs hidden;
    TRY(find_companions(then, target, &companions) &&
        catalog_list(then->transaction, state_name((Str){0}), &hidden, then->diag));
    EACH (companion, companions)
        TRY(revive_table(r, companion->table, suffixed_name(then->arena, name, companion->suffix)));
    EACH (own, hidden) {
        const Table *table;
        if (!str_starts_with(*own, r->old_id)) continue;
        TRY(catalog_open_table(then->transaction, state_name(*own), &table, then->diag) &&
            revive_table(r, table, state_name(with_id(r, *own))));
    }
    return true;
}

// `design` is the state that goes with `past`, and `r->then` the lake at that time.
static MUST_USE bool look_back(Revival *r, const PastTable *past, When when, Design **design) {
    Binder *b = r->now;
    DatedRecords records;
    TRY(transaction_records(b->transaction, b->arena, &records, b->diag));
    int64_t record = choose_record(records, past, when);
    if (!records_find(records, record)) return state_is_gone(b, past);
    return binder_at(b, record, &r->then) && design_read(r->then, &past->table, design) &&
           keep_numbers(b, past, *design);
}

static MUST_USE bool check_stands_alone(Binder *b, const Table *table) {
    if (!table->layout.load_id.len || is_load_target(table)) return true;
    diag_set(b->diag, E_INVALID, NOWHERE, "cannot restore %.*s alone, as it is a load's history",
             STR_ARG(table->name.table));
    diag_hint(b->diag, "Restore the load's target, which takes its history along.");
    return false;
}

bool restore_with_load(Binder *b, ObjectName name, PastTable *past, When when) {
    Revival r = {b, .old_id = past->table.layout.load_id};
    Design *design = NULL;
    const Table *current;
    TRY(find_table(b, name, &current) && (!current || check_stands_alone(b, current)));
    if (is_load_target(&past->table)) TRY(look_back(&r, past, when, &design));
    if (current) TRY(drop_loads_in(b, name));
    if (design) {
        const Definition *rival;
        TRY(find_load(b, r.old_id, &rival));
        r.id = rival ? random_uuid(b->arena) : r.old_id;
        TRY(revive_tables(&r, &past->table, name) && design_write(b, r.id, design));
        past->table.layout.load_id = r.id;
    }
    return catalog_restore_table(b->transaction, name, past, b->diag);
}
