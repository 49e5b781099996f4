#include "exec/attempts.h"

#include "catalog/turns.h"

// In its turn a job can lose only to another engine, or over a name or a table that is new to it.
enum { FEWEST_ATTEMPTS = 5, MOST_ATTEMPTS = 100, PATIENCE_SECONDS = 60 };

static bool is_worth_another(int attempts, double start_seconds) {
    return attempts < FEWEST_ATTEMPTS ||
           (attempts < MOST_ATTEMPTS && clock_seconds() - start_seconds < PATIENCE_SECONDS);
}

static MUST_USE bool begin_in_turn(Connection *c, Dialect dialect, Pos pos, Strs tables, Work *out,
                                   Diag *diag) {
    if (!tables.count) return work_begin(c, dialect, pos, true, out, diag);
    Arena *turns = arena_open(NULL);
    bool taken = turns_take(c->store, c->runtime, tables, turns, diag);
    if (work_begin(c, dialect, pos, taken, out, diag) && taken) {
        transaction_hold_turns(out->environment.transaction, turns);
        return true;
    }
    arena_close(turns);
    return false;
}

static MUST_USE bool repeat(Connection *c, Dialect dialect, Pos pos, Attempt *attempt,
                            void *context, Arena *arena, Work *work, Diag *diag) {
    Strs tables = {0};
    double start_seconds = clock_seconds();
    for (int count = 1;; count++) {
        bool repeatable = dialect != DIALECT_TSQL || !c->session.transaction_depth;
        bool ok = begin_in_turn(c, dialect, pos, tables, work, diag) &&
                  attempt(work, context, &repeatable, diag);
        if (ok && repeatable) tables = turns_needed(work->environment.transaction, arena);
        if (work_end(work, ok, diag)) return true;
        TRY(diag->code == E_CONFLICT && repeatable && is_worth_another(count, start_seconds));
    }
}

bool work_attempt(Connection *c, Dialect dialect, Pos pos, Attempt *attempt, void *context,
                  Work *last, Diag *diag) {
    Arena *arena = arena_open(c->arena);
    bool ok = repeat(c, dialect, pos, attempt, context, arena, last, diag);
    arena_close(arena);
    return ok;
}

bool attempt_statements(Work *work, void *context, bool *repeatable, Diag *diag) {
    Job *job = NEW(work->arena, Job);
    TRY(bind_job(work->arena, &work->environment, *(Statements *)context, job, diag));
    EACH (write, job->writes) *repeatable &= write->kind != WRITE_RESULT;
    return work_run(work, job, diag);
}
