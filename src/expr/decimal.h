// Exact decimal arithmetic for any precision and scale, with 256-bit intermediates.
// A result is unscaled, with the scale of `to`. False means that it does not fit `to`.
#pragma once

#include "base/vector.h"

typedef struct {
    Int128 unscaled;  // Of at most 38 digits.
    int scale;        // 0 to 38; an integer has 0.
} Decimal;

typedef enum {
    ROUND_HALF_EVEN,
    ROUND_HALF_AWAY,
    ROUND_TO_ZERO,
    ROUND_FLOOR,
    ROUND_CEILING,
} Rounding;

// A row of a decimal or integer vector.
static inline Decimal vector_decimal(const Vector *v, size_t row) {
    bool wide = v->type.precision > 18;
    return (Decimal){wide ? ((const Wide *)v->data)[row] : vector_integer(v, row), v->type.scale};
}

static inline Decimal decimal_negate(Decimal a) { return (Decimal){-a.unscaled, a.scale}; }

typedef bool DecimalOperation(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out);
MUST_USE DecimalOperation decimal_add, decimal_subtract, decimal_multiply;
// `b` is not zero. The remainder has the sign of `a`.
MUST_USE DecimalOperation decimal_divide, decimal_remainder;
// For each row that is not null in `out`, which is a decimal.
MUST_USE bool decimal_multiply_all(const Vector *a, const Vector *b, size_t rows, Rounding rounding,
                                   Vector *out);

MUST_USE bool decimal_rescale(Decimal a, Type to, Rounding rounding, Int128 *out);
// Keeps `places` digits after the point, from -38 (which clears digits before it) to to.scale.
MUST_USE bool decimal_round(Decimal a, int places, Type to, Rounding rounding, Int128 *out);

// The nearest double.
double decimal_to_real(Decimal a);
// From the first `digits` (1 to 17) significant digits of `real`. False for NaN too.
MUST_USE bool decimal_from_real(double real, int digits, Type to, Rounding rounding, Int128 *out);
// From its exact value.
MUST_USE bool decimal_from_bits(double real, Type to, Rounding rounding, Int128 *out);
