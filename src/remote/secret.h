// Encrypts passwords for the catalog, with a key that is kept outside the lake.
#pragma once

#include "store/store.h"

#define SECRET_KEY_VARIABLE "TARN_SECRET_KEY"

// Makes the key if there is none. Fails where none can be kept.
MUST_USE bool secret_seal(Arena *arena, Store *store, Str secret, Str *out, Diag *diag);
MUST_USE bool secret_open(Arena *arena, Str sealed, Str *out, Diag *diag);
