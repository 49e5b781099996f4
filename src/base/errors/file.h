#pragma once

#define FILE_ERRORS(X)                 \
    X(E_TOO_MANY_REJECTS, 1, 107090)   \
    X(E_UNKNOWN_EXTERNAL, 1, 46501)    \
    X(E_EXTERNAL_IN_USE, 1, 33165)     \
    X(E_CREDENTIAL_IN_USE, 1, 33164)   \
    X(E_BAD_FILE_OPTION, 1, 46503)     \
    X(E_MISSING_FILE_OPTION, 1, 46505) \
    X(E_NO_FILE_PART, 1, 0)
