// A back end that passes calls on to the local one, and fails a chosen call.
#pragma once

#include <stdio.h>

#include "store/backend.h"

typedef enum {
    FAULT_ONCE,    // The call does nothing and fails.
    FAULT_LANDED,  // The call does its work, and then reports failure.
    FAULT_CRASH,   // The call and all after it do nothing and fail.
    FAULT_FULL,    // From the call on, those that need room find none. A write lands by half.
    FAULT_MODES,
} FaultMode;

typedef struct {
    Backend backend;
    Backend *local;
    FaultMode mode;
    atomic_int calls, syncs, waits;
    int failing_call;  // From 1; 0 is none.
    bool read_only;
    // Runs before each move, to let another writer get in first.
    void (*before_move)(const char *to);
    // Gets a line for each call: its name, whether it took effect, and its percent-encoded
    // operands.
    FILE *trace;
} FaultBackend;

FaultBackend fault_backend(void);
bool fault_has_fired(const FaultBackend *f);
