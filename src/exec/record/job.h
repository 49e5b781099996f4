// How a running job adds to its connection's record.
#pragma once

#include "engine/profile.h"
#include "exec/record.h"

typedef struct Work Work;

typedef enum { STEP_EXTRACT, STEP_SCAN, STEP_EXCHANGE, STEP_OUTPUT, STEP_INSERT } StepKind;

typedef struct {
    StepKind kind;
    Str name;  // A table, a file or pattern, or how rows are exchanged.
    Pos pos;
    uint64_t counts[COUNTERS];
} Step;

// All of it lives in the job's arena.
typedef struct {
    LIST(Step) steps;
    uint64_t signature;  // Equal for the runs of one statement; 0 until it has a plan.
    json_t *graph;       // Its stages and all that goes with them; null if they are not wanted.
    size_t queries;
    size_t first_change;  // Its place among the transaction's changes to lineage.
} JobRecord;

// What has passed a source or a sink.
typedef struct {
    atomic_uint_fast64_t rows, nanoseconds;
    atomic_uint_fast64_t rows_encoded;  // By a table's writer.
    uint64_t counts[COUNTERS];          // Once its pipeline is done.
} Meter;

// Of one plan.
typedef struct {
    const Job *job;
    const Plan *plan;
    bool in_detail;  // The plan's stages will be described.
    size_t pipelines_done;
    Meter *sources;               // By node.
    NodeProfile *profiles;        // By node.
    Meter *sinks;                 // By outlet.
    uint64_t *spilled_bytes;      // By pipeline.
    double *seconds;              // By pipeline.
    Str *scan_reports;            // By node, on a vertex; otherwise null.
    struct Fragment **fragments;  // Null unless it runs on Spark.
    size_t fragment_count;
} Measures;

// job.c
void job_record_begin(Work *work);
Measures *measures_open(Arena *arena, const Job *job, const Plan *plan);
Measures *job_record_plan(Work *work, const Job *job, const Plan *plan);
// After the plan has run, or failed, or in place of that.
void job_record_measures(Work *work, const Measures *measures);
// `failure` is null if it succeeded.
void job_record_end(Work *work, const Diag *failure);
// The plan as a tree, which adds nothing to the record.
Str plan_text(Work *work, const Job *job, const Plan *plan);

// steps.c
void add_read_steps(Work *work, const Measures *measures, const Pipeline *pipeline);
void add_write_steps(Work *work, const Measures *measures, const Pipeline *pipeline);

// meter.c: these count and time what passes. Only the inner endpoint is to be finished.
Source *metered_source(Arena *arena, Source *source, Meter *meter);
Sink *metered_sink(Arena *arena, Sink *sink, Meter *meter);
Meter *write_meter(const Measures *measures, const Write *write);
void meter_add_time(Meter *meter, double start_seconds);

// progress.c
void progress_begin_plan(Work *work, Measures *measures);
// Says whether DuckDB is running the pipeline's query, with its own measuring on.
void progress_watch_engine(Work *work, bool watches);
// For a plan that runs elsewhere.
void progress_reach(Work *work, double fraction);
void progress_begin_writing(Work *work);
void progress_end_pipeline(Work *work);
void progress_end_plan(Work *work);

// feeds.c
void feeds_commit(Work *work);
// Drops what the job has done to tables since its last plan, as it will be undone.
void feeds_forget(Work *work);
