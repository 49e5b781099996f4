// Converts single values between T-SQL's types, as CAST and CONVERT do.
#pragma once

#include "base/errors.h"
#include "tsql/types.h"

enum { NO_STYLE = -1 };

typedef struct {
    Type to;
    int style;
    Builder *text;  // Starts empty. A result with a cell may lie in it.
} Cast;

// `from` is not null, and its type has a conversion to `cast.to`. Gives E_NONE or what went wrong.
ErrorCode tsql_cast_value(Cast cast, const Value *from, Value *out);

// cast_binary.c: one of the two types is binary. The result is not yet fitted to its length.
ErrorCode tsql_cast_binary(Cast cast, const Value *from, Value *out);
// Code page 1252. A character that it lacks gives -1.
int32_t tsql_code_page_point(uint8_t byte);
int tsql_code_page_byte(int32_t point);
// The bytes that Synapse stores for a string of `type`.
void tsql_encode(Builder *out, Str text, Type type);
