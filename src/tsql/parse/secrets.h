// Finds the values of SECRET, PASSWORD and CONNECTION_OPTIONS, and the passwords in URLs, in T-SQL
// that need not be valid: in statements, in the strings of dynamic SQL, and in comments. The likely
// ones are found in U-SQL too.
#pragma once

#include "base/diag.h"

typedef enum {
    SECRETS_CERTAIN,  // Only those of credentials, logins and keys: the text still means the same.
    SECRETS_LIKELY,   // Also strings given to a name like those, or like AccountKey or pwd.
} Secrets;

// `text` with a '*' for each byte of a secret, so that places in it stay the same.
Str tsql_hide_secrets(Arena *arena, Str text, Secrets which);
// As pos_locate, with a line that is safe to show.
Location tsql_locate_publicly(Arena *arena, Pos pos);
