// Computes the arithmetic and bitwise operators.
#pragma once

#include "expr/function.h"

// The variant is the Operator. Both operands are exact numbers of any types if the result is one,
// and otherwise have the result's type.
MUST_USE bool tsql_arithmetic_kernel(Call *call);
