// Transactions of several statements.
#include "catalog/footprint.h"
#include "exec/script/script.h"

bool fail_doomed(Frame *f, Pos pos) {
    diag_set(f->diag, E_DOOMED, pos,
             "an error has doomed this transaction, so it can change nothing");
    diag_hint(f->diag, "ROLLBACK first.");
    return false;
}

void begin_transaction(Connection *c, bool unasked) {
    if (c->session.transaction_depth++) return;
    c->began_unasked = unasked;
    tell_change(c, BEGAN);
}

bool run_begin_transaction(Frame *f, const Statement *s) {
    (void)s;
    begin_transaction(f->connection, false);
    return true;
}

static bool starts_implicitly(const Statement *s) {
    const Query *query = s->query;
    if (s->kind == STATEMENT_SELECT || s->kind == STATEMENT_SELECT_VARIABLES)
        return query->kind != QUERY_SELECT || query->select.from.count;
    return s->kind != STATEMENT_USE_DATABASE && s->kind != STATEMENT_IGNORED &&
           s->kind != STATEMENT_DBCC && s->kind != STATEMENT_EXPLAIN &&
           s->kind != STATEMENT_PUBLISH && s->kind != STATEMENT_CREATE_DATABASE &&
           s->kind != STATEMENT_DROP_DATABASE;
}

void begin_implicitly(Frame *f, const Statement *s) {
    const Session *session = &f->connection->session;
    if (session->options.switches & SWITCH_IMPLICIT_TRANSACTIONS && !session->transaction_depth &&
        starts_implicitly(s))
        begin_transaction(f->connection, true);
}

// Synapse rolls a doomed transaction back when its batch ends, and the driver's next one starts
// clean. That would drop earlier changes in silence, so here it takes a transaction with none.
void forgive_errors(Connection *c) {
    if (c->began_unasked && c->session.transaction_depth == 1 && !c->held &&
        !(c->transaction && transaction_has_changes(c->transaction)))
        c->session.doomed = false;
}

static void close_transaction(Connection *c, SessionChange how) {
    if (c->transaction) arena_close(c->transaction_arena);
    c->transaction = NULL;
    c->held = NULL;
    c->session.transaction_depth = 0;
    c->session.doomed = false;
    tell_change(c, how);
}

static bool commit(Connection *c, Diag *diag) {
    TRY(write_held_rows(c, diag));
    Work work;
    bool ok =
        work_begin(c, DIALECT_TSQL, c->outermost, true, &work, diag) && work_commit(&work, diag);
    arena_close(work.arena);
    return ok;
}

// A commit that fails leaves no transaction.
bool run_commit(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (!c->session.transaction_depth)
        return FAIL(f->diag, E_STRAY_COMMIT, s->pos, "COMMIT has no BEGIN TRANSACTION");
    if (c->session.doomed) return fail_doomed(f, s->pos);
    if (--c->session.transaction_depth) return true;
    bool ok = !c->transaction || commit(c, f->diag);
    close_transaction(c, ok ? COMMITTED : ROLLED_BACK);
    if (ok) compaction_run(c->compaction, c);
    return ok;
}

void roll_back(Connection *c) {
    if (c->session.transaction_depth) close_transaction(c, ROLLED_BACK);
}

bool run_rollback(Frame *f, const Statement *s) {
    if (!f->connection->session.transaction_depth)
        return FAIL(f->diag, E_STRAY_ROLLBACK, s->pos, "ROLLBACK has no BEGIN TRANSACTION");
    roll_back(f->connection);
    return true;
}
