// How tarn's types and values are spelled in a Delta table.
#pragma once

#include "base/type.h"

// The lossless Delta type that holds `declared`: the next wider signed integer for an unsigned
// one (int for a char, DECIMAL(20,0) for a ulong), and a string for a Guid.
Type delta_stored_type(Type declared);
// Whether files that were written for `type` hold sound values of `wider` too.
bool delta_type_extends(Type wider, Type type);
