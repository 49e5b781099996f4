#pragma once

#define QUERY_ERRORS(X)              \
    X(E_SEVERAL_ROWS, 1, 512)        \
    X(E_SUBQUERY_WIDTH, 1, 116)      \
    X(E_MISPLACED_SUBQUERY, 1, 1046) \
    X(E_MISPLACED_WINDOW, 1, 4108)   \
    X(E_BAD_WINDOW, 1, 4113)         \
    X(E_BAD_RECURSION, 1, 252)       \
    X(E_RECURSION_LIMIT, 1, 530)     \
    X(E_AGGREGATE_LENGTH, 1, 9829)
