// A growable buffer whose size the input decides, counted against the memory budget.
#pragma once

#include "base/runtime.h"

// Start one as `(ReadBuffer){.budget = budget}`.
typedef struct {
    Budget *budget;
    void *data;
    size_t capacity;
} ReadBuffer;

// Makes the capacity at least `size`. The contents stay, and may move; new bytes are not zeroed.
MUST_USE bool read_buffer_reserve(ReadBuffer *buffer, size_t size, Diag *diag);
// Leaves it empty and usable.
void read_buffer_free(ReadBuffer *buffer);
