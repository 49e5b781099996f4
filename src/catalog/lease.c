#include "catalog/lease.h"

#include "catalog/internal.h"
#include "catalog/publish.h"
#include "store/leases.h"

enum { SECOND_US = 1000000 };

void lease_begin(Transaction *t) {
    if (!t->lake.runtime->only_checks) store_hold_lease(t->lake.store, false, t->arena);
}

bool lease_check(const Transaction *t, Diag *diag) {
    for (size_t i = 1; i < t->records.count; i++) {
        if (t->records.items[i].orphans_before_us > t->began_us) return fail_vacuumed(diag);
    }
    return true;
}

bool transaction_keep_history(Transaction *t, Diag *diag) {
    if (t->keeps_history) return true;
    if (!lake_in_bucket(&t->lake))
        return lake_lock(&t->lake, STR(CATALOG_FOLDER), LOCK_SHARED, t->arena, &t->keeps_history,
                         diag);
    t->keeps_history = true;
    if (t->lake.runtime->only_checks) return true;
    store_hold_lease(t->lake.store, true, t->arena);
    return store_await_lock(t->lake.store, STR(CATALOG_FOLDER), LOCK_SHARED, t->lake.runtime,
                            t->arena, &(LockResult){0}, diag);
}

bool lease_snapshot(Transaction *t, Diag *diag) {
    Str record = journal_record_path(t->arena, t->records.items[0].number);
    return !t->records.items[0].number ||
           lake_lock(&t->lake, record, LOCK_SHARED, t->arena, &(bool){0}, diag);
}

bool lease_without_record(Transaction *t, Diag *diag) {
    return t->records.items[0].number || lake_in_bucket(&t->lake) ||
           transaction_keep_history(t, diag);
}

bool lease_take_history(const Lake *lake, Arena *arena, bool *taken, Diag *diag) {
    enum { MOST_ATTEMPTS = 5 };
    *taken = lake_in_bucket(lake);
    if (*taken) {  // It only keeps two vacuums from doing the same work.
        return store_await_lock(lake->store, STR(CATALOG_FOLDER), LOCK_EXCLUSIVE, lake->runtime,
                                arena, &(LockResult){0}, diag);
    }
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !*taken; attempt++) {
        LockResult result;
        // Only another vacuum makes the shared lock wait.
        Arena *wait = arena_open(arena);
        TRY(lake_lock(lake, STR(CATALOG_FOLDER), LOCK_SHARED, wait, &(bool){0}, diag));
        arena_close(wait);
        TRY(store_lock(lake->store, STR(CATALOG_FOLDER), LOCK_EXCLUSIVE, arena, &result, diag));
        *taken = result != LOCK_BUSY;
    }
    return true;
}

static MUST_USE bool is_leased(const Lake *lake, int64_t record, bool *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    LockResult result;
    bool ok = store_lock(lake->store, journal_record_path(arena, record), LOCK_EXCLUSIVE, arena,
                         &result, diag);
    *out = ok && result == LOCK_BUSY;
    arena_close(arena);
    return ok;
}

// Times are in whole seconds, so a record of the second in which a lease began may be a later one.
static MUST_USE bool horizon_in_bucket(const Lake *lake, DatedRecords records, int64_t age_us,
                                       bool tidies, Horizon *out, Diag *diag) {
    int64_t since_us, time_us = store_lake_time_us(lake->store) - age_us / SECOND_US * SECOND_US;
    TRY(store_oldest_lease(lake->store, tidies, &since_us, diag));
    out->leased = since_us <= time_us;
    out->time_us = MIN(time_us, since_us);
    EACH (record, records) {
        if ((age_us >= SECOND_US && record->time_us > time_us) || record->time_us >= since_us)
            break;
        out->record = record->number;
    }
    return true;
}

bool lease_horizon(const Lake *lake, DatedRecords records, int64_t time_us, bool tidies,
                   Horizon *out, Diag *diag) {
    int64_t now_us = clock_now_us();
    *out = (Horizon){records.count ? records.items[0].number - 1 : 0, .time_us = time_us};
    if (lake_in_bucket(lake))
        return horizon_in_bucket(lake, records, now_us - time_us, tidies, out, diag);
    EACH (record, records) {
        // A time in the future, as in a lake from another machine, says nothing of a job's files.
        int64_t made_us = record->time_us <= now_us ? record->time_us : 0;
        if (made_us > time_us) break;
        out->record = record->number;
        TRY(is_leased(lake, record->number, &out->leased, diag));
        if (!out->leased) continue;
        out->time_us = made_us;
        break;
    }
    return true;
}

static MUST_USE bool announce(const Lake *lake, Horizon horizon, int64_t first_kept, Arena *arena,
                              int64_t *number, Diag *diag) {
    Records records = {0};
    JournalRecord record;
    TRY(journal_read_last(lake, 0, arena, PUSH(arena, &records), diag));
    for (Landing landing = OVERTAKEN; landing == OVERTAKEN;) {
        TRY(runtime_check(lake->runtime, diag) && publish_catch_up(lake, arena, &records, diag));
        record = journal_successor(lake, &records.items[records.count - 1]);
        record.job = random_uuid(arena);
        record.vacuumed = (Vacuumed){record.number, MAX(record.vacuumed.first_kept, first_kept)};
        record.orphans_before_us = horizon.time_us;
        TRY(journal_append(lake, &record, arena, &landing, diag));
    }
    *number = record.number;
    return publish(lake, &record, true, arena, &(Refusal){0}, diag);
}

bool lease_announce(const Lake *lake, Horizon horizon, int64_t first_kept, int64_t *number,
                    Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = announce(lake, horizon, first_kept, arena, number, diag);
    arena_close(arena);
    return ok;
}
