// The commit across tables and output files. docs/lake.md explains the protocol.
#include "catalog/internal.h"
#include "catalog/publish.h"
#include "delta/checkpoint.h"

typedef struct {
    Transaction *transaction;
    Arena *arena;  // Holds the lock.
    LIST(TableChange) changes;
    Record record;
    Strs checkpoints_due;  // Tables' folders.
} Commit;

static MUST_USE bool collect_changes(Commit *c, Diag *diag) {
    EACH (table, c->transaction->tables) {
        TableChange change;
        bool changed;
        TRY(change_collect(c->transaction, *table, &change, &changed, diag));
        if (changed) APPEND(c->arena, &c->changes, change);
    }
    return true;
}

// Takes the lock, and leaves the last of the transaction's records as the lake's last, published.
static MUST_USE bool take_turn(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    Records *records = &t->records;
    for (bool locked = false; !locked;) {
        TRY(store_make_folder(t->lake.store, STR(JOURNAL_FOLDER), diag));
        TRY(journal_lock(&t->lake, LOCK_EXCLUSIVE, c->arena, &locked, diag));
    }
    TRY(journal_catch_up(&t->lake, t->arena, records, diag));
    TRY(publish_recover(&t->lake, &records->items[records->count - 1], c->arena, diag));
    TRY(journal_catch_up(&t->lake, t->arena, records, diag));
    c->record.number = records->items[records->count - 1].number + 1;
    return true;
}

static MUST_USE bool stage_tables(Commit *c, StepKind kind, Diag *diag) {
    EACH (change, c->changes) {
        if (change->object->exists != (kind == STEP_COMMIT)) continue;
        Step *step = PUSH(c->arena, &c->record.steps);
        bool due;
        TRY(change_stage(c->transaction, change, &c->record, step, &due, diag));
        if (due) APPEND(c->arena, &c->checkpoints_due, step->target);
    }
    return true;
}

static MUST_USE bool report_unpublished(Diag *diag) {
    diag_hint(diag,
              "The job may have committed. If so, the next command that opens the lake finishes "
              "it, so look before you run it again.");
    return false;
}

static MUST_USE bool publish_record(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    Str refused;
    if (!publish(&t->lake, &c->record, true, c->arena, &refused, diag)) {
        return report_unpublished(diag);
    }
    EACH (change, c->changes) {
        if (str_equal(change->object->folder, refused)) {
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
        if (!delta_write_checkpoint(&log, arena, &diag) && diag.code != E_CANCELLED) {
            runtime_warn(lake->runtime, "no checkpoint was written: %s", diag.message);
        }
        arena_close(arena);
    }
}

static MUST_USE bool commit(Commit *c, Diag *diag) {
    Transaction *t = c->transaction;
    Record *record = &c->record;
    TRY(runtime_check(t->lake.runtime, diag) && collect_changes(c, diag));
    if (!c->changes.count && !t->outputs.count && !namespaces_changed(&t->root)) return true;

    TRY(staging_claim(t->staging, &record->job, diag) && take_turn(c, diag));
    TRY(namespaces_after_commit(t, &record->namespaces, diag));
    TRY(stage_tables(c, STEP_COMMIT, diag) && stage_tables(c, STEP_DROP, diag));
    TRY(outputs_stage(t, record, diag));
    bool landed;
    if (!staging_append(t->staging, record, &landed, diag))
        return landed && report_unpublished(diag);

    TRY(publish_record(c, diag));
    write_checkpoints(c);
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
