#pragma once

#define SYNTAX_ERRORS(X)            \
    X(E_VARIABLE_TWICE, 1, 134)     \
    X(E_NOT_FIRST_IN_BATCH, 1, 111) \
    X(E_OUTSIDE_LOOP, 1, 135)       \
    X(E_MIXED_ASSIGNMENT, 1, 141)   \
    X(E_RETURN_VALUE, 1, 178)       \
    X(E_RECURSION_HINT, 1, 310)     \
    X(E_SCRIPTING, 1, 0)
