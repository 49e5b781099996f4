// What a row can tell of its file: the values of the columns that come FROM_FILE.
#pragma once

#include "bind/files/pattern.h"

// T-SQL's facts have these indexes. U-SQL's are a list of virtual columns.
enum { FACT_PATH, FACT_NAME, FACT_FIRST_PART };

typedef enum { VIRTUAL_HOLE, VIRTUAL_URI, VIRTUAL_LENGTH, VIRTUAL_MODIFIED } VirtualKind;

typedef struct {
    VirtualKind kind;
    Str name;
    Type type;
} VirtualColumn;
typedef LIST(VirtualColumn) VirtualColumns;

// FILE.URI, LENGTH, MODIFIED or CREATED by its last word; false for any other.
bool file_property_named(Str name, VirtualColumn *out);
// The length or the time of a file, or null if the entry is none.
Value file_property_of(VirtualColumn property, Entry entry);

typedef struct {
    Arena *arena;
    Store *store;
    VirtualColumns virtuals;  // None in T-SQL.
    Diag *diag;
} Facts;

// How much the path so far tells of a fact, for all the files at or below `found`.
typedef enum { KNOWN_NOT, KNOWN_IN_RANGE, KNOWN_EXACTLY } Knowledge;
Knowledge fact_knowledge(const Facts *facts, const FoundFile *found, int fact);
// The least and the greatest value of a fact that is known. Fails if the path has none of its type.
MUST_USE bool fact_range(const Facts *facts, const FoundFile *found, int fact, Value range[2]);
// Whether the date parts of a file's path agree, and make dates that exist.
bool has_valid_dates(const FoundFile *file);
