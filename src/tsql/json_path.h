// T-SQL's JSON paths. They give back each fragment exactly as it was spelled, and read no further
// than they must.
#pragma once

#include "base/diag.h"
#include "convert/json.h"

// Whether all of the text is one object or array.
bool json_is_document(Str text);

typedef struct {
    Str key;  // Its pointer is null for an index.
    size_t index;
} JsonStep;

// [append] [lax | strict] $ { .key | ."key" | [index] }
typedef struct {
    bool append, strict;
    LIST(JsonStep) steps;
    Str text;
} JsonPath;
MUST_USE bool json_parse_path(Arena *arena, Str text, JsonPath *out, Diag *diag);

// The value at a path in an object or array. It is an error if the text is not JSON as far as that,
// or if a strict path leads nowhere.
MUST_USE bool json_locate(Builder *buffer, Str text, const JsonPath *path, JsonValue *out,
                          Diag *diag);
// Fails as a strict path does that leads to the wrong kind of value, or to none.
MUST_USE bool json_not_found(const JsonPath *path, const char *wanted, Diag *diag);
