// Prints what `tarn check` found: each script with its findings, and then a summary by cause.
#pragma once

#include "exec/check/check.h"

// Fails with the totals if some script does not run.
MUST_USE bool print_check_summary(Arena *arena, CheckedScripts scripts, bool as_json, Diag *diag);
