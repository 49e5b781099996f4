// Writes a job record where --stats and --report ask.
#pragma once

#include "cli/options.h"

// Comes before the work, so that a wrong path costs nothing. It leaves the files as they are.
MUST_USE bool record_files_check(const Options *options, Diag *diag);
MUST_USE bool record_files_write(const Options *options, const json_t *record, Diag *diag);
// Ends the connection's command, and writes its record whether or not the work was `ok`, whose
// failure comes first.
MUST_USE bool record_files_finish(const Options *options, Connection *c, bool ok, Diag *diag);
// To standard output: as JSON under --format json, and otherwise as trees.
MUST_USE bool record_print(Arena *arena, const Options *options, const json_t *record, Diag *diag);
