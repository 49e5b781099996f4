// The command line.
#pragma once

#include "cli/results/results.h"
#include "exec/connection.h"

typedef struct Command Command;

typedef struct {
    const Command *command;
    Strs arguments;
    Settings own;  // The command's own options, as they were given.

    ConnectionOptions connection;
    bool has_dialect;
    Dialect dialect;
    ResultFormat format;
    const char *stats_path, *report_path;
} Options;

// `--threads` and `--memory` go into `runtime`.
MUST_USE bool options_parse(Arena *arena, int argc, char **argv, Runtime *runtime, Options *out,
                            Diag *diag);

// The last value of one of the command's own options: "" for a flag, and null if it is not given.
const char *given_text(const Options *options, const char *name);
// Each value of one that may be repeated.
Strs given_list(Arena *arena, const Options *options, const char *name);
// These leave `*out` as it is if the option is not given.
MUST_USE bool given_integer(const Options *options, const char *name, int64_t least, int64_t most,
                            int64_t *out, Diag *diag);
MUST_USE bool given_time(const Options *options, const char *name, int64_t *out_us, Diag *diag);
