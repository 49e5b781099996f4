// What the files of `record` share.
#pragma once

#include <pthread.h>

#include "base/amounts.h"
#include "base/printable.h"
#include "catalog/watch.h"
#include "delta/json_tree.h"
#include "exec/internal.h"
#include "exec/progress.h"
#include "plan/wording.h"

enum { RECORD_FORMAT = 1 };

// What other threads may look at.
typedef struct {
    pthread_mutex_t lock;  // Guards the rest, and the measures' `pipelines_done`.
    Progress progress;     // Without the running pipeline.
    Measures *measures;    // Null between plans.
    bool is_elsewhere;     // The plan runs on Spark, and its fraction is told.
    Store *store;
    Engine *engine;          // Null unless it can tell how far its query is.
    double engine_fraction;  // The latest that it told.
    uint64_t first_byte;     // The store's count when the pipeline began.
} Gauge;

// Of one command.
typedef struct {
    int64_t start_us;
    double start_seconds, end_seconds;  // The second is 0 until it has ended.
    json_t *scripts, *jobs, *error;
    json_t *statements;  // By signature: how many jobs it has, and the last of them.
    size_t current_script, text_bytes, jobs_left_out;
    size_t weight;  // Roughly, the objects in its jobs.
    bool wrote, has_parameters;
} Contents;

// Changes to lineage, each an array of the events that one plan or statement caused together.
typedef struct {
    json_t *events;     // Of the change that is being made.
    json_t *pending;    // Not yet committed.
    json_t *due;        // Not yet saved.
    json_t *temporary;  // The lineage of tables that are not in the lake, by name.
    const Transaction *shared;
    double saved_seconds;
} Feeds;

struct Record {
    Watcher watcher;  // First, so that its callback can find the rest.
    Arena *arena;     // Holds the contents.
    Contents contents;
    Feeds feeds;
    Gauge gauge;
    const Runtime *runtime;
};

// A plan, while it is being described.
typedef struct {
    Arena *arena;
    Work *work;
    const Measures *measures;
    Stages stages;
    json_t *graph;
    size_t first_id;  // Of its stages.
    json_t *advised;  // A set: the advice that has been given.
} Sketch;

// record.c
// Starts a command's record, unless one is under way.
void record_start(Record *record);
void json_set_text(json_t *object, const char *key, Str text);  // Leaves out an empty one.
void json_set_count(json_t *object, const char *key, uint64_t count);
json_t *texts_json(Strs texts);
Str time_text(Arena *arena, int64_t us);
extern const char *const counter_names[COUNTERS];
json_t *counts_json(const uint64_t counts[COUNTERS]);

// scripts.c
void add_script(Record *record, const Script *script, bool is_tsql);
// Puts in `script`, `script_index` and `line`.
void put_place(Record *record, json_t *object, Pos pos);
// The line of the job's own script that led to `pos`. `job` may be null.
int job_line(Work *work, const Job *job, Pos pos);
json_t *error_json(const Record *record, const Diag *diag);
// The start of the statement at `pos`.
Str statement_title(Arena *arena, Pos pos);

// graph.c: adds the plan's stages, edges, tables and advice to the graph's lists.
json_t *graph_open(Arena *arena);
void describe_plan(Work *work, const Measures *measures, json_t *graph, size_t first_query);
static inline size_t stage_id(const Sketch *d, const Stage *stage) {
    return d->first_id + (size_t)(stage - d->stages.items);
}
static inline json_t *stage_json(const Sketch *d, const Stage *stage) {
    return json_array_get(json_object_get(d->graph, "stages"), stage_id(d, stage) - 1);
}
static inline bool stage_has_run(const Sketch *d, const Stage *stage) {
    return stage->pipeline < d->measures->pipelines_done;
}

// figures.c: gives the stages and edges, which are in the graph, their rows, bytes and time.
void add_figures(const Sketch *d, size_t first_edge);

// waves.c: adds the waves, if the plan ran on Spark.
void add_waves(const Sketch *d);

// tables.c
// "table", "file" or "remote"; null for any other node.
const char *scan_kind(const Rel *rel);
// Both give the graph's entry for the table, if they have added one; else null.
const json_t *describe_read(const Sketch *d, const Rel *scan);
const json_t *describe_write(const Sketch *d, const Stage *stage);

// advice.c. `table` is the entry of the stage's table, or null.
void advise_on_stage(const Sketch *d, const Stage *stage, const json_t *table);
void add_advice(const Sketch *d, const Stage *stage, const char *kind, Str message, Str hint);
// join_advice.c
void advise_on_join(const Sketch *d, const Stage *stage);

// tree.c: `advised` is the set of advice that has been printed, which is not said again.
void add_job_tree(Builder *out, const json_t *job, json_t *advised);

// progress.c
void progress_end_job(Gauge *gauge, const uint64_t totals[COUNTERS]);

// feeds.c
void feeds_open(Record *record, Arena *arena);
void feeds_begin(Work *work);
void feeds_add_plan(Work *work, const Measures *measures);
void feeds_end(Work *work, bool ok);
// The events that the catalog does not know.
enum { TABLE_FED = LAKE_COMMITTED + 1 };
// lineage.c: applies the changes that are due.
void lineage_save(Connection *c);
// past.c
MUST_USE bool past_job_save(Store *store, const Record *record, Diag *diag);
