// What the whole process shares: threads, the memory limit, cancellation and warnings.
// Every function here may be called from any thread.
#pragma once

#include <stdatomic.h>

#include "base/diag.h"

// The vector instructions that kernels may use. Tests pass a lesser one.
typedef struct {
    bool avx2;  // With BMI1, BMI2, POPCNT and PCLMUL.
} Cpu;
Cpu cpu_probe(void);

// Large buffers, whose size the input decides, are counted against a limit.
typedef struct Budget Budget;
struct Budget {
    size_t limit;
    atomic_size_t used;
    Budget *shared;  // If not null, it does the counting, for several connections.
};

size_t budget_used(const Budget *budget);
// Takes `size` even if it does not fit.
void budget_force(Budget *budget, size_t size);
// False, with nothing taken, if `size` does not fit: the caller spills or fails.
MUST_USE bool budget_take(Budget *budget, size_t size);
void budget_return(Budget *budget, size_t size);
// Sets E_MEMORY, as in "not enough memory for `what`".
void budget_exhausted(const char *what, Diag *diag);

typedef struct {
    int threads;
    Cpu cpu;
    size_t memory_bytes;  // For DuckDB and `budget` together.
    Budget budget;        // The share of sources and sinks, set for each query.
    // Scripts are only bound: nothing may be staged in the lake, and an input file that is missing
    // is a warning.
    bool only_checks;
    atomic_bool cancelled;
    bool is_quiet;  // Warnings are dropped.
    void (*warn)(const char *message);
    // Takes the place of `warn`, for a connection that has a client.
    void (*warn_client)(void *client, const char *message);
    void *client;
} Runtime;

// Follows the machine and its cgroup.
void runtime_init(Runtime *runtime);
// Fails with E_CANCELLED after Ctrl-C. Long loops call it.
MUST_USE bool runtime_check(Runtime *runtime, Diag *diag);
void runtime_warn(Runtime *runtime, const char *format, ...) PRINTF_LIKE(2);

// Runs tasks 0 to count - 1, started in order, on up to `threads` threads, the caller's among
// them. `worker` is below `threads`, and its tasks never overlap. Stops at the first failure.
typedef bool Task(void *context, size_t index, int worker, Diag *diag);
MUST_USE bool runtime_parallel(Runtime *runtime, size_t count, Task *task, void *context,
                               Diag *diag);

int64_t clock_now_us(void);  // Since 1970.
double clock_seconds(void);  // Monotonic.
void random_bytes(void *out, size_t size);
Str random_uuid(Arena *arena);
