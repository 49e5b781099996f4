#pragma once

#define SCRIPT_ERRORS(X)                \
    X(E_RAISED, 1, 50000)               \
    X(E_NOT_ALLOWED, 1, 229)            \
    X(E_UNKNOWN_HANDLE, 1, 8179)        \
    X(E_UNKNOWN_PROCEDURE, 1, 2812)     \
    X(E_UNKNOWN_USER_FUNCTION, 1, 4121) \
    X(E_MISSING_ARGUMENT, 1, 201)       \
    X(E_TOO_FEW_ARGUMENTS, 1, 313)      \
    X(E_TOO_MANY_ARGUMENTS, 1, 8144)    \
    X(E_UNKNOWN_PARAMETER, 1, 8145)     \
    X(E_ARGUMENT_TWICE, 1, 8143)        \
    X(E_NOT_OUTPUT, 1, 8162)            \
    X(E_POSITION_AFTER_NAME, 1, 119)    \
    X(E_NESTED_TOO_DEEPLY, 1, 217)      \
    X(E_STRAY_COMMIT, 1, 3902)          \
    X(E_STRAY_ROLLBACK, 1, 3903)        \
    X(E_DOOMED, 1, 111233)              \
    X(E_THROWN_NUMBER, 1, 35100)        \
    X(E_STRAY_THROW, 1, 10704)          \
    X(E_BAD_SUBSTITUTION, 1, 2786)      \
    X(E_BAD_FORMAT_MARK, 1, 2787)       \
    X(E_DUPLICATE_KEY, 1, 2627)         \
    X(E_UNKNOWN_MESSAGE, 1, 18054)      \
    X(E_OTHER_KIND, 1, 2010)            \
    X(E_SIDE_EFFECT, 1, 443)            \
    X(E_NO_RETURN, 1, 455)              \
    X(E_NO_IDENTITY, 1, 8106)           \
    X(E_DROP_OTHER_KIND, 1, 3705)
