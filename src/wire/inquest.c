// Finds the failure that one reader of all files would have met. A vertex fails at the first bad
// row of its own share, but an earlier share may have one too, or rejects that pass the limit.
#include "bind/files/file_set.h"
#include "streams/streams.h"
#include "wire/internal.h"

typedef struct {
    Rel *scan;
    Str share;
    Ints wanted;  // T-SQL's rules reject a row only for these columns.
} Inquest;

static void wire_inquest(Wire *w, Inquest *i) {
    WIRE_STRUCT(Inquest, WIRE_AS(w, i->scan, wire_rel), WIRE_STR(w, i->share),
                WIRE_AS(w, i->wanted, wire_ints));
}

void scan_find_failure(Arena *arena, const Environment *environment, const Rel *scan, Strs shares,
                       Prober *prober, Diag *diag) {
    if (scan->kind != REL_EXTRACT || scan->files.format != FORMAT_TEXT || !prober ||
        diag->code == E_CANCELLED || diag->pos.script != scan->pos.script ||
        diag->pos.offset != scan->pos.offset)
        return;
    Inquest inquest = {.scan = (Rel *)scan};
    for (int i = 0; i < (int)scan->fields.count; i++) {
        if (scan->notes->live[i]) APPEND(arena, &inquest.wanted, i);
    }
    Strs errands = {0}, reports = {0};
    Diag found = {0};
    EACH (share, shares) {
        Wire *w = errand_writer(arena, ERRAND_INQUEST);
        inquest.share = *share;
        wire_inquest(w, &inquest);
        if (!wire_finish(w, PUSH(arena, &errands), &found)) return;
    }
    if (prober->run(prober, arena, errands, &reports, &found) &&
        !scan_finish(arena, environment, scan, reports, &(Source){0}, &found))
        *diag = found;
}

typedef struct {
    Source *source;
    Ints wanted;
} Reading;

static bool drop_rows(void *context, size_t index, int worker, Diag *diag) {
    (void)index, (void)worker;
    const Reading *r = context;
    Arena *arena = arena_open(NULL);
    Batch batch = {NEW_ARRAY(arena, Vector, r->wanted.count), r->wanted.count, 0};
    for (size_t i = 0; i < batch.column_count; i++) {
        Type type = r->source->columns.items[r->wanted.items[i]].type;
        batch.columns[i] = vector_new(arena, type, BATCH_ROWS);
    }
    void *lane = r->source->open_lane(r->source, r->wanted);
    bool ok;
    while ((ok = r->source->read(r->source, lane, &batch, &(int64_t){0}, diag)) && batch.rows) {
        for (Vector *v = batch.columns; v < batch.columns + batch.column_count; v++) {
            if (v->valid) memset(v->valid, 0xFF, BATCH_ROWS / 8);
        }
    }
    arena_close(arena);
    return ok;
}

bool answer_inquest(Wire *errand, const Environment *environment, Str *answer, Diag *diag) {
    Arena *arena = wire_arena(errand);
    Runtime *runtime = environment->runtime;
    Inquest inquest = {0};
    wire_inquest(errand, &inquest);
    Reading r = {.wanted = inquest.wanted};
    TRY(wire_finish(errand, NULL, diag) &&
        scan_take_share(arena, environment, inquest.scan, inquest.share, diag) &&
        open_file_source(arena, runtime, inquest.scan, &r.source, diag));
    // Only the text reader's lanes agree on which failure is the first.
    size_t lanes = inquest.scan->files.set->extractor ? 1 : (size_t)runtime->threads;
    Diag failure = {0};
    bool ok = runtime_parallel(runtime, lanes, drop_rows, &r, &failure);
    TRY(runtime_check(runtime, diag) && r.source->finish(r.source, diag));
    *answer = write_report(arena, inquest.scan, r.source, ok ? NULL : &failure);
    return true;
}
