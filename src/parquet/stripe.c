#include "parquet/stripe.h"

Stripe *stripe_open(Arena *arena, Budget *budget, const SchemaNode *leaf) {
    Stripe *stripe = NEW(arena, Stripe);
    for (const SchemaNode *group = leaf->parent; group; group = group->parent)
        APPEND(arena, &stripe->groups, group);
    buffer_open(&stripe->definitions, arena, budget);
    buffer_open(&stripe->repetitions, arena, budget);
    plain_open(&stripe->plain, arena, budget, physical_width(leaf->type));
    return stripe;
}

void stripe_add_levels(Stripe *stripe, uint16_t definition, uint16_t repetition) {
    *(uint16_t *)buffer_extend(&stripe->definitions, sizeof definition) = definition;
    *(uint16_t *)buffer_extend(&stripe->repetitions, sizeof repetition) = repetition;
}

ColumnValues stripe_values(const Stripe *stripe) {
    return (ColumnValues){.level_count = stripe->definitions.len / sizeof(uint16_t),
                          .definitions = (const uint16_t *)stripe->definitions.ptr,
                          .repetitions = (const uint16_t *)stripe->repetitions.ptr,
                          .count = stripe->plain.count,
                          .plain = &stripe->plain};
}
