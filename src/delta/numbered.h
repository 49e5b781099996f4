// Reads the files of a log, which are named by their numbers, in ascending order. In an object
// store it asks for many at once.
#pragma once

#include "store/swap.h"

#define UNKNOWN_LAST INT64_MAX

// FOLDER/N.json, with N in 20 digits.
Str numbered_path(Arena *arena, Str folder, int64_t number);

typedef struct {
    Store *store;
    Str folder;
    int64_t last;  // Nothing above it is asked for.
    Arena *arena;  // Holds those that have been fetched together.
    int64_t first, given;
    size_t count;
    Fetched *files;
} NumberedFiles;

NumberedFiles numbered_open(Store *store, Str folder, int64_t last, Arena *arena);
// `*out` lasts until the next call. A missing file is no failure.
MUST_USE bool numbered_read(NumberedFiles *files, int64_t number, const Fetched **out, Diag *diag);
