// Spells a column's values as U-SQL's outputters or T-SQL's exports do, before any quoting.
#pragma once

#include "base/runtime.h"
#include "text/dialect.h"
#include "text/write/fields.h"

// The bytes that a type's values are spelled with, or null if they may be any.
const char *spell_alphabet(Type type, const TextDialect *dialect);
// A null is the dialect's `null_escape`. The dialect's time pattern must be valid.
void spell_column(const Vector *vector, Tile tile, const TextDialect *dialect, Cpu cpu,
                  Fields *out);
