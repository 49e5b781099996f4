// Copies part of one file into another, on all threads.
#pragma once

#include "store/store.h"

typedef struct {
    Str path;
    uint64_t offset, size;
} FileRange;

MUST_USE bool store_copy_range(Store *s, Runtime *runtime, FileRange from, OutFile *to,
                               uint64_t offset, Diag *diag);
