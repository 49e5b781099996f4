// Result sets as Arrow's schemas and arrays. Each owns its memory, and any thread may release it.
#pragma once

#include <tarn_arrow.h>

#include "base/diag.h"
#include "base/vector.h"

void arrow_schema(Columns columns, struct ArrowSchema *out);
MUST_USE bool arrow_array(const Batch *batch, struct ArrowArray *out, Diag *diag);
