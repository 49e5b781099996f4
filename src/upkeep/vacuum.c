// A vacuum lists the files, then finds the horizon, then reads the logs, and only then removes.
#include "catalog/publish.h"
#include "catalog/staging.h"
#include "store/path.h"
#include "upkeep/log_files.h"
#include "upkeep/sweep.h"

typedef bool LockedStep(Sweep *s, TableFolder *folder, Arena *scratch);

static MUST_USE bool with_journal(Sweep *s, LockMode mode, LockedStep *step, TableFolder *folder) {
    Arena *arena = arena_open(NULL);
    bool ok = runtime_check(s->lake->runtime, s->diag) &&
              journal_lock(s->lake, mode, arena, &(bool){0}, s->diag) &&
              records_catch_up(s->lake, s->arena, &s->records, s->diag) &&
              (!step || step(s, folder, arena));
    arena_close(arena);
    return ok;
}

// Once the last commit is published, the logs name every file of a job that has ended. Those that
// come meanwhile, where no lock stops them, are left for later.
static MUST_USE bool find_horizon(Sweep *s, TableFolder *none, Arena *scratch) {
    (void)none;
    JournalRecord last;
    int64_t time_us = MIN(s->options->now_us - s->options->retain_us, clock_now_us());
    TRY(lake_in_bucket(s->lake) ? journal_read_last(s->lake, 0, scratch, &last, s->diag)
                                : journal_read(s->lake, last_record(s), scratch, &last, s->diag));
    TRY(publish_recover(s->lake, &last, scratch, s->diag) &&
        records_catch_up(s->lake, s->arena, &s->records, s->diag));
    const DatedRecord *published = records_find(s->records, last.number);
    if (lake_in_bucket(s->lake))
        s->records.count = published ? (size_t)(published - s->records.items) + 1 : 0;
    if (lake_in_bucket(s->lake) && published && published->undone) s->records.count--;
    return lease_horizon(s->lake, s->records, time_us, !s->options->dry_run, &s->horizon, s->diag);
}

static MUST_USE bool discard(Sweep *s, Waste waste) {
    TRY(runtime_check(s->lake->runtime, s->diag) && (waste.files || survey_waste(s, &waste)) &&
        (s->options->dry_run || store_remove(s->lake->store, waste.path, s->diag)));
    APPEND(s->arena, s->removed, waste);
    return true;
}

// An object store takes many in a request.
static MUST_USE bool discard_many(Sweep *s, Wastes files) {
    Strs paths = {0};
    if (!lake_in_bucket(s->lake)) {
        EACH (file, files) TRY(discard(s, *file));
        return true;
    }
    EACH (file, files) APPEND(s->arena, &paths, file->path);
    TRY(runtime_check(s->lake->runtime, s->diag) &&
        (s->options->dry_run || !paths.count ||
         store_remove_files(s->lake->store, paths, s->diag)));
    EACH (file, files) APPEND(s->arena, s->removed, *file);
    return true;
}

static MUST_USE bool discard_path(Sweep *s, WasteKind kind, Str path) {
    return discard(s, (Waste){kind, .path = path});
}

// Without its log, a table's files look just like those of a job that was killed.
static MUST_USE bool read_needs(Sweep *s, TableFolder *folder) {
    folder->orphans_before_us = s->horizon.time_us;
    TRY(with_journal(s, LOCK_SHARED, needs_collect, folder));
    folder->planned_at = last_record(s);
    if (folder->has_kept_log || !folder->files.count || !json_find(s->last_versions, folder->path))
        return true;
    diag_set(s->diag, E_CORRUPT, NOWHERE, "the log of %.*s is missing", STR_ARG(folder->path));
    diag_hint(s->diag, "Put " DELTA_LOG_NAME " back, or remove the folder.");
    return false;
}

// `*failure` is that of the first table which had to be left alone.
static MUST_USE bool read_all_needs(Sweep *s, Diag *failure) {
    s->last_versions_at = last_record(s);
    TRY(records_last_versions(s->lake, s->records, s->arena, &s->last_versions, s->diag));
    EACH (folder, s->folders) {
        if (read_needs(s, folder)) continue;
        ErrorCode code = s->diag->code;
        TRY(code == E_CORRUPT || code == E_UNSUPPORTED || code == E_LIMIT || code == E_BAD_PATH);
        if (folder->is_spared) continue;
        folder->is_spared = true;
        if (!failure->code && (code != E_UNSUPPORTED || s->options->folder.len)) {
            *failure = *s->diag;
        } else {
            runtime_warn(s->lake->runtime, "a table was left as it is: %s", s->diag->message);
        }
    }
    return true;
}

static MUST_USE bool discard_files(Sweep *s, const TableFolder *folder, bool with_orphans) {
    Wastes chosen = choose_files(s, folder, with_orphans);
    TRY(discard_many(s, chosen));
    EACH (file, chosen) {
        if (!s->options->dry_run)
            store_prune(s->lake->store, path_parent(file->path), folder->path);
    }
    // A snapshot finds a table that was dropped since by its folder.
    if (!s->options->dry_run && !folder->has_kept_log && !s->horizon.leased)
        store_prune(s->lake->store, folder->path, STR(CATALOG_FOLDER));
    return true;
}

// The lock keeps a reader from meeting a log whose start is going, and a DROP from moving it.
static MUST_USE bool discard_log_entries(Sweep *s, TableFolder *folder, Arena *scratch) {
    (void)scratch;
    for (int64_t number = last_record(s); number > folder->planned_at; number--) {
        const DatedRecord *record = records_find(s->records, number);
        if (!record) return true;
        EACH (step, record->steps) {
            if (step->kind == STEP_DROP && str_equal(step->target, folder->path)) return true;
        }
    }
    // The writer of the checkpoint that takes their place may have died before it synced the name.
    // What a replay starts from goes for good before the rest, or a power cut could leave a gap.
    Str log = path_parent(folder->expired.items[0]);
    for (int starts = 1; starts >= 0; starts--) {
        TRY(store_sync_folder(s->lake->store, log, 0, s->diag));
        Strs paths = {0};
        Wastes files;
        EACH (path, folder->expired) {
            if (log_file_starts_replay(*path) == starts) APPEND(s->arena, &paths, *path);
        }
        TRY(measure_files(s, WASTE_LOG_ENTRY, paths, &files) && discard_many(s, files));
    }
    return true;
}

static MUST_USE bool discard_records(Sweep *s, OldRecords old) {
    if (!old.files.count) return true;
    return (s->options->dry_run ||
            records_expire(s->lake, old.first, s->last_versions, s->arena, s->diag)) &&
           discard_many(s, old.files);
}

// The folder of the last record may hold what is still to be published.
static MUST_USE bool discard_leftovers(Sweep *s, TableFolder *none, Arena *locks) {
    (void)none;
    const DatedRecord *last = records_find(s->records, last_record(s));
    Strs staged = s->abandoned, scratch = {0};
    TRY(lake_in_bucket(s->lake) ||
        (store_abandoned_folders(s->lake->store, STR(STAGING_FOLDER), locks, &staged, s->diag) &&
         store_abandoned_folders(s->lake->store, STR(SYSTEM_FOLDER "/scratch"), locks, &scratch,
                                 s->diag)));
    EACH (folder, staged) {
        if (last && str_equal(path_name(*folder), last->job)) continue;
        Waste waste = {WASTE_LEFTOVER, .path = str_copy(s->arena, *folder)};
        TRY(survey_waste(s, &waste));
        if (!s->options->dry_run) staging_remove(s->lake, *folder);
        APPEND(s->arena, s->removed, waste);
    }
    EACH (folder, scratch) TRY(discard_path(s, WASTE_LEFTOVER, str_copy(s->arena, *folder)));
    return true;
}

// No job can come to need a file that a log has given up, but all else may be in use by one whose
// lease has lapsed.
static bool needs_announcing(Sweep *s, bool with_orphans, OldRecords old) {
    bool needs = old.files.count || s->abandoned.count;
    EACH (folder, s->folders) {
        if (folder->is_spared) continue;
        Wastes files = choose_files(s, folder, with_orphans);
        EACH (file, files) needs |= file->kind == WASTE_ORPHAN;
        needs |= folder->expired.count > 0;
    }
    return needs;
}

// A job that got in before the announcement has its files named by a log that was read too early.
static MUST_USE bool announce(Sweep *s, OldRecords old) {
    int64_t number;
    json_t *touched = json_owned(s->arena, json_object());
    TRY(lease_announce(s->lake, s->horizon, old.first, &number, s->diag) &&
        records_catch_up(s->lake, s->arena, &s->records, s->diag));
    for (int64_t later = s->last_versions_at + 1; later <= number; later++) {
        const DatedRecord *record = records_find(s->records, later);
        if (!record)
            return FAIL(s->diag, E_CONFLICT, NOWHERE, "another vacuum has overtaken this one");
        EACH (step, record->steps) json_put(touched, step->target, json_true());
    }
    EACH (folder, s->folders) {
        Strs expired = folder->expired;
        if (!folder->is_spared && json_find(touched, folder->path)) TRY(read_needs(s, folder));
        folder->expired = expired;
    }
    return true;
}

// Files go before the logs that name them, and records before what they dropped, so that a restore
// after an interruption finds out what it lacks.
static MUST_USE bool discard_all(Sweep *s) {
    bool with_orphans, is_whole = !s->options->folder.len;
    Strs dropped = choose_dropped(s, &with_orphans);
    OldRecords old;
    TRY(choose_records(s, &old));
    if (lake_in_bucket(s->lake)) {
        TRY(!is_whole || survey_staging(s));
        if (!s->options->dry_run && needs_announcing(s, with_orphans, old)) TRY(announce(s, old));
    }
    EACH (folder, s->folders) {
        if (folder->is_spared) continue;
        TRY(discard_files(s, folder, with_orphans));
        if (folder->expired.count)
            TRY(with_journal(s, LOCK_EXCLUSIVE, discard_log_entries, folder));
    }
    TRY(discard_records(s, old));
    EACH (path, dropped) TRY(discard_path(s, WASTE_DROPPED, *path));
    EACH (file, s->half_made) {
        if (file->modified_us < s->horizon.time_us)
            TRY(discard(s, (Waste){WASTE_LEFTOVER, file->path, 1, file->size}));
    }
    return !is_whole || with_journal(s, LOCK_SHARED, discard_leftovers, NULL);
}

static MUST_USE bool sweep(Sweep *s, Arena *lock) {
    bool taken;
    Diag failure = {0};
    TRY(lease_take_history(s->lake, lock, &taken, s->diag));
    if (!taken) {
        runtime_warn(s->lake->runtime,
                     "nothing was removed, as a running job may need any version. Try again later");
        return true;
    }
    TRY(survey_lake(s));
    // The bulk of the journal is read without holding up other readers.
    TRY(with_journal(s, LOCK_SHARED, NULL, NULL) &&
        with_journal(s, LOCK_EXCLUSIVE, find_horizon, NULL));
    if (s->horizon.leased)
        runtime_warn(s->lake->runtime, "what a running job or open transaction may need is kept");
    TRY(read_all_needs(s, &failure) && discard_all(s));
    if (failure.code) *s->diag = failure;
    return !failure.code;
}

bool vacuum(const Lake *lake, const VacuumOptions *options, Arena *arena, Wastes *out, Diag *diag) {
    *out = (Wastes){0};
    Sweep s = {lake,
               options,
               arena,
               diag,
               .named = json_owned(arena, json_object()),
               .needed = json_owned(arena, json_object()),
               .drops = json_owned(arena, json_object()),
               .removed = out};
    Arena *lock = arena_open(NULL);
    bool ok = sweep(&s, lock);
    arena_close(lock);
    return ok;
}
