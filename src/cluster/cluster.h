// cluster: has Spark run a graph of tasks, each of which is one `tarn vertex` process. Owns
// spark-submit, the driver, shipping the program, and both ends of a task's pipe. Knows nothing of
// plans or rows: all that it carries is bytes.
// Invariants:
//   1. The parcels that reach a task or the caller come from exactly one attempt of each sender.
//   2. Parcels arrive by input, then by sender, and then in the order that they were sent.
//   3. A task's own error ends the graph with that diagnostic. A lost task is run again.
#pragma once

#include "base/runtime.h"

typedef enum {
    INFLOW_SHUFFLE,    // TaskPipe i gets the parcels that were sent to part i.
    INFLOW_BROADCAST,  // Every task gets every parcel.
} InflowKind;

// One of a wave's numbered outputs.
typedef struct {
    int wave, port;
} Port;

typedef struct {
    int port, part;
    Str bytes;
} Parcel;
typedef LIST(Parcel) Parcels;

typedef struct {
    Port from;
    InflowKind kind;
} Inflow;

// Tasks that run one program, or else parcels that the caller supplies.
typedef struct {
    Str name;          // For Spark's pages.
    Str program;       // The same for each task.
    Strs assignments;  // One for each task; none if the wave is `supplied`.
    LIST(Inflow) inflows;  // From earlier waves.
    Parcels supplied;
    bool varies;  // A second attempt may send other rows, so those who took the first run again.
} Wave;
typedef LIST(Wave) Waves;

// Takes what is sent to the `collected` ports, one port after another. `bytes` is borrowed.
typedef struct Collector Collector;
struct Collector {
    LIST(Port) collected;
    bool (*take)(Collector *collector, Port from, int task, Str bytes, Diag *diag);
};

typedef struct Cluster Cluster;
// Starts nothing until a graph needs it. The driver ends with `arena`, or with this process.
Cluster *cluster_open(Arena *arena, Runtime *runtime);
// How many tasks can run at once.
MUST_USE bool cluster_slots(Cluster *cluster, int *out, Diag *diag);
MUST_USE bool cluster_run(Cluster *cluster, Waves waves, Collector *collector, Diag *diag);

// The other end, inside `tarn vertex`.
typedef struct TaskPipe TaskPipe;
MUST_USE bool task_open(Arena *arena, TaskPipe **out, Str *program, Str *assignment, Diag *diag);
// The next parcel, good until the next call. `*inflow` is -1 after the last.
MUST_USE bool task_receive(TaskPipe *task, int *inflow, int *sender, Str *bytes, Diag *diag);
// From any thread, also before all parcels have been received.
MUST_USE bool task_send(TaskPipe *task, Parcel parcel, Diag *diag);
// `failure` is null for success.
void task_end(TaskPipe *task, const Diag *failure);
