// Avro C trusts its input to bound recursion, and allocates whatever length a value claims. So it
// is given only schemas and records that have been checked here.
#pragma once

#include "formats/avro_library.h"

typedef struct AvroShape AvroShape;

// Null for a schema that holds itself, is too large, or repeats a value that may take no bytes.
const AvroShape *avro_shape(Arena *arena, avro_schema_t schema);
// Passes one value. False if it does not lie within `rest`.
MUST_USE bool avro_pass_value(const AvroShape *shape, Str *rest);
