// A chain of Select, Where, Skip and Take as one kernel. The elements of all rows pass through the
// stages together, a batch at a time. C# takes them one by one and stops when it has enough, so a
// lambda's failure is held back until it is certain that C# would have come to that element.
#include "usql/collections/lambda.h"

typedef struct {
    Vector values;
    int *rows;  // Whose each element is; they ascend.
    size_t count;
} Elements;

// Of one row in one stage.
typedef struct {
    int32_t seen;
    bool stopped;  // Nothing more passes.
    bool skipped;  // SkipWhile is past its last element to skip.
} Progress;

typedef struct {
    Call *call;
    const Stage *stages;
    size_t stage_count;
    Arena *scratch;      // For one batch.
    Progress *progress;  // For each stage and row.
    bool *closed;        // The row needs no more elements.
    Diag **failures;     // What the row's next element would raise.
    size_t next_row, next_place, finished_rows;
    Packer packer;
} Pipeline;

static Progress *progress_of(const Pipeline *p, const Stage *stage) {
    return p->progress + (size_t)(stage - p->stages) * p->call->rows;
}

static int32_t limit_of(const Pipeline *p, const Stage *stage, size_t row) {
    return ARG(p->call, stage->captures, int32_t)[row];
}

static Elements elements_new(Arena *arena, Type type, size_t room) {
    return (Elements){vector_new(arena, type, room), NEW_ARRAY(arena, int, room), 0};
}

static inline void elements_add(Elements *to, int row, Str item) {
    vector_set_item(&to->values, to->count, item);
    to->rows[to->count++] = row;
}

static Elements read_batch(Pipeline *p) {
    Type source = p->call->args[0].type;
    size_t width = pack_width(source);
    Elements batch = elements_new(p->scratch, sequence_element(source), BATCH_ROWS);
    for (; p->next_row < p->call->rows; p->next_row++, p->next_place = 0) {
        Pack pack = pack_open(call_text(p->call, 0, p->next_row), width);
        for (; p->next_place < pack.count && !p->closed[p->next_row]; p->next_place++) {
            if (batch.count == BATCH_ROWS) return batch;
            elements_add(&batch, (int)p->next_row, pack_item(&pack, p->next_place));
        }
    }
    return batch;
}

static void stop_row(Pipeline *p, const Stage *stage, int row, Diag *failure) {
    progress_of(p, stage)[row].stopped = p->closed[row] = true;
    p->failures[row] = failure;
}

// Whether the element goes on. `truth` is what the stage's lambda said of it, if it was asked.
static inline bool passes(Pipeline *p, const Stage *stage, int row, bool truth) {
    Progress *progress = &progress_of(p, stage)[row];
    if (progress->stopped) return false;
    progress->seen++;
    switch (stage->kind) {
    case STAGE_SELECT: return true;
    case STAGE_WHERE: return truth;
    case STAGE_SKIP: return progress->seen > limit_of(p, stage, (size_t)row);
    case STAGE_SKIP_WHILE: return progress->skipped |= !truth;
    case STAGE_TAKE:
        if (progress->seen >= limit_of(p, stage, (size_t)row)) stop_row(p, stage, row, NULL);
        return true;
    default:
        if (!truth) stop_row(p, stage, row, NULL);
        return truth;
    }
}

static bool ask_lambda(Pipeline *p, const Stage *stage, const Elements *in, size_t from, size_t to,
                       Vector *out) {
    size_t count = to - from;
    Ints places = {NEW_ARRAY(p->scratch, int, count), count, count};
    int32_t *indexes = NEW_ARRAY(p->scratch, int32_t, count);
    Vector values = in->values;
    for (size_t i = 0; i < count; i++) {
        const int *row = &in->rows[from + i];
        places.items[i] = (int)i;
        indexes[i] = i && row[-1] == *row ? indexes[i - 1] + 1 : progress_of(p, stage)[*row].seen;
    }
    if (!vector_has_null(&values, to)) values.valid = NULL;
    if (from) {
        values = vector_new(p->scratch, values.type, count);
        for (size_t i = 0; i < count; i++)
            vector_set_item(&values, i, vector_item(&in->values, from + i));
    }
    Vector parameters[] = {values, {.type = TYPE(INT32), .data = indexes}};
    return stage_compute(p->scratch, p->call, stage, parameters, places,
                         (Ints){in->rows + from, count, count}, out);
}

// Whether C# might not ask this stage about some of the elements that reach it.
static bool may_stop_early(const Pipeline *p, const Stage *stage) {
    if (stage->kind == STAGE_SKIP_WHILE) return true;
    for (; stage < p->stages + p->stage_count; stage++) {
        if (stage->kind >= STAGE_TAKE) return true;
    }
    return false;
}

// Passes the elements in a range through a stage, and halves the range to find those that fail.
static bool run_stage(Pipeline *p, const Stage *stage, const Elements *in, size_t from, size_t to,
                      Elements *out) {
    // The lambda is not asked about the rest of a row that is settled.
    for (; from < to; from++) {
        int row = in->rows[from];
        const Progress *progress = &progress_of(p, stage)[row];
        if (!progress->stopped && !progress->skipped) break;
        if (!progress->stopped) elements_add(out, row, vector_item(&in->values, from));
    }
    if (from == to) return true;
    Vector answers = {0};
    if (stage->lambda.body && !ask_lambda(p, stage, in, from, to, &answers)) {
        TRY(may_stop_early(p, stage));
        size_t middle = (from + to) / 2;
        if (middle > from)
            return run_stage(p, stage, in, from, middle, out) &&
                   run_stage(p, stage, in, middle, to, out);
        stop_row(p, stage, in->rows[from], CLONE(p->call->arena, *p->call->diag));
        return true;
    }
    bool selects = stage->kind == STAGE_SELECT;
    // Only a failure stops a row here, and then the elements come in smaller ranges.
    if (selects && to - from == in->count && stage->lambda.parameter_count == 1) {
        *out = (Elements){answers, in->rows, in->count};
        return true;
    }
    for (size_t i = from; i < to; i++) {
        bool truth = !selects && answers.data && ((const bool *)answers.data)[i - from];
        if (!passes(p, stage, in->rows[i], truth)) continue;
        elements_add(out, in->rows[i],
                     selects ? vector_item(&answers, i - from) : vector_item(&in->values, i));
    }
    return true;
}

static bool finish_rows(Pipeline *p, size_t end) {
    for (; p->finished_rows < end; p->finished_rows++) {
        const Diag *failure = p->failures[p->finished_rows];
        if (failure) *p->call->diag = *failure;
        TRY(!failure && call_take_pack(p->call, p->finished_rows, &p->packer));
    }
    return true;
}

static bool run_batch(Pipeline *p) {
    Elements batch = read_batch(p);
    for (const Stage *stage = p->stages; stage < p->stages + p->stage_count; stage++) {
        Type type = stage->kind == STAGE_SELECT ? stage->lambda.body->type : batch.values.type;
        Elements next = elements_new(p->scratch, type, batch.count);
        TRY(run_stage(p, stage, &batch, 0, batch.count, &next));
        batch = next;
    }
    for (size_t i = 0; i < batch.count; i++) {
        TRY(finish_rows(p, (size_t)batch.rows[i]));
        packer_add(&p->packer, vector_item(&batch.values, i));
    }
    return finish_rows(p, p->next_row);
}

static bool pipeline_kernel(Call *call) {
    const Routine *routine = (const Routine *)call->function;
    Pipeline p = {call,
                  routine->stages.items,
                  routine->stages.count,
                  arena_open(call->arena),
                  NEW_ARRAY(call->arena, Progress, routine->stages.count * call->rows),
                  NEW_ARRAY(call->arena, bool, call->rows),
                  NEW_ARRAY(call->arena, Diag *, call->rows),
                  .packer = packer_new(call->arena, call->result.type)};
    EACH (stage, routine->stages) {
        for (size_t row = 0; stage->kind == STAGE_TAKE && row < call->rows; row++)
            p.closed[row] |= limit_of(&p, stage, row) <= 0;
    }
    while (p.next_row < call->rows) {
        TRY(run_batch(&p));
        arena_reset(p.scratch);
    }
    arena_close(p.scratch);
    return true;
}

const Expr *pipeline_add(const Site *at, const Expr *source, StageKind kind, Lambda lambda) {
    static const Function function = {"a LINQ method", .kernel = pipeline_kernel, .required = 1};
    Type element = kind == STAGE_SELECT ? lambda.body->type : sequence_element(source->type);
    bool continues = source->kind == EXPR_CALL && source->function->kernel == pipeline_kernel;
    return routine_call(at, function, continues ? (const Routine *)source->function : NULL,
                        (Stage){.kind = kind, .lambda = lambda},
                        continues ? source->args : EXPRS(at->arena, source),
                        sequence_type(SHAPE_SEQUENCE, element));
}
