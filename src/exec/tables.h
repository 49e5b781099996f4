// Runs a scan of a table with tarn's own reader.
#pragma once

#include "plan/plan.h"

MUST_USE bool open_table_source(Arena *arena, Runtime *runtime, Store *store, const Rel *scan,
                                Source **out, Diag *diag);
