// Takes a record back when another engine's commit has reached one of its tables first.
#include "catalog/publish.h"
#include "catalog/staging.h"
#include "catalog/steps.h"
#include "delta/actions.h"
#include "delta/history.h"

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
    if (step->kind != STEP_COMMIT) return true;
    TRY(step_find_place(p, step, &version, &placing));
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
    CommitInfo info = {"RESTORE", undo->job, undo->number, .blind_append = false};
    if (step_creates_table(step)) {
        delta_apply(&before, done);
        return staging_drop_step(staging, step->target, undo, &before, inverse, p->diag);
    }
    json_t *actions = json_owned(p->arena, delta_undo_actions(p->arena, &before, done));
    json_array_insert_new(actions, 0, delta_commit_info_action(&info));
    delta_apply(&before, done);
    delta_time_commit(&before, actions);
    TRY(staging_commit_step(staging, step->target, version + 1, actions, inverse, p->diag));
    inverse->tolerance = AFTER_ANY;
    return true;
}

bool record_undo(Publisher *p, size_t count, Refusal *refusal) {
    Staging *staging = staging_open(p->arena, p->lake);
    JournalRecord before, undo = journal_successor(p->lake, p->record);
    TRY(journal_read(p->lake, p->record->number - 1, p->arena, &before, p->diag) &&
        staging_name_job(staging, &undo.job, p->diag));
    undo.undoes = true;
    undo.namespaces = before.namespaces;
    for (size_t i = 0; i < count; i++)
        TRY(stage_undo(p, &p->record->steps.items[i], staging, &undo, &refusal->stranded));
    undo.refusal = *refusal;
    Landing landing;
    TRY(staging_append(staging, &undo, &landing, p->diag));
    bool is_own = landing == LANDED;
    TRY(is_own || journal_read(p->lake, undo.number, p->arena, &undo, p->diag));
    return publish(p->lake, &undo, is_own, p->arena, &(Refusal){0}, p->diag);
}
