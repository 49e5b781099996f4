// Every kind of failure: its code, the process's exit status, and T-SQL's error number or 0.
#pragma once

#include "base/errors/catalog.h"
#include "base/errors/change.h"
#include "base/errors/file.h"
#include "base/errors/query.h"
#include "base/errors/script.h"
#include "base/errors/syntax.h"
#include "base/errors/table.h"
#include "base/errors/value.h"

#define ERROR_CODES(X)            \
    X(E_USAGE, 2, 0)              \
    X(E_UNSUPPORTED, 3, 0)        \
    X(E_LIMIT, 1, 0)              \
    X(E_SYNTAX, 1, 102)           \
    X(E_UNKNOWN_VARIABLE, 1, 137) \
    X(E_UNKNOWN_COLUMN, 1, 207)   \
    X(E_UNKNOWN_OBJECT, 1, 208)   \
    X(E_UNKNOWN_FUNCTION, 1, 195) \
    X(E_AMBIGUOUS_COLUMN, 1, 209) \
    X(E_NAME_TAKEN, 1, 2714)      \
    X(E_NOT_GROUPED, 1, 8120)     \
    X(E_ARGUMENT_COUNT, 1, 174)   \
    X(E_TYPE_MISMATCH, 1, 206)    \
    X(E_INVALID, 1, 0)            \
    X(E_CONVERSION, 1, 245)       \
    X(E_NO_CONVERSION, 1, 529)    \
    X(E_OPERAND_TYPE, 1, 8117)    \
    X(E_NOT_A_CONDITION, 1, 4145) \
    X(E_BAD_NUMBER, 1, 8114)      \
    X(E_BAD_DATE, 1, 241)         \
    X(E_BAD_GUID, 1, 8169)        \
    X(E_BAD_LENGTH, 1, 537)       \
    X(E_DOMAIN, 1, 3623)          \
    X(E_DATE_RANGE, 1, 242)       \
    X(E_DATE_OVERFLOW, 1, 517)    \
    X(E_SPAN_OVERFLOW, 1, 535)    \
    X(E_OVERFLOW, 1, 8115)        \
    X(E_DIVIDE_BY_ZERO, 1, 8134)  \
    X(E_NULL_VALUE, 1, 515)       \
    X(E_BAD_ARGUMENT, 1, 0)       \
    X(E_BAD_ROW, 1, 0)            \
    X(E_BAD_PATH, 1, 0)           \
    X(E_NOT_FOUND, 1, 0)          \
    X(E_STORAGE, 1, 0)            \
    X(E_CORRUPT, 1, 0)            \
    X(E_CONFLICT, 1, 3960)        \
    X(E_MEMORY, 1, 0)             \
    X(E_CANCELLED, 1, 0)          \
    X(E_READER_LEFT, 1, 0)        \
    X(E_INTERNAL, 1, 0)           \
    QUERY_ERRORS(X)               \
    VALUE_ERRORS(X)               \
    TABLE_ERRORS(X)               \
    CHANGE_ERRORS(X)              \
    FILE_ERRORS(X)                \
    CATALOG_ERRORS(X)             \
    SYNTAX_ERRORS(X)              \
    SCRIPT_ERRORS(X)

#define ERROR_ENUMERATOR(code, status, number) code,
typedef enum { E_NONE, ERROR_CODES(ERROR_ENUMERATOR) } ErrorCode;

int error_exit_status(ErrorCode code);
