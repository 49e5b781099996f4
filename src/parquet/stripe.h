// The levels and values of one leaf, as in Google's Dremel paper.
#pragma once

#include "parquet/schema.h"
#include "parquet/values.h"

typedef struct {
    LIST(const SchemaNode *) groups;  // That hold the leaf, innermost first.
    Buffer definitions, repetitions;
    PlainList plain;
} Stripe;

Stripe *stripe_open(Arena *arena, Budget *budget, const SchemaNode *leaf);
void stripe_add_levels(Stripe *stripe, uint16_t definition, uint16_t repetition);
ColumnValues stripe_values(const Stripe *stripe);
