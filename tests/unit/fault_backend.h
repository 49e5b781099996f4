// A back end that passes calls on to the local one, and fails a chosen call.
#pragma once

#include "store/backend.h"

typedef enum {
    FAULT_ONCE,    // The call does nothing and fails.
    FAULT_LANDED,  // The call does its work, and then reports failure.
    FAULT_CRASH,   // The call and all after it do nothing and fail.
    FAULT_MODES,
} FaultMode;

typedef struct {
    Backend backend;
    FaultMode mode;
    int calls, failing_call;  // From 1; 0 is none.
    int syncs;
    bool read_only;
    // Runs before each move, to let another writer get in first.
    void (*before_move)(const char *to);
} FaultBackend;

FaultBackend fault_backend(void);
bool fault_has_fired(const FaultBackend *f);
