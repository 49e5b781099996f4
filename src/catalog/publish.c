#include "catalog/publish.h"

#include "catalog/staging.h"
#include "delta/actions.h"
#include "delta/history.h"
#include "store/path.h"

typedef struct {
    const Lake *lake;
    const JournalRecord *record;
    Arena *arena;
    Diag *diag;
} Publisher;

static MUST_USE bool exists(Publisher *p, Str address, bool *out) {
    Entry entry;
    TRY(store_stat(p->lake->store, store_path_at(p->arena, address), &entry, p->diag));
    *out = entry.kind != ENTRY_MISSING;
    return true;
}

// The folder was made before the commit point, but a failed job may have pruned it since.
static MUST_USE bool move(Publisher *p, Str from, Str to, MoveMode mode, bool *moved) {
    Store *store = p->lake->store;
    from = store_path_at(p->arena, from);
    to = store_path_at(p->arena, to);
    return store_make_folder(store, path_parent(to), p->diag) &&
           store_move(store, from, to, mode, moved, p->diag);
}

static bool tolerates(const JournalStep *step, const json_t *actions) {
    if (step->tolerance == AFTER_ANY) return true;
    if (delta_find_action(actions, "metaData") || delta_find_action(actions, "protocol")) {
        return false;
    }
    return step->tolerance == AFTER_DATA_CHANGES ||
           !(delta_find_action(actions, "add") || delta_find_action(actions, "remove"));
}

typedef enum { PLACE_FREE, PLACE_TAKEN_BY_STEP, PLACE_REFUSED } Placing;

// Walks the commits that the job did not see, to find the version that is or can be the step's.
static MUST_USE bool find_place(Publisher *p, const JournalStep *step, int64_t *version,
                                Placing *out) {
    DeltaLog log = lake_table_log(p->lake, p->arena, step->target);
    int64_t latest;
    TRY(delta_latest_version(&log, p->arena, &latest, p->diag));
    *out = PLACE_REFUSED;
    if (latest < step->version - 1) return true;  // Someone has removed the table.
    for (*version = step->version; *version <= latest; ++*version) {
        json_t *actions;
        if (!delta_read_commit(&log, *version, p->arena, &actions, p->diag)) {
            return p->diag->code == E_NOT_FOUND;  // It has expired, so what it did is unknown.
        }
        if (delta_is_commit_of(actions, p->record->job)) {
            *out = PLACE_TAKEN_BY_STEP;
            return true;
        }
        if (!tolerates(step, actions)) return true;
    }
    *out = PLACE_FREE;
    return true;
}

static MUST_USE bool publish_commit(Publisher *p, const JournalStep *step, bool fresh,
                                    bool *refused) {
    DeltaLog log = lake_table_log(p->lake, p->arena, step->target);
    int64_t version = step->version;
    Placing placing = PLACE_FREE;
    for (bool moved = false; !moved; fresh = false) {
        if (!fresh) TRY(find_place(p, step, &version, &placing));
        if (placing != PLACE_FREE) break;
        Str path = delta_commit_path(p->arena, log.folder, version);
        TRY(move(p, step->held, path, MOVE_IF_ABSENT, &moved));
    }
    *refused = placing == PLACE_REFUSED && !p->record->undoes;
    return true;
}

static MUST_USE bool publish_drop(Publisher *p, const JournalStep *step) {
    Str dropped = step->kind == STEP_DROP ? lake_table_log(p->lake, p->arena, step->target).folder
                                          : step->target;
    bool there, moved;
    TRY(exists(p, dropped, &there));
    return !there || move(p, dropped, step->held, MOVE_IF_ABSENT, &moved);
}

static MUST_USE bool publish_output(Publisher *p, const JournalStep *step) {
    Entry entry;
    TRY(store_stat(p->lake->store, store_path_at(p->arena, step->target), &entry, p->diag));
    bool moved, unchanged = (int64_t)entry.size == step->replaced_size &&
                            entry.modified_ns == step->replaced_ns;
    if (unchanged || entry.kind == ENTRY_MISSING) {
        return move(p, step->held, step->target, MOVE_REPLACING, &moved);
    }
    runtime_warn(p->lake->runtime,
                 "%s has changed since the job that outputs it committed, and is left as it is",
                 diag_show(step->target).text);
    return true;
}

// Whether another engine has since rewritten the commit's rows, or relied on its columns. Taking
// the commit back would then repeat rows, or lose that engine's.
static MUST_USE bool is_built_on(Publisher *p, const DeltaLog *log, const DeltaSnapshot *before,
                                 const json_t *done, bool *out) {
    DeltaSnapshot latest;
    TRY(delta_load(log, LATEST_VERSION, p->arena, &latest, p->diag));
    const json_t *metadata = delta_find_action(done, "metaData");
    *out = metadata && latest.version > before->version + 1 &&
           (!json_equal(metadata, latest.metadata) ||
            !str_equal(json_get_str(metadata, "schemaString"),
                       json_get_str(before->metadata, "schemaString")));
    EACH_JSON (action, done) {
        const json_t *add = json_object_get(action, "add");
        *out |= add && !json_find(latest.files, delta_file_key(p->arena, add));
    }
    return true;
}

static MUST_USE bool stage_undo(Publisher *p, const JournalStep *step, Staging *staging,
                                JournalRecord *undo, Str *stranded) {
    int64_t version;
    Placing placing;
    TRY(find_place(p, step, &version, &placing));
    if (placing != PLACE_TAKEN_BY_STEP) return true;
    DeltaLog log = lake_table_log(p->lake, p->arena, step->target);
    DeltaSnapshot before = delta_empty_snapshot(p->arena);
    json_t *done;
    bool built_on;
    TRY(!version || delta_load(&log, version - 1, p->arena, &before, p->diag));
    TRY(delta_read_commit(&log, version, p->arena, &done, p->diag) &&
        is_built_on(p, &log, &before, done, &built_on));
    if (built_on) {
        *stranded = step->target;
        return true;
    }

    JournalStep *inverse = PUSH(p->arena, &undo->steps);
    if (!version) return staging_drop_step(staging, step->target, 1, inverse, p->diag);
    json_t *actions = json_owned(p->arena, delta_undo_actions(p->arena, &before, done));
    CommitInfo info = {"RESTORE", undo->job, undo->number, .blind_append = false};
    json_array_insert_new(actions, 0, delta_commit_info_action(&info));
    delta_apply(&before, done);
    delta_time_commit(&before, actions);
    TRY(staging_commit_step(staging, step->target, version + 1, actions, inverse, p->diag));
    inverse->tolerance = AFTER_ANY;
    return true;
}

// Takes back the steps before `refused`, which are all commits, with a record of its own.
static MUST_USE bool undo_record(Publisher *p, const JournalStep *refused, Str *stranded) {
    JournalRecord before,
        undo = {.number = p->record->number + 1, .undoes = true, .next_id = p->record->next_id};
    TRY(journal_read(p->lake, p->record->number - 1, p->arena, &before, p->diag));
    undo.namespaces = before.namespaces;
    Staging *staging = staging_open(p->arena, p->lake);
    TRY(staging_claim(staging, &undo.job, p->diag));
    for (const JournalStep *step = p->record->steps.items; step < refused; step++) {
        TRY(stage_undo(p, step, staging, &undo, stranded));
    }
    bool landed;
    Refusal never;
    return staging_append(staging, &undo, &landed, p->diag) &&
           publish(p->lake, &undo, true, p->arena, &never, p->diag);
}

static MUST_USE bool publish_step(Publisher *p, const JournalStep *step, bool fresh,
                                  bool *refused) {
    bool held, moved;
    TRY(exists(p, step->held, &held));
    if (step->kind == STEP_DROP || step->kind == STEP_UNDEFINE)
        return held || publish_drop(p, step);
    if (!held) return true;
    if (step->kind == STEP_DEFINE) return move(p, step->held, step->target, MOVE_REPLACING, &moved);
    return step->kind == STEP_COMMIT ? publish_commit(p, step, fresh, refused)
                                     : publish_output(p, step);
}

// A job that died may have made a move without syncing it.
static MUST_USE bool sync_destination(Publisher *p, const JournalStep *step) {
    bool drops = step->kind == STEP_DROP || step->kind == STEP_UNDEFINE;
    Str folder = step->kind == STEP_COMMIT ? lake_table_log(p->lake, p->arena, step->target).folder
                                           : path_parent(drops ? step->held : step->target);
    return store_sync_folder(p->lake->store, store_path_at(p->arena, folder), 0, p->diag);
}

bool publish(const Lake *lake, const JournalRecord *record, bool fresh, Arena *arena, Refusal *out,
             Diag *diag) {
    Publisher p = {lake, record, arena, diag};
    *out = (Refusal){0};
    TRY(fresh || store_sync_folder(lake->store, STR(JOURNAL_FOLDER), 0, diag));
    EACH (step, record->steps) {
        bool step_refused = false;
        TRY(publish_step(&p, step, fresh, &step_refused) && (fresh || sync_destination(&p, step)));
        if (!step_refused) continue;
        TRY(undo_record(&p, step, &out->stranded));
        out->table = step->target;
        break;
    }
    staging_remove(lake, journal_job_folder(arena, record->job));
    return true;
}

bool publish_is_pending(const Lake *lake, const JournalRecord *record, Arena *arena, bool *out,
                        Diag *diag) {
    Publisher p = {lake, record, arena, diag};
    *out = false;
    return !record->number || exists(&p, journal_job_folder(arena, record->job), out);
}

bool publish_recover(const Lake *lake, const JournalRecord *last, Arena *arena, Diag *diag) {
    bool pending;
    Refusal refusal = {0};
    TRY(publish_is_pending(lake, last, arena, &pending, diag));
    if (pending) TRY(publish(lake, last, false, arena, &refusal, diag));
    if (refusal.table.len)
        runtime_warn(lake->runtime, "an interrupted job %s", refusal_text(arena, refusal).ptr);
    return true;
}

Str refusal_text(Arena *arena, Refusal refusal) {
    if (!refusal.stranded.len)
        return str_format(arena, "was undone: another engine has changed %.*s",
                          STR_ARG(refusal.table));
    return str_format(arena,
                      "was undone only in part: another engine has changed %.*s, and has built on "
                      "the job's change to %.*s, which stays",
                      STR_ARG(refusal.table), STR_ARG(refusal.stranded));
}
