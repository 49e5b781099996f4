// Linked into tarn around `run_plan`. Before a plan runs, each of its nodes goes to bytes and back,
// and must then give the same bytes again; each scan is also divided. The file that ROUND_TRIP_LOG
// names gets a line for each node: "sent", or why it stays.
#include <stdio.h>
#include <stdlib.h>

#include "exec/internal.h"
#include "wire/shares.h"

enum { VERTICES = 3 };

bool real_run_plan(Work *work, const Job *job, const Plan *plan,
                   Diag *diag) __asm__("__real_run_plan");
bool checked_run_plan(Work *work, const Job *job, const Plan *plan,
                      Diag *diag) __asm__("__wrap_run_plan");

static bool write_node(WireEnd *end, Rel *node, Str *out, Diag *diag) {
    Wire *w = wire_writer(end->arena, end);
    wire_rel(w, &node);
    return wire_finish(w, out, diag);
}

static bool read_node(WireEnd *end, Str bytes, Rel **out, Diag *diag) {
    Wire *w = wire_reader(end->arena, end, bytes);
    *out = NULL;
    wire_rel(w, out);
    return wire_finish(w, NULL, diag);
}

static bool send_node(Arena *arena, const Environment *environment, const Rel *node, Diag *diag) {
    WireEnd *vertex = wire_end_for(arena, environment);
    Rel alone = *node, *copy;
    alone.inputs = (Rels){0};
    Str bytes, again;
    TRY(write_node(wire_end_for(arena, environment), &alone, &bytes, diag) &&
        read_node(vertex, bytes, &copy, diag) && write_node(vertex, copy, &again, diag));
    if (!str_equal(bytes, again)) return FAIL(diag, E_CORRUPT, node->pos, "the bytes differ");
    Strs shares = {0};
    if (node->kind == REL_TABLE || node->kind == REL_EXTRACT)
        TRY(scan_shares(arena, environment, node, SHARE_EVENLY, VERTICES, NULL, &shares, diag));
    EACH (share, shares)
        TRY(read_node(vertex, bytes, &copy, diag) &&
            scan_take_share(arena, environment, copy, *share, diag));
    return true;
}

bool checked_run_plan(Work *work, const Job *job, const Plan *plan, Diag *diag) {
    const char *path = getenv("ROUND_TRIP_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log) abort();
    setlinebuf(log);
    EACH (pipeline, plan->pipelines) {
        EACH (node, pipeline->nodes) {
            Arena *arena = arena_open(NULL);
            const char *reason = node_stays(&work->environment, *node);
            if (reason) {
                fprintf(log, "stays: %s\n", reason);
            } else if (send_node(arena, &work->environment, *node, diag)) {
                fputs("sent\n", log);
            } else {
                fprintf(log, "FAILED: %s\n", diag->message);
            }
            arena_close(arena);
        }
    }
    fclose(log);
    return real_run_plan(work, job, plan, diag);
}
