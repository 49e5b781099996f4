// Cuts a JSON file into units: whole values that lanes can read apart. It checks what lies between
// the units, and finds where each ends by its brackets alone.
// An array outside all objects is never a unit, but is opened to give its elements. So is any
// other container that is too large, if the path allows.
#pragma once

#include "base/buffer.h"
#include "formats/json_query.h"
#include "formats/source.h"

enum { OFF_THE_PATH = -1 };

typedef struct {
    Str text;
    int step;       // The first of the path's steps that is still to be taken, or OFF_THE_PATH.
    bool filtered;  // It has yet to pass the filter that is the step before.
} JsonUnit;

typedef struct {
    Buffer bytes, units;
    Str text;         // In `bytes`, with BUFFER_SLACK on both sides.
    uint64_t offset;  // Of `text`, in the decoded file.
} JsonCut;

typedef struct JsonCutter JsonCutter;

// With `whole_objects`, no object is opened.
MUST_USE bool json_cutter_open(OpenFile file, const JsonQuery *path, bool whole_objects,
                               JsonCutter **out, Diag *diag);
// Gives no units at the end of the file.
MUST_USE bool json_cutter_next(JsonCutter *cutter, JsonCut *cut, Diag *diag);
// Puts the file and the line of `at` before the message, unless `cutter` is null. Gives false.
bool json_fail_at(const JsonCutter *cutter, const JsonCut *cut, const char *at, Str column,
                  Diag *diag);
