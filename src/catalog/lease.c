#include "catalog/lease.h"

#include "catalog/internal.h"

bool transaction_keep_history(Transaction *t, Diag *diag) {
    return t->keeps_history ||
           lake_lock(&t->lake, STR(CATALOG_FOLDER), LOCK_SHARED, t->arena, &t->keeps_history, diag);
}

bool lease_snapshot(Transaction *t, Diag *diag) {
    Str record = journal_record_path(t->arena, t->records.items[0].number);
    return !t->records.items[0].number ||
           lake_lock(&t->lake, record, LOCK_SHARED, t->arena, &(bool){0}, diag);
}

bool lease_without_record(Transaction *t, Diag *diag) {
    return t->records.items[0].number || transaction_keep_history(t, diag);
}

bool lease_take_history(const Lake *lake, Arena *arena, bool *taken, Diag *diag) {
    enum { MOST_ATTEMPTS = 5 };
    *taken = false;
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

bool lease_horizon(const Lake *lake, DatedRecords records, int64_t time_us, Horizon *out,
                   Diag *diag) {
    int64_t now_us = clock_now_us();
    *out = (Horizon){records.count ? records.items[0].number - 1 : 0, .time_us = time_us};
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
