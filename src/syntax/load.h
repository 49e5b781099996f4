// The clauses of LOAD INTO.
#pragma once

#include "syntax/tree.h"

typedef enum { FROM_CHANGES, FROM_SNAPSHOT, FROM_NEW_FILES, FROM_DATES } LoadSource;
typedef enum { DELETE_MARK, DELETE_REMOVE, DELETE_IGNORE } OnDelete;
typedef enum { NEW_COLUMN_ADD, NEW_COLUMN_IGNORE, NEW_COLUMN_FAIL } OnNewColumn;
typedef enum { MISSING_UNKNOWN, MISSING_INFER, MISSING_PARK, MISSING_DROP, MISSING_FAIL } OnMissing;

// LOOKUP column FROM dimension USING (...) [AS OF column] [ON MISSING ...]
typedef struct {
    Name column, as_of;
    Names dimension, using;
    OnMissing on_missing;
} LookupDef;

typedef struct {
    Name column;
    int type;
} ScdDef;

// What is not said is empty or null.
typedef struct LoadDef {
    LoadSource source;
    Nodes dates;  // The first and the last.
    Names key, sequence;
    Name watermark, surrogate;
    Node *as_of, *delete_when, *delete_limit, *archive;
    Node *lookback;
    int lookback_seconds;  // In one of its units; 0 for a bare number.
    bool has_scd;
    int scd;  // 1 if it is not said.
    LIST(ScdDef) scd_columns;
    LIST(LookupDef) lookups;
    OnDelete on_delete;
    OnNewColumn on_new_column;
} LoadDef;
