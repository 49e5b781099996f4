// Has vertices probe for the starts of rows, where one machine would take too long to.
#include "wire/internal.h"

enum { PROBES_AT_ONCE = 16 };

static void wire_finding(Wire *w, Probe *p) {
    WIRE_NUMBER(w, p->result);
    WIRE_NUMBER(w, p->begin);
    WIRE_NUMBER(w, p->end);
    WIRE_NUMBER(w, p->lines);
}

static void wire_probe(Wire *w, Probe *p) {
    WIRE_STRUCT(Probe, WIRE_POINTER(w, p->file, wire_text_file), WIRE_NUMBER(w, p->from),
                WIRE_NUMBER(w, p->to), WIRE_OMIT(p->cuts), WIRE_OMIT(p->result),
                WIRE_OMIT(p->begin), WIRE_OMIT(p->end), WIRE_OMIT(p->lines));
}

static void wire_errand(Wire *w, TextInput *input, Probes *probes) {
    wire_columns(w, &input->columns);
    wire_text_input(w, input, input->columns.count);
    WIRE_LIST(w, *probes, wire_probe);
}

static Probes errand_at(Probes all, size_t number) {
    size_t first = number * PROBES_AT_ONCE;
    return (Probes){all.items + first, MIN(all.count - first, PROBES_AT_ONCE), 0};
}

bool run_probes(Arena *arena, Runtime *runtime, const TextInput *input, Prober *prober,
                Probes probes, Diag *diag) {
    uint64_t bytes = 0;
    EACH (probe, probes) bytes += probe->to - probe->from;
    if (!bytes) return true;
    if (!prober || bytes < prober->least_bytes) return probes_run(runtime, input, probes, diag);
    WireEnd *end = CLONE(arena, (WireEnd){.arena = arena});
    Strs errands = {0}, answers = {0};
    while (errands.count * PROBES_AT_ONCE < probes.count) {
        Wire *w = errand_writer(arena, ERRAND_PROBES);
        Probes some = errand_at(probes, errands.count);
        wire_errand(w, (TextInput *)input, &some);
        TRY(wire_finish(w, PUSH(arena, &errands), diag));
    }
    TRY(prober->run(prober, arena, errands, &answers, diag));
    assert(answers.count == errands.count);
    for (size_t i = 0; i < answers.count; i++) {
        Wire *w = wire_reader(arena, end, answers.items[i]);
        Probes some = errand_at(probes, i);
        EACH (probe, some) wire_finding(w, probe);
        TRY(wire_finish(w, NULL, diag));
    }
    return true;
}

bool answer_probes(Wire *errand, Str *answer, Diag *diag) {
    TextInput input = {0};
    Probes probes = {0};
    wire_errand(errand, &input, &probes);
    TRY(wire_finish(errand, NULL, diag) &&
        probes_run(wire_end(errand)->runtime, &input, probes, diag));
    Wire *w = wire_writer(wire_arena(errand), wire_end(errand));
    EACH (probe, probes) wire_finding(w, probe);
    return wire_finish(w, answer, diag);
}
