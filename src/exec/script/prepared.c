// Batches with parameters. A handle stands only for its text: names are bound at each run, as in
// any batch.
#include "exec/script/procedures.h"
#include "tsql/parse/parser.h"

enum { MOST_HANDLES = 100000 };

// Takes the call's first argument. One that is missing is empty.
static bool take_text(Frame *f, Arena *arena, Statement *call, Str *out) {
    *out = STR("");
    if (!call->arguments.count) return true;
    call->arguments.count--;
    const Node *node = call->arguments.items++->value;
    return node->kind == NODE_DEFAULT || compute_text(f, arena, node, out);
}

static bool needs(Frame *f, const Statement *call, size_t count, const char *what) {
    return call->arguments.count >= count ||
           FAIL(f->diag, E_MISSING_ARGUMENT, call->pos, "%.*s needs %s",
                STR_ARG(call->name.items[call->name.count - 1].text), what);
}

bool execute_sql(Frame *f, Arena *arena, const Statement *call) {
    Statement rest = *call;
    Str text, declarations;
    return needs(f, call, 1, "a statement") && take_text(f, arena, &rest, &text) &&
           take_text(f, arena, &rest, &declarations) && run_dynamic(f, &rest, text, declarations);
}

// Takes the handle, the declarations and the text from the call.
static bool take_batch(Frame *f, Arena *arena, Statement *call, Prepared *out) {
    TRY(needs(f, call, 3, "a handle, parameters and a statement"));
    call->arguments.items++;
    call->arguments.count--;
    return take_text(f, arena, call, &out->declarations) && take_text(f, arena, call, &out->text);
}

static bool give_handle(Frame *f, const Statement *call, Prepared batch) {
    Connection *c = f->connection;
    const Argument *handle = call->arguments.items;
    if (!handle->output) return true;
    size_t place = c->first_free_handle;
    while (place < c->prepared.count && c->prepared.items[place].arena) place++;
    if (place == MOST_HANDLES)
        return FAIL(f->diag, E_LIMIT, call->pos,
                    "a connection cannot hold more than %d prepared statements", MOST_HANDLES);
    TRY(assign_value(f, handle->value->name, value_integer(TYPE(INT32), place + 1)));
    if (place == c->prepared.count) PUSH(c->session_arena, &c->prepared);
    Arena *own = arena_open(c->session_arena);
    c->prepared.items[place] =
        (Prepared){own, str_copy(own, batch.text), str_copy(own, batch.declarations)};
    c->first_free_handle = place + 1;
    return true;
}

// A fourth argument of 1 asks for the result's columns.
bool prepare_sql(Frame *f, Arena *arena, const Statement *call) {
    Statement rest = *call;
    Prepared batch;
    Str options;
    TRY(take_batch(f, arena, &rest, &batch) && take_text(f, arena, &rest, &options));
    Script *text = CLONE(arena, (Script){.name = STR("<dynamic SQL>"), .text = batch.text}),
           *declarations =
               CLONE(arena, (Script){.name = STR("<parameters>"), .text = batch.declarations});
    return tsql_parse_with_parameters(arena, text, declarations, &(Parameters){0}, &(Statements){0},
                                      f->diag) &&
           (!str_is(options, "1") ||
            send_first_columns(f, arena, batch.text, batch.declarations)) &&
           give_handle(f, call, batch);
}

// The handle is given only once the batch has run, as a call that fails returns none.
bool prepare_and_execute(Frame *f, Arena *arena, const Statement *call) {
    Statement rest = *call;
    Prepared batch;
    return take_batch(f, arena, &rest, &batch) &&
           run_dynamic(f, &rest, batch.text, batch.declarations) && give_handle(f, call, batch);
}

static bool take_handle(Frame *f, Arena *arena, Statement *call, Prepared **out) {
    Connection *c = f->connection;
    Value handle;
    TRY(needs(f, call, 1, "a handle") &&
        compute_value(f, arena, call->arguments.items->value, NULLABLE(INT32), &handle));
    call->arguments.items++;
    call->arguments.count--;
    int number = handle.null ? 0 : (int)handle.integer;
    *out =
        number > 0 && (size_t)number <= c->prepared.count ? &c->prepared.items[number - 1] : NULL;
    return (*out && (*out)->arena) || FAIL(f->diag, E_UNKNOWN_HANDLE, call->pos,
                                           "no prepared statement has the handle %d", number);
}

// The batch may free its own handle.
bool execute_prepared(Frame *f, Arena *arena, const Statement *call) {
    Statement rest = *call;
    Prepared *batch;
    return take_handle(f, arena, &rest, &batch) &&
           run_dynamic(f, &rest, str_copy(arena, batch->text),
                       str_copy(arena, batch->declarations));
}

bool unprepare(Frame *f, Arena *arena, const Statement *call) {
    Connection *c = f->connection;
    Statement rest = *call;
    Prepared *batch;
    TRY(take_handle(f, arena, &rest, &batch));
    arena_close(batch->arena);
    *batch = (Prepared){0};
    c->first_free_handle = MIN(c->first_free_handle, (size_t)(batch - c->prepared.items));
    return true;
}
