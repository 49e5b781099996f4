// Turns UTF-8 into another encoding, with no byte order mark.
#pragma once

#include "base/diag.h"

typedef struct Encoder Encoder;

MUST_USE bool encoder_open(Arena *arena, int code_page, Encoder **out, Diag *diag);
// Writes `?` for a character that the encoding lacks. What two calls append can be put in either
// order, since each leaves the encoding in its initial state.
void encoder_add(Encoder *encoder, Str text, Builder *out);
