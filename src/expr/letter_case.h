// Upper and lower case, one character to one, as both languages have them.
#pragma once

#include "convert/unicode.h"
#include "expr/function.h"

Kernel letter_case_kernel;  // The variant is a LetterCase.
