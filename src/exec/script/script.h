// Runs T-SQL: batches and their control flow. Each other statement is bound when its turn comes,
// as a job of its own.
#pragma once

#include "exec/internal.h"

typedef enum { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

// A batch, a procedure's body or dynamic SQL that is running.
typedef struct {
    Connection *connection;
    Arena *arena;
    Diag *diag;
    Locals locals;
    Str procedure;  // Empty outside one.
    Flow flow;
    Value status;           // From RETURN.
    const Diag *handled;    // In CATCH, for THROW.
    int32_t called_status;  // What its latest EXEC returned.
    Source *bulk_rows;      // For its INSERT BULK.
} Frame;

typedef bool RunStatement(Frame *f, const Statement *s);

// flow.c
MUST_USE bool run_batches(Connection *c, const Script *script, Diag *diag);
// Adds the body's variables to those that the frame has, and runs it.
MUST_USE bool run_frame(Frame *f, Statements body);
MUST_USE bool run_statements(Frame *f, Statements statements);

// For a statement that reaches the lake: checks the login's rights, and the options that bear on
// it.
MUST_USE bool admit_statement(Frame *f, const Statement *s);

// jobs.c, bulk.c
RunStatement run_job, run_explain, run_insert_bulk;

// transactions.c
RunStatement run_begin_transaction, run_commit, run_rollback;
// Under SET IMPLICIT_TRANSACTIONS ON, if the statement is of a kind that starts one.
void begin_implicitly(Frame *f, const Statement *s);
void begin_transaction(Connection *c, bool unasked);
void forgive_errors(Connection *c);  // At the end of a client's request.
void roll_back(Connection *c);       // If a transaction is open.
// Sets E_DOOMED.
MUST_USE bool fail_doomed(Frame *f, Pos pos);

// held_rows.c
bool may_hold_rows(const Connection *c, const Statement *s);
RunStatement run_held_insert;
// Comes before anything else that reaches the lake, and before the commit.
MUST_USE bool write_held_rows(Connection *c, Diag *diag);

// history.c
void note_request(Connection *c, const Statement *s, int64_t start_us, int64_t rows, bool ok);

// listener.c
void tell_message(Connection *c, const Message *message);
void tell_end(Connection *c, StatementEnd end);
void tell_change(Connection *c, SessionChange change);
void use_database(Connection *c, Str name);
// Warnings come from any thread, in the middle of a result, so they wait for its end.
void keep_warning(void *connection, const char *text);
void tell_warnings(Connection *c);

// loads.c
RunStatement run_load;
// Comes before any other statement's own job.
MUST_USE bool forget_load(Work *work, const Statement *s, Diag *diag);
MUST_USE bool explain_load(Work *work, const Statement *s, Diag *diag);

// dry_run.c: stands in for `run` while scripts are explained.
MUST_USE bool explain_statement(Frame *f, const Statement *s, RunStatement *run);

// publish.c
RunStatement run_publish;

// variables.c
RunStatement run_declare, run_declarations, run_set_variable, run_select_variables;
Local *locals_add(Arena *arena, Locals *locals, Str name, Type type);
Local *add_local(Frame *f, Str name, Type type);
void local_set(Local *local, Value value);
// Converts the value to the variable's type.
MUST_USE bool assign_value(Frame *f, Name variable, Value value);
// `*out` lives in `arena`, and is converted as an assignment to `type` is.
MUST_USE bool compute_value(Frame *f, Arena *arena, const Node *node, Type type, Value *out);
MUST_USE bool compute_condition(Frame *f, const Node *node, bool *out);
// Null gives the empty string.
MUST_USE bool compute_text(Frame *f, Arena *arena, const Node *node, Str *out);

// errors.c
RunStatement run_try, run_throw, run_raiserror, run_print;

// failures.c

// Makes the frame's diagnostic the error that is on its way up.
void note_error(Frame *f, Pos pos);
// The same, unless it is already; and dooms the transaction.
void note_failure(Frame *f, const Statement *s);
bool is_catchable(ErrorCode code);
bool will_be_caught(const Frame *f);
void report_error(Frame *f);
// Reports the error to a client unless a TRY will catch it. True if the next statement is to run.
MUST_USE bool settle_failure(Frame *f);
int line_in_batch(Pos pos);

// describe.c: under SET FMTONLY ON a query gives only its columns, and nothing is changed.
RunStatement describe_statement;
bool runs_when_described(const Statement *s);

// calls.c
RunStatement run_execute, run_execute_text;
// Puts the call's arguments in the order of `parameters`, with null for those left out.
MUST_USE bool match_arguments(Frame *f, Arena *arena, const Statement *call, Parameters parameters,
                              const Argument ***out);
// Runs a procedure's body, or with an `id` of 0 dynamic SQL. USE and SET last until it ends.
MUST_USE bool run_scope(Frame *inner, ObjectName procedure, int32_t id, Statements body);
// Runs `text` as a batch of its own, with the parameters that `declarations` lists.
MUST_USE bool run_dynamic(Frame *f, const Statement *call, Str text, Str declarations);

// system_procedures.c. `*found` is false if the call is of no such procedure.
MUST_USE bool find_system_procedure(Frame *f, Arena *arena, const Statement *call, bool *found);
MUST_USE bool run_system_procedure(Frame *f, Arena *arena, const Statement *call, bool *found);

// options.c
RunStatement run_set_option, run_identity_insert;
