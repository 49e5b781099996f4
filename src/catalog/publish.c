#include "catalog/publish.h"

#include "catalog/head.h"
#include "catalog/staging.h"
#include "catalog/steps.h"
#include "store/beacon.h"
#include "store/leases.h"
#include "store/path.h"

// A job that died may have made a move without syncing it.
static MUST_USE bool sync_destination(Publisher *p, const JournalStep *step) {
    bool drops = step->kind == STEP_DROP || step->kind == STEP_UNDEFINE;
    Str folder = step->kind <= STEP_END ? lake_table_log(p->lake, p->arena, step->target).folder
                                        : path_parent(drops ? step->held : step->target);
    return store_sync_folder(p->lake->store, store_path_at(p->arena, folder), 0, p->diag);
}

// Steps that do not depend on one another.
typedef struct {
    const Publisher *publisher;
    const JournalStep *steps;
    bool fresh;
    Outcome *outcomes;
} Round;

static bool publish_nth(void *context, size_t index, Arena *arena, Diag *diag) {
    const Round *r = context;
    Publisher p = {r->publisher->lake, r->publisher->record, arena, diag};
    return step_publish(&p, &r->steps[index], r->fresh, &r->outcomes[index]) &&
           (r->fresh || sync_destination(&p, &r->steps[index]));
}

// In an object store a round is all the steps of a kind. Each of its commits is then placed or
// refused whatever becomes of the others, so a late publisher finds no version free that it
// could take.
static MUST_USE bool publish_round(Publisher *p, bool fresh, Outcome *outcomes, size_t *done) {
    JournalSteps steps = p->record->steps;
    const JournalStep *first = &steps.items[*done];
    size_t count = 1;
    while (lake_in_bucket(p->lake) && *done + count < steps.count &&
           first[count].kind == first->kind)
        count++;
    Round round = {p, first, fresh, outcomes + *done};
    *done += count;
    return store_run_errands(p->lake->store, STR(SYSTEM_FOLDER), count, publish_nth, &round,
                             p->arena, p->diag);
}

// Publishes the steps from `*done` on that are commits, or else all, up to a refusal.
static MUST_USE bool publish_steps(Publisher *p, bool only_commits, bool fresh, Outcome *outcomes,
                                   size_t *done, Refusal *refusal) {
    JournalSteps steps = p->record->steps;
    while (*done < steps.count && !refusal->table.len &&
           (!only_commits || steps.items[*done].kind == STEP_COMMIT)) {
        size_t first = *done;
        TRY(publish_round(p, fresh, outcomes, done));
        for (size_t i = *done; i-- > first;) {
            if (outcomes[i] == OUTCOME_REFUSED) refusal->table = steps.items[i].target;
        }
    }
    return true;
}

static JournalSteps owed_steps(Publisher *p, const Outcome *outcomes) {
    JournalSteps owed = {0};
    for (size_t i = 0; i < p->record->steps.count; i++) {
        if (outcomes[i] != OUTCOME_OWED) continue;
        APPEND(p->arena, &owed, p->record->steps.items[i]);
        owed.items[owed.count - 1].owed_since = p->record->number;
    }
    return owed;
}

static MUST_USE bool publish_under_lock(Publisher *p, bool fresh, Refusal *out) {
    const JournalRecord *record = p->record;
    Outcome *outcomes = NEW_ARRAY(p->arena, Outcome, record->steps.count);
    size_t done = 0;
    Head head;
    TRY(fresh || store_sync_folder(p->lake->store, STR(JOURNAL_FOLDER), 0, p->diag));
    TRY(publish_steps(p, false, fresh, outcomes, &done, out));
    if (out->table.len) {
        return record_undo(p, record->in_bucket ? record->steps.count : done - 1, out);
    }
    return !record->in_bucket ||
           (head_read(p->lake, p->arena, &head, p->diag) &&
            head_advance(p->lake, record, (JournalSteps){0}, p->arena, &head, p->diag));
}

static bool is_behind(const Head *head, const Publisher *p) {
    return head->record.number < p->record->number;
}

// The head is read before each part, so that a process which has been overtaken stops. What it
// has seen so far then counts, as a vacuum cannot have removed any of it.
static MUST_USE bool drive(Publisher *p, bool fresh, Head *head) {
    const JournalRecord *record = p->record;
    Outcome *outcomes = NEW_ARRAY(p->arena, Outcome, record->steps.count);
    size_t done = 0;
    Refusal refusal = {0};
    TRY(publish_steps(p, true, fresh, outcomes, &done, &refusal));
    if (done && (done < record->steps.count || refusal.table.len)) {
        TRY(head_read(p->lake, p->arena, head, p->diag));
        if (!is_behind(head, p)) return true;
    }
    if (refusal.table.len)
        return record_undo(p, done, &refusal) && head_read(p->lake, p->arena, head, p->diag);
    return publish_steps(p, false, fresh, outcomes, &done, &refusal) &&
           head_advance(p->lake, record, owed_steps(p, outcomes), p->arena, head, p->diag);
}

// Another machine cannot tell this one's files from those that have been delivered.
static MUST_USE bool deliver_own(Publisher *p, JournalSteps steps) {
    EACH (step, steps) {
        if (step->machine.len && str_equal(step->machine, this_machine(p->arena)))
            TRY(step_publish(p, step, false, &(Outcome){0}));
    }
    return true;
}

// The record after it tells whether it was undone, unless a vacuum has come that far. Then the
// record itself may also be one that was written too late, in the place of one that had expired.
static MUST_USE bool learn_outcome(Publisher *p, Head *head, Refusal *out) {
    int64_t number = p->record->number;
    if (head->record.number == number) return true;
    JournalRecord next = head->record;
    if (next.number > number + 1) {
        TRY(journal_read(p->lake, number + 1, p->arena, &next, p->diag) ||
            p->diag->code == E_NOT_FOUND);
        TRY(head_read(p->lake, p->arena, head, p->diag));
    }
    TRY(head_check_kept(head, number, p->diag));
    if (next.undoes) *out = next.refusal;
    return true;
}

// Whatever fails once another process has seen to the record does not matter.
static MUST_USE bool publish_among_others(Publisher *p, bool fresh, Refusal *out) {
    Head head;
    TRY(head_read(p->lake, p->arena, &head, p->diag));
    if (is_behind(&head, p) && !drive(p, fresh, &head))
        TRY(head_read(p->lake, p->arena, &head, &(Diag){0}) && !is_behind(&head, p));
    if (!fresh && head.record.number != p->record->number + 1) return true;
    TRY(learn_outcome(p, &head, out));
    return !fresh || out->table.len || deliver_own(p, p->record->steps);
}

bool publish(const Lake *lake, const JournalRecord *record, bool fresh, Arena *arena, Refusal *out,
             Diag *diag) {
    Publisher p = {lake, record, arena, diag};
    bool in_bucket = lake_in_bucket(lake);
    *out = (Refusal){0};
    TRY(in_bucket ? publish_among_others(&p, fresh, out) : publish_under_lock(&p, fresh, out));
    if (!record->in_bucket || record_has_staged_files(record))
        staging_remove(lake, journal_job_folder(arena, record->job));
    return true;
}

bool publish_is_pending(const Lake *lake, const JournalRecord *record, Arena *arena, bool *out,
                        Diag *diag) {
    Publisher p = {lake, record, arena, diag};
    Head head;
    *out = record->number && !record->published;
    if (!*out || (record->in_bucket && lake_in_bucket(lake))) return true;
    if (!record->in_bucket) return address_exists(&p, journal_job_folder(arena, record->job), out);
    TRY(head_read(lake, arena, &head, diag));
    *out = is_behind(&head, &p);
    return true;
}

static MUST_USE bool recover(const Lake *lake, const JournalRecord *last, Arena *arena,
                             bool *undone, Diag *diag) {
    bool pending;
    Refusal refusal = {0};
    TRY(publish_is_pending(lake, last, arena, &pending, diag));
    if (pending) TRY(publish(lake, last, false, arena, &refusal, diag));
    *undone = refusal.table.len;
    // Without a lock, the job may well be running, and then runs again.
    if (*undone && (!lake_in_bucket(lake) || refusal.stranded.len))
        runtime_warn(lake->runtime, "an interrupted job %s", refusal_text(arena, refusal).ptr);
    return true;
}

bool publish_recover(const Lake *lake, const JournalRecord *last, Arena *arena, Diag *diag) {
    return recover(lake, last, arena, &(bool){0}, diag);
}

static bool has_outputs(const JournalRecord *record) {
    return record->steps.count && record->steps.items[record->steps.count - 1].kind == STEP_DELIVER;
}

// A job may have a right to its outputs' places that this process lacks. Gives whether it, or
// another, has finished the record within a lease's time; `diag` stays unless the wait fails.
static bool outwait(const Lake *lake, const JournalRecord *record, Arena *arena, Diag *diag) {
    TRY(lake_in_bucket(lake) && has_outputs(record));
    int64_t until_us = record->time_us + (int64_t)beacon_seconds() * 1000000;
    for (int attempt = 0; store_lake_time_us(lake->store) <= until_us;
         attempt++, arena_reset(arena)) {
        Head head;
        TRY(store_back_off(lake->runtime, attempt, diag) && head_read(lake, arena, &head, diag));
        if (head.record.number >= record->number) return true;
    }
    return false;
}

// If the lake has moved on further meanwhile, appending to it fails.
bool publish_catch_up(const Lake *lake, Arena *arena, Records *records, Diag *diag) {
    for (bool has_moved_on = true; has_moved_on;) {
        TRY(journal_catch_up(lake, arena, records, diag));
        const JournalRecord *last = &records->items[records->count - 1];
        Arena *scratch = arena_open(arena);
        bool ok = recover(lake, last, scratch, &has_moved_on, diag) ||
                  (has_moved_on = outwait(lake, last, scratch, diag));
        arena_close(scratch);
        TRY(ok);
    }
    return true;
}

bool publish_owed(const Lake *lake, Arena *arena, Diag *diag) {
    Head head;
    Publisher p = {lake, &head.record, arena, diag};
    return head_read(lake, arena, &head, diag) && deliver_own(&p, head.record.steps) &&
           head_settle(lake, &head, this_machine(arena), arena, diag);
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
