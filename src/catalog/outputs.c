// A job's output files, which the commit moves into place.
#include "catalog/internal.h"
#include "store/conditional.h"
#include "store/path.h"

static bool is_remote(Transaction *t, const Output *output, Arena *arena) {
    return store_is_remote(t->lake.store, store_path_at(arena, output->step.target));
}

static MUST_USE bool refuse_kind(const Output *output, EntryKind kind, Diag *diag) {
    return FAIL(diag, E_BAD_PATH, NOWHERE, "cannot write %s: it is %s",
                diag_show(output->path).text,
                kind == ENTRY_FOLDER ? "a folder" : "not an ordinary file");
}

static MUST_USE bool check_destination(Transaction *t, Output *output, Arena *arena, Diag *diag) {
    Entry entry;
    Blob object = {0};
    JournalStep *step = &output->step;
    Str path = store_path_at(arena, step->target);
    if (is_remote(t, output, arena)) TRY(store_head(t->lake.store, path, arena, &object, diag));
    step->replaced_tag = object.exists ? object.etag : STR("");
    if (object.exists) return true;
    TRY(store_stat(t->lake.store, path, &entry, diag));
    step->replaced_size = (int64_t)entry.size;
    step->replaced_ns = entry.modified_ns;
    return entry.kind == ENTRY_MISSING || entry.kind == ENTRY_FILE ||
           refuse_kind(output, entry.kind, diag);
}

static bool stage_output(Transaction *t, Str path, Str *staged, Diag *diag) {
    Output output = {str_copy(t->arena, path), .step.kind = STEP_DELIVER};
    JournalStep *step = &output.step;
    TRY(store_address(t->lake.store, path, t->arena, &step->target, diag));
    if (json_find(t->output_addresses, step->target)) {
        diag_set(diag, E_BAD_PATH, NOWHERE, "the job writes to %s twice", diag_show(path).text);
        diag_hint(diag, "Give each OUTPUT its own path, or join the rowsets with UNION ALL.");
        return false;
    }
    // In an object store that waits for the commit, which looks at all outputs at once.
    bool remote = is_remote(t, &output, t->arena);
    TRY(remote || check_destination(t, &output, t->arena, diag));
    if (!remote && lake_in_bucket(&t->lake)) step->machine = this_machine(t->arena);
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

// One that is refused after the commit point holds up every later commit.
static MUST_USE bool try_delivery(Transaction *t, Output *output, uint64_t size, Arena *arena,
                                  Diag *diag) {
    if (output->is_tried || !is_remote(t, output, arena)) return true;
    output->is_tried = true;
    return store_check_copy(t->lake.store, store_path_at(arena, output->step.held), size,
                            store_path_at(arena, output->step.target), arena, diag);
}

static bool check_output(void *context, size_t index, Arena *arena, Diag *diag) {
    Transaction *t = context;
    Output *output = &t->outputs.items[index];
    Store *store = t->lake.store;
    Entry entry;
    TRY(store_check_output(store, store_path_at(arena, output->step.target), output->path, diag) &&
        check_destination(t, output, arena, diag) &&
        store_stat_file(store, store_path_at(arena, output->step.held), &entry, diag));
    if (entry.kind == ENTRY_FILE) return try_delivery(t, output, entry.size, arena, diag);
    return FAIL(diag, E_STORAGE, NOWHERE, "the file staged for %s has gone",
                diag_show(output->path).text);
}

// An object store would take a name for a file and a folder both, but no copy of it could.
static MUST_USE bool check_folders(Transaction *t, const Output *output, json_t *checked,
                                   Diag *diag) {
    Store *store = t->lake.store;
    for (Str folder = path_parent(output->step.target);
         folder.len > 1 && store_is_address(folder) && !json_find(checked, folder);
         folder = path_parent(folder)) {
        Entry entry = {.kind = ENTRY_FILE};
        json_put(checked, folder, json_true());
        TRY(json_find(t->output_addresses, folder) ||
            store_stat_file(store, store_path_at(t->arena, folder), &entry, diag));
        if (entry.kind != ENTRY_FILE) continue;
        return FAIL(diag, E_BAD_PATH, NOWHERE, "cannot write %s: %s is a file, not a folder",
                    diag_show(output->path).text, diag_show(path_name(folder)).text);
    }
    return true;
}

// All the folders come first, since one output's folder may be another's path, or where case is
// ignored, a catalog/ that was not there before.
bool outputs_stage(Transaction *t, JournalRecord *record, Diag *diag) {
    if (!t->outputs.count) return true;
    json_t *checked = json_owned(t->arena, json_object());
    EACH (output, t->outputs) {
        TRY(is_remote(t, output, t->arena)
                ? check_folders(t, output, checked, diag)
                : staging_make_room(t->staging, output->step.target, diag));
    }
    TRY(store_run_errands(t->lake.store, store_path_at(t->arena, t->outputs.items[0].step.target),
                          t->outputs.count, check_output, t, t->arena, diag));
    EACH (output, t->outputs) APPEND(t->arena, &record->steps, output->step);
    return true;
}
