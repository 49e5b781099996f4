// U-SQL: SQL's query shapes around C#'s expressions.
#pragma once

#include "expr/language.h"

extern const Language usql_language;

// The flavors of TYPE_ENUM. An encoding's value is its Windows code page.
enum { ENUM_ENCODING = 1, ENUM_FIRST_PRIVATE };

// C#'s `default(T)`.
Value usql_default_value(Type type);
