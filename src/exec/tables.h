// Opens what reads and changes a table's files.
#pragma once

#include "engine/engine.h"

// A scan by tarn's own reader.
MUST_USE bool open_table_source(Arena *arena, Runtime *runtime, Store *store, const Rel *scan,
                                Source **out, Diag *diag);
FileScanner *open_file_scanner(Arena *arena, Engine *engine);
MUST_USE bool open_change_sink(Arena *arena, Runtime *runtime, Engine *engine, ChangeTarget target,
                               Sink **out, Diag *diag);
