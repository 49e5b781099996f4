// MD5 and the SHAs, of one value after another.
#pragma once

#include "base/diag.h"

typedef struct Digest Digest;

// `algorithm` is OpenSSL's name, such as SHA256.
MUST_USE bool digest_open(Arena *arena, const char *algorithm, Digest **out, Diag *diag);
// `*out` lasts until the next call.
MUST_USE bool digest_compute(Digest *digest, Str bytes, Str *out, Diag *diag);
