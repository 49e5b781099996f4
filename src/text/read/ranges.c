#include "text/read/ranges.h"

#include "text/read/chunk.h"

enum {
    LEAST_RANGE_CHUNKS = 4,
    PROBE_CHUNKS = 64,
    WIDEST_UNIT_BYTES = 4,  // Probes start and end between the units of any encoding.
};

uint64_t least_range_bytes(const TextInput *input) {
    return LEAST_RANGE_CHUNKS * input_chunk_bytes(input);
}

static uint64_t between_units(uint64_t offset) { return offset - offset % WIDEST_UNIT_BYTES; }

void probes_add_cut(Arena *arena, const TextInput *input, const TextFile *file, uint64_t offset,
                    Probes *probes) {
    const Probe *last = probes->count ? &probes->items[probes->count - 1] : NULL;
    uint64_t from = last && last->file == file ? last->to : 0, least = least_range_bytes(input);
    offset = between_units(offset);
    if (offset < from + least || offset + least > file->size) return;
    while (from < offset) {
        uint64_t to = MIN(from + PROBE_CHUNKS * input_chunk_bytes(input), offset);
        APPEND(arena, probes, (Probe){file, from, to, .cuts = to == offset});
        from = to;
    }
}

// Takes a row to start at the probe's `begin`, and scans on to its `to`.
static bool scan_stretch(Chunker *chunker, Probe *probe, Diag *diag) {
    TextFile stretch = *probe->file;
    stretch.range = (TextRange){.from = probe->begin, .to = probe->to};
    Cursor cursor = {.file = &stretch, .only_probes = true};
    Chunk chunk;
    chunk_init(&chunk, &chunker->runtime->budget);
    Diag ignored;
    bool ok = true;
    while (ok && !cursor.exhausted) {
        ok = runtime_check(chunker->runtime, &ignored) &&
             chunk_claim(chunker, &cursor, &chunk, &ignored) &&
             chunk_load(chunker, &chunk, &ignored);
    }
    probe->result = !ok ? PROBE_FAILED : cursor.rows_to_skip > 0 ? PROBE_IN_HEADER : PROBE_DONE;
    if (ok) probe->end = probe->to - decoder_stored_size(cursor.decoder, buffer_str(&cursor.carry));
    probe->lines = cursor.lines;
    cursor_close(&cursor);
    chunk_free(&chunk);
    return runtime_check(chunker->runtime, diag);
}

typedef struct {
    TextInput input;
    Chunker chunker;
    Probes probes;
} Probing;

static bool probing_open(Arena *arena, Runtime *runtime, const TextInput *input, Probing *out,
                         Diag *diag) {
    *out = (Probing){.input = *input};
    return chunker_open(arena, &out->chunker, runtime, &out->input, diag);
}

// A scan that starts anywhere mostly falls into step within a row or two, so a chunk ahead will do.
static bool run_probe(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    Probing *p = context;
    Probe *probe = &p->probes.items[index];
    if (probe->from) {
        Probe lead = {probe->file, .to = probe->from,
                      .begin = between_units(probe->from - p->chunker.chunk_bytes)};
        TRY(scan_stretch(&p->chunker, &lead, diag));
        if (lead.result != PROBE_DONE) return true;
        probe->begin = lead.end;
    }
    return scan_stretch(&p->chunker, probe, diag);
}

bool probes_run(Runtime *runtime, const TextInput *input, Probes probes, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Probing p;
    bool ok = probing_open(arena, runtime, input, &p, diag);
    p.probes = probes;
    ok = ok && runtime_parallel(runtime, probes.count, run_probe, &p, diag);
    arena_close(arena);
    return ok;
}

bool probes_divide(Arena *arena, Runtime *runtime, const TextInput *input, const TextFile *file,
                   Probes probes, TextFiles *out, Diag *diag) {
    TextFile rest = *file;
    TextRange known = {0};  // From the last start of a row that is sure.
    Probing p;
    if (probes.count) TRY(probing_open(arena, runtime, input, &p, diag));
    EACH (probe, probes) {
        if (probe->from && (probe->result == PROBE_FAILED || probe->begin != known.from)) {
            probe->begin = known.from;
            TRY(scan_stretch(&p.chunker, probe, diag));
        }
        if (probe->result == PROBE_FAILED) break;
        if (probe->result == PROBE_IN_HEADER) continue;
        known = (TextRange){.from = probe->end, .lines = known.lines + probe->lines};
        if (!probe->cuts || known.lines == rest.range.lines) continue;
        rest.range.to = known.from;
        APPEND(arena, out, rest);
        rest.range = known;
    }
    APPEND(arena, out, rest);
    return true;
}
