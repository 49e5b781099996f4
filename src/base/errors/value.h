#pragma once

#define VALUE_ERRORS(X)                \
    X(E_TRUNCATION, 1, 8152)           \
    X(E_SMALL_OVERFLOW, 1, 220)        \
    X(E_BAD_MONEY, 1, 235)             \
    X(E_TEXT_OVERFLOW, 1, 248)         \
    X(E_NEEDS_CAST, 1, 257)            \
    X(E_BAD_DATE_PARTS, 1, 289)        \
    X(E_COLLATE_TYPE, 1, 447)          \
    X(E_COLLATION_CONFLICT, 1, 468)    \
    X(E_ARGUMENT_TYPE, 1, 8116)        \
    X(E_WRONG_DATE_PART, 1, 9810)      \
    X(E_BAD_OFFSET, 1, 9812)           \
    X(E_CANNOT_PARSE, 1, 9819)         \
    X(E_UNKNOWN_ZONE, 1, 9820)         \
    X(E_UNEVEN_TRANSLATION, 1, 9828)   \
    X(E_BAD_JSON_PATH, 1, 13607)       \
    X(E_JSON_PATH_NOT_FOUND, 1, 13608) \
    X(E_BAD_JSON, 1, 13609)
