// AvroExtractor: a row for each record of a container file, with fields taken by name.
#pragma once

#include "formats/source.h"

// Each file is read by its own schema. The script's, which may be empty, gives the defaults of
// the fields that a file lacks.
MUST_USE bool avro_extraction(Arena *arena, Columns columns, Str schema, const Extraction **out,
                              Diag *diag);
