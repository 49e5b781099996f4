// JSON text, read in place: T-SQL gives back each fragment exactly as it was spelled, and reads no
// further than it must.
#pragma once

#include "base/diag.h"

// OPENJSON's numbers for them.
typedef enum {
    JSON_KIND_NULL,
    JSON_KIND_STRING,
    JSON_KIND_NUMBER,
    JSON_KIND_BOOL,
    JSON_KIND_ARRAY,
    JSON_KIND_OBJECT,
} JsonKind;

typedef struct {
    JsonKind kind;
    Str text;  // As spelled, with a string's quotes. Empty if there is no such value.
} JsonValue;

static inline bool json_is_container(JsonValue v) { return v.kind >= JSON_KIND_ARRAY; }

// Whether all of the text is one object or array.
bool json_is_document(Str text);

// The members of a container that json_locate gave, in order. An array's have no key.
typedef struct {
    Str rest;
    char closer;
    size_t count;  // So far.
} JsonMembers;
JsonMembers json_members(Str container);
// False after the last.
bool json_next(JsonMembers *members, JsonValue *key, JsonValue *value);

// A string's characters, or any other value's spelling. It may replace what `buffer` had.
Str json_unquote(Builder *buffer, JsonValue value);
// Appends the text as it would stand between a string's quotes.
void json_escape(Builder *out, Str text);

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
