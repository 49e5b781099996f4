// Some inserts must know all of their rows before they write any: to give out IDENTITY values with
// no gap and no repeat, or to choose a RANGE table's boundaries. Their rows go to spools first, and
// a second job takes them from there.
#pragma once

#include "bind/bind.h"

typedef struct Detours Detours;

// Changes such writes, before the job is planned. `*out` is null if there is none.
MUST_USE bool detours_begin(Environment *environment, Job *job, Detours **out, Diag *diag);
// Once that job has run, gives the second, which may have no writes.
MUST_USE bool detours_end(Detours *detours, Job *out, Diag *diag);
