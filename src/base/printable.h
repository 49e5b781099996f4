// Makes names from scripts and files safe to print.
#pragma once

#include "base/str.h"

// With a question mark for each control character, which a terminal would obey.
void add_printable(Builder *out, Str text);
