// The body of `tarn vertex`: runs one vertex's part of a job, as its task's pipe describes it.
#pragma once

#include "base/runtime.h"

// A failure of the job goes to the coordinator. This fails only if there is no one to tell.
MUST_USE bool vertex_run(Arena *arena, Runtime *runtime, Diag *diag);
