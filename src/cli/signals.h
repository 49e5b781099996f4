// Turns Ctrl-C, SIGTERM and SIGHUP into a call on a thread of its own.
#pragma once

#include "base/diag.h"

// Gives false to have the process ended at once, which the lake survives.
typedef bool OnStopSignal(void *context, int signal);

// Listens until `arena` closes. Threads that were started before this must block the signals.
MUST_USE bool signals_listen(Arena *arena, OnStopSignal *handle, void *context, Diag *diag);
