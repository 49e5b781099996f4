// cluster: has Spark run a graph of tasks, each of which is one `tarn vertex` process. Owns
// spark-submit, the driver, shipping the program, and both ends of a task's pipe. Knows nothing of
// plans or rows: all that it carries is bytes, which it does not compress.
// Invariants:
//   1. The parcels that reach a task or the caller come from exactly one attempt of each sender.
//   2. Parcels are in order by sender, and then as they were sent.
//   3. A task's own error ends the graph with that diagnostic. A lost task is run again.
//   4. The caller gets no parcel until every task has succeeded.
#pragma once

#include "base/runtime.h"

// Parcels travel best at 64 KB to 4 MB each.
enum { MOST_PARCEL_BYTES = 1 << 30 };

typedef enum {
    INFLOW_SHUFFLE,    // Task i of n gets the parcels whose part, modulo n, is i.
    INFLOW_BROADCAST,  // Every task gets every parcel.
} InflowKind;

// One of a wave's numbered outputs. Any number of waves may read it, and the caller too.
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

// Tasks that run one program, or else parcels that the caller supplies, as sender 0.
typedef struct {
    Str name;              // For Spark's pages.
    Str program;           // The same for each task.
    Strs assignments;      // One for each task; none if the wave is `supplied`.
    LIST(Inflow) inflows;  // From earlier waves.
    Parcels supplied;
    // A second attempt may send other rows, or send them to other parts, so those who took the
    // first run again. Another order, or other parcels of the same rows, need not be declared.
    bool varies;
} Wave;
typedef LIST(Wave) Waves;

// Takes what is sent to the `collected` ports, one port after another. `bytes` is borrowed.
typedef struct Collector Collector;
struct Collector {
    LIST(Port) collected;
    bool (*take)(Collector *collector, Port from, int task, Str bytes, Diag *diag);
    // If not null, it is given a task's failure, which has no position, with its borrowed note.
    void (*failed)(Collector *collector, int wave, Str note, Diag *diag);
    // If not null, it is told now and then how many of a wave's tasks are done.
    void (*advanced)(Collector *collector, int wave, int tasks_done);
    uint64_t shuffled_bytes;  // Set by `cluster_run`: all that went from one wave to another.
};

typedef struct Cluster Cluster;
// Starts nothing until a graph needs it. The driver ends with `arena`, or with this process.
Cluster *cluster_open(Arena *arena, Runtime *runtime);
// How many tasks can run at once.
MUST_USE bool cluster_slots(Cluster *cluster, int *out, Diag *diag);
// Names a place that the next graph's tasks use. For a URL they get this process's credentials, if
// those can be sent safely. For an absolute path, a worker that does not see it is an error; a file
// that was just made also tells a shared folder from another of the same name.
void cluster_share(Cluster *cluster, Str place);
// Stops Spark's jobs when the runtime is cancelled.
MUST_USE bool cluster_run(Cluster *cluster, Waves waves, Collector *collector, Diag *diag);

// Holds a driver open at `socket_path` for other commands, until the runtime is cancelled. `ready`
// is called once it listens.
MUST_USE bool cluster_stand(Arena *arena, Runtime *runtime, const char *socket_path,
                            bool (*ready)(const char *log_path, Diag *diag), Diag *diag);
// A line for the program and for each library that a worker needs: a hash, its name and its path.
MUST_USE bool cluster_libraries(Arena *arena, Str *out, Diag *diag);

// The other end, inside `tarn vertex`. All that a task receives is mapped from a local file before
// it starts, takes none of its memory, and may be read in any order until `arena` closes.
typedef struct {
    int sender;
    Str bytes;  // Aligned to 16 bytes, and followed by 64 that may be read.
} Received;
typedef LIST(Received) Receiveds;

typedef struct TaskPipe TaskPipe;
// Sets the runtime's threads and memory to the task's. TMPDIR is a folder of the task's own.
MUST_USE bool task_open(Arena *arena, Runtime *runtime, TaskPipe **out, Str *program,
                        Str *assignment, Diag *diag);
Receiveds task_inflow(const TaskPipe *task, size_t inflow);
// From any thread. What no one reads is dropped.
MUST_USE bool task_send(TaskPipe *task, Parcel parcel, Diag *diag);
// `failure` is null for success. `note` goes with it, and may say where it is in a script.
void task_end(TaskPipe *task, const Diag *failure, Str note);
