#include "text/read/ledger.h"

#include <pthread.h>

#include "text/advice/layout.h"
#include "text/advice/options.h"
#include "text/read/bad_row.h"

enum { MOST_HELD_BYTES = 4 << 20 };  // Rejects that wait for earlier splits spill from here on.
enum { MOST_NOTED_MB = 256 };

// A tally that came before its turn.
typedef struct Part Part;
struct Part {
    Part *next;
    uint64_t rows;
    Str rejects;  // With a null `ptr`, they are in the spill file.
    uint64_t offset;
};

typedef struct {
    Part *first, *last;
    bool done;
} Split;

struct Ledger {
    Runtime *runtime;
    const TextInput *input;
    RejectLimit limit;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena, *held, *scratch;
    SpillFile *spill;
    size_t held_bytes;
    LIST(Split) splits;
    size_t turn;  // The split whose rows are being judged.

    uint64_t rows, rejects;
    uint64_t next_sample;  // The row count at which the share is next judged, or 0.
    Reject first;          // Only its place.
    bool failed;
    Diag failure;  // Describes the first reject until then.

    WireEnd end;
    Wire *noted;  // A share's rejects.
    size_t noted_bytes;
};

void tally_open(Tally *tally, Arena *arena, Budget *budget) {
    buffer_open(&tally->rejects, arena, budget);
}

void tally_add(Tally *tally, const RefusedRow *refusal) {
    buffer_add(&tally->rejects, (Str){(const char *)refusal, sizeof *refusal});
    buffer_add(&tally->rejects, refusal->reject.reason);
    buffer_add(&tally->rejects, refusal->reject.row);
    buffer_add(&tally->rejects, refusal->hint);
}

static RefusedRow take_refusal(Str *rejects) {
    RefusedRow refusal;
    memcpy(&refusal, rejects->ptr, sizeof refusal);
    size_t size = sizeof refusal;
    Str *texts[] = {&refusal.reject.reason, &refusal.reject.row, &refusal.hint};
    for (size_t i = 0; i < COUNT_OF(texts); size += texts[i++]->len)
        texts[i]->ptr = rejects->ptr + size;
    *rejects = str_slice(*rejects, size, rejects->len);
    return refusal;
}

Ledger *ledger_open(Arena *arena, Runtime *runtime, const TextInput *input) {
    Arena *own = arena_open_deferred(arena);
    Ledger *l = CLONE(own, (Ledger){.runtime = runtime,
                                    .input = input,
                                    .limit = input->rejects,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .arena = own,
                                    .held = arena_open(own),
                                    .scratch = arena_open(own),
                                    .end.arena = own});
    if (input->is_share) l->noted = wire_writer(own, &l->end);
    return l;
}

static bool explain_first_reject(const Ledger *l, Diag *diag) {
    TRY(l->runtime);
    const TextFile *file = l->input->files.items;
    while (!str_equal(file->path, l->first.path)) file++;
    return layout_explains(l->runtime, l->input, file, l->first.line, diag);
}

static bool fail_limit(const Ledger *l, uint64_t sampled, Diag *diag) {
    const char *option = l->limit.option ? l->limit.option : "the limit";
    const Diag *first = &l->failure;
    if (sampled) {
        diag_set(diag, E_TOO_MANY_REJECTS, NOWHERE,
                 "%llu of the first %llu rows were rejected, and %s allows %g%%; the first is %s",
                 (unsigned long long)l->rejects, (unsigned long long)sampled, option, l->limit.most,
                 first->message);
    } else if (l->rejects > 1) {
        diag_set(diag, E_TOO_MANY_REJECTS, NOWHERE,
                 "more rows were rejected than the %.0f that %s allows; the first is %s",
                 l->limit.most, option, first->message);
    } else {
        diag_set(diag, E_TOO_MANY_REJECTS, NOWHERE, "a row was rejected: %s", first->message);
    }
    diag_hint(diag, "%s", first->hint);
    if (!explain_first_reject(l, diag)) hint_add(diag, "To drop such rows, raise %s.", option);
    return false;
}

const Diag *ledger_first_reject(const Ledger *l) { return &l->failure; }

static bool judge_share(Ledger *l, uint64_t rows, Diag *diag) {
    l->next_sample = 0;
    return 100.0 * (double)l->rejects <= l->limit.most * (double)rows || fail_limit(l, rows, diag);
}

// The share only falls between rejects, so only the first sample after each needs judging.
static bool pass_rows(Ledger *l, uint64_t rows, Diag *diag) {
    return !l->next_sample || rows < l->next_sample || judge_share(l, l->next_sample, diag);
}

static bool judge_reject(Ledger *l, const RefusedRow *refusal, Diag *diag) {
    const Reject *reject = &refusal->reject;
    uint64_t before = l->rows + refusal->ordinal, sample = (uint64_t)l->limit.sample_rows;
    TRY(pass_rows(l, before, diag));
    if (!l->rejects++) {
        l->first = (Reject){.path = reject->path, .line = reject->line};
        diag_set(&l->failure, E_BAD_ROW, NOWHERE, "%.*s", STR_ARG(reject->reason));
        diag_hint(&l->failure, "%.*s", STR_ARG(refusal->hint));
        fail_at(reject->path, reject->line, reject->column, &l->failure);
    }
    if (l->limit.keep) TRY(l->limit.keep(l->limit.context, reject, diag));
    if (sample) l->next_sample = (before / sample + 1) * sample;
    return sample || (double)l->rejects <= l->limit.most || fail_limit(l, 0, diag);
}

static void wire_reject(Wire *w, Reject *r) {
    WIRE_STRUCT(Reject, WIRE_STR(w, r->path), WIRE_NUMBER(w, r->line), WIRE_STR(w, r->column),
                WIRE_STR(w, r->reason), WIRE_STR(w, r->row));
}

static void wire_refused_row(Wire *w, RefusedRow *r, bool in_full) {
    WIRE_STRUCT(RefusedRow, WIRE_NUMBER(w, r->ordinal),
                WIRE_BY(r->reject, if (in_full) wire_reject(w, &r->reject)),
                WIRE_BY(r->hint, if (in_full) wire_str(w, &r->hint)));
}

// After the first, rejects that are not kept only count.
static bool note_reject(Ledger *l, RefusedRow refusal, Diag *diag) {
    const Reject *reject = &refusal.reject;
    bool in_full = !l->rejects++ || l->limit.keep;
    refusal.ordinal += l->rows;
    wire_refused_row(l->noted, &refusal, in_full);
    l->noted_bytes += sizeof refusal.ordinal;
    if (in_full)
        l->noted_bytes +=
            reject->path.len + reject->reason.len + reject->row.len + refusal.hint.len;
    if (l->noted_bytes > (size_t)MOST_NOTED_MB << 20) {
        return FAIL(diag, E_LIMIT, NOWHERE, "%.*s: a vertex cannot keep more than %d MB of rejects",
                    STR_ARG(reject->path), MOST_NOTED_MB);
    }
    return l->limit.sample_rows || (double)l->rejects <= l->limit.most ||
           FAIL(diag, E_TOO_MANY_REJECTS, NOWHERE, "too many rows were rejected");
}

static bool judge_noted(Ledger *l, Str noted, uint64_t rejects, Diag *diag) {
    Wire *w = wire_reader(l->arena, &l->end, noted);
    for (uint64_t i = 0; i < rejects && wire_ok(w); i++) {
        RefusedRow refusal = {0};
        wire_refused_row(w, &refusal, !i || l->limit.keep);
        TRY(!wire_ok(w) || judge_reject(l, &refusal, diag));
    }
    return wire_finish(w, NULL, diag);
}

bool ledger_findings(Ledger *l, Wire *w, Diag *diag) {
    uint64_t rows = l->rows, rejects = l->rejects;
    Str noted = {0};
    if (l->noted) TRY(wire_finish(l->noted, &noted, diag));
    WIRE_NUMBER(w, rows);
    WIRE_NUMBER(w, rejects);
    wire_str(w, &noted);
    if (l->noted) return true;
    TRY(judge_noted(l, noted, rejects, diag));
    l->rows += rows;
    return pass_rows(l, l->rows, diag);
}

static bool judge(Ledger *l, uint64_t rows, Str rejects, Diag *diag) {
    while (rejects.len) {
        RefusedRow refusal = take_refusal(&rejects);
        TRY(l->noted ? note_reject(l, refusal, diag) : judge_reject(l, &refusal, diag));
    }
    l->rows += rows;
    return pass_rows(l, l->rows, diag);
}

static bool hold(Ledger *l, Split *split, const Tally *tally, Diag *diag) {
    Str rejects = buffer_str(&tally->rejects);
    Part *part = CLONE(l->held, (Part){.rows = tally->rows, .rejects.len = rejects.len});
    *(split->last ? &split->last->next : &split->first) = part;
    split->last = part;
    if (!rejects.len) return true;
    if (l->held_bytes + rejects.len <= MOST_HELD_BYTES) {
        l->held_bytes += rejects.len;
        part->rejects = str_copy(l->held, rejects);
        return true;
    }
    if (!l->spill) TRY(store_new_spill(l->input->store, l->held, &l->spill, diag));
    return spill_append(l->spill, rejects, &part->offset, diag);
}

static bool judge_part(Ledger *l, const Part *part, Diag *diag) {
    Str rejects = part->rejects;
    if (rejects.len && !rejects.ptr) {
        arena_reset(l->scratch);
        char *bytes = arena_alloc(l->scratch, rejects.len);
        TRY(spill_read(l->spill, part->offset, bytes, rejects.len, diag));
        rejects.ptr = bytes;
    }
    return judge(l, part->rows, rejects, diag);
}

// Judges the parts whose turn has come.
static bool catch_up(Ledger *l, Diag *diag) {
    for (; l->turn < l->splits.count; l->turn++) {
        Split *split = &l->splits.items[l->turn];
        for (; split->first; split->first = split->first->next)
            TRY(judge_part(l, split->first, diag));
        split->last = NULL;
        if (!split->done) break;
    }
    if (l->turn + 1 < l->splits.count) return true;
    arena_reset(l->held);
    l->spill = NULL;
    l->held_bytes = 0;
    return true;
}

static bool post(Ledger *l, size_t number, const Tally *tally, bool done, Diag *diag) {
    while (l->splits.count <= number) APPEND(l->arena, &l->splits, (Split){0});
    Split *split = &l->splits.items[number];
    split->done = done;
    if (number != l->turn) return hold(l, split, tally, diag);
    return judge(l, tally->rows, buffer_str(&tally->rejects), diag) && catch_up(l, diag);
}

static bool unlock_with(Ledger *l, bool ok, Diag *diag) {
    if (l->failed) *diag = l->failure;
    if (!ok) l->failure = *diag;
    l->failed = !ok;
    pthread_mutex_unlock(&l->lock);
    return ok;
}

bool ledger_post(Ledger *l, int64_t split, Tally *tally, bool done, Diag *diag) {
    pthread_mutex_lock(&l->lock);
    bool ok = !l->failed && post(l, (size_t)split, tally, done, diag);
    tally->rows = tally->rejects.len = 0;
    return unlock_with(l, ok, diag);
}

bool ledger_end(Ledger *l, int64_t splits, Diag *diag) {
    pthread_mutex_lock(&l->lock);
    bool is_due = l->turn == (size_t)splits && l->next_sample;
    return unlock_with(l, !l->failed && (!is_due || judge_share(l, l->rows, diag)), diag);
}

bool ledger_finish(Ledger *l, Diag *diag) {
    return !l->limit.finish || l->limit.finish(l->limit.context, diag);
}
