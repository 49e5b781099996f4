// What becomes of an error: how far it reaches, and when a client hears of it.
#include "exec/script/script.h"

enum { OTHER_NUMBER = 100000 };  // For a failure that SQL Server has no number for.

int line_in_batch(Pos pos) { return pos.script ? pos_line_in_text(pos) : 1; }

static int severity_of(int number) {
    enum { FIRST_SYNTAX = 100, LAST_SYNTAX = 199, NOTHING_TO_DROP = 3701 };
    enum { DUPLICATE_KEY = 2627, PERMISSION_DENIED = 229 };
    if (number >= FIRST_SYNTAX && number <= LAST_SYNTAX) return 15;
    if (number == NOTHING_TO_DROP) return 11;
    return number == DUPLICATE_KEY || number == PERMISSION_DENIED ? 14 : 16;
}

// What tarn cannot do must stop the script, or CATCH would turn it into a silent no-op.
bool is_catchable(ErrorCode code) {
    return error_exit_status(code) == 1 && code != E_CANCELLED && code != E_READER_LEFT &&
           code != E_INTERNAL;
}

static bool is_among(int number, const int *numbers) {
    while (*numbers && *numbers != number) numbers++;
    return *numbers;
}

// The rest are SQL Server's errors of compilation.
static Reach reach_of(const Diag *diag) {
    static const int of_statement[] = {201,  220,  229,  242,  512,  515,  517,    535,
                                       536,  537,  544,  545,  2627, 2812, 3701,   3702,
                                       3705, 3729, 3902, 3903, 4701, 8115, 8134,   8143,
                                       8144, 8145, 8152, 8162, 8178, 8179, 111233, 0};
    static const int of_batch[] = {217, 241, 245, 295, 3623, 3960, 8114, 8169, 8672, 0};
    if (!diag->number || !is_catchable(diag->code) || is_among(diag->number, of_batch))
        return ENDS_BATCH;
    return is_among(diag->number, of_statement) ? ENDS_STATEMENT : ENDS_SCOPE;
}

static bool aborts_transactions(const Connection *c) {
    return c->session.options.switches & SWITCH_XACT_ABORT;
}

void note_error(Frame *f, Pos pos) {
    Connection *c = f->connection;
    c->raised = (Caught){.number = f->diag->number ?: OTHER_NUMBER,
                         .severity = severity_of(f->diag->number),
                         .state = 1,
                         .line = line_in_batch(pos),
                         .procedure = f->procedure};
    c->reach = aborts_transactions(c) ? ENDS_BATCH : reach_of(f->diag);
    c->reported = false;
}

// Drivers cancel a query just to drop the rest of its rows, so that dooms nothing.
static bool is_cancel(const Diag *diag) {
    return diag->code == E_CANCELLED || diag->code == E_READER_LEFT;
}

void note_failure(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    diag_at(f->diag, s->pos, false);
    if (!c->raised.number) note_error(f, s->pos);
    if (c->reach == ENDS_SCOPE &&
        (s->kind == STATEMENT_EXECUTE || s->kind == STATEMENT_EXECUTE_TEXT))
        c->reach = ENDS_STATEMENT;
    c->session.doomed |= c->session.transaction_depth && !is_cancel(f->diag) && !c->description;
    keep_failure(c, f->diag);
}

void report_error(Frame *f) {
    Connection *c = f->connection;
    const Diag *diag = f->diag;
    c->failed = c->reported = true;
    record_end_script(c->record, false, diag);
    if (is_cancel(diag)) return;
    Arena *arena = arena_open(f->arena);
    Str text = str_format(arena, "%s%s%s", diag->message, *diag->hint ? ". " : "", diag->hint);
    tell_message(c, &(Message){c->raised.number, c->raised.severity, c->raised.state,
                               c->raised.line, text, c->raised.procedure, diag});
    arena_close(arena);
}

bool will_be_caught(const Frame *f) {
    return f->connection->try_depth && is_catchable(f->diag->code);
}

bool settle_failure(Frame *f) {
    Connection *c = f->connection;
    TRY(c->goes_on && !will_be_caught(f) && !c->description);
    if (!c->reported) {
        report_error(f);
        if (c->reach == ENDS_BATCH && aborts_transactions(c)) roll_back(c);
    }
    c->session.error_number = c->raised.number;
    c->session.row_count = 0;
    TRY(c->reach == ENDS_STATEMENT);
    c->raised = (Caught){0};
    return true;
}
