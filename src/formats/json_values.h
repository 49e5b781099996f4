// JSON values to C#'s and back, by Newtonsoft's rules.
#pragma once

#include "base/diag.h"
#include "base/type.h"
#include "convert/json.h"

typedef struct {
    Arena *values;  // For arrays and maps.
    Builder text, scratch;
    bool rounded;  // Set when a value loses digits.
} JsonConverter;

static inline JsonConverter json_converter(Arena *arena, Arena *values) {
    return (JsonConverter){values, .text.arena = arena, .scratch.arena = arena};
}

// A scalar that a column may have, or a SQL.ARRAY or SQL.MAP with string keys of such.
bool json_converts_to(Type type);
// The result's text is part of `value`, or else lasts until the next call.
MUST_USE bool json_convert(JsonConverter *c, JsonValue value, Type type, Value *out, Diag *diag);
// What it makes of a value for a string.
Str json_as_string(JsonConverter *c, const JsonValue *value);
// Says what is wrong where a scanner has stopped. Gives false.
bool json_fail(const JsonScanner *s, Diag *diag);

// Appends a value of a type that `json_converts_to`, with no white space.
void json_add_value(Builder *out, const Value *value);
