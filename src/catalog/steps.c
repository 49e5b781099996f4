// Each kind of step. In a folder it is one move, and in an object store one conditional write.
#include "catalog/steps.h"

#include "delta/ending.h"
#include "store/conditional.h"
#include "store/path.h"

bool address_exists(Publisher *p, Str address, bool *out) {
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

bool step_find_place(Publisher *p, const JournalStep *step, int64_t *version, Placing *out) {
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

// `*out` is empty if the staged file has gone, as it does once its record is published or undone.
static MUST_USE bool read_text(Publisher *p, const JournalStep *step, Str *out) {
    Fetched staged = {.bytes = step->text};
    if (!step->text.len) {
        TRY(store_fetch(p->lake->store, store_path_at(p->arena, step->held), p->arena, &staged,
                        p->diag));
    }
    *out = staged.bytes;
    return true;
}

// With no `text`, the staged file is moved.
static MUST_USE bool place_commit(Publisher *p, const JournalStep *step, Str text, bool fresh,
                                  int64_t *version, Placing *placing) {
    DeltaLog log = lake_table_log(p->lake, p->arena, step->target);
    *version = step->version;
    *placing = PLACE_FREE;
    for (bool placed = false; !placed; fresh = false) {
        if (!fresh) TRY(step_find_place(p, step, version, placing));
        if (*placing != PLACE_FREE) break;
        Str path = delta_commit_path(p->arena, log.folder, *version);
        TRY(text.len ? store_create(log.store, path, text, &placed, p->diag)
                     : move(p, step->held, path, MOVE_IF_ABSENT, &placed));
    }
    return true;
}

static MUST_USE bool publish_commit(Publisher *p, const JournalStep *step, bool fresh,
                                    Outcome *out) {
    Str text = {0};
    bool held = false;
    bool moves = step->kind == STEP_COMMIT && !step->text.len && !lake_in_bucket(p->lake);
    TRY(moves ? address_exists(p, step->held, &held) : read_text(p, step, &text));
    if (!held && !text.len) return true;
    int64_t version;
    Placing placing;
    TRY(place_commit(p, step, text, fresh, &version, &placing));
    if (placing == PLACE_REFUSED && step->kind == STEP_COMMIT && !p->record->undoes)
        *out = OUTCOME_REFUSED;
    if (placing == PLACE_REFUSED || step->kind == STEP_COMMIT) return true;
    DeltaLog log = lake_table_log(p->lake, p->arena, step->target);
    json_t *actions;
    return delta_parse_actions(text, log.folder, p->arena, &actions, p->diag) &&
           delta_checkpoint_ending(&log, version, actions, p->arena, p->diag);
}

static MUST_USE bool publish_drop(Publisher *p, const JournalStep *step) {
    Str dropped = step->kind == STEP_DROP ? lake_table_log(p->lake, p->arena, step->target).folder
                                          : step->target;
    bool there, moved;
    TRY(address_exists(p, step->held, &moved));
    if (moved) return true;
    TRY(address_exists(p, dropped, &there));
    return !there || move(p, dropped, step->held, MOVE_IF_ABSENT, &moved);
}

static MUST_USE bool publish_define(Publisher *p, const JournalStep *step) {
    bool held;
    TRY(address_exists(p, step->held, &held));
    return !held || move(p, step->held, step->target, MOVE_REPLACING, &(bool){0});
}

// A removal cannot be made conditional, so a definition is dropped by writing over it. Readers of
// earlier snapshots find the old one first.
static MUST_USE bool overwrite_definition(Publisher *p, const JournalStep *step) {
    Store *store = p->lake->store;
    Fetched old;
    Str text;
    TRY(read_text(p, step, &text) && store_fetch(store, step->target, p->arena, &old, p->diag));
    if (!text.len || !str_equal(definition_file_tag(p->arena, &old), step->replaced_tag))
        return true;
    if (step->kind == STEP_UNDEFINE)
        TRY(store_put(store, step->held, old.bytes, path_parent(step->held), MOVE_REPLACING,
                      &(bool){0}, p->diag));
    return store_swap(store, step->target, &old, text, &(bool){0}, p->diag);
}

static void warn_of_change(Publisher *p, const JournalStep *step) {
    runtime_warn(p->lake->runtime,
                 "%s has changed since the job that outputs it committed, and is left as it is",
                 diag_show(step->target).text);
}

// Without the lake's lock, another process of this machine may move it at any moment.
static MUST_USE bool deliver_file(Publisher *p, const JournalStep *step, Outcome *out) {
    Entry entry;
    bool held;
    TRY(store_stat(p->lake->store, store_path_at(p->arena, step->target), &entry, p->diag) &&
        address_exists(p, step->held, &held));
    if (!held) {
        if (step->machine.len && !str_equal(step->machine, this_machine(p->arena)))
            *out = OUTCOME_OWED;
        return true;
    }
    bool unchanged =
        (int64_t)entry.size == step->replaced_size && entry.modified_ns == step->replaced_ns;
    if (!unchanged && entry.kind != ENTRY_MISSING) {
        warn_of_change(p, step);
        return true;
    }
    if (move(p, step->held, step->target, MOVE_REPLACING, &(bool){0})) return true;
    Publisher quiet = {p->lake, p->record, p->arena, &(Diag){0}};
    return step->machine.len && address_exists(&quiet, step->held, &held) && !held;
}

// A process with another endpoint may lack the whole bucket, which S3 tells only to a GET.
static bool has_gone(Publisher *p, Str staged) {
    Blob found;
    Diag ignored;
    return store_head(p->lake->store, staged, p->arena, &found, &ignored) && !found.exists &&
           store_get(p->lake->store, staged, p->arena, &found, &(Str){0}, &ignored);
}

// The staged object goes at once, which also stops the copy of any process that comes later.
static MUST_USE bool deliver_object(Publisher *p, const JournalStep *step) {
    Store *store = p->lake->store;
    Str held = store_path_at(p->arena, step->held), target = store_path_at(p->arena, step->target);
    Precondition condition = {!step->replaced_tag.len, step->replaced_tag};
    for (Written written = {0}; !written.applied; condition = (Precondition){.absent = true}) {
        Blob staged, found;
        if (!store_copy_if(store, held, target, condition, p->arena, &written, p->diag))
            return has_gone(p, held);
        if (written.applied) break;
        TRY(store_head(store, target, p->arena, &found, p->diag) &&
            store_head(store, held, p->arena, &staged, p->diag));
        if (!staged.exists) return true;
        // What takes up a name and is no object is a directory.
        if (!found.exists && !condition.absent) continue;
        // One of the same size is most likely another publisher's copy.
        if (!found.exists || found.size != staged.size) warn_of_change(p, step);
        break;
    }
    return store_remove_if(store, held, (Str){0}, p->diag);
}

// No later job can commit until this one is finished, so the way out is told.
static bool fail_delivery(Publisher *p, const JournalStep *step) {
    TRY(p->diag->code != E_CANCELLED);
    diag_hint(p->diag,
              "An earlier job has committed this output. Run any command that may write it, or "
              "give it up by removing %s.",
              diag_show(step->held).text);
    return false;
}

bool step_publish(Publisher *p, const JournalStep *step, bool fresh, Outcome *out) {
    *out = OUTCOME_DONE;
    if (step->kind == STEP_COMMIT || step->kind == STEP_END)
        return publish_commit(p, step, fresh, out);
    if (step->kind == STEP_DELIVER) {
        return store_is_remote(p->lake->store, store_path_at(p->arena, step->target))
                   ? deliver_object(p, step) || fail_delivery(p, step)
                   : deliver_file(p, step, out);
    }
    if (p->record->in_bucket && step->kind != STEP_DROP) return overwrite_definition(p, step);
    return step->kind == STEP_DEFINE ? publish_define(p, step) : publish_drop(p, step);
}
