// What a connection's jobs read, moved and wrote.
#pragma once

#include <stdio.h>

#include "base/diag.h"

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

typedef enum { STEP_EXTRACT, STEP_SCAN, STEP_EXCHANGE, STEP_OUTPUT, STEP_INSERT } StepKind;

typedef struct {
    StepKind kind;
    Str name;  // A table, a file (the first of several), or how rows are exchanged.
    Pos pos;
    uint64_t counts[COUNTERS];
} Step;

typedef struct {
    const Script *script;
    bool succeeded;
    double seconds;
    LIST(Step) steps;
} JobRecord;

typedef struct {
    LIST(JobRecord) jobs;
} Record;

// Writes one JSON object, and is false if that fails.
MUST_USE bool record_write_json(const Record *record, FILE *out);
