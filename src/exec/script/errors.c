// Raises errors and catches them.
#include "exec/script/script.h"

enum {
    USUAL_SEVERITY = 16,
    MOST_NOTE_SEVERITY = 10,
    MOST_SEVERITY = 25,
    FIRST_USER_NUMBER = 50000,
};

bool run_try(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    c->try_depth++;
    bool passed = run_statements(f, s->body);
    c->try_depth--;
    if (passed) return true;
    TRY(is_catchable(f->diag->code) && !c->description);
    Arena *arena = arena_open(f->arena);
    Diag *handled = CLONE(arena, *f->diag);
    Caught caught = c->raised;
    handled->pos = pos_copy(arena, handled->pos);
    caught.message = str_from(handled->message);
    caught.procedure = str_copy(arena, caught.procedure);
    c->raised = (Caught){0};
    c->session.error_number = caught.number;
    c->session.row_count = 0;

    const Caught *outer_caught = c->session.caught;
    const Diag *outer_handled = f->handled;
    c->session.caught = &caught;
    f->handled = handled;
    bool ok = run_statements(f, s->handler);
    c->session.caught = outer_caught;
    f->handled = outer_handled;
    arena_close(arena);
    return ok;
}

static bool compute_number(Frame *f, const Node *node, int *out) {
    Value value;
    TRY(compute_value(f, f->arena, node, NULLABLE(INT32), &value));
    *out = value.null ? 0 : (int)value.integer;
    return true;
}

static bool raise_text(Frame *f, const Statement *s, int number, Str message, int severity,
                       int state) {
    diag_set(f->diag, E_RAISED, s->pos, "%.*s", STR_ARG(message));
    f->diag->number = number;
    Connection *c = f->connection;
    note_error(f, s->pos);
    c->raised.severity = severity;
    c->raised.state = state < 0 ? 1 : state % 256;
    c->reach = s->kind == STATEMENT_THROW ? ENDS_BATCH : ENDS_STATEMENT;
    return false;
}

bool run_throw(Frame *f, const Statement *s) {
    if (!s->values.count) {
        if (!f->handled)
            return FAIL(f->diag, E_STRAY_THROW, s->pos, "THROW alone must stand in CATCH");
        *f->diag = *f->handled;
        f->connection->reach = ENDS_BATCH;
        f->connection->reported = false;
        f->connection->raised = *f->connection->session.caught;
        return false;
    }
    int number, state;
    Str message;
    TRY(compute_number(f, s->values.items[0], &number) &&
        compute_text(f, f->arena, s->values.items[1], &message) &&
        compute_number(f, s->values.items[2], &state));
    if (number >= FIRST_USER_NUMBER)
        return raise_text(f, s, number, message, USUAL_SEVERITY, state);
    return FAIL(f->diag, E_THROWN_NUMBER, s->values.items[0]->pos,
                "THROW takes an error number from %d up, not %d", FIRST_USER_NUMBER, number);
}

// The message is what FORMATMESSAGE makes of the first argument and those after the state.
static bool compute_message(Frame *f, Arena *arena, const Statement *s, Str *out) {
    Node call = {.kind = NODE_CALL, .pos = s->pos};
    APPEND(arena, &call.operands,
           CLONE(arena, (Node){.kind = NODE_NAME, .name = {STR("FORMATMESSAGE"), s->pos}}));
    for (size_t i = 0; i < s->values.count; i += i ? 1 : 3)
        APPEND(arena, &call.operands, s->values.items[i]);
    return compute_text(f, arena, &call, out);
}

static void tell_note(Frame *f, const Statement *s, Message note) {
    note.line = f->connection->goes_on ? line_in_batch(s->pos) : 0;
    note.procedure = f->procedure;
    tell_message(f->connection, &note);
}

bool run_raiserror(Frame *f, const Statement *s) {
    Arena *arena = arena_open(f->arena);
    int severity, state;
    Str message;
    bool ok = compute_message(f, arena, s, &message) &&
              compute_number(f, s->values.items[1], &severity) &&
              compute_number(f, s->values.items[2], &state) &&
              (severity <= MOST_NOTE_SEVERITY ||
               raise_text(f, s, FIRST_USER_NUMBER, message, MIN(severity, MOST_SEVERITY), state));
    if (ok) {
        int shown = severity == MOST_NOTE_SEVERITY ? 0 : MAX(severity, 0);
        tell_note(
            f, s,
            (Message){FIRST_USER_NUMBER, shown, state < 0 ? 1 : state % 256, .text = message});
    }
    arena_close(arena);
    f->connection->session.error_number = 0;
    EACH (option, s->options) {
        if (str_equal_fold(option->name.text, STR("SETERROR")))
            f->connection->session.error_number = FIRST_USER_NUMBER;
    }
    return ok;
}

bool run_print(Frame *f, const Statement *s) {
    Arena *arena = arena_open(f->arena);
    Str message;
    bool ok = compute_text(f, arena, s->value, &message);
    if (ok) tell_note(f, s, (Message){.state = 1, .text = message});
    arena_close(arena);
    return ok;
}
