// Picks values out of the XML and JSON of replies, and writes requests' XML.
#pragma once

#include "base/str.h"

// Takes the next element of this name off `rest`, and gives its content, still escaped. The
// services' replies have no prefixes, CDATA or elements inside others of the same name.
bool markup_next(Str *rest, const char *name, Str *content);
// The text of the first such element. Empty if there is none.
Str markup_text(Arena *arena, Str document, const char *name);
void markup_add(Builder *out, const char *name, Str text);
// A string or number at the top of a JSON object. Empty if there is none.
Str member_text(Arena *arena, Str json, const char *name);
