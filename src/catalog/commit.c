// The commit across tables and output files. docs/safety.md explains the protocol.
#include "catalog/internal.h"
#include "catalog/publish.h"
#include "catalog/turns.h"
#include "delta/checkpoint.h"
#include "store/leases.h"

typedef struct {
    Transaction *transaction;
    Arena *arena;  // Holds the lock.
    LIST(TableChange) changes, temp_changes;
    bool changes_names;
    JournalRecord record;
    Strs checkpoints_due;  // Tables' folders.
} Commit;

static MUST_USE bool collect_table(Commit *c, Object *table, Diag *diag) {
    TableChange change;
    bool changed;
    TRY(change_collect(c->transaction, table, &change, &changed, diag));
    if (changed && table->temporary && table->now.exists) {
        TRY(change_describe(c->transaction, &change, table->base, &c->record, diag));
    }
    if (changed) APPEND(c->arena, table->temporary ? &c->temp_changes : &c->changes, change);
    return true;
}

static MUST_USE bool collect_changes(Commit *c, Diag *diag) {
    EACH (each, c->transaction->touched) {
        Object *object = *each;
        if (object->key.level == LEVEL_TABLE) TRY(collect_table(c, object, diag));
        bool replaced = object->key.level == LEVEL_DEFINITION && object_is_gone(object);
        c->changes_names |=
            !object->temporary && (replaced || object->now.exists != object->existed);
    }
    return true;
}

// Takes the lock, and leaves the last of the transaction's records as the lake's last, published.
static MUST_USE bool follow_journal(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    Records *records = &t->records;
    TRY(turns_lock_journal(t, c->arena, diag));
    TRY(publish_catch_up(&t->lake, t->arena, records, diag) && lease_check(t, diag));
    snapshot_heed_vacuums(t);
    const JournalRecord *last = &records->items[records->count - 1];
    t->id_shift = last->next_id ? last->next_id - t->first_id : 0;
    c->record = journal_successor(&t->lake, last);
    c->record.next_id = t->next_id + t->id_shift;
    return true;
}

static MUST_USE bool stage_tables(Commit *c, bool dropped, Diag *diag) {
    EACH (change, c->changes) {
        if (change->object->now.exists == dropped) continue;
        JournalStep *step = PUSH(c->arena, &c->record.steps);
        bool due;
        TRY(change_stage(c->transaction, change, &c->record, step, &due, diag));
        if (due) APPEND(c->arena, &c->checkpoints_due, step->target);
    }
    return true;
}

// No one may take this for a conflict, after which a job runs again.
static MUST_USE bool report_unpublished(Diag *diag) {
    if (diag->code == E_CONFLICT) diag->code = E_STORAGE;
    diag_hint(diag,
              "The job may have committed. If so, the next command that opens the lake finishes "
              "it, so look before you run it again.");
    return false;
}

static MUST_USE bool publish_record(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    Refusal refusal;
    if (!publish(&t->lake, &c->record, true, c->arena, &refusal, diag)) {
        return report_unpublished(diag);
    }
    if (refusal.stranded.len)
        return FAIL(diag, E_STORAGE, NOWHERE, "the job %s", refusal_text(c->arena, refusal).ptr);
    EACH (change, c->changes) {
        if (str_equal(change->object->folder, refusal.table)) {
            return conflict(t, change->object, "changed", diag);
        }
    }
    return true;
}

// The job has succeeded, with or without them. The lock keeps a DROP from moving the log meanwhile.
static void write_checkpoints(Commit *c) {
    const Lake *lake = &c->transaction->lake;
    EACH (folder, c->checkpoints_due) {
        Arena *arena = arena_open(c->arena);
        DeltaLog log = lake_table_log(lake, arena, *folder);
        Diag diag = {0};
        StoredTable *table;
        bool ok = cache_load(c->transaction->cache, *folder, &log, LATEST_VERSION, &table, &diag) &&
                  delta_write_checkpoint(&log, &table->snapshot, arena, &diag);
        if (!ok && diag.code != E_CANCELLED) {
            runtime_warn(lake->runtime, "no checkpoint was written: %s", diag.message);
        }
        arena_close(arena);
    }
}

// Checks the job against the lake as it is now, and offers its record as the next.
static MUST_USE bool try_to_append(Commit *c, Landing *out, Diag *diag) {
    Transaction *t = c->transaction;
    JournalRecord *record = &c->record;
    Str job;
    c->checkpoints_due.count = 0;
    TRY(staging_name_job(t->staging, &job, diag) && follow_journal(c, diag));
    record->job = job;
    TRY(namespaces_after_commit(t, &record->namespaces, diag));
    TRY(stage_tables(c, false, diag) && stage_tables(c, true, diag));
    TRY(definitions_stage(t, STEP_UNDEFINE, record, diag) &&
        definitions_stage(t, STEP_DEFINE, record, diag));
    TRY(outputs_stage(t, record, diag));
    return staging_append(t->staging, record, out, diag) ||
           (*out == LANDED && report_unpublished(diag));
}

// Each attempt that is overtaken means that another job has committed.
static MUST_USE bool commit_to_lake(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    JournalRecord *record = &c->record;
    for (int attempt = 0;; attempt++) {
        Landing landing;
        TRY(try_to_append(c, &landing, diag));
        if (landing == LANDED) break;
        TRY(store_back_off(t->lake.runtime, attempt, diag));
    }
    TRY(publish_record(c, diag));
    watcher_tell(t->watcher, LAKE_COMMITTED, (ObjectName){0}, (ObjectName){0});
    cache_follow(t->cache, record, c->changes_names);
    write_checkpoints(c);
    return true;
}

// #temp tables come last, since nothing can stop their changes.
static MUST_USE bool commit(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    TRY(runtime_check(t->lake.runtime, diag) && transaction_settle(t, diag) &&
        collect_changes(c, diag));
    if (c->changes.count || c->changes_names || t->outputs.count) TRY(commit_to_lake(c, diag));
    if (c->temp_changes.count) staging_keep(t->staging);
    EACH (change, c->temp_changes) temp_apply(t, change);
    return true;
}

bool transaction_commit(Transaction *t, Diag *diag) {
    assert(!t->finished);
    t->finished = true;
    Commit c = {t, .arena = arena_open(t->arena)};
    bool ok = commit(&c, diag);
    arena_close(c.arena);
    return ok;
}
