// Names and strings as every SQL quotes them: a closing mark inside is doubled.
#pragma once

#include "base/str.h"

void add_enclosed(Builder *out, char opener, Str text, char closer);
Str enclosed(Arena *arena, char opener, Str text, char closer);
