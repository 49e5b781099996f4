// Guesses how many rows a node gives, for people to read. There are no statistics of values, so
// these are the textbook's fixed shares.
#pragma once

#include "plan/plan.h"

// The share of rows for which a condition is true.
double guess_share(const Expr *condition);
// `rows` are those of all its inputs, of which `first_rows` come from the first.
double guess_rows(const Rel *rel, double rows, double first_rows);
