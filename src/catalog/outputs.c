// A job's output files, which the commit moves into place.
#include "catalog/internal.h"

static MUST_USE bool check_destination(Transaction *t, Output *output, Diag *diag) {
    Entry entry;
    TRY(store_stat(t->lake.store, store_path_at(t->arena, output->step.target), &entry, diag));
    output->step.replaced_size = (int64_t)entry.size;
    output->step.replaced_ns = entry.modified_ns;
    if (entry.kind == ENTRY_MISSING || entry.kind == ENTRY_FILE) return true;
    return FAIL(diag, E_BAD_PATH, NOWHERE, "cannot write %s: it is %s",
                diag_show(output->path).text,
                entry.kind == ENTRY_FOLDER ? "a folder" : "not an ordinary file");
}

static bool stage_output(Transaction *t, Str path, Str *staged, Diag *diag) {
    Output output = {str_copy(t->arena, path), {.kind = STEP_DELIVER}};
    JournalStep *step = &output.step;
    TRY(store_address(t->lake.store, path, t->arena, &step->target, diag));
    if (json_find(t->output_addresses, step->target)) {
        diag_set(diag, E_BAD_PATH, NOWHERE, "the job writes to %s twice", diag_show(path).text);
        diag_hint(diag, "Give each OUTPUT its own path, or join the rowsets with UNION ALL.");
        return false;
    }
    TRY(check_destination(t, &output, diag));
    TRY(staging_place(t->staging, step->target, &step->held, diag));
    json_put(t->output_addresses, step->target, json_true());
    APPEND(t->arena, &t->outputs, output);
    *staged = store_path_at(t->arena, step->held);
    return true;
}

bool catalog_stage_output(Transaction *t, Str path, Str *staged, Diag *diag) {
    pthread_mutex_lock(&t->sink_mutex);
    bool ok = stage_output(t, path, staged, diag);
    pthread_mutex_unlock(&t->sink_mutex);
    return ok;
}

StagedOutputs catalog_staged_outputs(const Transaction *t, Arena *arena) {
    StagedOutputs staged = {0};
    for (size_t i = 0; i < t->settled_outputs; i++) {
        const Output *output = &t->outputs.items[i];
        APPEND(arena, &staged,
               (StagedOutput){output->path, store_path_at(arena, output->step.held)});
    }
    return staged;
}

static MUST_USE bool check_written(Transaction *t, const Output *output, Diag *diag) {
    Entry entry;
    TRY(store_stat(t->lake.store, store_path_at(t->arena, output->step.held), &entry, diag));
    return entry.kind == ENTRY_FILE ||
           FAIL(diag, E_STORAGE, NOWHERE, "the file staged for %s has gone",
                diag_show(output->path).text);
}

// All the folders come first, since one output's folder may be another's path, or where case is
// ignored, a catalog/ that was not there before.
bool outputs_stage(Transaction *t, JournalRecord *record, Diag *diag) {
    EACH (output, t->outputs) TRY(staging_make_room(t->staging, output->step.target, diag));
    EACH (output, t->outputs) {
        Str path = store_path_at(t->arena, output->step.target);
        TRY(store_check_output(t->lake.store, path, output->path, diag));
        TRY(check_destination(t, output, diag) && check_written(t, output, diag));
        APPEND(t->arena, &record->steps, output->step);
    }
    return true;
}
