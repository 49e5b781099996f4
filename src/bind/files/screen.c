#include "bind/files/screen.h"

#include "bind/files/stored.h"
#include "convert/format.h"
#include "expr/compute.h"
#include "text/read/ledger.h"

enum { FILE_PLACE, ROW_PLACE, FIRST_STORED };  // A screen's arguments.

// One for all of a scan's groups.
struct Judge {
    Source source;
    Ledger *ledger;
    bool is_share;
    atomic_uint_fast64_t rejects;
};

typedef struct {
    Function function;
    const Rel *scan;
    Judge *judge;
    const ParquetGroup *group;
    Ints checked;  // The places of the values that may fail.
    Ints ids;      // Of the arguments.
} Screen;

// The stored values, with commas between.
static Str row_text(const Call *call, size_t row) {
    Builder text = {.arena = call->arena};
    for (size_t i = FIRST_STORED; i < call->arg_count; i++) {
        Value value = vector_get(&call->args[i], row);
        if (i > FIRST_STORED) builder_char(&text, ',');
        if (!value.null && !type_is_complex(value.type))
            builder_add(&text, format_value(call->arena, &value));
    }
    return builder_str(&text);
}

// The first field that does not convert in all of the picked rows, or null.
static const Field *find_failure(const Screen *s, Call *call, Ints picked, Diag *cause) {
    Arena *scratch = arena_open(call->arena);
    const Field *failed = NULL;
    EACH (place, s->checked) {
        if (!failed && !expr_compute(scratch, s->group->values.items[*place],
                                     (PickedRows){s->ids, call->args, picked}, &(Vector){0}, cause))
            failed = &s->scan->fields.items[*place];
    }
    arena_close(scratch);
    return failed;
}

// A kernel fails as a whole, so the rows are halved until the bad ones stand alone.
static void sift_rows(const Screen *s, Call *call, Ints picked, Tally *tally) {
    Diag cause = {0};
    const Field *failed = find_failure(s, call, picked, &cause);
    if (!failed) return;
    size_t half = picked.count / 2, row = (size_t)picked.items[0];
    if (half) {
        sift_rows(s, call, (Ints){picked.items, half, 0}, tally);
        sift_rows(s, call, (Ints){picked.items + half, picked.count - half, 0}, tally);
        return;
    }
    RESULT(call, bool)[row] = false;
    atomic_fetch_add(&s->judge->rejects, 1);
    Reject reject = {s->group->files.items[ARG(call, FILE_PLACE, int64_t)[row]].path,
                     ARG(call, ROW_PLACE, int64_t)[row] + 1, failed->name, str_from(cause.message),
                     row_text(call, row)};
    tally_add(tally, &(RefusedRow){row, reject, str_from(cause.hint)});
}

static bool screen_rows(Call *call) {
    const Screen *s = (const Screen *)call->function;
    Ints all = {NEW_ARRAY(call->arena, int, call->rows), call->rows, 0};
    for (size_t row = 0; row < call->rows; row++) all.items[row] = (int)row;
    Tally *tally = CLONE(call->arena, (Tally){.rows = call->rows});
    tally_open(tally, call->arena, &s->scan->files.set->runtime->budget);
    memset(call->result.data, true, call->rows);
    sift_rows(s, call, all, tally);
    return ledger_post(s->judge->ledger, 0, tally, false, call->diag) ||
           (s->judge->is_share && call->diag->code == E_TOO_MANY_REJECTS);
}

// Rows that are kept are kept whole.
static Exprs screen_arguments(Arena *arena, Screen *s) {
    Exprs args = {0};
    for (int id = FILE_PLACE_ID; id < FIRST_STORED_ID + (int)s->group->columns.count; id++) {
        bool is_stored = id >= FIRST_STORED_ID;
        Type type = is_stored ? s->group->columns.items[id - FIRST_STORED_ID].type : TYPE(INT64);
        bool is_read = !is_stored || s->scan->files.set->rejects_folder.len;
        EACH (place, s->checked) is_read |= reads_stored(s->group->values.items[*place], id);
        if (!is_read || type.kind == TYPE_NULL) continue;
        APPEND(arena, &s->ids, id);
        APPEND(arena, &args, expr_column(arena, id, type, s->scan->pos));
    }
    return args;
}

void screen_groups(Arena *arena, const Rel *scan, ListedFiles *list) {
    const FileSet *set = scan->files.set;
    if (!set->input.rejects.most && !set->rejects_folder.len) return;
    list->judge = NEW(arena, Judge);
    EACH (group, list->groups) {
        Screen *s = CLONE(
            arena, (Screen){{"screen", .kernel = screen_rows, .sees_null = true, .varies = true},
                            .scan = scan,
                            .judge = list->judge,
                            .group = group});
        for (int i = 0; i < (int)group->values.count; i++) {
            const Expr *value = group->values.items[i];
            if (value && value->can_fail && expr_is_computable(value))
                APPEND(arena, &s->checked, i);
        }
        if (!s->checked.count) continue;
        group->screen =
            expr_call(arena, &s->function, TYPE(BOOL), screen_arguments(arena, s), scan->pos);
    }
}

static bool finish_judging(Source *source, Diag *diag) {
    Judge *judge = (Judge *)source;
    source->rows_rejected += judge->rejects;
    return ledger_post(judge->ledger, 0, &(Tally){0}, true, diag) &&
           ledger_end(judge->ledger, 1, diag) && ledger_finish(judge->ledger, diag);
}

static bool findings(Source *source, Wire *w, Ints places, Diag *diag) {
    (void)places;
    wire_sum(w, &source->rows_rejected);
    return ledger_findings(((Judge *)source)->ledger, w, diag);
}

Source *judge_open(Arena *arena, const ListedFiles *list, const TextInput *input) {
    *list->judge = (Judge){{.finish = finish_judging,
                            .findings = findings,
                            .rows_read = list->parquet_rows,
                            .files_read = list->files.count},
                           .ledger = ledger_open(arena, NULL, input),
                           .is_share = input->is_share};
    return &list->judge->source;
}
