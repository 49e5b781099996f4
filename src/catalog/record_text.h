// A record of the lake's log as JSON. docs/format.md lists its members.
#pragma once

#include "catalog/journal.h"

// The arena owns it.
json_t *record_to_json(Arena *arena, const JournalRecord *record);
// `out->number` is set already. `path` is for messages.
MUST_USE bool record_from_json(Arena *arena, const json_t *json, Str path, JournalRecord *out,
                               Diag *diag);
