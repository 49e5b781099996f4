// Starts the driver with the user's spark-submit, and sees that it does not outlive this process.
#pragma once

#include "base/runtime.h"

typedef struct {
    const char *socket_path, *log_path;
    bool keeps_log;  // Otherwise it is removed with the driver.
    int process;     // 0 once it has ended.
    int lock;
    const char *folder;
    bool is_ready;
} Launch;

// Returns when the driver listens: at `socket_path`, or if that is null at a place of its own.
// Closing `arena` makes it stop.
MUST_USE bool launch_driver(Arena *arena, Runtime *runtime, const char *socket_path, Launch **out,
                            Diag *diag);
// Gives the driver a moment to end, and fails with its last words if it does, or if cancelled.
MUST_USE bool launch_check(Launch *launch, Runtime *runtime, Diag *diag);
// Makes it stop, and waits for that.
void launch_stop(Launch *launch);
