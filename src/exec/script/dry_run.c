// Takes T-SQL through its statements to explain them. What needs no rows runs as ever: variables,
// calls, dynamic SQL and DDL. A loop's body is explained once, and so is each branch that may run.
#include "exec/explain.h"
#include "exec/script/script.h"

// Past this, a procedure that calls itself under a doubtful condition is followed no further.
enum { MOST_DOUBTS_AROUND_CALL = 4 };

typedef enum { NEVER, PERHAPS, SURELY } Likelihood;

static void warn_at(const Frame *f, const Statement *s, const char *text) {
    Location at = pos_locate(s->pos);
    runtime_warn(f->connection->runtime, "%.*s:%d: %s", STR_ARG(at.file), at.line, text);
}

// Whether the failure was only for want of rows, which is then forgotten.
static bool take_lack(const Frame *f) {
    TRY(explanation_lacks_rows(f->connection));
    f->connection->explanation->lacks_rows = false;
    return true;
}

static bool reads_guess(const Frame *f, const Node *node) {
    if (!node) return false;
    if (node->kind == NODE_VARIABLE) {
        const Local *local = local_find(f->locals, node->name.text);
        if (!local) return str_equal_fold(node->name.text, STR("@@ROWCOUNT"));
        return local->value.null && f->connection->explanation->has_guesses;
    }
    EACH (operand, node->operands) {
        if (reads_guess(f, *operand)) return true;
    }
    return false;
}

static MUST_USE bool judge(Frame *f, const Node *condition, Likelihood *out) {
    bool holds = true;
    *out = PERHAPS;
    if (reads_guess(f, condition)) return true;
    if (condition && !compute_condition(f, condition, &holds)) return take_lack(f);
    *out = holds ? SURELY : NEVER;
    return true;
}

// What may never run does not end the script, by a jump or by a failure.
static MUST_USE bool explain_body(Frame *f, const Statement *s, Statements body, Likelihood runs) {
    if (runs != PERHAPS) return runs == NEVER || run_statements(f, body);
    Connection *c = f->connection;
    c->explanation->doubts++;
    bool ok = run_statements(f, body);
    c->explanation->doubts--;
    f->flow = FLOW_NEXT;
    if (ok || !is_catchable(f->diag->code)) return ok;
    warn_at(f, s, str_format(f->arena, "a branch would fail: %s", f->diag->message).ptr);
    c->raised = (Caught){0};
    return true;
}

static MUST_USE bool explain_if(Frame *f, const Statement *s) {
    Likelihood reached = SURELY, holds = NEVER;
    for (size_t i = 0; i < s->branches.count && holds != SURELY; i++) {
        TRY(judge(f, s->branches.items[i].condition, &holds) &&
            explain_body(f, s, s->branches.items[i].body, MIN(reached, holds)));
        if (holds == PERHAPS) reached = PERHAPS;
    }
    return true;
}

static MUST_USE bool explain_while(Frame *f, const Statement *s) {
    Likelihood runs;
    TRY(judge(f, s->value, &runs) && explain_body(f, s, s->body, runs));
    if (f->flow != FLOW_RETURN) f->flow = FLOW_NEXT;
    return true;
}

static MUST_USE bool explain_whole_load(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    Work work;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              explain_load(&work, s, f->diag);
    return work_end(&work, ok, f->diag);
}

static void guess_null(Frame *f, const Statement *s, Names variables) {
    EACH (name, variables) {
        Local *local = local_find(f->locals, name->text);
        local_set(local, value_null(local->value.type));
        f->connection->explanation->has_guesses = true;
        warn_at(f, s,
                str_format(f->arena, "%.*s depends on rows, so the plans take it as null",
                           STR_ARG(name->text))
                    .ptr);
    }
}

bool explain_statement(Frame *f, const Statement *s, RunStatement *run) {
    int doubts = f->connection->explanation->doubts;
    switch (s->kind) {
    case STATEMENT_BLOCK: return run_statements(f, s->body);
    case STATEMENT_IF: return explain_if(f, s);
    case STATEMENT_WHILE: return explain_while(f, s);
    case STATEMENT_LOAD: return explain_whole_load(f, s);
    case STATEMENT_PUBLISH: warn_at(f, s, "PUBLISH is not explained"); return true;
    case STATEMENT_BEGIN_TRANSACTION:
    case STATEMENT_COMMIT:
    case STATEMENT_ROLLBACK:
    case STATEMENT_WAITFOR:
    case STATEMENT_PRINT:
    case STATEMENT_RAISERROR: return true;
    case STATEMENT_THROW: f->flow = doubts ? FLOW_RETURN : f->flow; return doubts || run(f, s);
    case STATEMENT_EXECUTE:
        if (doubts > MOST_DOUBTS_AROUND_CALL) return true;
        break;
    default: break;
    }
    if (run(f, s)) return true;
    TRY(take_lack(f));
    if (s->kind == STATEMENT_SELECT_VARIABLES) guess_null(f, s, s->column_names);
    if (s->kind == STATEMENT_DECLARE || s->kind == STATEMENT_SET_VARIABLE)
        guess_null(f, s, s->name);
    return true;
}
