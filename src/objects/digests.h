// The digests that sign and check requests, and their spellings.
#pragma once

#include "base/str.h"

Str bytes_digest(Arena *arena, const char *algorithm, Str bytes);
Str bytes_hmac(Arena *arena, Str key, Str bytes);  // With SHA-256.
Str bytes_hex(Arena *arena, Str bytes);
Str bytes_base64(Arena *arena, Str bytes);
MUST_USE bool bytes_from_base64(Arena *arena, Str text, Str *out);
