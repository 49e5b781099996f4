// Describes a job's plan, without running it.
#pragma once

#include "exec/internal.h"

// Gives a result set with a row for each step, indented under the step that takes its rows.
MUST_USE bool explain_job(Work *work, Job *job, Diag *diag);
