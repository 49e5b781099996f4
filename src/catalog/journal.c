#include "catalog/journal.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "catalog/head.h"
#include "catalog/record_text.h"
#include "store/conditional.h"
#include "store/path.h"

#define FIRST_FILE JOURNAL_FOLDER "/first"

bool record_has_staged_files(const JournalRecord *record) {
    EACH (step, record->steps) {
        if (!step->text.len) return true;
    }
    return false;
}

Str definition_file_tag(Arena *arena, const Fetched *file) {
    if (!file->exists) return STR("");
    return str_format(arena, "%016" PRIx64, XXH3_64bits(file->bytes.ptr, file->bytes.len));
}

Str this_machine(Arena *arena) {
    char name[HOST_NAME_MAX + 1] = "";
    (void)!gethostname(name, sizeof name - 1);
    return percent_encode(arena, str_from(*name ? name : "unnamed"), "-_.");
}

bool fail_vacuumed(Diag *diag) {
    diag_set(
        diag, E_CONFLICT, NOWHERE,
        "conflict: a vacuum has removed what this job may need, as it had no lease on the lake");
    diag_hint(diag, "This job changed nothing. Run it again, or vacuum with more --retain-hours.");
    return false;
}

bool lake_in_bucket(const Lake *lake) { return store_is_remote(lake->store, STR(SYSTEM_FOLDER)); }

bool lake_holds_objects_at(Str path) {
    return path_within(path, STR(CATALOG_FOLDER)) || path_within(path, STR(STATE_FOLDER));
}

DeltaLog lake_table_log(const Lake *lake, Arena *arena, Str table_folder) {
    enum { LEAST_LOG_BYTES = 1 << 30 };  // A small --memory is meant for rows.
    return (DeltaLog){lake->store, lake->reader,
                      path_join(arena, table_folder, STR(DELTA_LOG_NAME)),
                      MAX(lake->runtime->memory_bytes, LEAST_LOG_BYTES)};
}

Str journal_job_folder(Arena *arena, Str job) { return path_join(arena, STR(STAGING_FOLDER), job); }

// The system lets readers overtake a waiting writer for ever, and a loop take a lock again before
// its waiters wake. So whoever waits for the journal holds a gate that all others must pass.
bool lake_lock(const Lake *lake, Str folder, LockMode mode, Arena *arena, bool *locked,
               Diag *diag) {
    *locked = lake_in_bucket(lake);
    if (*locked) return true;
    Store *store = lake->store;
    Arena *gate = arena_open(NULL);
    LockResult result = LOCK_NO_FOLDER;
    bool ok =
        (!str_is(folder, JOURNAL_FOLDER) ||
         store_await_lock(store, STR(SYSTEM_FOLDER), mode, lake->runtime, gate, &result, diag)) &&
        store_await_lock(store, folder, mode, lake->runtime, arena, &result, diag);
    arena_close(gate);
    *locked = result == LOCK_TAKEN;
    return ok;
}

bool journal_lock(const Lake *lake, LockMode mode, Arena *arena, bool *locked, Diag *diag) {
    return lake_lock(lake, STR(JOURNAL_FOLDER), mode, arena, locked, diag);
}

bool lake_lock_exclusively(const Lake *lake, Str folder, Arena *arena, Diag *diag) {
    for (bool locked;;) {
        TRY(lake_lock(lake, folder, LOCK_EXCLUSIVE, arena, &locked, diag));
        if (locked) return true;
        TRY(store_make_folder(lake->store, folder, diag));
    }
}

Str journal_record_path(Arena *arena, int64_t number) {
    return numbered_path(arena, STR(JOURNAL_FOLDER), number);
}

static MUST_USE bool record_exists(const Lake *lake, int64_t number, Arena *arena, bool *out,
                                   Diag *diag) {
    Entry entry;
    TRY(store_stat(lake->store, journal_record_path(arena, number), &entry, diag));
    *out = entry.kind != ENTRY_MISSING;
    return true;
}

JournalRecord journal_successor(const Lake *lake, const JournalRecord *last) {
    bool in_bucket = lake_in_bucket(lake);
    return (JournalRecord){.number = last->number + 1,
                           .namespaces = last->namespaces,
                           .next_id = last->next_id,
                           .in_bucket = in_bucket,
                           .keeps_logs = in_bucket || last->keeps_logs,
                           .vacuumed = last->vacuumed};
}

bool journal_read_next(NumberedFiles *files, int64_t number, Arena *arena, JournalRecord *out,
                       Diag *diag) {
    const Fetched *file;
    *out = (JournalRecord){.number = number};
    TRY(numbered_read(files, number, &file, diag));
    out->time_us = file->modified_ns / 1000;
    return !file->exists || record_from_json(arena, json_parse(arena, file->bytes),
                                             journal_record_path(arena, number), out, diag);
}

bool journal_read(const Lake *lake, int64_t number, Arena *arena, JournalRecord *out, Diag *diag) {
    if (!number) {
        *out = (JournalRecord){.namespaces = json_owned(arena, json_object())};
        return true;
    }
    NumberedFiles files = numbered_open(lake->store, STR(JOURNAL_FOLDER), number, NULL);
    bool ok = journal_read_next(&files, number, arena, out, diag);
    arena_close(files.arena);
    return ok && (out->job.len || FAIL(diag, E_NOT_FOUND, NOWHERE, "the file %s does not exist",
                                       diag_show(journal_record_path(arena, number)).text));
}

bool journal_list(const Lake *lake, Arena *arena, RecordNumbers *out, Diag *diag) {
    Strs names;
    *out = (RecordNumbers){0};
    TRY(store_list(lake->store, STR(JOURNAL_FOLDER), arena, &names, diag));
    EACH (name, names) {
        int64_t number = strtoll(str_to_c(arena, *name), NULL, 10);
        if (number > 0 && str_equal(path_name(journal_record_path(arena, number)), *name))
            APPEND(arena, out, number);
    }
    return true;
}

bool journal_read_first(const Lake *lake, Arena *arena, int64_t *out, Diag *diag) {
    Fetched file;
    Head head = {0};
    TRY(store_fetch(lake->store, STR(FIRST_FILE), arena, &file, diag) &&
        (!lake_in_bucket(lake) || head_read(lake, arena, &head, diag)));
    *out = strtoll(str_to_c(arena, file.bytes), NULL, 10);
    if (*out < 1 || *out > INT64_MAX / 4) *out = 1;
    *out = MAX(*out, head.record.vacuumed.first_kept);
    return true;
}

// A head that came with a copy of the lake must not lead into a gap if the lake is copied back.
static MUST_USE bool remove_stale_head(const Lake *lake, int64_t first, Arena *arena, Diag *diag) {
    Head head;
    if (lake_in_bucket(lake)) return true;
    TRY(head_read(lake, arena, &head, diag));
    return !head.file.exists || head.record.number >= first ||
           store_remove(lake->store, STR(HEAD_FILE), diag);
}

// Record 1 goes for good before any other, or a search from there could end at a gap.
bool journal_move_start(const Lake *lake, int64_t first, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str text = str_format(arena, "%" PRId64 "\n", first), folder = STR(JOURNAL_FOLDER);
    bool ok =
        journal_lock(lake, LOCK_EXCLUSIVE, arena, &(bool){0}, diag) &&
        remove_stale_head(lake, first, arena, diag) &&
        store_put(lake->store, STR(FIRST_FILE), text, folder, MOVE_REPLACING, &(bool){0}, diag) &&
        store_remove(lake->store, journal_record_path(arena, 1), diag) &&
        store_sync_folder(lake->store, folder, 0, diag);
    arena_close(arena);
    return ok;
}

// Doubling and then halving finds the last of the records after `start`; 0 if there is a gap.
static MUST_USE bool search_for_last(const Lake *lake, int64_t start, Arena *arena, int64_t *out,
                                     Diag *diag) {
    int64_t present = 0, absent = 0;
    bool exists;
    while (!absent || absent - present > 1) {
        int64_t count = absent ? present + (absent - present) / 2 : 2 * present + 1;
        TRY(record_exists(lake, start + count, arena, &exists, diag));
        *(exists ? &present : &absent) = count;
    }
    TRY(record_exists(lake, start + absent + 1, arena, &exists, diag));
    *out = present && !exists ? start + present : 0;
    return true;
}

static MUST_USE bool read_last_listed(const Lake *lake, Arena *arena, JournalRecord *out,
                                      Diag *diag) {
    RecordNumbers all;
    return journal_list(lake, arena, &all, diag) &&
           journal_read(lake, all.count ? all.items[all.count - 1] : 0, arena, out, diag);
}

static MUST_USE bool read_on(const Lake *lake, Arena *arena, Records *records, Diag *diag) {
    NumberedFiles files = numbered_open(lake->store, STR(JOURNAL_FOLDER), UNKNOWN_LAST, arena);
    for (JournalRecord record;;) {
        int64_t next = records->items[records->count - 1].number + 1;
        TRY(journal_read_next(&files, next, arena, &record, diag));
        if (!record.job.len) break;
        APPEND(arena, records, record);
    }
    arena_close(files.arena);
    return true;
}

// The head is all that most readers need. If a record follows it, the head is read again, since
// that one may be published by now, or be a stray.
static MUST_USE bool read_last_in_bucket(const Lake *lake, Arena *arena, JournalRecord *out,
                                         Diag *diag) {
    Head head;
    Records records = {0};
    TRY(head_read(lake, arena, &head, diag));
    APPEND(arena, &records, head.record);
    bool ok = head.file.exists ? read_on(lake, arena, &records, diag)
                               : read_last_listed(lake, arena, records.items, diag);
    *out = records.items[records.count - 1];
    if (!ok || out->number != head.record.number) {
        Head later;
        TRY(head_read(lake, arena, &later, diag) &&
            (ok || later.record.number > head.record.number));
        if (later.record.vacuumed.first_kept > head.record.number + 1 || !ok)
            return read_last_in_bucket(lake, arena, out, diag);
        head = later;
    }
    if (head.record.number >= out->number) {
        *out = head.record;
        out->steps = (JournalSteps){0};
    }
    EACH (step, head.record.steps) out->owes |= str_equal(step->machine, this_machine(arena));
    return true;
}

// A lake that has been in an object store may have strays, at which a search would end.
bool journal_read_last(const Lake *lake, int64_t guess, Arena *arena, JournalRecord *out,
                       Diag *diag) {
    if (lake_in_bucket(lake)) return read_last_in_bucket(lake, arena, out, diag);
    int64_t last, first;
    TRY(journal_read_first(lake, arena, &first, diag) &&
        search_for_last(lake, MAX(first, guess) - 1, arena, &last, diag));
    if (last) TRY(journal_read(lake, last, arena, out, diag));
    return (last && !out->in_bucket) || read_last_listed(lake, arena, out, diag);
}

// A job that began before the lake had a catalog has no lease on the records that follow.
static MUST_USE bool check_still_empty(const Lake *lake, Arena *arena, Diag *diag) {
    RecordNumbers all;
    TRY(journal_list(lake, arena, &all, diag));
    return !all.count || FAIL(diag, E_CONFLICT, NOWHERE,
                              "conflict: the lake has been made and vacuumed since this job began");
}

// The records from `known` on are dropped again if they may be strays.
static MUST_USE bool check_against_head(const Lake *lake, Records *records, size_t known,
                                        Diag *diag) {
    Arena *arena = arena_open(NULL);
    Head head;
    bool ok = head_read(lake, arena, &head, diag);
    if (ok && head.record.vacuumed.first_kept > records->items[known - 1].number + 1)
        ok = fail_vacuumed(diag);
    if (!ok) records->count = known;
    JournalRecord *last = &records->items[records->count - 1];
    last->published = ok && head.record.number == last->number;
    arena_close(arena);
    return ok;
}

bool journal_catch_up(const Lake *lake, Arena *arena, Records *records, Diag *diag) {
    size_t known = records->count;
    if (!lake_in_bucket(lake)) {
        return read_on(lake, arena, records, diag) &&
               (records->items[records->count - 1].number || check_still_empty(lake, arena, diag));
    }
    if (read_on(lake, arena, records, diag)) return check_against_head(lake, records, known, diag);
    records->count = known;
    return false;
}

// What was in the way may have been this very record, if its reply was lost. That shows when it is
// read back, unless it has been vacuumed by then.
static MUST_USE bool offer(const Lake *lake, int64_t number, Str text, Arena *arena, Landing *out,
                           Diag *diag) {
    Written written = {0};
    Head head;
    bool ok = store_put_if(lake->store, journal_record_path(arena, number), text,
                           (Precondition){.absent = true}, arena, &written, diag);
    *out = ok || written.doubtful ? LANDED : NOT_LANDED;
    if (!ok || written.applied) return ok;
    TRY(head_read(lake, arena, &head, diag) && head_check_kept(&head, number, diag));
    *out = OVERTAKEN;
    return true;
}

bool journal_append(const Lake *lake, const JournalRecord *record, Arena *arena, Landing *out,
                    Diag *diag) {
    Str path = journal_record_path(arena, record->number);
    Str text = json_to_text(arena, record_to_json(arena, record));
    text = str_format(arena, "%.*s\n", STR_ARG(text));
    if (lake_in_bucket(lake)) return offer(lake, record->number, text, arena, out, diag);
    bool landed, ok = store_put(lake->store, path, text, journal_job_folder(arena, record->job),
                                MOVE_IF_ABSENT, &landed, diag);
    if (!ok && !record_exists(lake, record->number, arena, &landed, &(Diag){0})) landed = true;
    *out = landed ? LANDED : NOT_LANDED;
    return ok &&
           (landed || FAIL(diag, E_CONFLICT, NOWHERE,
                           "another job committed at the same moment, without the lake's lock"));
}
