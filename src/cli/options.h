// The command line.
#pragma once

#include "cli/results.h"
#include "exec/connection.h"

typedef enum {
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_RUN,
    COMMAND_SQL,
    COMMAND_CHECK,
    COMMAND_INFER
} Command;

typedef struct {
    Command command;
    Strs arguments;
    ConnectionOptions connection;
    bool has_dialect, syntax_only;
    Dialect dialect;
    ResultFormat format;
    const char *stats_path;
} Options;

extern const char usage_text[];

// `--threads` and `--memory` go into `runtime`.
MUST_USE bool options_parse(Arena *arena, int argc, char **argv, Runtime *runtime, Options *out,
                            Diag *diag);
