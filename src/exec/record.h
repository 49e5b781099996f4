// What a command's jobs read, moved and wrote. docs/jobs.md defines the JSON.
// Invariants:
//   1. A record's size is bounded, however many jobs run. Its totals count them all.
//   2. It holds no secret that a message would hide.
#pragma once

#include <jansson.h>

#include "base/runtime.h"

typedef enum {
    ROWS_READ,
    FILES_READ,
    PARTITIONS_READ,
    BUCKETS_READ,
    EXCHANGES,
    ROWS_WRITTEN,
    FILES_WRITTEN,
    BYTES_WRITTEN,
    ROWS_REJECTED,
    COUNTERS
} Counter;

typedef struct Record Record;
struct Connection;

Record *record_open(Arena *arena, const Runtime *runtime);
// Comes before the script's jobs. After the end of a command it starts the next one's record.
void record_begin_script(Record *record, const Script *script, bool is_tsql);
// The same for a call with parameters, whose values stay out of the record, also in its errors.
void record_begin_call(Record *record, const Script *script);
// Passes `ok` on, and keeps the command's first failure.
bool record_end_script(Record *record, bool ok, const Diag *diag);
// Saves the record and the lineage in the lake, if the command has written there. What cannot be
// saved is a warning.
void connection_end_command(struct Connection *c);
// From now on the connection binds and plans its scripts for the record, and changes nothing.
MUST_USE bool connection_only_explains(struct Connection *c, Diag *diag);

json_t *record_json(const Record *record);                 // A new reference.
Str record_json_text(Arena *arena, const json_t *record);  // Indented, with a line end.
// Each job's stages as a tree, with its advice.
Str record_text(Arena *arena, const json_t *record);
