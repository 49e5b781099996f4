// What DuckDB can tell about a pipeline's query, while it runs and after.
#pragma once

#include "engine/engine.h"

// DuckDB moves filters and reorders joins, so it has figures only for a whole chain of filters and
// projections with the node below them. They are given to the chain's top.
typedef struct {
    bool is_measured;  // False where the query has no such chain, or several that look alike.
    uint64_t rows;
    double seconds;
} NodeProfile;

// Each adds to the one before. Progress costs DuckDB much where a query has many parts.
typedef enum { MEASURE_NOTHING, MEASURE_OPERATORS, MEASURE_PROGRESS } Measuring;
// It follows `engine_prepare`. False if the query will not be measured.
MUST_USE bool engine_measure(Engine *engine, Measuring wanted);
// From any thread: how much of the running query is done, from 0 to 1; negative if not known.
double engine_fraction_done(Engine *engine);
// Comes right after `engine_run`. Fills `nodes`, by number, and gives the most bytes that the query
// had spilled at once.
uint64_t engine_profile(Engine *engine, const Pipeline *pipeline, NodeProfile *nodes);
