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
    Value status;         // From RETURN.
    const Diag *handled;  // In CATCH, for THROW.
} Frame;

typedef bool RunStatement(Frame *f, const Statement *s);

// flow.c
MUST_USE bool run_batches(Connection *c, const Script *script, Diag *diag);
// Adds the body's variables to those that the frame has, and runs it.
MUST_USE bool run_frame(Frame *f, Statements body);
MUST_USE bool run_statements(Frame *f, Statements statements);

// jobs.c
RunStatement run_job, run_explain, run_begin_transaction, run_commit, run_rollback;

// Sets E_DOOMED.
MUST_USE bool fail_doomed(Frame *f, Pos pos);
void note_request(Connection *c, const Statement *s, int64_t start_us, int64_t rows, bool ok);

// loads.c
RunStatement run_load;
// Comes before any other statement's own job.
MUST_USE bool forget_load(Work *work, const Statement *s, Diag *diag);
MUST_USE bool explain_load(Work *work, const Statement *s, Diag *diag);

// publish.c
RunStatement run_publish;

// variables.c
RunStatement run_declare, run_declarations, run_set_variable, run_select_variables;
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
// Notes where a failure of the statement happened, if it is new.
void note_failure(Frame *f, const Statement *s);

// calls.c
RunStatement run_execute, run_execute_text;
// Puts the call's arguments in the order of `parameters`, with null for those left out.
MUST_USE bool match_arguments(Frame *f, Arena *arena, const Statement *call, Parameters parameters,
                              const Argument ***out);
// Runs `text` as a batch of its own, with the parameters that `declarations` lists.
MUST_USE bool run_dynamic(Frame *f, const Statement *call, Str text, Str declarations);

// system_procedures.c. `*found` is false if the call is of no such procedure.
MUST_USE bool find_system_procedure(Frame *f, Arena *arena, const Statement *call, bool *found);
MUST_USE bool run_system_procedure(Frame *f, Arena *arena, const Statement *call, bool *found);

// options.c
RunStatement run_set_option, run_identity_insert;
