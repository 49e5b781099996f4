#pragma once

#define CATALOG_ERRORS(X)         \
    X(E_NOTHING_TO_DROP, 1, 3701) \
    X(E_UNREACHABLE, 1, 7303)     \
    X(E_NO_REMOTE_TABLE, 1, 7314) \
    X(E_REMOTE, 1, 7320)          \
    X(E_NO_SUCH_VERSION, 1, 0)    \
    X(E_SECRET, 1, 15581)         \
    X(E_IN_TRANSACTION, 1, 574)   \
    X(E_NOT_PUBLISHABLE, 1, 0)
