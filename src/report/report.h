// report: a job record as one HTML page. Knows nothing but the record's JSON.
// Invariants:
//   1. The page makes no request, and its policy lets only tarn's own script and style run.
//   2. Whatever a record holds stays text.
#pragma once

#include <jansson.h>

#include "base/diag.h"

// With a `second` record, which may be null, the page compares the two. A failure leaves no
// half-written page.
MUST_USE bool report_save(const char *path, const json_t *first, const json_t *second, Diag *diag);
