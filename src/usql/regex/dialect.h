// Rewrites a .NET regular expression as one for PCRE2.
#pragma once

#include "base/diag.h"

// The values of RegexOptions.
typedef enum {
    REGEX_IGNORE_CASE = 1,
    REGEX_MULTILINE = 2,
    REGEX_EXPLICIT_CAPTURE = 4,
    REGEX_COMPILED = 8,
    REGEX_SINGLELINE = 16,
    REGEX_IGNORE_BLANKS = 32,
    REGEX_RIGHT_TO_LEFT = 64,
    REGEX_ECMA_SCRIPT = 256,
    REGEX_CULTURE_INVARIANT = 512,
} RegexOptions;

// .NET numbers the groups without a name first, and groups that share a name are one.
typedef struct {
    int number;
    Str name;     // Its number, if it has no other.
    Ints places;  // PCRE2's numbers for it.
} RegexGroup;
typedef LIST(RegexGroup) RegexGroups;

// `groups` are in the order of their numbers, from the whole match on. A pattern `for_ascii` is
// faster, and is right only for such a text.
MUST_USE bool regex_translate(Arena *arena, Str pattern, RegexOptions options, bool for_ascii,
                              Str *out, RegexGroups *groups, Diag *diag);
// By its name or number; null if there is none.
const RegexGroup *regex_group(RegexGroups groups, Str name);

// As Regex.Unescape.
MUST_USE bool regex_unescape(Str text, Builder *out, Diag *diag);

// Fills `diag` with E_BAD_ARGUMENT or E_UNSUPPORTED, and gives false.
bool regex_refuse(Diag *diag, ErrorCode code, Str pattern, const char *cause);
