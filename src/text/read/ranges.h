// Cuts a file into ranges that can be read apart, and together give the rows and line numbers that
// one reader would. No place in a file shows by itself that a row starts there, since a quote may
// be open. So each stretch of the file is probed from a guessed start, and a guess counts only if
// the probe before it, whose own start is known by then, ended at that very byte. Otherwise the
// stretch is probed again from where that one did end.
#pragma once

#include "text/read/input.h"

typedef struct {
    const TextFile *file;
    uint64_t from, to;
    bool cuts;  // A range should end near `to`.

    // What it found: the starts of the rows that are unfinished at `from` and at `to`.
    enum { PROBE_FAILED, PROBE_IN_HEADER, PROBE_DONE } result;
    uint64_t begin, end;
    int64_t lines;  // Between those.
} Probe;
typedef LIST(Probe) Probes;

// A shorter range is not worth a reader.
uint64_t least_range_bytes(const TextInput *input);

// Adds those that lead from the file's last cut, or its start, to one near `offset`.
void probes_add_cut(Arena *arena, const TextInput *input, const TextFile *file, uint64_t offset,
                    Probes *probes);
// Any process may run any of them. It fails only if it is cancelled: what is wrong with a file is
// for its reader to tell.
MUST_USE bool probes_run(Runtime *runtime, const TextInput *input, Probes probes, Diag *diag);
// Takes all of one file's probes, if it has any, and adds its ranges to `out`. They are fewer than
// asked for where a row is very long, or the file is packed or has an encoding of varying width.
MUST_USE bool probes_divide(Arena *arena, Runtime *runtime, const TextInput *input,
                            const TextFile *file, Probes probes, TextFiles *out, Diag *diag);
