#include "expr/flow.h"

// After this many rounds one row goes on alone, so that an endless loop is found soon.
enum { ROUNDS_BEFORE_SCOUTING = 2000 };

static bool never_run(Call *call) {
    return FAIL(call->diag, E_INVALID, NOWHERE, "%s needs a block", call->function->name);
}

const Function repeat_round = {"a loop", .kernel = never_run};
const Function attempt_steps = {"try", .kernel = never_run};

static void find_assigned(Arena *arena, const Expr *e, Ints *columns) {
    if (e->function == &set_column && ints_find(*columns, e->args.items[0]->column) < 0)
        APPEND(arena, columns, e->args.items[0]->column);
    EACH (arg, e->args) find_assigned(arena, *arg, columns);
}

static const Vector *column_of(PickedRows rows, int id) {
    return &rows.columns[ints_find(rows.ids, id)];
}

static PickedRows one_row(PickedRows rows, size_t place) {
    rows.picked = (Ints){&rows.picked.items[place], 1, 1};
    return rows;
}

typedef struct {
    Arena *arena;
    const Expr *round;
    LIST(const Vector *) texts;  // The variables that it assigns and that hold text.
    Diag *diag;
} Loop;

// Moves the text of the row's variables out of the arenas that are about to be emptied.
static void keep_row(const Loop *loop, int row, Arena *to) {
    EACH (text, loop->texts) {
        const Vector *column = *text;
        if (!vector_is_null(column, (size_t)row))
            ((Cell *)column->data)[row] = cell_make(str_copy(to, vector_text(column, (size_t)row)));
    }
}

// Leaves the rows that go on picked, with their text in `next`.
static bool run_round(const Loop *loop, Arena *now, Arena *next, PickedRows *rows) {
    Vector goes_on;
    TRY(expr_compute(now, loop->round, *rows, &goes_on, loop->diag));
    size_t left = 0;
    for (size_t i = 0; i < rows->picked.count; i++) {
        int row = rows->picked.items[i];
        bool stays = ((const bool *)goes_on.data)[i];
        keep_row(loop, row, stays ? next : loop->arena);
        if (stays) rows->picked.items[left++] = row;
    }
    rows->picked.count = left;
    return true;
}

// Two arenas take turns, so that memory does not grow with the rounds. After a failure they stay
// open, since a handler may read the variables.
static bool run_loop(const Loop *loop, PickedRows rows, int round) {
    Arena *turns[] = {arena_open(loop->arena), arena_open(loop->arena)};
    while (rows.picked.count) {
        if (round == MOST_ROUNDS) {
            return FAIL(loop->diag, E_LIMIT, NOWHERE, "this loop has not ended after %d rounds",
                        MOST_ROUNDS);
        }
        Arena *now = turns[round % 2];
        TRY(run_round(loop, now, turns[++round % 2], &rows));
        arena_reset(now);
        if (round == ROUNDS_BEFORE_SCOUTING && rows.picked.count > 1)
            TRY(run_loop(loop, one_row(rows, --rows.picked.count), round));
    }
    arena_close(turns[0]);
    arena_close(turns[1]);
    return true;
}

static bool compute_repeat(Arena *arena, const Expr *round, PickedRows rows, Vector *out,
                           Diag *diag) {
    Loop loop = {arena, round, .diag = diag};
    Ints assigned = {0};
    find_assigned(arena, round, &assigned);
    EACH (id, assigned) {
        const Vector *column = column_of(rows, *id);
        if (type_has_cells(column->type)) APPEND(arena, &loop.texts, column);
    }
    size_t count = rows.picked.count;
    memset(out->data, true, count);
    rows.picked.items = arena_copy(arena, rows.picked.items, count * sizeof *rows.picked.items);
    return run_loop(&loop, rows, 0);
}

static bool can_be_caught(ErrorCode code) {
    return code != E_UNSUPPORTED && code != E_LIMIT && code != E_MEMORY && code != E_CANCELLED;
}

// A kernel fails for all its rows at once, so after a failure they start again in smaller groups.
static bool attempt_rows(Arena *arena, const Expr *steps, Ints assigned, PickedRows rows,
                         size_t first, Vector *out, Diag *diag) {
    enum { GROUPS = 8 };
    size_t count = rows.picked.count, group = (count + GROUPS - 1) / GROUPS;
    Vector *before = NEW_ARRAY(arena, Vector, assigned.count), result;
    for (size_t i = 0; i < assigned.count && count > 1; i++)
        before[i] = vector_pick(arena, column_of(rows, assigned.items[i]), rows.picked);
    Diag failure;  // To zero all of it would take longer than a few rows do.
    failure.code = E_NONE;
    if (expr_compute(arena, steps, rows, &result, &failure)) {
        memcpy((bool *)out->data + first, result.data, count);
        return true;
    }
    if (!can_be_caught(failure.code)) {
        *diag = failure;
        return false;
    }
    if (count == 1) {
        vector_set_null(out, first);
        return true;
    }
    for (size_t i = 0; i < assigned.count; i++) rows_assign(rows, assigned.items[i], &before[i]);
    for (size_t done = 0; done < count; done += group) {
        PickedRows some = rows;
        some.picked = (Ints){rows.picked.items + done, MIN(group, count - done), 0};
        TRY(attempt_rows(arena, steps, assigned, some, first + done, out, diag));
    }
    return true;
}

static bool compute_attempt(Arena *arena, const Expr *steps, PickedRows rows, Vector *out,
                            Diag *diag) {
    Ints assigned = {0};
    find_assigned(arena, steps, &assigned);
    return attempt_rows(arena, steps, assigned, rows, 0, out, diag);
}

bool flow_compute(Arena *arena, const Expr *e, PickedRows rows, Vector *out, Diag *diag) {
    bool ok = (e->function == &repeat_round ? compute_repeat : compute_attempt)(
        arena, e->args.items[0], rows, out, diag);
    return diag_at(diag, e->pos, ok);
}
