#include <limits.h>

#include "plan/passes.h"
#include "wire/internal.h"

int scan_most_shares(const Rel *scan) {
    uint64_t most = scan->kind == REL_TABLE ? table_most_shares(scan) : files_most_shares(scan);
    return (int)MIN(MAX(most, 1), INT_MAX);
}

bool scan_shares(Arena *arena, const Environment *environment, const Rel *scan, Sharing sharing,
                 int vertices, Prober *prober, Strs *out, Diag *diag) {
    size_t count = sharing == SHARE_ALL ? 1 : (size_t)vertices;
    WireEnd *end = wire_end_for(arena, environment);
    Wire **writers = NEW_ARRAY(arena, Wire *, count);
    for (size_t i = 0; i < count; i++) writers[i] = wire_writer(arena, end);
    if (scan->kind == REL_TABLE) {
        write_table_shares(arena, scan, sharing, count, writers);
    } else {
        TRY(diag_at(diag, scan->pos, write_file_shares(arena, scan, prober, count, writers, diag)));
    }
    *out = (Strs){0};
    for (size_t i = 0; i < count; i++) TRY(wire_finish(writers[i], PUSH(arena, out), diag));
    while (out->count < (size_t)vertices) APPEND(arena, out, out->items[0]);
    return true;
}

bool scan_take_share(Arena *arena, const Environment *environment, Rel *scan, Str share,
                     Diag *diag) {
    Wire *w = wire_reader(arena, wire_end_for(arena, environment), share);
    notes_of(arena, scan);
    return diag_at(
        diag, scan->pos,
        scan->kind == REL_TABLE ? take_table_share(w, scan, diag) : take_file_share(w, scan, diag));
}

Wire *errand_writer(Arena *arena, ErrandKind kind) {
    Wire *w = wire_writer(arena, CLONE(arena, (WireEnd){.arena = arena}));
    WIRE_NUMBER(w, kind);
    return w;
}

bool scan_run_errand(Arena *arena, const Environment *environment, Str errand, Str *answer,
                     Diag *diag) {
    Wire *w = wire_reader(arena, wire_end_for(arena, environment), errand);
    ErrandKind kind = ERRAND_PROBES;
    WIRE_NUMBER(w, kind);
    return kind == ERRAND_PROBES ? answer_probes(w, answer, diag)
                                 : answer_inquest(w, environment, answer, diag);
}
