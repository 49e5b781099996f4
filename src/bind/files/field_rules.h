// T-SQL's rules for the fields of a text file, for reading and for writing.
#pragma once

#include "text/rules.h"

// Fields convert as CAST does. `date_format` is a file format's DATE_FORMAT, and `date_order` is
// "mdy", "dmy" and so on, as SET DATEFORMAT takes; either may be empty. Both are borrowed.
const FieldRules *tsql_field_rules(Arena *arena, Str date_format, Str date_order);
